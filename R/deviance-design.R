# Turns a formula and data into the matrices of a regression.

max_coefficients <- 500L
max_design_cells <- 2e8

#' Turn a formula and data into what the C++ core reads
#'
#' @param formula A two-sided formula.
#' @param data A data frame.
#' @param call The environment of the function that the user called.
#' @param usable Logical, for all rows or each: whether it may be analysed.
#' @param excluded_columns A character vector of columns that `.` must not
#'   expand to.
#' @param family A string from `get_family_name()`.
#' @param has_covariates A flag: whether to build `covariates`, or to leave it
#'   without columns.
#' @return A list: `family`, `covariates` (a matrix), `offset`, `outcome` (a
#'   double vector), `is_case` (`NULL` for a quantitative trait), flat priors in
#'   `prior`, the `rows` of `data` that these come from, and `metadata`, which
#'   describes them to the user.
#' @noRd
build_design <- function(formula, data, call, usable = TRUE,
                         excluded_columns = NULL, family = "binomial",
                         has_covariates = TRUE) {
  check_formula(formula, call)
  frame <- evaluate_formula(formula, data, excluded_columns, call)
  terms <- attr(frame, "terms")
  complete <- stats::complete.cases(frame)
  rows <- which(complete & usable)
  if (length(rows) == 0L) {
    abort_input(
      c(
        "No sample in {.arg data} has the outcome and every covariate.",
        i = if (nrow(frame) == 0L) "The data have no rows.",
        i = if (anyNA(frame)) {
          "Values are missing from
           {format_truncated_list(names(frame)[vapply(frame, anyNA, TRUE)])}."
        }
      ),
      call = call
    )
  }
  if (length(rows) < nrow(frame)) {
    frame <- subset_model_frame(frame, rows)
  }
  outcome <- encode_outcome(frame[[1L]], names(frame)[[1L]], family, call)
  covariates <- if (has_covariates) {
    build_covariate_matrix(frame, terms, call)
  } else {
    matrix(0, length(rows), 0L)
  }
  offset <- as.double(stats::model.offset(frame) %||% numeric(length(rows)))
  check_finite_covariates(covariates, offset, rows, call)
  list(
    family = family, covariates = covariates, offset = offset,
    outcome = outcome$values, is_case = outcome$is_case,
    prior = build_prior_matrix(NULL, colnames(covariates), call), rows = rows,
    metadata = c(
      list(
        formula = deparse1(formula), family = family,
        outcome = names(frame)[[1L]], n = length(rows)
      ),
      outcome$metadata,
      list(incomplete = sum(!complete & usable), unmatched = sum(!usable))
    )
  )
}

#' @param family The user's family: a name, a function such as `gaussian`, or
#'   that function's result.
#' @return `"binomial"` or `"gaussian"`.
#' @noRd
get_family_name <- function(family, call) {
  links <- c(binomial = "logit", gaussian = "identity")
  value <- if (is.function(family)) {
    tryCatch(family(), error = function(error) NULL)
  } else {
    family
  }
  if (inherits(value, "family")) {
    has_default_link <- isTRUE(links[value$family] == value$link)
    value <- value$family
    if (!has_default_link) value <- paste(value, "with that link")
  }
  check_that(
    rlang::is_string(value, names(links)), value %||% family,
    "\"binomial\" (logistic regression) or \"gaussian\" (linear regression)",
    "family", call
  )
  value
}

#' @param frame A model frame.
#' @param rows An integer vector.
#' @return Those rows, faster than by `[`, which checks row names.
#' @noRd
subset_model_frame <- function(frame, rows) {
  structure(
    select_rows(frame, rows),
    terms = attr(frame, "terms"), row.names = .set_row_names(length(rows)),
    class = "data.frame"
  )
}

check_formula <- function(formula, call, arg = "formula") {
  check_that(
    rlang::is_formula(formula, lhs = TRUE), formula,
    "a formula with an outcome, such as y ~ age + sex", arg, call
  )
  check_supported_terms(formula, call, arg)
}

