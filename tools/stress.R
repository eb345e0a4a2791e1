# Checks, on Linux and against the installed package, that R survives requests
# past the limits, interrupts, and a temporary directory that cannot be written.
# Each case runs in a new process with a cap on memory and time.
# From the package's root: Rscript tools/stress.R

setup <- quote({
  library(locusbayes)
  options(cli.progress_show_after = Inf)
  example <- function(x) system.file("extdata", x, package = "locusbayes")
  samples <- simulate_gaw17(1L, seed = 1L, people = 20000L)
  time_call <- function(code) system.time(code, gcFirst = FALSE)[["elapsed"]]
  expect_refusal <- function(code) {
    stopifnot(time_call(tryCatch(
      stop("not refused: ", class(code)[[1L]]),
      locusbayes_error = function(error) NULL
    )) < 5)
  }
  expect_interrupt <- function(code) {
    system(paste("(sleep 1; kill -INT", Sys.getpid(), ")"), wait = FALSE)
    stopifnot(time_call(tryCatch(
      stop("not interrupted: ", class(code)[[1L]]),
      interrupt = function(condition) NULL
    )) < 2)
  }
})

run_both_methods <- quote({
  fit <- finemap(define_loci(read_sumstats(example("gwas.tsv.gz"))))
  scan <- compare_deviance(
    y ~ age, read.csv(example("people.csv")), 1:3,
    read_genotypes(example("exome.bed")),
    id = "IID"
  )
  stopifnot(nrow(credible_set(fit)) > 0L, is.finite(scan$log_bf))
})

long_line <- tempfile(fileext = ".vcf.gz")
connection <- gzfile(long_line, "w", compression = 1L)
for (i in 1:300) cat(strrep("1", 1e6), file = connection)
close(connection)

cases <- list(
  limits = bquote({
    expect_refusal(posterior_deviance(affected ~ age, samples, draws = 1e10))
    expect_refusal(posterior_deviance(
      affected ~ factor(age), samples, draws = 1e7
    ))
    expect_refusal(compare_deviance(affected ~ id, samples, "v8"))
    expect_refusal(compare_deviance(
      affected ~ factor(age)^2 * id, samples, "v8"
    ))
    expect_refusal(compare_models(affected ~ id, affected ~ 1, samples))
    expect_refusal(
      compare_deviance(affected ~ 1, samples, "v8", terms = ~ .genotype:id)
    )
    expect_refusal(gene_evidence(
      affected ~ id, samples, samples, list(a = "v2")
    ))
    expect_refusal(simulate_gaw17(1e7))
    expect_refusal(read_sumstats(.(long_line)))
    expect_refusal(read_genotypes(.(long_line)))
  }),
  `too little memory` = quote({
    expect_refusal(posterior_deviance(affected ~ ., samples[3:12], draws = 1e7))
  }),
  interrupts = quote({
    expect_interrupt(posterior_deviance(affected ~ age, samples, draws = 1e6))
    expect_interrupt(compare_deviance(
      affected ~ age, samples[1:5000, ], "v8",
      draws = 1e6
    ))
    expect_interrupt(compare_deviance(
      affected ~ factor(age), samples, rep("v8", 40L),
      sampler = "rwm"
    ))
    expect_interrupt(power_study(affected ~ age, simulate_gaw17(2000L), "v8"))
    expect_interrupt(compare_deviance(
      affected ~ age, samples, rep("v8", 2000L),
      terms = ~ .genotype * smoke
    ))
    variants <- as.matrix(samples[paste0("v", 1:16)])
    sets <- stats::setNames(rep(list(colnames(variants)), 1e5), 1:1e5)
    expect_interrupt(gene_evidence(affected ~ age, samples, variants, sets))
    ld <- 0.99^abs(outer(1:500, 1:500, "-"))
    dimnames(ld) <- list(1:500, 1:500)
    z <- drop(ld[, c(50, 250, 450)] %*% c(20, -15, 10))
    loci <- data.frame(
      locus = rep(1:4000, each = 500), variant = 1:500, beta = z, se = 1
    )
    expect_interrupt(finemap(loci, ld = ld))
  }),
  `a scan that is killed` = quote({
    directory <- tempfile()
    scan <- function(...) {
      compare_deviance(
        affected ~ age, samples[1:3000, ], rep(paste0("v", c(8, 11)), 400L),
        sampler = "rwm", draws = 400, seed = 1, ...
      )
    }
    for (delay in c(0.1, 0.5, 1.3)) {
      child <- parallel::mcparallel(scan(checkpoint = directory))
      Sys.sleep(delay)
      tools::pskill(child$pid, tools::SIGKILL)
      suppressWarnings(parallel::mccollect(child))
    }
    stopifnot(identical(scan(checkpoint = directory), scan()))
    unlink(directory, recursive = TRUE)
  }),
  `forked children` = bquote({
    .(run_both_methods)
    done <- parallel::mclapply(1:2, function(i) is.null(.(run_both_methods)))
    stopifnot(identical(done, list(TRUE, TRUE)))
  }),
  `a full disk` = NULL
)

passed <- vapply(names(cases), function(name) {
  script <- tempfile(fileext = ".R")
  leftovers <- quote(stopifnot(length(dir(tempdir(), recursive = TRUE)) == 0L))
  steps <- list(setup, cases[[name]], run_both_methods, leftovers)
  writeLines(unlist(lapply(steps, deparse)), script)
  command <- paste(
    "ulimit -v 2500000;", if (is.null(cases[[name]])) "ulimit -f 0;",
    "timeout 120", shQuote(file.path(R.home("bin"), "Rscript")), script, "2>&1"
  )
  output <- suppressWarnings(system(command, intern = TRUE))
  ok <- is.null(attr(output, "status"))
  writeLines(c(paste0(name, ": ", if (ok) "ok" else "FAILED"), if (!ok) output))
  ok
}, TRUE)
quit(status = as.integer(!all(passed)))
