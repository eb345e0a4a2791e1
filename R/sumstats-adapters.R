# Adapters for the conventions of individual programs. Each takes `values`, a
# list of columns named by role, the result `mapping` of `fetch_mapped()`, and
# the user's `call`. It returns `values` converted.

# PLINK 2 tests each allele of a multi-allelic variant against the major
# allele, which has no row. Older versions do not name it.
find_omitted_alleles <- function(values, mapping, call) {
  provisional <- values[["ref_is_provisional"]]
  is_provisional <- "Y" %in% if (!is.null(provisional)) {
    encode_labels(provisional)$labels
  }
  if (!all(c("ref", "alt", "effect_allele") %in% names(values))) {
    return(values)
  }
  alt <- encode_labels(values[["alt"]])
  has_several <- grepl(",", alt$labels, fixed = TRUE, useBytes = TRUE)
  if (any(has_several) || is_provisional) {
    values[["other_allele"]] <- choose_alleles(values)$other_allele
  }
  if (any(has_several)) {
    rows <- which(has_several[alt$codes])
    part <- lapply(values, function(x) toupper(escape_text(x[rows])))
    site <- encode_groups(select_columns(part, c("chr", "pos", "ref", "alt")))
    omitted <- vapply(split(seq_along(rows), site), function(i) {
      listed <- c(part$ref[[i[[1L]]]], strsplit(part$alt[i], ",")[[1L]])
      left <- setdiff(listed, unlist(strsplit(part$effect_allele[i], ",")))
      if (length(left) == 1L) left else NA_character_
    }, "")
    is_named <- !grepl(",", part$other_allele) & "omitted" %in%
      normalise_column_name(mapping$sources["other_allele"])
    values[["other_allele"]][rows[!is_named]] <- omitted[site][!is_named]
  }
  if (is_provisional) values[c("ref", "alt")] <- NULL
  values
}

#' Skip REGENIE's `EXTRA` column if missing p-values identify the failed tests
#'
#' @param sources,specified,peek As in `map_columns()`.
#' @noRd
skip_redundant_status <- function(sources, specified, peek) {
  tests <- if ("test" %in% names(sources)) peek(sources[["test"]])
  if ("neg_log10_p" %in% names(sources) && !"fit_status" %in% specified &&
        !any(grepl("-INT_", tests, fixed = TRUE, useBytes = TRUE))) {
    sources <- sources[names(sources) != "fit_status"]
  }
  sources
}

# Where a Firth or saddlepoint correction fails, REGENIE writes the uncorrected
# effect and no p-value. With --no-split, that is the only sign of the failure.
# Interaction models report some terms without a p-value by design.
mask_uncorrected_effects <- function(values, mapping, call) {
  log_p <- values[["neg_log10_p"]]
  if (!anyNA(log_p) || "fit_status" %in% mapping$specified) {
    return(values)
  }
  rows <- which(is.na(log_p))
  tests <- as.character(values[["test"]][rows])
  rows <- setdiff(rows, rows[grep("-INT_", tests, useBytes = TRUE)])
  mask_failed_rows(values, rows, mapping$sources[["neg_log10_p"]])
}

# REGENIE's --htp `Effect` is a ratio unless the model is a linear regression,
# "-LR". For such a trait `Num_Cases` counts all samples.
convert_htp_effects <- function(values, mapping, call) {
  row_count <- length(values[[1L]])
  controls <- values[["n_controls"]] %||% rep(NA_real_, row_count)
  has_controls <- controls > 0 & !is.na(controls)
  model <- if (!is.null(values[["test"]])) encode_labels(values[["test"]])
  match_model <- function(pattern) {
    grepl(pattern, escape_text(model$labels))[model$codes]
  }
  if (!is.null(values[["beta"]])) {
    rows <- which(if (is.null(model)) has_controls else !match_model("-LR\\b"))
    for (role in intersect(c("beta", "ci_lower", "ci_upper"), names(values))) {
      ratio <- values[[role]][rows]
      values[[role]][rows] <- log(replace(ratio, ratio <= 0 | ratio == Inf, NA))
    }
    if (!is.null(model)) rows <- which(match_model("-(SPA|LOG)\\b"))
    values <- replace_crude_ratios(values, rows, !is.null(model), call)
  }
  # P-values are clamped near the smallest double. Inf has them recomputed.
  clamped <- which(abs(values[["p"]] - 307) < 1 & !is.na(values[["beta"]]))
  if (length(clamped) > 0L) values[["p"]][clamped] <- Inf
  if (!is.null(values[["n_cases"]])) {
    values$n <- values$n_cases + replace(controls, !has_controls, 0)
    values$n_cases <- if (any(has_controls)) {
      replace(values$n_cases, !has_controls, NA)
    }
  }
  values[["test"]] <- recode_labels(values[["test"]], function(model) {
    gsub("-(WGR|LR|LOG|FIRTH|SPA|COX|POISSON)\\b", "", escape_text(model))
  })
  values
}

