# Models in which a variant is more than one added column, and variants that
# join the baseline.

#' @param formula,terms The arguments of `compare_deviance()`.
#' @return A flag: whether the larger model adds just the dosage to a baseline
#'   that is the same for every variant.
#' @noRd
adds_dosage_only <- function(formula, terms) {
  identical(terms[[2L]], quote(.genotype)) && !is_genetic(formula)
}

is_genetic <- function(expression) ".genotype" %in% all.vars(expression)

check_terms <- function(terms, formula, call) {
  check_that(
    rlang::is_formula(terms, lhs = FALSE) && !"." %in% all.vars(terms), terms,
    "a formula with no outcome, such as ~ .genotype + .genotype:smoke", "terms",
    call
  )
  check_supported_terms(terms, call, "terms")
  if (!is_genetic(terms) && !is_genetic(formula)) {
    abort_input(
      c(
        "Neither {.arg formula} nor {.arg terms} holds {.var .genotype}, so the
         variants would play no part.",
        i = "Write {.var .genotype} for the variant. To compare two models of
             columns of {.arg data}, use {.fn compare_models}."
      ),
      call = call
    )
  }
}

#' Build a baseline, and the columns that depend on the variant
#'
#' Both models' matrices are made once, with every sample at 0, 1 and 2 copies
#' in turn. The C++ class `TestColumns` then interpolates each sample's row.
#'
#' @inheritParams build_design
#' @param terms A one-sided formula: what the larger model adds.
#' @return A list as from `build_design()`, whose `covariates` are those that no
#'   variant changes. Its `terms` is a list from `new_dosage_terms()`.
#' @noRd
build_factor_design <- function(formula, terms, data, call, usable,
                                excluded_columns, family) {
  data <- data[names(data) != ".genotype"]
  models <- build_nested_terms(formula, terms, data, excluded_columns, call)
  variables <- list_variables(models$larger)
  genetic <- vapply(variables, is_genetic, NA)
  inputs <- unique(unlist(lapply(variables[genetic], all.vars)))
  inputs <- intersect(inputs, names(data))
  fixed <- build_sum_formula(
    c(variables[!genetic][-1L], rlang::syms(inputs)), formula, formula[[2L]]
  )
  design <- build_design(
    fixed, data, call, usable, family = family, has_covariates = FALSE
  )
  design$metadata$formula <- deparse1(formula)

  rows <- design$rows
  dosages <- rep(c(0, 1, 2), each = nrow(data))
  replicated <- select_rows(data[inputs], rep(seq_len(nrow(data)), 3L))
  columns <- vector("list", length(variables))
  columns[!genetic] <- select_rows(
    evaluate_formula(fixed, data, NULL, call), rep(rows, 3L)
  )[seq_len(sum(!genetic))]
  columns[genetic] <- select_rows(
    evaluate_formula(
      build_sum_formula(variables[genetic], terms),
      new_table(c(list(.genotype = dosages), replicated)), NULL, call, "terms"
    ),
    rows + rep(0:2 * nrow(data), each = length(rows))
  )
  # The larger model comes first, so that its size is checked before either
  # matrix is allocated.
  matrices <- lapply(rev(models), function(model) {
    own <- list_variables(model)
    frame <- columns[match(own, variables)]
    names(frame) <- vapply(own, deparse1, "")
    build_covariate_matrix(new_table(frame), model, call, length(rows))
  })

  baseline <- classify_columns(matrices$baseline, models$baseline)
  larger <- classify_columns(matrices$larger, models$larger)
  design$covariates <-
    matrices$baseline[seq_along(rows), !baseline$is_genetic, drop = FALSE]
  design$prior <- build_prior_matrix(NULL, colnames(design$covariates), call)
  is_added <- !larger$term %in% baseline$term
  varying <- cbind(
    matrices$baseline[, baseline$is_genetic, drop = FALSE],
    matrices$larger[, is_added, drop = FALSE]
  )
  check_finite_covariates(design$covariates, 0, rows, call)
  check_finite_covariates(varying, 0, rep(rows, 3L), call)
  design$terms <- new_dosage_terms(
    lapply(0:2, function(dosage) {
      varying[dosage * length(rows) + seq_along(rows), , drop = FALSE]
    }),
    sum(is_added)
  )
  design
}

