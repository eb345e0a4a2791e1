#' Fine-map several signals with linkage disequilibrium
#'
#' Given the linkage disequilibrium (LD) between the variants, [finemap()] looks
#' for up to ten causal variants in each locus, and gives each one a credible
#' set. It uses the sum of single effects (SuSiE), with safeguards for LD that
#' comes from a reference panel and not from the study.
#'
#' @section What to give as `ld`:
#' * Genotypes from [read_genotypes()], or a matrix of samples by variants.
#'   Dosages and missing calls are allowed, and each correlation uses the
#'   samples that have both calls. The matrix of all pairs is never built.
#' * A matrix of signed correlations with the variants' names as its dimnames.
#'   It may be sparse, or hold only one triangle. A data frame will do too, and
#'   may have the names in a column.
#' * The table of pairs that PLINK writes with `--r` or `--r-unphased`, as a
#'   data frame. It is best written with `--ld-window-r2 0` and a window that
#'   covers the locus.
#'
#' Squared or absolute correlations have lost their signs, and are refused where
#' their column's name or their values show what they are.
#'
#' A pair that is `NA`, or that a table does not list, is unknown. So are the
#' zeros of a matrix whose values show that it was thresholded or limited to a
#' window. Unknown pairs cost power, since a further signal must exceed what
#' they could explain. The zeros of a block-diagonal matrix are taken as exact,
#' so keep each locus within one block of a reference that was cut into blocks.
#'
#' For a study that adjusted for covariates, the best LD is that of the
#' genotypes with those covariates regressed out. Give the residuals as a
#' matrix. Given a result of [compare_deviance()] and its own raw genotypes, the
#' fit allows for the error that the covariates leave, at some cost in power.
#'
#' Use `ld_n` to say how many samples the LD comes from, and `ld_n = Inf` if it
#' comes from the study itself. For genotypes, the default is their number of
#' samples. With `ld_n = Inf`, they also supply a missing `n`. For a matrix, or
#' for genotypes of exactly the study's size, the panel's noise is estimated
#' from how well the LD fits. A panel must be of the study's ancestry.
#'
#' @section Alleles:
#' Variants are matched as in [colocalise()], and a message says how many were.
#' Alleles are aligned if the LD names them: in a genotype file or its subset
#' `panel[ids, ]`, in PLINK 2's columns, or in `PHASE` from PLINK 1.9's
#' `--r in-phase`.
#'
#' Other LD is taken to count the alleles in its IDs, such as G in `1:100:A:G`
#' and A in `rs1_A_G`, or else the data's effect alleles. A table from PLINK 1.9
#' is taken to count the minor alleles, if the data have `eaf`. Where the signs
#' of associated proxies refute that, and fit another of these conventions or
#' the data's `ref_allele`, that one is used and a message says so.
#'
#' @section Signals:
#' Each effect has a probability for every variant. A variant's PIP is the
#' probability that it is at least one of them, so a locus's PIPs sum to about
#' its number of effects, and are all 0 if it has none.
#'
#' An effect is reported as a signal if its credible set is pure: no two members
#' have an absolute correlation below `min_purity`. Signals are numbered from
#' the strongest, and the column `signal` says which set holds a row. With
#' `prior_var = "auto"`, each effect has its own estimated prior variance.
#'
#' A strong effect whose set is impure is an unresolved signal: the locus has an
#' association that the data cannot place. It is numbered after the others, and
#' has a row in `summary()` and in [colocalise()]. It counts in the PIPs, but
#' not in `in_set`, `n_signals` or [credible_set()].
#'
#' Several signals need signed effects. Only one is fitted, with a message, if
#' the data give `log_bf` alone, if the effects were derived from p-values, or
#' if many signs contradict the LD. The results of [compare_deviance()] have
#' signs, and their likelihood-ratio tests serve as z scores.
#'
#' @section Safeguards:
#' With `robust = TRUE`, which is the default:
#' * A panel's errors cause spurious signals near each strong one. Further
#'   signals must exceed those, so weak ones near a strong one may be missed.
#' * A variant whose sign contradicts its neighbours is fitted with the sign
#'   reversed. It gets `flipped = TRUE`, and a message names it. Its `beta` is
#'   left as it was, because the fault may be in the data or in the LD.
#' * Each signal is compared with a fit that starts without it.
#' * Variants with a smaller `n` are expected to show smaller z scores.
#' * Even the study's own LD is allowed an error that grows with the fitted z
#'   scores, because large effects do not add up exactly.
#' * Where the LD cannot support several signals, the fit of one signal is
#'   returned, with a message and the flag `one_signal`.
#'
#' `robust = FALSE` is the published algorithm, which takes the LD as exact.
#' With equal standard errors, its PIPs are those of `susieR::susie_rss()`.
#'
#' @section Variants that the LD lacks:
#' These cannot be conditioned on, and get `pip = NA`. The exception is a
#' variant whose z score could be that of a signal's cause. It joins that
#' signal, whose `purity` is then `NA`. Weaker signals that such a variant could
#' explain are unresolved. A locus with no variant in the LD is fitted with one
#' signal.
#'
#' @section Checking one signal:
#' With `signals = 1`, the PIPs are those of a fit without `ld`, and the LD only
#' checks them. Whatever `signals` is, each row gains `r_lead`, its correlation
#' with the variant that has the most evidence on its own, and `conditional_z`,
#' its z score after conditioning on that variant:
#' \deqn{(z - r z_{lead}) / \sqrt{1 - r^2}.}
#' \eqn{1 - r^2} is kept at 0.01 or more. Where `n` is known, the statistic is
#' instead \eqn{\sqrt{n - 2}} times the partial correlation, which allows for
#' the variance that the lead explains in a small study. Where a sign is
#' unknown, the correlation gets the one that best fits the statistics.
#'
#' [glance()] gains these columns:
#' * `purity` is the minimum absolute correlation between two members of a set.
#'   In a set of over 200, it covers the 200 most probable, and every other
#'   member's correlation with the first. It is `NA` if the LD lacks a member.
#' * `second_variant` and `second_z` give the largest `conditional_z`.
#' * `n_ld` counts the candidates whose LD with the lead is known.
#'
#' @section Flags:
#' A variant is an outlier if it is significant at 1% after Bonferroni
#' correction for the locus, allowing for the panel's noise. A flag on one locus
#' never stops the others.
#' * `second_signal`: the locus holds more than its lead explains. With
#'   `signals = 1`, do not trust the set. Where a second signal was fitted, only
#'   [glance()] shows this flag.
#' * `ld_mismatch`: a close proxy of a lead (\eqn{r^2} above 0.6) is an outlier
#'   given the fit, or two effects cancel each other. The usual causes are
#'   flipped alleles, an unsuitable panel, and variants measured in different
#'   samples.
#'   With `signals = 1`, it is also raised by any outlier that
#'   would fit if it were flipped.
#' * `flipped_allele`: a sign was reversed, as described above.
#' * `noisy_ld`: the LD fits over three times worse than its size explains, or
#'   than a panel of 500 would. It may be of another ancestry.
#' * `lead_not_in_ld`: the variant with the most evidence is absent from the LD,
#'   or is monomorphic there.
#' * `signal_not_in_ld`: a variant that is absent from the LD is significant. It
#'   may be the causal variant of a set that lacks it, or a signal of its own.
#' * `not_converged`: the fit reached its iteration limit.
#' * `unresolved_signal`: the locus has an unresolved signal. In `summary()`,
#'   only that signal's row has the flag.
#' * `signal_limit`: every one of `signals` effects is in use, and a variant is
#'   still significant. Raise `signals`.
#' * `one_signal`: the LD could not support several signals, so the fit of one
#'   signal was returned.
#'
#' @section Limits:
#' A locus's genotypes are held in memory, at 2 bits a call or 4 bytes a dosage,
#' and may take up to 8 GB. Up to 20 alleles a locus can be found flipped. Loci
#' are distributed over `threads`, and over the workers of a future plan.
#'
#' @references Wang G, Sarkar A, Carbonetto P, Stephens M (2020). A simple new
#'   approach to variable selection in regression, with application to genetic
#'   fine mapping. *Journal of the Royal Statistical Society B* 82, 1273-1300.
#'
#'   Zou Y, Carbonetto P, Wang G, Stephens M (2022). Fine-mapping from summary
#'   data with the "Sum of Single Effects" model. *PLoS Genetics* 18, e1010299.
#' @name finemap_ld
#' @family fine-mapping
#' @examples
#' locus <- data.frame(
#'   variant = c("A", "B", "C"), beta = c(0.4, 0.37, 0.3), se = 0.05
#' )
#' ld <- matrix(
#'   c(1, 0.95, 0.1, 0.95, 1, 0.1, 0.1, 0.1, 1), 3,
#'   dimnames = list(locus$variant, locus$variant)
#' )
#' fit <- finemap(locus, ld = ld, ld_n = Inf)
#' fit
#' credible_set(fit)
#'
#' checked <- finemap(locus, ld = ld, signals = 1)
#' glance(checked)[c("purity", "second_variant", "second_z", "flags")]
NULL