#' Refuse the random-effect and survival terms of other packages
#'
#' `model.frame()` would evaluate `(1 | family)` as a logical OR, and
#' `strata(site)` as an ordinary factor.
#'
#' @param formula A formula.
#' @param arg A string that names it in an error.
#' @noRd
check_supported_terms <- function(formula, call, arg) {
  operators <- c("~", "+", "-", "*", ":", "/", "^", "(", "%in%")
  list_terms <- function(x) {
    if (rlang::is_call(x, operators)) {
      unlist(lapply(as.list(x)[-1L], list_terms))
    } else {
      list(x)
    }
  }
  # In the outcome, `|` is a logical OR.
  outcome <- rlang::f_lhs(formula)
  terms <- list_terms(rlang::f_rhs(formula))
  find_call <- function(expressions, names) {
    Find(function(x) rlang::is_call(x, names), expressions)
  }
  random <- find_call(terms, c("|", "||", "Error", "cluster", "frailty"))
  survival <- find_call(c(list(outcome), terms), c("Surv", "strata"))
  if (!is.null(survival)) {
    abort_input(
      c(
        "{.arg {arg}} has the survival term {.code {deparse1(survival)}}, but
         only logistic and linear regression are supported.",
        i = "Use the event indicator as a binary outcome, with follow-up time
             and strata as covariates. Or fit a Cox model in another program,
             and pass its results to {.fn finemap}."
      ),
      call = call
    )
  }
  if (!is.null(random)) {
    abort_input(
      c(
        "{.arg {arg}} has the random-effect term {.code {deparse1(random)}},
         but a formula can hold only fixed effects.",
        i = "For a few large groups, such as sites, add the group as a
             {.fn factor}.",
        i = "For relatives, keep one sample of each family. Or fit a mixed
             model in another program, and pass its results to {.fn finemap}.",
        i = "For a logical OR, write {.code I(a | b)}."
      ),
      call = call
    )
  }
}

#' @return `data` without the columns that `.` must not expand to.
#' @noRd
select_dot_columns <- function(formula, data, excluded_columns) {
  data[!names(data) %in% setdiff(excluded_columns, all.vars(formula))]
}

#' @return A model frame with every row of `data`.
#' @noRd
evaluate_formula <- function(formula, data, excluded_columns, call,
                             arg = "formula") {
  available <- select_dot_columns(formula, data, excluded_columns)
  rlang::try_fetch(
    stats::model.frame(formula, available, na.action = stats::na.pass),
    error = function(error) {
      abort_input(
        c(
          "Cannot evaluate {.arg {arg}} in {.arg data}.",
          i = "The columns are {format_truncated_list(names(data), 12L)}."
        ),
        parent = error, call = call
      )
    }
  )
}

#' @param frame A model frame without missing values.
#' @param terms Its terms.
#' @param sample_count A whole number: the samples that its rows describe.
#' @return A numeric matrix.
#' @noRd
build_covariate_matrix <- function(frame, terms, call,
                                   sample_count = nrow(frame)) {
  columns <- c(.subset(frame, 1L), lapply(unclass(frame)[-1L], as_covariate))
  check_model_size(count_term_columns(columns, terms), sample_count, call)
  attributes(columns) <- attributes(frame)
  attr(columns, "terms") <- terms
  covariates <- stats::model.matrix(terms, columns)
  dimnames(covariates) <- list(NULL, colnames(covariates))
  covariates
}

#' Count the columns that `model.matrix()` would make, without making them
#'
#' @param columns A list of a model frame's variables, with text as factors.
#' @param terms Its terms.
#' @return A numeric vector, named by term.
#' @noRd
count_term_columns <- function(columns, terms) {
  intercept <- c("(Intercept)" = attr(terms, "intercept"))
  # 1 where a term codes a variable by contrasts, and 2 where by all its levels.
  coding <- attr(terms, "factors")
  if (length(coding) == 0L) {
    return(intercept)
  }
  levels <- vapply(columns, function(x) nlevels(x) + 2 * is.logical(x), 0)
  if (intercept == 0L) {
    first_factor <- utils::head(which(coding > 0L & levels > 0), 1L)
    coding[first_factor] <- 2L
  }
  contrasts <- vapply(columns, function(x) {
    if (is.matrix(attr(x, "contrasts"))) ncol(attr(x, "contrasts")) else NA
  }, 0)
  by_contrasts <- ifelse(is.na(contrasts), levels - 1, contrasts)
  widths <- apply(coding, 2L, function(code) {
    factor_widths <- ifelse(code == 1L, by_contrasts, levels)
    prod(ifelse(levels > 0, factor_widths, vapply(columns, NCOL, 0))[code > 0L])
  })
  c(intercept, widths)
}

#' @param column One covariate of a model frame.
#' @return The same, with no unused level. A factor with one level becomes a
#'   constant, which is then dropped as aliased.
#' @noRd
as_covariate <- function(column) {
  if (is.character(column)) {
    column <- factor(column)
  }
  if (!is.factor(column)) {
    return(column)
  }
  if (any(tabulate(column, nlevels(column)) == 0L)) {
    column <- droplevels(column)
  }
  if (nlevels(column) == 1L) rep(1, length(column)) else column
}

