#' Sample the posterior distribution of a regression's deviance
#'
#' Draws the coefficients of one logistic or linear regression from their
#' posterior, and gives the deviance (minus twice the log-likelihood) at each
#' draw. To compare models with and without a variant, use [compare_deviance()].
#' To compare any two models, use [compare_models()].
#'
#' @section Samplers:
#' A logistic model has two samplers. Both draw from the posterior itself, not
#' from an approximation to it. They run several chains from dispersed starts,
#' and tune themselves from the curvature at the mode.
#'
#' * `"auto"` is Metropolis-Hastings with independent, heavy-tailed proposals,
#'   thinned by rejection so that the draws are nearly independent. It measures
#'   how well the proposals fit, and adds random-walk steps where they fit
#'   poorly.
#' * `"rwm"` is random-walk Metropolis. It needs two or three draws for each
#'   coefficient to match one draw of `"auto"`.
#'
#' A run counts as converged when the rank-normalised R-hat is at most 1.05 and
#' the bulk effective size is at least 100. Results depend on the seed and never
#' on the number of threads.
#'
#' @section Quantitative traits:
#' `family = "gaussian"` fits the linear model of [lm()], with flat priors on
#' the coefficients and on the logarithm of the residual standard deviation.
#' This posterior is known in closed form, so the draws are exact and
#' independent, `sampler` has no effect, and `prior` must be `NULL`. The
#' posterior means and intervals of the coefficients are those of [coef()] and
#' [confint()]. The deviance is minus twice the log-likelihood, as from
#' [logLik()], and not the residual sum of squares.
#'
#' @section Separation:
#' When the covariates predict some samples perfectly, as when all carriers of a
#' variant are cases, flat priors give no proper posterior. The deviance still
#' has an exact limit as the priors widen, and that limit is what is drawn:
#' those samples add 0, and the rest follow the model fitted to them alone.
#' Coefficients that have no finite value are `NA`. Give them a `prior` to get
#' draws of them.
#'
#' @section Limits:
#' At most 500 coefficients and 10 million draws. Coefficients times samples,
#' and coefficients times draws, may each reach 200 million.
#'
#' @param formula A formula as for [glm()], which may hold offsets. A binary
#'   outcome may be coded 0/1, 1/2, as logicals, or as words such as
#'   "case"/"control" or "yes"/"no". In any other factor with two levels, the
#'   second level marks the cases.
#' @param data A data frame with a row for each sample. Samples with a missing
#'   outcome or covariate are excluded and counted.
#' @param draws A whole number: the draws to keep, over all chains. There are 4
#'   chains, or 2 to 8 where that divides `draws` evenly and 4 does not. Failing
#'   that, `draws` is rounded up to a multiple of 4.
#' @param sampler `"auto"` or `"rwm"`: see Samplers.
#' @param seed A whole number, or `NULL` to take one from R's generator so that
#'   [set.seed()] applies.
#' @param threads A whole number. The default is the option
#'   `locusbayes.threads`, or else 2.
#' @param prior `NULL` for flat priors, or a list of `c(mean, sd)`, named by
#'   coefficient, that gives those coefficients normal priors.
#' @param family `"binomial"` for cases and controls, or `"gaussian"` for a
#'   quantitative trait. `gaussian` and `gaussian()` mean the same.
#'
#' @return A tibble with a row for each draw: `.chain`, `.iteration`, `.draw`,
#'   `deviance`, then the coefficients that are not aliased, and for a
#'   quantitative trait the residual standard deviation `sigma`.
#'   `posterior::as_draws_df()` accepts it. See [locusbayes_draws] for its
#'   summaries and plots.
#' @references Aitkin M (2010). *Statistical Inference: An Integrated
#'   Bayesian/Likelihood Approach*. Chapman and Hall/CRC.
#' @examples
#' study <- simulate_gaw17(replicates = 1, seed = 1)
#' draws <- posterior_deviance(affected ~ age + smoke + v8, study, seed = 1)
#' draws
#' tidy(draws)
#'
#' # One sample carries v7, so only a proper prior gives it a finite effect.
#' posterior_deviance(
#'   affected ~ age + v7, study,
#'   prior = list(v7 = c(mean = 0, sd = 1)), seed = 1
#' ) |> tidy()
#'
#' # A quantitative trait.
#' posterior_deviance(q1 ~ v8, study, family = "gaussian", seed = 1) |> tidy()
#' @export
posterior_deviance <- function(formula, data, draws = 10000,
                               sampler = c("auto", "rwm"), seed = NULL,
                               threads = getOption("locusbayes.threads", 2L),
                               prior = NULL, family = "binomial") {
  call <- rlang::current_env()
  check_data_frame(data)
  family <- get_family_name(family, call)
  check_prior_allowed(prior, family, call)
  check_count(draws, min = 16L, call = call)
  design <- build_design(formula, data, call, family = family)
  terms <- colnames(design$covariates)
  design$prior <- build_prior_matrix(prior, terms, call)
  run <- plan_run(draws, sampler, seed, threads, length(terms), call)
  draw_count <- run$chains * run$length
  progress <- new_lazy_progress("Sampling", draw_count)
  result <- if (family == "gaussian") {
    draw_linear_model(design, run, progress, call)
  } else {
    with_core_errors(draw_posterior_cpp(design, run, progress), call)
  }

  metadata <- describe_analysis(design, result$model, run)
  metadata$run <- c(
    list(
      sampler = switch(family,
        gaussian = "exact", sampling_method_names[result$route]
      )
    ),
    result$summary[c("median", "lower", "upper", "ess", "rhat")],
    list(status = get_posterior_status(result, metadata))
  )
  inform_omissions(metadata)
  if (metadata$run$status == "not_converged") {
    cli::cli_warn(
      c("The chains have not converged.", i = "Increase {.arg draws}."),
      class = "locusbayes_warning"
    )
  }

  coefficients <- rlang::set_names(result$coefficients, terms)
  coefficients[result$model$unbounded] <- list(rep(NA_real_, draw_count))
  columns <- c(
    list(
      .chain = rep.int(seq_len(run$chains), rep.int(run$length, run$chains)),
      .iteration = rep.int(seq_len(run$length), run$chains),
      .draw = seq_len(draw_count), deviance = result$deviance
    ),
    coefficients[!result$model$aliased], result[names(result) == "sigma"]
  )
  names(columns) <- make.unique(names(columns))
  new_result(columns, "locusbayes_draws", metadata)
}

