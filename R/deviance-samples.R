# Selects the samples of an analysis, and reports its assumptions and omissions.
# Those are the list `metadata`, which a result stores as its record's settings.

#' Join the samples to their genotypes, and build the baseline design
#'
#' @inheritParams compare_deviance
#' @param source A list from `as_genotype_source()`.
#' @param family A string from `get_family_name()`.
#' @param call The environment of the function that the user called.
#' @param in_data A flag: whether the source's variants are columns of `data`.
#' @param terms `NULL`, or a formula for `build_factor_design()`.
#' @param condition `NULL`, or a source of variants that join the baseline.
#' @return A list from `build_design()`, with `sample_indices`: each analysed
#'   sample's index in `source`. Its `metadata` is ready for
#'   `inform_omissions()`.
#' @noRd
build_scan_design <- function(formula, data, source, id, family, call,
                              in_data = FALSE, terms = NULL, condition = NULL) {
  sample_indices <- join_samples(data, source, id, in_data, call)
  added <- read_condition_columns(data, terms, condition, sample_indices, call)
  data[names(added)] <- added
  excluded_columns <- c(
    id, names(added),
    if (in_data) c(source$variants$variant, condition$variants$variant)
  )
  build_for_rows <- function(is_usable) {
    is_usable <- is_usable & !is.na(sample_indices)
    design <- if (is.null(terms)) {
      build_design(formula, data, call, is_usable, excluded_columns, family)
    } else {
      build_factor_design(
        formula, terms, data, call, is_usable, excluded_columns, family
      )
    }
    design$sample_indices <- sample_indices[design$rows]
    design$metadata$not_in_data <-
      source$sample_count - sum(!is.na(sample_indices))
    design
  }
  if (is.null(condition)) {
    return(build_for_rows(TRUE))
  }
  build_conditional_design(build_for_rows, condition, nrow(data), call)
}

#' @inheritParams compare_deviance
#' @return A list from `as_genotype_source()`.
#' @noRd
resolve_scan_genotypes <- function(data, variants, genotypes, missing, call) {
  if (is.list(variants) || length(dim(variants)) == 2L) {
    abort_input(
      c(
        "{.arg variants} must be names or indices, not a table of genotypes.",
        i = "Pass genotypes by name, as in {.code genotypes = x}."
      ),
      call = call
    )
  }
  if (is.null(genotypes) && is.null(variants)) {
    abort_input(
      c(
        "There are no variants to compare.",
        i = "Name columns of {.arg data} in {.arg variants}, or pass
             {.arg genotypes}."
      ),
      call = call
    )
  }
  as_genotype_source(genotypes %||% data, variants, missing, call)
}

#' @return An integer vector: the index in `source` of each row of `data`,
#'   or `NA`.
#' @noRd
join_samples <- function(data, source, id, in_data, call) {
  if (!is.null(id)) {
    check_that(
      is.character(id) && length(id) %in% 1:2 && !anyDuplicated(id), id,
      "the name of one column, or of two such as c(\"FID\", \"IID\")", "id",
      call
    )
    check_columns(id, data, call = call)
  }
  if (in_data) {
    seq_len(nrow(data))
  } else if (is.null(id)) {
    join_by_row_order(data, source, call)
  } else {
    join_by_id(if (length(id) == 1L) data[[id]] else .subset(data, id),
               source, call)
  }
}

#' @param ids The data's ID column, or a list of its family and individual IDs.
#' @param source A list from `as_genotype_source()`.
#' @noRd
join_by_id <- function(ids, source, call) {
  sample_indices <- match_samples(source, ids, call)
  repeated <- which(tabulate(sample_indices, source$sample_count) > 1L)
  if (length(repeated) > 0L) {
    abort_input(
      c(
        "Several rows of {.arg data} have the same ID:
         {format_truncated_list(source$sample_ids[repeated])}.",
        i = "The model assumes independent samples: keep one row for each."
      ),
      call = call
    )
  }
  sample_indices
}

join_by_row_order <- function(data, source, call) {
  ids <- source$sample_ids
  problem <- if (isTRUE(source$in_file)) {
    "A genotype file is joined to {.arg data} by ID."
  } else if (source$sample_count != nrow(data)) {
    "{.arg genotypes} has {format_count(source$sample_count)} rows (samples),
     but {.arg data} has {format_count(nrow(data))}."
  } else if (is_in_other_order(ids, data)) {
    "{.arg genotypes} has IDs from {.arg data}, but in another order."
  }
  if (!is.null(problem)) {
    abort_input(
      c(
        problem,
        i = "Set {.arg id} to the column of {.arg data} that holds the IDs."
      ),
      call = call
    )
  }
  seq_len(nrow(data))
}

