set.seed(1)
study <- simulate_one_peak(9, 1e5)
study$pos <- 1e6 + 5000 * (1:200)
study$variant <- paste0("chr1_", study$pos, "_ATTTGCAGGTCCA_A_b38")
study$effect_allele <- study$other_allele <- NULL
ld <- 0.9^abs(outer(1:200, 1:200, "-"))
dimnames(ld) <- list(study$variant, study$variant)
study$beta <- study$beta + study$se * 7 * ld[, 30]
fit <- suppress_output(finemap(study, ld = ld, ld_n = Inf))
genes <- data.frame(
  gene = paste0("LONGGENENAME", 1:8), chr = "chr1",
  start = 0.9e6 + 12e4 * 1:8, end = 1.05e6 + 12e4 * 1:8, strand = c("+", "-")
)
layers <- function(plot) ggplot2::ggplot_build(plot)$data

test_that("the region shows p-values by LD, and PIPs by signal", {
  drawn <- layers(plot(fit, type = "region"))
  association <- drawn[[2]][order(drawn[[2]]$x), ]
  expect_equal(association$y, -log10(2 * stats::pnorm(-abs(fit$beta / fit$se))))
  expect_identical(association$colour == "#D55E00", fit$r_lead^2 >= 0.8)
  members <- drawn[[7]][order(drawn[[7]]$x), ]
  expect_equal(members$y, fit$pip[fit$in_set])
  signal <- fit$signal[fit$in_set]
  expect_identical(match(members$fill, members$fill), match(signal, signal))
  expect_setequal(signal, 1:2)
  expect_length(intersect(members$fill, association$colour), 0)
})

test_that("long labels neither collide nor clip, at any width", {
  for (width in c(85, 170)) {
    region <- plot(fit, type = "region", genes = genes)
    labels <- get_drawn_labels(region, width, 120)
    expect_tidy_labels(labels)
    expect_length(grep("^chr1", labels$label), 3)
    expect_setequal(grep("^LONG", labels$label, value = TRUE), genes$gene)
  }
  crowd <- cbind(study[1:8, ], locus = 1:8)
  crowd$beta <- 0.1 + 1:8 / 1000
  expect_tidy_labels(get_drawn_labels(plot(convert_quietly(crowd))))
})

test_that("a table, GTF, GFF3 and BED give the same genes", {
  file_of <- function(lines, ending) {
    file <- tempfile(fileext = ending)
    writeLines(lines, file)
    file
  }
  feature <- function(kind, attributes) {
    with(genes, sprintf(
      "%s\tx\t%s\t%.0f\t%.0f\t.\t%s\t.\t%s", chr, kind, start, end, strand,
      sprintf(attributes, gene)
    ))
  }
  sources <- list(
    file_of(c("#a", feature("gene", 'gene_id "E"; gene_name "%s";')), ".gtf"),
    file_of(feature("transcript", 'gene_id "%s";'), ".gtf"),
    file_of(feature("gene", "ID=gene:E;Name=%s;biotype=lncRNA"), ".gff3"),
    file_of(paste(1, genes$start - 1, genes$end, genes$gene), ".bed"),
    rbind(genes, transform(genes, chr = "2"))
  )
  track <- function(x) {
    drawn <- build_gene_track(x, "1", c(1e6, 2e6), NULL)$parts$genes
    drawn[c("name", "x", "xend", "y")]
  }
  for (source in sources) expect_equal(track(source), track(genes))
  expect_input_error(track(file_of("a,b", ".csv")), "not GTF")
  expect_input_error(track(genes[-1]), "column `gene`")
  elsewhere <- plot(fit, type = "region", genes = transform(genes, chr = 2))
  expect_match(elsewhere$labels$caption, "No gene")
  expect_tidy_labels(get_drawn_labels(elsewhere))
})

test_that("the locus is chosen by name or number, or is the strongest", {
  gwas <- suppress_output(read_sumstats(get_example_file("gwas.tsv.gz")))
  many <- finemap(define_loci(gwas))
  shown <- function(...) layers(plot(many, type = "region", ...))[[2]]$x
  expect_identical(shown(), shown(locus = which.max(glance(many)$log_bf)))
  expect_identical(shown(locus = 2), shown(locus = glance(many)$locus[[2]]))
  expect_input_error(shown(locus = 9), "one of chr1")
})
