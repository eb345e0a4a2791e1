colocalise_quietly <- function(...) suppressMessages(colocalise(...))

# A locus of 100 variants whose LD falls with distance, and whose z scores are
# those expected of causal variants with the z scores `z` at `at`.
chain_ld <- 0.8^abs(outer(1:100, 1:100, `-`))
dimnames(chain_ld) <- rep(list(paste0("v", 1:100)), 2)

simulate_chain_study <- function(at = 50, z = 8) {
  alleles <- rep_len(c("AG", "CT", "AC", "GT", "AT"), 100)
  data.frame(
    variant = paste0("v", 1:100), chr = "1", pos = 1e6 + 100 * 1:100,
    effect_allele = substr(alleles, 1, 1), other_allele = substr(alleles, 2, 2),
    beta = 0.05 * c(chain_ld[, at, drop = FALSE] %*% z), se = 0.05
  )
}