#' @return A list of the terms objects `baseline` and `larger`.
#' @noRd
build_nested_terms <- function(formula, terms, data, excluded_columns, call) {
  baseline <- get_formula_terms(formula, data, excluded_columns)
  larger <- stats::formula(baseline)
  larger[[3L]] <- call("+", larger[[3L]], call("(", terms[[2L]]))
  larger <- stats::terms(larger)
  added <- stats::terms(terms)
  fixed_parts <- list_variables(baseline)[c(1L, attr(baseline, "offset"))]
  problem <- if (any(vapply(fixed_parts, is_genetic, NA))) {
    "The outcome and offsets cannot depend on {.var .genotype}."
  } else if (attr(added, "intercept") == 0L || length(attr(added, "offset"))) {
    "{.arg terms} cannot drop the intercept or add an offset."
  } else if (length(labels(larger)) == length(labels(baseline))) {
    "{.arg terms} adds nothing that {.arg formula} does not already hold."
  }
  if (!is.null(problem)) {
    abort_input(
      c(
        problem,
        i = "To test an interaction, for example, use the formula
             {.code y ~ smoke + .genotype} with
             {.code terms = ~ .genotype:smoke}."
      ),
      call = call
    )
  }
  list(baseline = baseline, larger = larger)
}

#' @return The terms object of `formula`, with `.` written out.
#' @noRd
get_formula_terms <- function(formula, data, excluded_columns) {
  # R warns spuriously if `.` is used beside a variable that `data` lacks.
  suppressWarnings(stats::terms(
    formula, data = select_dot_columns(formula, data, excluded_columns)
  ))
}

#' @param model A terms object.
#' @return A list of expressions, of which the first is the outcome.
#' @noRd
list_variables <- function(model) as.list(attr(model, "variables"))[-1L]

#' @param variables A list of expressions.
#' @param like A formula whose environment to take.
#' @param outcome An expression, or `NULL`.
#' @noRd
build_sum_formula <- function(variables, like, outcome = NULL) {
  total <- Reduce(function(a, b) call("+", a, b), variables, 1)
  rlang::new_formula(outcome, total, environment(like))
}

#' @param columns A model matrix.
#' @param model Its terms object.
#' @return A list with, for each column, its `term` (a string that ignores the
#'   order of an interaction's variables) and whether it `is_genetic`.
#' @noRd
classify_columns <- function(columns, model) {
  members <- lapply(seq_along(labels(model)), function(term) {
    list_variables(model)[attr(model, "factors")[, term] > 0L]
  })
  members <- c(list(list()), members)[attr(columns, "assign") + 1L]
  list(
    term = vapply(members, function(x) {
      paste(sort(vapply(x, deparse1, "")), collapse = ":")
    }, ""),
    is_genetic = vapply(members, function(x) any(vapply(x, is_genetic, NA)), NA)
  )
}

#' @param at_dosage A list of three matrices of samples by columns: their values
#'   at 0, 1 and 2 copies of the minor allele.
#' @param added A whole number: how many of the last columns are in the larger
#'   model alone.
#' @return A list that the C++ core reads.
#' @noRd
new_dosage_terms <- function(at_dosage, added) {
  names <- colnames(at_dosage[[1L]])
  own <- length(names) - added + seq_len(added)
  first <- at_dosage[[2L]] - at_dosage[[1L]]
  second <- at_dosage[[3L]] - at_dosage[[2L]]
  is_linear <- colSums(abs(second - first) > 1e-10 * abs(first)) == 0
  list(
    at_dosage = lapply(at_dosage, function(values) t(unname(values))),
    names = names, added = added, is_linear = all(is_linear),
    is_calibrated = FALSE,
    # A heterozygote's effect is the same whichever allele is counted.
    is_symmetric = all(at_dosage[[1L]][, own] == at_dosage[[3L]][, own]),
    prior_transform = build_prior_transform(
      lapply(own, function(j) {
        changes <- list(first[, j], second[, j], at_dosage[[1L]][, j])
        Find(function(x) any(x != 0), changes, nomatch = 1)
      }),
      is_linear[own] & colSums(first[, own, drop = FALSE] != 0) > 0
    )
  )
}

#' @param source A list from `as_genotype_source()`.
#' @param design A list from `build_scan_design()`.
#' @noRd
check_scores_fit_terms <- function(source, design, call) {
  if (isFALSE(design$terms$is_linear) && any(source$is_score)) {
    abort_input(
      c(
        "A score has no genotype classes, so {.var .genotype} can only be
         multiplied by covariates.",
        i = "Write terms such as {.code ~ .genotype + .genotype:smoke}, or use
             {.fn compare_models}."
      ),
      call = call
    )
  }
}