#' Replace the unadjusted allelic odds ratios of --htp by the model's estimates
#'
#' @param rows An integer vector: the rows of logistic models without Firth's
#'   correction, whose estimates are in `Info`.
#' @param is_required A flag: whether `rows` are known to be such rows.
#' @noRd
replace_crude_ratios <- function(values, rows, is_required, call) {
  rows <- rows[!is.na(values$beta[rows])]
  info <- values[["annotations"]][rows] %||% rep("", length(rows))
  extract_entry <- function(key) {
    parse_numbers_cpp(extract_vcf_info_cpp(info, key), "real")$values
  }
  beta <- extract_entry("REGENIE_BETA")
  check_rows(
    rows[is.na(beta) & is_required],
    "{.field Effect} is an odds ratio that is not adjusted for covariates, and
     {.field Info} has no {.field REGENIE_BETA},",
    "Run REGENIE without {.code --htp}, or accept these ratios with
     {.code columns = c(odds_ratio = \"Effect\")}.", call
  )
  has_estimate <- !is.na(beta)
  if (!any(has_estimate)) {
    return(values)
  }
  rows <- rows[has_estimate]
  beta <- beta[has_estimate]
  margin <- stats::qnorm(0.975) * extract_entry("REGENIE_SE")[has_estimate]
  values$beta[rows] <- beta
  values$ci_lower[rows] <- beta - margin
  values$ci_upper[rows] <- beta + margin
  add_note(
    values, "Took REGENIE_BETA and REGENIE_SE from Info in %s.",
    format_row_count(length(rows))
  )
}

# A linear model of a 0/1 trait with case fraction s has effects of roughly
# s (1 - s) times the log odds ratio (the BOLT-LMM manual).
rescale_linear_effects <- function(values, mapping, call) {
  fraction <- values[["case_fraction"]]
  if (!is.null(fraction)) {
    fraction[fraction <= 0 | fraction >= 1] <- NA
    roles <- intersect(c("beta", "se"), names(values))
    values[roles] <- lapply(values[roles], `/`, fraction * (1 - fraction))
  }
  values
}

# Hail writes ["A","G"], the reference allele first.
split_hail_alleles <- function(values, mapping, call) {
  extract_allele <- function(n) {
    recode_labels(values[["alleles"]], function(pair) {
      alleles <- strsplit(gsub("[][\"' ]", "", escape_text(pair)), ",")
      vapply(alleles, `[`, "", n)
    })
  }
  values[["ref"]] <- values[["ref"]] %||% extract_allele(1L)
  values[["alt"]] <- values[["alt"]] %||% extract_allele(2L)
  values
}

# FINEMAP's `flip` marks effects that belong to the first allele.
reverse_flipped <- function(values, mapping, call) {
  rows <- which(values[["flip"]] == 1)
  for (role in intersect(c("beta", "z"), names(values))) {
    if (length(rows) > 0L) values[[role]][rows] <- -values[[role]][rows]
  }
  values
}

#' @param keys The keys of a header, in which SNPTEST's results are named like
#'   `bin1_frequentist_add_score_beta_1` or `frequentist_add_beta_1:add/y=1`.
#' @return `keys`, with those of the first model's first effect renamed.
#' @noRd
simplify_snptest_keys <- function(keys) {
  patterns <- c(beta = "beta1", se = "se1", p = "(?<!lrt)pvalue")
  model <- sub(".*(frequentist(add|dom|rec|het)).*", "\\1", keys)
  model[model == keys] <- NA
  is_first <- !is.na(model) & model == model[!is.na(model)][1L]
  for (role in names(patterns)) {
    found <- which(is_first & grepl(patterns[[role]], keys, perl = TRUE))
    if (length(found) > 0L) keys[found[[1L]]] <- role
  }
  replace(keys, grepl("^(all|het|hom)or", keys), "")
}

# SNPTEST writes -1 for the p-value of a model that it could not fit.
drop_failed_fits <- function(values, mapping, call) {
  mask_results(values, which(values[["p"]] == -Inf))
}

# rvtests names a variant's own row by its position, and others by a covariate.
name_wald_tests <- function(values, mapping, call) {
  values[["test"]] <- recode_labels(values[["test"]], function(test) {
    replace(test, grepl("^[^:]+:[0-9]+", test, useBytes = TRUE), "ADD")
  })
  values
}

#' Find the columns that rvtests writes as `all:cases:controls`
#'
#' @param sources,specified,peek As in `map_columns()`.
#' @return `sources`, in which such columns have a role that is read as text.
#' @noRd
remap_grouped_values <- function(sources, specified, peek) {
  for (index in which(names(sources) %in% c("eaf", "n"))) {
    if (any(grepl(":", peek(sources[[index]]), fixed = TRUE))) {
      names(sources)[[index]] <- paste0(names(sources)[[index]], "_by_group")
    }
  }
  sources
}

extract_overall_values <- function(values, mapping, call) {
  extract_group <- function(role, index) {
    if (!is.null(values[[role]])) {
      indices <- rep(index, length(values[[role]]))
      parse_numbers_cpp(
        extract_vcf_entry_cpp(values[role], indices), "real"
      )$values
    }
  }
  extracted <- Filter(Negate(is.null), list(
    eaf = extract_group("eaf_by_group", 1L),
    n = extract_group("n_by_group", 1L),
    n_cases = extract_group("n_by_group", 2L),
    n_controls = extract_group("n_by_group", 3L)
  ))
  replace(values, names(extracted), extracted)
}

# GENESIS applies the saddlepoint correction to the p-value but not to `Est.SE`,
# and only where the score test's p-value is below 0.05.
apply_spa_correction <- function(values, mapping, call) {
  if (normalise_column_name(mapping$sources["p"]) %in% "spapval" &&
        all(c("beta", "se") %in% names(values))) {
    rows <- which(abs(values$beta / values$se) > stats::qnorm(0.975) &
                    values[["p"]] > 0 & values[["p"]] < Inf)
    z <- convert_log_p_to_z(values[["p"]][rows])
    values$se[rows] <- abs(values$beta[rows]) / z
    values <- add_note(values, "Rescaled se to the saddlepoint p-values.")
  }
  values
}

# GWAMA writes I-squared as a fraction, beside its `q_statistic`.
convert_gwama_i2 <- function(values, mapping, call) {
  i2 <- values[["i2"]]
  if (!is.null(i2) && "qstatistic" %in% mapping$keys &&
        is_within_cpp(i2, -Inf, 1)) {
    values$i2 <- 100 * i2
  }
  values
}