#' @param first,second Numeric matrices of the same samples.
#' @return The columns of `second` that `first` and its own earlier columns
#'   cannot reproduce.
#' @noRd
find_independent_columns <- function(first, second) {
  fit <- qr(reduce_rows(cbind(first, second)), tol = 1e-9)
  kept <- fit$pivot[seq_len(fit$rank)] - ncol(first)
  second[, kept[kept > 0L], drop = FALSE]
}

#' @param widths A numeric vector from `count_term_columns()`.
#' @param sample_count A whole number.
#' @noRd
check_model_size <- function(widths, sample_count, call) {
  coefficients <- sum(widths)
  cells <- as.double(coefficients) * sample_count
  if (coefficients <= max_coefficients && cells <= max_design_cells) {
    return(invisible())
  }
  abort_input(
    c(
      "The model is too large: {format_count(coefficients)} coefficients for
       {format_count(sample_count)} samples.",
      x = "The limits are {max_coefficients} coefficients, and
           {format_count(max_design_cells)} for samples times coefficients.",
      i = "The widest term is {.var {names(which.max(widths))}}. Check that
           it is not an ID, or numbers read as text."
    ),
    call = call
  )
}

#' @param covariates A numeric matrix.
#' @param offset A numeric vector.
#' @param rows An integer vector: the row of the user's data for each sample.
#' @noRd
check_finite_covariates <- function(covariates, offset, rows, call) {
  largest <- 1e100
  if (isTRUE(max(covariates, offset, -min(covariates, offset)) < largest)) {
    return(invisible())
  }
  values <- cbind(covariates, offset = offset)
  is_invalid <- is.na(values) | abs(values) >= largest
  columns <- colnames(values)[colSums(is_invalid) > 0]
  rows <- unique(rows[rowSums(is_invalid) > 0])
  abort_input(
    c(
      "Covariates must be finite.",
      x = "Found infinite values in {format_truncated_list(columns)}, in rows
           {format_truncated_list(rows)}.",
      i = "Correct them, or set them to {.code NA} to exclude those samples."
    ),
    call = call
  )
}

#' Read the user's normal priors
#'
#' @param prior `NULL`, or a list of `c(mean, sd)` named by coefficient.
#' @param coefficients A character vector: the names that `prior` may use.
#' @param call The environment of the function that the user called.
#' @return A matrix with rows `mean` and `sd` and a column for each coefficient.
#'   A flat prior has an infinite `sd`.
#' @noRd
build_prior_matrix <- function(prior, coefficients, call) {
  priors <- matrix(
    rep(c(0, Inf), length(coefficients)), 2L,
    dimnames = list(c("mean", "sd"), coefficients)
  )
  if (is.null(prior)) {
    return(priors)
  }
  check_that(
    is.list(prior) && rlang::is_dictionaryish(prior), prior,
    "a list named by coefficient, such as list(age = c(mean = 0, sd = 1))",
    "prior", call
  )
  unknown <- setdiff(names(prior), coefficients)
  if (length(unknown) > 0L) {
    abort_input(
      c(
        "{.arg prior} names coefficients that the model lacks:
         {format_truncated_list(unknown)}.",
        i = "Choose from {format_truncated_list(coefficients, 20L)}."
      ),
      call = call
    )
  }
  for (name in names(prior)) {
    priors[, name] <- parse_normal_prior(
      prior[[name]], paste0("prior$", name), call
    )
  }
  priors
}

# Exact draws of a linear model need flat priors.
check_prior_allowed <- function(prior, family, call) {
  check_that(
    is.null(prior) || family != "gaussian", prior,
    "NULL for a quantitative trait, whose draws use flat priors", "prior", call
  )
}

#' @param value The user's mean and standard deviation, named or in that order.
#' @param arg A string that names it in an error.
#' @return A numeric vector: the mean, then the standard deviation.
#' @noRd
parse_normal_prior <- function(value, arg, call) {
  is_pair <- is.numeric(value) && length(value) == 2L
  pair <- value
  if (is_pair && rlang::is_named(value)) pair <- value[c("mean", "sd")]
  check_that(
    is_pair && is.finite(pair[[1L]]) && pair[[2L]] >= 1e-100, value,
    "c(mean, sd), with a finite mean and a positive sd", arg, call
  )
  pair
}

#' @param priors A matrix from `build_prior_matrix()`.
#' @return A string for a printout.
#' @noRd
describe_priors <- function(priors) {
  chosen <- priors[, is.finite(priors["sd", ]), drop = FALSE]
  if (ncol(chosen) == 0L) {
    return("flat priors")
  }
  normals <- sprintf(
    "%s (mean %g, sd %g)", colnames(chosen), chosen["mean", ], chosen["sd", ]
  )
  paste("normal priors on", format_truncated_list(normals))
}