#' @param ids `NULL`, or a character vector with an ID for each row of `data`.
#' @return Whether a column of `data` holds over half of these IDs, but none
#'   holds them all in this order.
#' @noRd
is_in_other_order <- function(ids, data) {
  if (is.null(ids) || identical(ids, rownames(data))) {
    return(FALSE)
  }
  contains_ids <- function(column) {
    is.atomic(column) && any(as.character(utils::head(column, 50L)) %in% ids) &&
      !anyDuplicated(column) && mean(as.character(column) %in% ids) > 0.5
  }
  columns <- lapply(Filter(contains_ids, data), as.character)
  length(columns) > 0L && !any(vapply(columns, identical, TRUE, ids))
}

#' @param design A list from `build_design()`.
#' @param model The C++ core's description of the fitted model.
#' @return The design's `metadata`, with what the fit dropped.
#' @noRd
describe_baseline <- function(design, model) {
  coefficients <- colnames(design$covariates) %||% character()
  c(design$metadata, list(
    aliased = coefficients[model$aliased],
    unbounded = coefficients[model$unbounded],
    separated = length(design$outcome) - model$unseparated,
    coefficients = sum(!model$aliased)
  ))
}

#' @param design,model As for `describe_baseline()`.
#' @param run A list from `plan_run()`.
#' @return The same, with the settings of the draws.
#' @noRd
describe_analysis <- function(design, model, run) {
  c(describe_baseline(design, model), list(
    priors = describe_priors(cbind(design$prior, design$effect_prior)),
    chains = run$chains, draws = run$chains * run$length, seed = run$seed
  ))
}

format_sample_count <- function(count) format_count_noun(count, "sample")

#' @return A character vector: a sentence for each kind of omission.
#' @noRd
format_omissions <- function(metadata) {
  counts <- c(
    "with no genotypes." = metadata$unmatched,
    "with genotypes but no row in the data." = metadata$not_in_data,
    "with a missing outcome or covariate." = metadata$incomplete,
    "with a missing call for a variant in `condition`." = metadata$uncalled
  )
  counts <- counts[which(counts > 0L)]
  c(
    sprintf(
      "Left out %s %s", vapply(counts, format_sample_count, ""), names(counts)
    ),
    if (length(metadata$aliased) > 0L) {
      paste0(
        "Dropped aliased columns: ",
        format_truncated_list(metadata$aliased, 20L), "."
      )
    },
    if (length(metadata$splines) > 0L) {
      paste0(
        "The effect of ", format_truncated_list(metadata$splines), " is not ",
        "linear, so the baseline gained a natural spline of it. `p_lrt` ",
        "tests the formula as written."
      )
    },
    if (length(metadata$products) > 0L) {
      paste0(
        "The baseline gained ", format_truncated_list(metadata$products),
        ", which could otherwise appear as an interaction with a variant. ",
        "`p_lrt` tests the formula as written."
      )
    },
    if (isTRUE(metadata$separated > 0L)) {
      paste0(
        "The covariates predict ", format_sample_count(metadata$separated),
        " perfectly (separation), which add 0 to the deviance. No finite ",
        "value exists for ", format_truncated_list(metadata$unbounded), "."
      )
    }
  )
}

inform_omissions <- function(metadata) {
  lines <- format_omissions(metadata)
  if (length(lines) > 0L) {
    rlang::inform(rlang::set_names(lines, "i"), class = "locusbayes_message")
  }
}

#' @return A character vector for the top of a printout: the analysed samples.
#' @noRd
format_sample_lines <- function(metadata) {
  c(
    if (is_gaussian(metadata)) {
      sprintf(
        "%s with the quantitative trait %s (standard deviation %s).",
        format_sample_count(metadata[["n"]]), metadata$outcome,
        format(metadata$trait_sd, digits = 3L)
      )
    } else {
      sprintf(
        "%s cases (%s = %s) and %s controls.", format_count(metadata$cases),
        metadata$outcome, metadata$case_label, format_count(metadata$controls)
      )
    },
    format_omissions(metadata)
  )
}

#' @return `format_sample_lines()`, and then the sampling settings.
#' @noRd
format_analysis_lines <- function(metadata) {
  c(
    format_sample_lines(metadata),
    if (metadata$draws > 0L) {
      sprintf(
        "%s draws in %d chains, %s, seed %d.", format_count(metadata$draws),
        metadata$chains, metadata$priors, metadata$seed
      )
    }
  )
}

is_gaussian <- function(metadata) identical(metadata$family, "gaussian")

#' @return A list of single values, with which each `glance()` starts.
#' @noRd
get_analysis_columns <- function(metadata) {
  c(
    list(n = metadata[["n"]]),
    metadata[c("cases", "controls")],
    list(
      left_out = sum(metadata$incomplete, metadata$unmatched, metadata$uncalled)
    ),
    metadata[c("coefficients", "draws", "chains", "seed")]
  )
}
