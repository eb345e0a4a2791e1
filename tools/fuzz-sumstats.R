# Mutates valid summary statistics, BED files and indexes, and feeds them to the
# installed package. It needs bgzip and tabix.
# Rscript tools/fuzz-sumstats.R [seconds] [seed]
library(locusbayes)
source("tools/fuzz-driver.R")

example <- system.file("extdata", "gwas.tsv.gz", package = "locusbayes")
study <- suppressMessages(read_sumstats(example))
tables <- list(
  ssf = readLines(example, 12L),
  # Long enough to fill several blocks, so that both threads work.
  long = c(readLines(example), rep(readLines(example)[-1L], 3L)),
  spreadsheet = c(
    "Study", "SNP;CHR;BP;OR;L95;U95;N", '"a""";1;1.200;0,5;0,4;0,6;2.000'
  ),
  plink = c(
    " CHR SNP BP A1 TEST NMISS OR STAT P", " 1 a 10 T ADD 90 2.5 44 1e-400",
    " 1 a 10 T AGE 90 1.1 1 0.3", " 23 . 20 C ADD 90 NA NA NA"
  ),
  plink2 = c(
    "#CHROM POS ID REF ALT A1 TEST OBS_CT BETA SE",
    "1 5 a A C,GT A HOM 90 9 1", "1 5 a A C,GT GT HET 90 -1 1"
  ),
  htp = c(
    "Name Chr Pos Ref Alt Model Effect LCI_Effect UCI_Effect Num_Cases",
    "a 1 5 A G ADD-WGR-FIRTH 2 1.9 2.1 90", "b 1 6 A G ADD-WGR-LR -1 -2 0 90"
  ),
  hail = c("locus alleles beta standard_error", '1:5 ["A","G"] 9 1'),
  gtex = c("gene_id variant_id slope slope_se", "G chr1_5_A_GT_b38 9 1"),
  affixes = c(
    "SNP A1 A2 pos_b37 chr BETA_A2 SE P N N_all", "a A G 5 1 2 1 0.0455 90 9"
  ),
  genes = c(
    "gene,snp,z,maf,n,ncase", "A,1:5:A:G,9,.1,90,9", "B,1:5:A:G,-7,.1,90,9"
  ),
  vcf = chartr(" ", "\t", c(
    "##fileformat=VCFv4.2", "#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b",
    "1 10 rs1 A G . PASS . ES:SE:LP 0.5:0.01:inf -0.2:0.1:1.34",
    "1 20 . C T . PASS . SE:ES:ID 0.2:0.1:rs2 ."
  ))
)
regions <- c("track x", "chr1\t0\t110000000\tA", "2\t44000000\t46000000\tB")

read_table <- function(file) {
  data <- read_sumstats(file, keep = if (runif(1L) < 0.5) TRUE)
  serialize(data, NULL)
  define_loci(data)
}

read_regions <- function(file) {
  read_sumstats(file, region = c("1:1-111,000,000", "chr2:45e6-46e6", "X"))
}

# The checksum would reject any mutation of a compressed index, so the index is
# stored decompressed, which the reader accepts.
make_indexed_target <- function(path, suffix, options) {
  system2("bgzip", stdout = path, input = readLines(example))
  system2("tabix", c("-s1 -b2 -e2 -S1", options, shQuote(path)))
  index <- paste0(path, suffix)
  connection <- gzfile(index, "rb")
  bytes <- readBin(connection, "raw", 1e7)
  close(connection)
  writeBin(bytes, index)
  list(files = c(path, index), run = function() read_regions(path))
}

fuzz(function(directory) {
  target <- function(lines, name, read = read_table, open = file) {
    path <- file.path(directory, name)
    connection <- open(path, "wb")
    writeLines(lines, connection)
    close(connection)
    list(files = path, run = function() read(path))
  }
  c(Map(target, tables, names(tables)), list(
    gzip = target(tables$ssf, "ssf.gz", open = gzfile),
    long_gzip = target(tables$long, "long.gz", open = gzfile),
    streamed = target(tables$long, "streamed", read_regions),
    by_id = target(tables$gtex, "by_id", read_regions),
    vcf_region = target(tables$vcf, "vcf_region", read_regions),
    tbi = make_indexed_target(file.path(directory, "a.gz"), ".tbi", NULL),
    csi = make_indexed_target(file.path(directory, "b.gz"), ".csi", "-C"),
    bed = target(regions, "bed", function(x) define_loci(study, regions = x))
  ))
})
