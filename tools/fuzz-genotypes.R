# Fuzzes the parsers of genotype and set files. From the package's root:
# Rscript tools/fuzz-genotypes.R [seconds] [seed]
library(locusbayes)
source("tools/fuzz-driver.R")
source("tests/testthat/helper-genotypes.R")

fuzz(function(directory) {
  get_path <- function(name) file.path(directory, name)
  write_text <- function(name, ...) write_lines_to(c(...), get_path(name))
  counts <- simulate_genotypes(37L, 12L)

  make_genotype_target <- function(file, files = file, ...) {
    list(files = files, run = function() {
      handle <- read_genotypes(file, ...)
      utils::capture.output(print(handle))
      as.matrix(handle, variants = sample.int(ncol(handle)))
      collapse_rare(handle, method = "weighted", maf = 1)
    })
  }
  write_bgen_fixture <- function(name, ...) {
    write_bgen(bgen_variants, get_path(name), ...)
  }
  bed <- write_bed(counts, get_path("x"))
  # A .bim with a header takes the path that a .pvar does.
  headed <- write_bed(counts[, 1:2], get_path("headed"))
  pvar <- write_text(
    "headed.bim", "##source", "#CHROM POS ID REF ALT INFO", "1 5 a A C x y",
    "1 9 . G T ."
  )
  header <- format_vcf_header(c("a", "b", "c"))
  mixed <- write_text("mixed.vcf", header, chartr(" ", "\t", c(
    "1 5 . A C,T . . . GT:DS 0/1:0.9,0 1|2:1,0.75 .:.",
    "X 9 rs1 A G . . . DS:GT 0.5:1 1e-3:./0 2:1/1/1",
    "X 9 rs1 A . . . . GT 0 0/0 0|0"
  )))
  imputed <- write_text("imputed.vcf", header, chartr(" ", "\t", c(
    "1 5 a A C . . PR HDS 0.2,0.4 0.9 .",
    "1 6 b A C,T . . . GP 0,0.1,0.2,0.3,0.4,0 0.5,0.5,0 0,0,0",
    "1 7 c AT A . . . GT:DS:HDS:GP .:0.5:0.5 0/1:.:.:20,0,20 ./.:.:1,0"
  )))
  keep <- write_text("keep", "#FID IID", "p3 p3", "p9 p9", "p1 p1")

  handle <- read_genotypes(write_bed(counts, get_path("intact")))
  make_set_target <- function(file, ...) {
    list(files = c(file, ...), run = function() {
      result <- collapse_rare(handle, file, method = "weighted", maf = 1, ...)
      utils::capture.output(print(result))
    })
  }
  list(
    bed = make_genotype_target(bed, get_path(c("x.bed", "x.bim", "x.fam"))),
    pvar = make_genotype_target(headed, pvar),
    # Without compression, no checksum protects the probabilities.
    bgen = make_genotype_target(write_bgen_fixture(
      "plain.bgen", c("a", "b", "c"), compression = 0
    )),
    bgen_zlib = make_genotype_target(write_bgen_fixture(
      "zlib.bgen", c("a", "b", "c")
    )),
    bgen_zstd = make_genotype_target(write_bgen_fixture(
      "zstd.bgen", c("a", "b", "c"), compression = 2
    )),
    bgen_ids = make_genotype_target(
      write_bgen_fixture("ids.bgen"), write_text("ids.sample", "a", "b", "c")
    ),
    keep = make_genotype_target(
      write_bed(counts, get_path("kept")), keep, keep_samples = keep
    ),
    bgen_sample = make_genotype_target(write_bgen_fixture("x.bgen"), write_text(
      "x.sample", "ID_1 ID_2 missing sex", "0 0 0 D", "f a 0 1", "f b 0 2",
      "g a 0 1"
    )),
    raw = make_genotype_target(write_raw(counts, get_path("x.raw"))),
    vcf = make_genotype_target(write_vcf(counts, get_path("x.vcf"))),
    vcf_gz = make_genotype_target(write_vcf(counts, get_path("x.vcf.gz"))),
    vcf_mixed = make_genotype_target(mixed),
    vcf_dosage = make_genotype_target(mixed, dosage = TRUE),
    vcf_imputed = make_genotype_target(imputed, dosage = TRUE),
    header = make_set_target(write_text(
      "header", "pos,gene,chr,alt,ref,weight", "10,G1,1,A,G,1", "20,G2,1,A,G,2"
    )),
    skat = make_set_target(write_text(
      "skat", "G1 v1", "G1 v2", "G2 v3", "G2 1:40:G:A"
    )),
    saige = make_set_target(write_text(
      "saige", "G1 var v1 v2", "G1 anno lof syn", "G1 weight 1 2.5",
      "G2 var chr1:30_G/A", "G2 anno lof", "G2 weight 3"
    )),
    epacts = make_set_target(write_text(
      "epacts", "G1 1:10_G/A 1:20_G/A_x", "G2 1:30_G/A"
    )),
    gmmat = make_set_target(write_text(
      "gmmat", "G1 1 10 G A 1", "G2 1 20 G A 0.5"
    )),
    rvtests = make_set_target(write_text(
      "rvtests", "G1 1:1-25,1:40-50", "G2 1:60-"
    )),
    frequencies = make_set_target(
      write_text("pairs", "G1 v1", "G1 v2"),
      frequencies = write_text(
        "af", "#ID REF ALT AF", "v1 G A 0.01", "v2 A G,T 0.9,0.01"
      )
    ),
    regenie = make_set_target(
      write_text("list", "G1 1 10 v1,v2,v3", "G2 1 40 v4,v5"),
      annotations = write_text(
        "notes", "v1 G1 lof", "v2 G1 kinase mis", "v4 G2 mis"
      ),
      masks = write_text("masks", "M1 lof", "M2 lof,mis")
    )
  )
})