#' Exact draws from a linear model's posterior
#'
#' With flat priors on the k coefficients and on log(sigma), and X = QR,
#'   sigma^2 = RSS / s,  beta = estimate + sigma R^-1 z,
#'   deviance = n log(2 pi sigma^2) + s + |z|^2,
#' where s is chi-squared on n - k degrees of freedom and z is standard normal.
#'
#' @param design A list from `build_design()`.
#' @param run A list from `plan_run()`.
#' @param progress A function of the count of completed draws.
#' @return A list like that of `draw_posterior_cpp()`, with `sigma`.
#' @noRd
draw_linear_model <- function(design, run, progress, call) {
  fit <- fit_linear_model(design, call)
  n <- length(design$outcome)
  k <- fit$rank
  estimable <- fit$pivot[seq_len(k)]
  draw_count <- run$chains * run$length
  # Drawn in blocks, so that interrupts and progress are handled between them.
  block_ends <- unique(c(
    seq.int(0, draw_count, ceiling(2e5 / (k + 1))), draw_count
  ))
  blocks <- with_seed(run$seed, lapply(seq_along(block_ends)[-1L], function(i) {
    if (i > 2L) progress(block_ends[[i - 1L]])
    block_size <- block_ends[[i]] - block_ends[[i - 1L]]
    s <- stats::rchisq(block_size, n - k)
    sigma <- sqrt(fit$squares / s)
    z <- matrix(stats::rnorm(k * block_size), k, block_size)
    deviations <- if (k > 0L) backsolve(fit$qr, z, k) else z
    cbind(
      n * log(2 * pi * sigma^2) + s + colSums(z^2), sigma,
      t(fit$coefficients[seq_len(k)] + deviations * rep(sigma, each = k))
    )
  }))
  extract_draws <- function(j) unlist(lapply(blocks, function(x) x[, j]))
  coefficients <- vector("list", ncol(design$covariates))
  coefficients[estimable] <- lapply(2L + seq_len(k), extract_draws)
  deviance <- extract_draws(1L)
  list(
    deviance = deviance, sigma = extract_draws(2L), coefficients = coefficients,
    summary = summarise_draws_cpp(list(deviance), run$chains, run$threads),
    model = list(
      aliased = lengths(coefficients) == 0L,
      unbounded = logical(length(coefficients)), unseparated = n
    )
  )
}

#' Reduce a tall matrix by blockwise QR, which R can interrupt between blocks
#'
#' @param x A numeric matrix.
#' @return A matrix with the same cross-product: `x` itself if it is small.
#' @noRd
reduce_rows <- function(x) {
  block_size <- max(2L * ncol(x), ceiling(1e8 / ncol(x)^2))
  if (nrow(x) <= block_size) {
    return(x)
  }
  triangle <- NULL
  for (first in seq(1L, nrow(x), block_size)) {
    poll_interrupt()
    rows <- first:min(nrow(x), first + block_size - 1L)
    triangle <- qr.R(qr(rbind(triangle, x[rows, , drop = FALSE]), tol = 0))
  }
  triangle
}

