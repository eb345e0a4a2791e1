# Allele counts among 697 samples, and effects on Q1 in non-smokers.
gaw17_variants <- data.frame(
  variant = paste0("v", 1:16),
  alleles = c(1, 3, 1, 1, 1, 1, 1, 231, 1, 1, 29, 1, 1, 3, 1, 1),
  effect = c(
    0, 0.56, 0, 0, 0.58, 0.47, 1.08, 0.14, 0.62, 0, 0.30, 0.30, 0.94, 0.42, 0, 0
  )
)

# Calibrated to the published likelihood-ratio powers. Weights are in units of
# the liability's unexplained standard deviation.
gaw17_calibration <- list(
  q1 = 0.87, age_decade = 0.45, smoke = 0.6,
  ethnicity = c(A = 0, B = 0.1, C = -0.1, D = 0.15, E = -0.15),
  ethnic_fractions = c(0.3, 0.22, 0.2, 0.16, 0.12),
  carrier_risk = 0.11, smoker_preference = 25, cohort_seed = 391L
)

#' Simulate a study like Genetic Analysis Workshop 17's
#'
#' **These data are simulated.** They imitate the design in which the posterior
#' deviance method was first tried on rare variants: 16 variants of the gene KDR
#' in the Genetic Analysis Workshop 17 (GAW17) data, which are restricted. No
#' real individual's data are used.
#'
#' The samples and their genotypes are the same in every replicate and for every
#' seed; only `affected` and `q1` are drawn anew. The variants raise a
#' quantitative risk factor, Q1, which also has normal noise with a standard
#' deviation of 1. The 30% of samples with the highest liability, a weighted sum
#' of Q1, age, smoking, ethnicity and further normal noise, are affected.
#'
#' @section Where the constants come from:
#' * **Published:** 697 samples; 200 replicates; age, smoking and five ethnic
#'   groups; 16 variants, of which 10 raise Q1, by 50% more in smokers; effects
#'   of 1.08 and 0.94 for the singletons `v7` and `v13`; a frequency of 17% for
#'   `v8`; `v5` causal and `v3`, `v15` and `v16` not; 17 carriers of a variant
#'   rarer than 1%; a prevalence of 30%.
#' * **Inferred:** one sample, with a baseline risk near 0.1, carries both `v7`
#'   and `v13`.
#' * **Approximate:** ages from 16 to 91 with a mean of 42; a quarter smoking;
#'   the liability threshold; the other causal variants' allele counts and
#'   effects, which `vignette("gaw17")` lists.
#' * **Our choice, or calibrated:** which positions the other causal variants
#'   take; the counts of the rest; the carriers; the sizes of the ethnic
#'   groups; Q1's noise; and the weights in the liability. They are set so that
#'   the likelihood-ratio test at the 0.1 level has nearly the published power:
#'   70.5% for `v7` and `v13`, 34.5% for `v8` and 49% for `any_rare`.
#'
#' @param replicates A whole number.
#' @inheritParams posterior_deviance
#' @param people A whole number, at least 100: the size of the cohort. Allele
#'   counts scale with it. Samples times replicates may reach 20 million.
#' @param effects The variants' effects on Q1 in non-smokers: `NULL` for the
#'   study's, one number for all (0 gives null replicates), 16 numbers, or
#'   numbers named by variant to change only those.
#' @return A tibble with a row for each sample in each replicate: `replicate`,
#'   `id`, `affected` (0 or 1), `age`, `smoke`, `ethnicity`, the minor allele
#'   counts `v1` to `v16`, `any_rare`, which is 1 for a carrier of any variant
#'   with a frequency below 1%, and the risk factor `q1`.
#' @seealso [power_study()]
#' @examples
#' simulate_gaw17(replicates = 2, seed = 1)
#'
#' # Plan a larger study in which the common variant has no effect.
#' simulate_gaw17(replicates = 2, people = 5000, effects = c(v8 = 0))
#' @export
simulate_gaw17 <- function(replicates = 200, seed = NULL, people = 697,
                           effects = NULL) {
  call <- rlang::current_env()
  check_count(people, min = 100L, max = 2e7)
  check_count(replicates, max = 2e7 %/% people)
  effects <- resolve_gaw17_effects(effects, call)
  seed <- resolve_seed(seed, call)
  cohort <- with_seed(
    gaw17_calibration$cohort_seed, simulate_gaw17_cohort(people)
  )

  genotypes <- as.matrix(cohort[gaw17_variants$variant])
  q1 <- drop(genotypes %*% effects) * (1 + cohort$smoke / 2)
  expected <- compute_gaw17_liability(cohort) + gaw17_calibration$q1 * q1
  noise <- with_seed(seed, matrix(stats::rnorm(people * replicates), people))
  affected <- apply(expected + noise, 2L, function(liability) {
    as.integer(rank(liability, ties.method = "first") > round(0.7 * people))
  })
  columns <- lapply(cohort, rep, times = replicates)
  tibble::as_tibble(c(
    list(replicate = rep(seq_len(replicates), each = people)),
    columns[1L], list(affected = as.vector(affected)), columns[-1L],
    list(q1 = q1 + simulate_q1_noise(as.vector(noise), seed))
  ))
}

