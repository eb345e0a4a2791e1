# The formats that `read_sumstats()` and `as_sumstats()` detect. Columns are
# named by their keys, as in sumstats-fields.R. To add a format, add an entry to
# `sumstats_formats`.

#' Describe a program's output
#'
#' @param label A string for messages.
#' @param signature A string of the columns that together identify the format.
#'   `a|b` requires either column, and `!a` for its absence.
#' @param ... For each role whose column differs from what `sumstats_roles`
#'   would choose, a string of the only columns to try. `""` allows none.
#' @param .adjust `NULL`, or a function from sumstats-adapters.R.
#' @param .remap `NULL`, or a function of `sources`, `specified` and `peek`
#'   that returns `sources`, for roles that depend on a column's values.
#' @param .rename `NULL`, or a function that simplifies the keys of a header.
#' @param .ids_give_alleles A flag: whether IDs end with the reference allele
#'   and then the effect allele.
#' @param .note `NULL`, or a sentence for the message.
#' @noRd
new_format <- function(label, signature, ..., .adjust = NULL, .remap = NULL,
                       .rename = NULL, .ids_give_alleles = FALSE,
                       .note = NULL) {
  columns <- lapply(sumstats_roles, `[[`, "names")
  own <- lapply(list(...), split_words)
  columns[names(own)] <- own
  list(
    name = label, signature = split_words(signature), own = own,
    keys = unlist(columns, use.names = FALSE),
    roles = rep(names(columns), lengths(columns)), adjust = .adjust,
    remap = .remap, rename = .rename, ids_give_alleles = .ids_give_alleles,
    note = .note
  )
}

new_pan_ukb_format <- function(set) {
  key <- gsub("_", "", tolower(set))
  new_format(
    paste0("Pan-UKB (", set, ")"), paste0("ref alt beta", key, " se", key),
    beta = paste0("beta", key), se = paste0("se", key),
    neg_log10_p = paste0("neglog10pval", key),
    eaf = paste0("af", key, " afcontrols", key),
    p_het = switch(key,
      meta = "neglog10pvalheterogeneity",
      metahq = "neglog10pvalheterogeneityhq", ""
    )
  )
}

new_saige_format <- function(label, signature, ...) {
  new_format(
    label, paste("allele1 allele2 afallele2|acallele2|pvaluena", signature),
    effect_allele = "allele2", other_allele = "allele1", eaf = "afallele2",
    z = "", ...
  )
}

new_cojo_format <- function(label, beta, se, p) {
  new_format(
    label, paste("snp refa", beta, se),
    effect_allele = "refa", beta = beta, se = se, p = p
  )
}

new_gmmat_format <- function(signature, ...) {
  new_format(
    "GMMAT", paste("af|altfreq pval", signature), effect_allele = "a2 allele2",
    other_allele = "a1 allele1", ...
  )
}

new_ssf_format <- function(signature, ...) {
  new_format(
    "GWAS-SSF", paste("chromosome basepairlocation effectallele", signature),
    beta = "beta", odds_ratio = "oddsratio hazardratio", ...
  )
}