#' @param design A list from `build_design()`.
#' @return The result of `.lm.fit()`, with the residuals' sum of `squares`.
#' @noRd
fit_linear_model <- function(design, call) {
  trait <- design$outcome - design$offset
  reduced <- reduce_rows(cbind(design$covariates, trait))
  last <- ncol(reduced)
  fit <- stats::.lm.fit(
    reduced[, -last, drop = FALSE], reduced[, last], tol = 1e-11
  )
  fit$squares <- sum(fit$residuals^2)
  if (nrow(reduced) < length(trait)) {
    coefficients <- fit$coefficients[order(fit$pivot)]
    fit$residuals <- drop(trait - design$covariates %*% coefficients)
  }
  if (fit$rank >= length(trait) || fit$squares <= 1e-26 * sum(trait^2)) {
    abort_input(
      c(
        "The covariates fit the trait exactly, so its variance is unknown.",
        i = "Remove any covariate that encodes the trait, or use fewer."
      ),
      call = call
    )
  }
  fit
}

#' @param result A list from `draw_posterior_cpp()`.
#' @param metadata A list from `describe_analysis()`.
#' @return A string.
#' @noRd
get_posterior_status <- function(result, metadata) {
  # With no coefficient left to draw, the deviance is one exact value.
  is_exact <- all(result$model$aliased | result$model$unbounded) &&
    all(result$deviance == result$deviance[[1L]])
  if (!result$summary$converged && !is_exact && !is_gaussian(metadata)) {
    "not_converged"
  } else if (metadata$separated > 0L) {
    "separated"
  } else {
    "ok"
  }
}

#' Summaries and plots of posterior draws
#'
#' Methods for the result of [posterior_deviance()].
#'
#' @param x,object A result of [posterior_deviance()].
#' @param type `"cdf"` for the posterior cumulative distribution of the
#'   deviance, or `"trace"` for each chain's trace.
#' @param terms A character vector: the columns to trace. By default, the
#'   deviance and the first eight coefficients.
#' @param ... Passed on to the tibble's `print()` or to `autoplot()`, or unused.
#' @return `tidy()` gives a row for the deviance and each coefficient: `term`,
#'   the posterior `mean`, `sd` and `median`, the central 95% interval (`lower`,
#'   `upper`), the Monte Carlo error of the mean (`mcse`), the bulk effective
#'   size (`ess`) and the rank-normalised `rhat`.
#'
#'   `glance()` gives one row that describes the original run: the samples, the
#'   sampler that ran, the deviance's summary and diagnostics, and its `status`.
#'
#'   `plot()` and `autoplot()` give a ggplot.
#' @examples
#' study <- simulate_gaw17(replicates = 1, seed = 1)
#' draws <- posterior_deviance(affected ~ age + smoke, study, seed = 1)
#' tidy(draws)
#' glance(draws)
#' plot(draws, type = "trace")
#' @name locusbayes_draws
NULL

index_columns <- c(".chain", ".iteration", ".draw")

#' @rdname locusbayes_draws
#' @export
print.locusbayes_draws <- function(x, ...) {
  for (metadata in get_records(x)) {
    run <- metadata$run
    print_header(c(
      paste("Posterior draws for", metadata$formula),
      format_analysis_lines(metadata),
      sprintf(
        "Deviance %.1f (95%% interval %.1f to %.1f). R-hat %.3f, ESS %s: %s.",
        run$median, run$lower, run$upper, run$rhat, format_count(run$ess),
        run$status
      )
    ))
  }
  print_rows(x, index_columns, ...)
}

#' @rdname locusbayes_draws
#' @export
glance.locusbayes_draws <- function(x, ...) {
  metadata <- require_record(get_record(x), "locusbayes_draws")
  tibble::as_tibble(c(get_analysis_columns(metadata), metadata$run))
}

#' @rdname locusbayes_draws
#' @export
tidy.locusbayes_draws <- function(x, ...) {
  chains <- count_chains(x)
  series <- as.list(x[order(x$.chain, x$.iteration), get_draw_terms(x)])
  finite <- vapply(series, function(draws) all(is.finite(draws)), TRUE)
  check_that(any(finite), x, "draws of something finite", "x", caller_env(0L))
  summaries <- summarise_draws_cpp(
    series[finite], chains, check_threads(getOption("locusbayes.threads", 2L))
  )
  summaries$sd <- vapply(series[finite], stats::sd, 0, USE.NAMES = FALSE)
  columns <- c("mean", "sd", "median", "lower", "upper", "mcse", "ess", "rhat")
  rows <- match(seq_along(series), which(finite))
  tibble::as_tibble(
    c(list(term = names(series)), lapply(summaries[columns], `[`, rows))
  )
}

#' @param x A data frame of draws.
#' @return A character vector: the numeric columns that are not indices.
#' @noRd
get_draw_terms <- function(x) {
  setdiff(names(x)[vapply(x, is.numeric, TRUE)], index_columns)
}

#' @return An integer: the chain count of `x`.
#' @noRd
count_chains <- function(x, call = caller_env()) {
  lengths <- if (all(index_columns %in% names(x))) table(x$.chain)
  if (length(unique(lengths)) != 1L || lengths[[1L]] < 4L) {
    abort_input(
      c(
        "The draws are no longer chains of equal length, with 4 or more each.",
        i = "Keep {.var {index_columns}}, and filter by chain or iteration."
      ),
      call = call
    )
  }
  length(lengths)
}