#' The part of Q1 that the variants do not explain
#'
#' The liability's noise is e = w u + r, where w is Q1's weight, u is Q1's own
#' standard normal noise and r has variance 1 - w^2. Given e, u is therefore
#' normal with mean w e and variance 1 - w^2.
#'
#' @param noise A numeric vector: e for each sample in each replicate.
#' @param seed The integer that drew it.
#' @noRd
simulate_q1_noise <- function(noise, seed) {
  weight <- gaw17_calibration$q1
  noise_seed <- with_seed(seed, sample.int(.Machine$integer.max, 1L))
  weight * noise +
    sqrt(1 - weight^2) * with_seed(noise_seed, stats::rnorm(length(noise)))
}

#' @return A numeric vector of 16 effects.
#' @noRd
resolve_gaw17_effects <- function(effects, call) {
  defaults <- rlang::set_names(gaw17_variants$effect, gaw17_variants$variant)
  if (is.null(effects)) {
    return(defaults)
  }
  changed <- names(effects) %||% names(defaults)
  check_that(
    is.numeric(effects) && all(is.finite(effects)) &&
      all(changed %in% names(defaults)) &&
      length(effects) %in% c(1L, length(changed)),
    effects, "1 or 16 finite numbers, or numbers named v1 to v16", "effects",
    call
  )
  replace(defaults, changed, effects)
}

#' @param sample_count A whole number of samples.
#' @return A data frame of everything but the outcome.
#' @noRd
simulate_gaw17_cohort <- function(sample_count) {
  draw_stratified_uniforms <- function() sample(stats::ppoints(sample_count))
  fractions <- gaw17_calibration$ethnic_fractions
  cohort <- data.frame(
    id = sprintf(
      "P%0*d", nchar(as.integer(sample_count)), seq_len(sample_count)
    ),
    age = as.integer(round(
      16 + 75 * stats::qbeta(draw_stratified_uniforms(), 1.3, 2.45)
    )),
    smoke = as.integer(draw_stratified_uniforms() < 0.25),
    ethnicity = cut(
      draw_stratified_uniforms(), c(0, cumsum(fractions)),
      names(gaw17_calibration$ethnicity)
    )
  )
  cohort[gaw17_variants$variant] <- simulate_gaw17_genotypes(cohort)
  rare <- gaw17_variants$variant[gaw17_variants$alleles / (2 * 697) < 0.01]
  cohort$any_rare <- as.integer(rowSums(cohort[rare]) > 0L)
  cohort
}

#' @param cohort A data frame with `age`, `smoke` and `ethnicity`.
#' @return A numeric vector: the liability that those explain.
#' @noRd
compute_gaw17_liability <- function(cohort) {
  weights <- gaw17_calibration
  weights$age_decade * cohort$age / 10 + weights$smoke * cohort$smoke +
    unname(weights$ethnicity)[cohort$ethnicity]
}

#' @return A list of 16 integer vectors. No sample carries two rare variants,
#'   except `v7` and `v13`.
#' @noRd
simulate_gaw17_genotypes <- function(cohort) {
  sample_count <- nrow(cohort)
  alleles <- pmax(round(gaw17_variants$alleles * sample_count / 697), 1)
  baseline <- compute_gaw17_liability(cohort)
  threshold <- stats::quantile(baseline + stats::rnorm(sample_count), 0.7)
  risk <- stats::pnorm(baseline - threshold)
  risk_distance <- abs(risk - gaw17_calibration$carrier_risk) + cohort$smoke
  v7_carriers <- order(risk_distance)[seq_len(alleles[[7L]])]
  # The other rare variants are assigned in sequence, more often to smokers.
  preference <- gaw17_calibration$smoker_preference^cohort$smoke
  other_carriers <- setdiff(
    order(stats::rexp(sample_count, preference)), v7_carriers
  )
  sequential_counts <- replace(alleles, c(7L, 8L, 11L, 13L), 0)
  lapply(seq_along(alleles), function(j) {
    carriers <- if (j %in% c(7L, 13L)) {
      v7_carriers
    } else if (j %in% c(8L, 11L)) {
      sample(rep(seq_len(sample_count), 2L), alleles[[j]])
    } else {
      other_carriers[sum(sequential_counts[seq_len(j - 1L)]) + seq_len(
        alleles[[j]]
      )]
    }
    tabulate(carriers, sample_count)
  })
}

#' Evaluate code under a seed, and restore the user's generator state
#'
#' @param seed An integer.
#' @param code An expression.
#' @noRd
with_seed <- function(seed, code) {
  withr::with_seed(
    seed, code,
    .rng_kind = "Mersenne-Twister", .rng_normal_kind = "Inversion",
    .rng_sample_kind = "Rejection"
  )
}
