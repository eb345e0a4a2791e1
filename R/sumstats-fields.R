# The quantities that a column of summary statistics can hold, called roles, and
# their usual column names. Names are given as keys, from
# `normalise_column_name()`: lower case, without punctuation.

#' Describe a quantity that a column can hold
#'
#' @param kind A string: how the column is read. `"text"` has many distinct
#'   values and `"label"` few, a `"count"` may have its thousands separated, and
#'   a `"p"` is read as -log10 p.
#' @param ... Strings of space-separated column names, in priority order. With
#'   none, only a format or the user can assign the role a column.
#' @noRd
new_role <- function(kind, ...) {
  list(kind = kind, names = split_words(paste(c(...), collapse = " ")))
}

split_words <- function(x) strsplit(x, " ", fixed = TRUE)[[1L]]

#' @param ... Strings: the words for one end of an interval, such as `"lower"`.
#' @return A string of the column names that pair them with `ci`, `95` or `or`.
#' @noRd
make_interval_names <- function(...) {
  marks <- split_words("ci 95 95ci ci95 or or95 or95ci conf beta95")
  ends <- rep(c(...), each = length(marks))
  paste(paste0(marks, ends), paste0(ends, marks), collapse = " ")
}

sumstats_roles <- list(
  variant = new_role(
    "text", "variant rsid rsids snp markername markerid snpid variantid id",
    "marker rsnumber rs snpname varid snps chrpos chrposid chrposb36 cptid"
  ),
  rsid = new_role(
    "text", "rsid rsids rsiddbsnp151grch38p7 rsiddbsnp155grch38p13",
    "rsiddbsnp147grch37p13"
  ),
  chr = new_role(
    "label", "chr chrom chromosome xchrom xchr hg19chrc hg18chr hg19chr",
    "chrname chrid seqnames contig snpchr"
  ),
  pos = new_role(
    "count", "pos bp basepairlocation position basepair chrposition",
    "positionbp posb38 posb37 poshg38 poshg19 bphg19 ps variantpos snppos bpos"
  ),
  site = new_role("text"),
  effect_allele = new_role(
    "label", "effectallele ea a1 testedallele codedallele riskallele",
    "incallele assessedallele effallele effectiveallele allele1"
  ),
  other_allele = new_role(
    "label", "otherallele noneffectallele nea oa a2 a0 allele0",
    "noncodedallele decallele noneffallele nonriskallele nontestedallele",
    "allele2"
  ),
  ref = new_role("label", "ref refallele referenceallele"),
  alt = new_role("label", "alt altallele alternateallele alternativeallele"),
  alleles = new_role("label"),
  ref_is_provisional = new_role("label"),
  beta = new_role(
    "real", "beta b effect effectsize logor lnor logodds logoddsratio loghr es",
    "slope estimate est effectestimate coef coefficient stdbeta"
  ),
  se = new_role(
    "real", "se standarderror stderr stderror sebeta betase logorse selogor",
    "logoddsse stderrlogor slopese bse estse effectse seeffect"
  ),
  variance = new_role("real", "varbeta betavar"),
  odds_ratio = new_role("real", "oddsratio or hazardratio hr"),
  ci_lower = new_role("real", make_interval_names("lower", "low", "l")),
  ci_upper = new_role("real", make_interval_names("upper", "high", "up", "u")),
  score = new_role("real"),
  score_se = new_role("real"),
  score_variance = new_role("real"),
  flip = new_role("real"),
  z = new_role("real", "z zscore zstat zvalue tstat stat"),
  p = new_role("p", "p pvalue pval pvalues pvalnominal pwald pgc gcpvalue"),
  neg_log10_p = new_role(
    "real", "neglog10p neglog10pvalue neglog10pval log10p mlogp mlog10p",
    "minuslog10p log10pvalue lp pvalueneglog10 pvalneglog10 nlog10p log10pval",
    "minuslog10pval"
  ),
  eaf = new_role(
    "real", "eaf effectallelefrequency effectallelefreq a1freq af1 freq1",
    "freqa1 freqtestedallele codedallelefreq afalt altfreq altaf aaf af freq",
    "frq pooledaltaf freqtestedalleleinhrs freqeffectallele allaf allmetaaf",
    "effallelefreq effectallelefrq effectaf a1frq frqa1 afallele1 afcodedall",
    "codedallelefrequency testedallelefreq altallelefreq"
  ),
  eaf_by_group = new_role("text"),
  maf = new_role("real", "maf minoraf minorallelefrequency impmaf"),
  n = new_role(
    "count", "n samplesize nsamples ntotal totaln totalsamplesize obsct nmiss",
    "ncompletesamples nobs nrsamples ninformative nanalyzed nsample numsamples",
    "ntot totalsamples ntotalsum"
  ),
  n_by_group = new_role("text"),
  n_cases = new_role(
    "count", "ncases ncase nca ncas numcases numcase cases casect nscase casen",
    "casesn casecount totalcases casestotal totalncases totalncase ncasestotal",
    "ncasetotal numberofcases samplesizecases nevent nevents"
  ),
  n_controls = new_role(
    "count", "ncontrols ncontrol nctrl nctrls nco ncon numcontrols numcontrol",
    "controls ctrlct nsctrl controln controlsn controlcount totalcontrols",
    "controlstotal totalncontrols totalncontrol ncontrolstotal ncontroltotal",
    "numberofcontrols samplesizecontrols ncensor"
  ),
  n_effective = new_role(
    "count", "neffective neff effectivesamplesize effectiven effn totalneff",
    "nefftotal neffsum sumneff effsamplesize samplesizeeff samplesizeeffective",
    "neffhalf neffdiv2"
  ),
  case_fraction = new_role("real", "casefraction"),
  allele_count = new_role("count"),
  allele_total = new_role("count"),
  n_studies = new_role(
    "count", "nstudies nstudy ndatasets ndataset ncohorts nrcohorts numstudies"
  ),
  direction = new_role("text", "direction directionbystudy dire"),
  i2 = new_role("real", "i2 hetisq hetisqt isq heti2 isquare isquared"),
  p_het = new_role(
    "real", "phet hetpval hetpva hetp hetpvalue pvalhet pvaluehet qpvalue",
    "qpval pheterogeneity heterogeneitypvalue loghetp"
  ),
  fit_status = new_role(
    "label", "errcode converged converge isspaconverge spaconverged",
    "fitconverged extra"
  ),
  annotations = new_role("text"),
  test = new_role("label", "test"),
  trait = new_role("label", "trait")
)

allele_roles <- c("effect_allele", "other_allele", "ref", "alt")

# Columns that identify the studies in one table. Those in `gene_keys` may
# instead annotate the variants of one study.
trait_keys <- split_words(paste(
  "trait traitid moleculartraitid phenotype phenotypeid pheno geneid probe",
  "probeid protein tissue celltype study studyid exposure outcome idexposure",
  "idoutcome"
))
gene_keys <- c("gene", "genename", "genesymbol")