# The first format whose signature matches the header is selected.
sumstats_formats <- c(
  list(
    new_format(
      "harmonised GWAS Catalog", "hmeffectallele hmotherallele",
      variant = "hmrsid hmvariantid variantid", chr = "hmchrom", pos = "hmpos",
      effect_allele = "hmeffectallele", other_allele = "hmotherallele",
      beta = "hmbeta", odds_ratio = "hmoddsratio", ci_lower = "hmcilower",
      ci_upper = "hmciupper", eaf = "hmeffectallelefrequency", z = "",
      rsid = "", ref = ""
    ),
    # Harmonisation swaps alleles without updating the codes in ref_allele.
    new_ssf_format("hmcode", ref = "ref"),
    new_ssf_format(""),
    new_format(
      "GWAS-VCF", "ref alt vcfes|vcfez",
      variant = "vcfrsid id vcfid", beta = "vcfes", se = "vcfse", z = "vcfez",
      neg_log10_p = "vcflp", eaf = "vcfaf", n = "vcfss vcfns",
      n_cases = "vcfnc", allele_count = "vcfac"
    ),
    new_format(
      "PLINK 2", "id a1 obsct|errcode",
      alt = "alt alt1", allele_count = "a1ct", allele_total = "allelect",
      other_allele = "omitted ax", z = "zstat tstat zorfstat torfstat",
      ref_is_provisional = "provisionalref", .adjust = find_omitted_alleles
    ),
    new_format("PLINK 1.9", "snp bp nmiss", z = "stat t"),
    new_format("PLINK 1.9", "snp bp a1 fa fu", eaf = "fu"),
    new_format(
      "PLINK 1.9 meta-analysis", "snp n p pr q i",
      n = "", n_studies = "n", p_het = "q", i2 = "i"
    ),
    new_format(
      "REGENIE", "genpos id allele0 allele1",
      pos = "genpos", beta = "beta", .remap = skip_redundant_status,
      .adjust = mask_uncorrected_effects
    ),
    new_format(
      "REGENIE (--htp)", "effect lcieffect ucieffect",
      variant = "name snpid id", beta = "effect", se = "", test = "model",
      ci_lower = "lcieffect", ci_upper = "ucieffect", annotations = "info",
      .adjust = convert_htp_effects
    ),
    new_saige_format(
      "SAIGE (conditional results)", "betac|betacond",
      beta = "betac betacond", se = "sec second", p = "pvaluec pvaluecond"
    ),
    new_saige_format("SAIGE", "", beta = "beta"),
    new_format(
      "BOLT-LMM", "snp bp genpos allele1 allele0",
      p = "pboltlmminf pboltlmm plinreg", .adjust = rescale_linear_effects,
      .note = paste(
        "For a binary trait, BOLT-LMM's effects are changes in risk. They",
        "become log odds ratios only if there is a column case_fraction."
      )
    ),
    new_format(
      "MTAG", "mtagbeta|mtagz",
      beta = "mtagbeta", se = "mtagse", z = "mtagz", p = "mtagpval", n = "",
      eaf = "frq freq metafreq"
    ),
    new_cojo_format("COJO (conditional results)", "bc", "bcse", "pc"),
    new_cojo_format("COJO (joint results)", "bj", "bjse", "pj"),
    new_cojo_format("COJO (marginal results)", "b", "se", "p"),
    new_format(
      "mtCOJO (conditional results)", "snp a1 bc bcse",
      beta = "bc", se = "bcse", p = "bcpval pc"
    ),
    new_format(
      "METAL", "markername allele1 allele2",
      n = "n totalsamplesize ntotal totaln samplesize weight",
      neg_log10_p = "logp log10p"
    ),
    new_gmmat_format("score var", score = "score", score_variance = "var"),
    new_gmmat_format("beta se converged"),
    new_format(
      "GMMAT", "ref alt score var pval",
      score = "score", score_variance = "var"
    ),
    new_format(
      "GEM (marginal results)", "effectallele betamarginal",
      beta = "betamarginal", se = "robustsebetamarginal sebetamarginal",
      p = "robustpvaluemarginal pvaluemarginal"
    ),
    new_format(
      "MungeSumstats",
      paste0(
        "snp chr bp a1 a2 end|filter|flipped|imputationsnp|imputationchr|",
        "imputationbp|imputationa1|imputationa2|imputationz|imputationbeta|",
        "imputationse|imputationn|imputationzscore|imputationgenbuild|",
        "imputationzscorep|imputationzscorebetase|imputationpforzero"
      ),
      effect_allele = "a2", other_allele = "a1", ref = "a1"
    ),
    new_format("fastGWA", "snp pos a1 a2 af1"),
    new_format("COJO", "snp a1 a2 freq b se", beta = "b"),
    new_format(
      "a FinnGen, GBMI or COVID-19 HGI meta-analysis",
      "allinvvarmetabeta|invvarmetabeta",
      beta = "allinvvarmetabeta invvarmetabeta",
      se = "allinvvarmetasebeta invvarmetasebeta",
      p = "allinvvarmetap invvarmetap", neg_log10_p = "allinvvarmetamlogp",
      n = "allmetasamplen", n_studies = "allmetan ndataset",
      eaf = "allmetaaf", p_het = "allinvvarhetp invvarhetp",
      n_effective = "allinvvarmetaeffective neffective neff",
      n_cases = "allinvvarmetacases ncase",
      n_controls = "allinvvarmetacontrols nctrl"
    ),
    new_format(
      "EPACTS", "begin|beg markerid ns",
      pos = "begin beg", n = "ns", z = "zstat tstat score",
      allele_count = "ac", .ids_give_alleles = TRUE
    ),
    new_format("FinnGen", "ref alt sebeta"),
    new_format("PGC", "snp a1 a2 frqa frqu", eaf = "frqu"),
    new_format("PGC", "snpid a1 a2 or"),
    new_format("PGC", "id a1 a2 fcas fcon", eaf = "fcon"),
    new_format(
      "eQTL Catalogue", "moleculartraitid ref alt",
      variant = "variant", allele_count = "ac", allele_total = "an"
    ),
    new_format(
      "GTEx or tensorQTL", "variantid slopese|bse|bgse|pvalnominal",
      variant = "variantid", .ids_give_alleles = TRUE
    ),
    new_format(
      "Neale lab", "variant minoraf|ytx ncompletesamples",
      allele_count = "ac", .ids_give_alleles = TRUE
    ),
    new_format(
      "Hail", "locus alleles",
      site = "locus", alleles = "alleles", .adjust = split_hail_alleles
    ),
    new_format(
      "FINEMAP", "rsid chromosome position allele1 allele2 maf",
      effect_allele = "allele2", other_allele = "allele1", flip = "flip",
      .adjust = reverse_flipped
    ),
    new_format("GEMMA", "rs ps allele1 allele0", p = "pwald plrt pscore"),
    new_format(
      "SNPTEST", "allelea alleleb allmaf|alltotal|alternateids",
      variant = "rsid variantid alternateids id snp", effect_allele = "alleleb",
      other_allele = "allelea", maf = "allmaf", n = "alltotal",
      n_cases = "casestotal", n_controls = "controlstotal",
      .rename = simplify_snptest_keys, .adjust = drop_failed_fits
    ),
    new_format(
      "rvtests or RAREMETALWORKER", "ustat sqrtvstat",
      beta = "alteffsize", score = "ustat", score_se = "sqrtvstat",
      .remap = remap_grouped_values, .adjust = extract_overall_values
    ),
    new_format(
      "rvtests", "ninformative ustat vstat !effect",
      score = "ustat", score_variance = "vstat", direction = ""
    ),
    new_format(
      "rvtests", "ref alt ninformative",
      z = "", direction = "", .adjust = name_wald_tests
    ),
    new_format(
      "RAREMETAL (conditional results)", "pooledaltaf condeffsize",
      beta = "condeffsize", se = "condeffsizesd", p = "condpvalue"
    ),
    new_format(
      "RAREMETAL", "pooledaltaf effectsize effectsizesd",
      beta = "effectsize", se = "effectsizesd"
    ),
    new_format(
      "GENESIS", "scorese|estse scorestat|waldstat",
      variant = "rsid snp id variantid", beta = "est", se = "estse",
      score = "score", score_se = "scorese", z = "scorestat waldstat",
      p = "spapval scorepval waldpval", .adjust = apply_spa_correction
    ),
    new_format(
      "GWAMA or CARDIoGRAM",
      "referenceallele|refallele otherallele !effectallele !ea !a1 !alt",
      effect_allele = "referenceallele refallele", ref = "",
      eaf = "eaf refallelefrequency refallelefreq",
      direction = "effects direction", .adjust = convert_gwama_i2
    )
  ),
  lapply(
    c("meta", "meta_hq", "EUR", "CSA", "AFR", "EAS", "AMR", "MID"),
    new_pan_ukb_format
  ),
  list(new_format("a table", ""))
)