#' Make the default effect prior invariant to covariates' units and origins
#'
#' Each added column is divided by the typical step of what multiplies the
#' dosage in it. If the dosage itself is added too, its prior is for the effect
#' at the mean of such a covariate, or at the lower of two values.
#'
#' @param slopes A list with, for each added column, each sample's change in it
#'   with the dosage.
#' @param is_product Logical: whether each is the dosage times that slope.
#' @return A square matrix. The added columns times it get independent priors.
#' @noRd
build_prior_transform <- function(slopes, is_product) {
  is_constant <- vapply(slopes, function(x) all(x == x[[1L]]), NA)
  main <- which(is_product & is_constant)[1L]
  steps <- diag(length(slopes))
  for (j in which(is_product & !is_constant & !is.na(main))) {
    slope <- slopes[[j]]
    centre <- if (all(slope %in% range(slope))) min(slope) else mean(slope)
    steps[main, j] <- -centre / slopes[[main]][[1L]]
  }
  sweep(steps, 2L, vapply(slopes, compute_typical_step_cpp, 0), "/")
}

#' @param x The genotypes, or the data frame that holds them.
#' @param scanned A list from `as_genotype_source()`: the variants of the scan.
#' @inheritParams compare_deviance
#' @return `NULL`, or a list from `as_genotype_source()`.
#' @noRd
get_condition_source <- function(x, condition, scanned, missing, coding, impute,
                                 call) {
  if (length(condition) == 0L) {
    return(NULL)
  }
  check_that(
    is.character(condition) && !anyNA(condition), condition,
    "the names of variants", "condition", call
  )
  # In memory, calls are filled from the other columns that are selected.
  names <- scanned$variants$variant
  neighbours <- if (impute && !isTRUE(scanned$in_file)) {
    setdiff(names, names[duplicated(names)])
  }
  source <- rlang::try_fetch(
    {
      condition <- resolve_variant_names(x, condition, call)
      as_genotype_source(x, union(condition, neighbours), missing, call)
    },
    locusbayes_error = function(error) {
      abort_input(
        "Cannot read the variants that {.arg condition} names.",
        parent = error, call = call
      )
    }
  )
  source$is_score <- source$is_score | coding == "score"
  if (impute) source <- impute_calls(source)
  keep_variants(source, seq_along(condition))
}

#' Make the variants of `condition` available to `terms`
#'
#' @param data,terms The arguments of `compare_deviance()`.
#' @param source `NULL`, or a list from `get_condition_source()`.
#' @param sample_indices An integer vector: each row's index in it, or `NA`.
#' @return A named list of dosage columns, for the variants that `terms` names
#'   and `data` lacks. A missing call is 0 until its sample is excluded.
#' @noRd
read_condition_columns <- function(data, terms, source, sample_indices, call) {
  names <- source$variants$variant
  index <- which(names %in% setdiff(all.vars(terms), names(data)))
  rows <- which(!is.na(sample_indices))
  lapply(stats::setNames(index, names[index]), function(j) {
    dosages <- read_minor_dosages(
      keep_variants(source, j), sample_indices[rows], "additive", call
    )
    replace(numeric(nrow(data)), rows, replace(dosages, is.na(dosages), 0))
  })
}

#' Add variants to a baseline as covariates
#'
#' @param build A function from a logical, for each row of the data, to a design
#'   of those samples that has their indices in the source as `sample_indices`.
#' @param source A list from `as_genotype_source()`: the variants to add.
#' @param row_count A whole number: the rows of the data.
#' @return The design, without the samples that lack a call for any of them.
#' @noRd
build_conditional_design <- function(build, source, row_count, call) {
  design <- build(TRUE)
  names <- source$variants$variant
  check_model_size(
    c(formula = ncol(design$covariates), condition = length(names)),
    length(design$rows), call
  )
  dosages <- read_minor_dosages(source, design$sample_indices, "additive", call)
  colnames(dosages) <- names
  called <- stats::complete.cases(dosages)
  if (!any(called)) {
    abort_input(
      c(
        "No sample has a call for every variant in {.arg condition}.",
        i = "Condition on fewer variants, or set {.code impute = TRUE}."
      ),
      call = call
    )
  }
  exclusions <- design$metadata[c("incomplete", "unmatched")]
  if (!all(called)) {
    design <- build(!seq_len(row_count) %in% design$rows[!called])
  }
  design$covariates <- cbind(design$covariates, dosages[called, , drop = FALSE])
  design$prior <- build_prior_matrix(NULL, colnames(design$covariates), call)
  design$metadata[c(names(exclusions), "condition", "uncalled")] <-
    c(exclusions, list(names, sum(!called)))
  design
}

#' @param source A list from `as_genotype_source()`.
#' @param sample_indices An integer vector of indices in it.
#' @param coding As for `compare_deviance()`.
#' @return A matrix of those samples by variants, with the dosages that a scan
#'   puts in its models.
#' @noRd
read_minor_dosages <- function(source, sample_indices, coding, call) {
  read_with(
    read_minor_dosages_cpp, source, sample_indices, call,
    length(source$columns),
    match(coding, coding_names)
  )
}
