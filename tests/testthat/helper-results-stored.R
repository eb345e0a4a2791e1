# The tables that the methods of a stored result give, as lists of columns.
# fixtures/format-expected.rds holds those that version 0.2.0 computed.
compute_stored_tables <- function(x) {
  tidy_variants <- function(x) tidy(x, "variants")
  methods <- switch(class(x)[[1L]],
    locusbayes_fit = list(
      tidy, glance, summary, credible_set, prior_sensitivity,
      function(x) colocalise(x, x)
    ),
    locusbayes_coloc = c(
      list(tidy, function(x) tidy(x, "p12")),
      if ("signal" %in% names(x)) list(tidy_variants, credible_set)
    ),
    locusbayes_priors = list(
      tidy, glance, function(x) finemap(x, prior = "prior")
    ),
    locusbayes_power = list(tidy, glance, summary),
    locusbayes_sensitivity = list(glance),
    locusbayes_collapsed = list(tidy),
    locusbayes_sumstats = list(function(x) finemap(x, by = "chr")),
    locusbayes_draws = ,
    locusbayes_genes = ,
    locusbayes_comparison = list(tidy, glance)
  )
  lapply(
    methods, function(method) lapply(suppressMessages(method(x)), identity)
  )
}
