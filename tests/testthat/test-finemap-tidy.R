test_that("glance() summarises the worked example", {
  summary <- glance(finemap(make_four_variants()))
  expect_named(summary, c(
    "n_variants", "n_signals", "lead", "lead_pip", "set_size", "set_mass",
    "log_bf", "prior_var", "prob_causal", "peaks", "flags"
  ))
  expect_identical(summary$lead, "B")
  expect_near(
    unlist(summary[c(1, 4:8)]),
    c(4, 0.7851, 3, 0.9732, log(21.3414 / 4), 0.04), 5e-5
  )
})

test_that("prob_causal is one minus coloc's null row", {
  data <- as_coloc_study("D2")[1:90, ]
  study <- with(data, list(
    snp = variant, beta = beta, varbeta = se^2, type = "cc"
  ))
  for (p1 in c(1e-7, 1e-4, 0.5)) {
    null <- suppress_output(coloc::finemap.abf(study, p1))$SNP.PP[[91]]
    expect_near(glance(finemap(data, 0.04), p1)$prob_causal, 1 - null, 1e-12)
  }
})

test_that("posterior effects agree with quadrature", {
  data <- make_four_variants()
  effects <- tidy(finemap(data, c(0.001, 0.04, 1), prior_weights = 3:1))
  grid <- seq(-2, 2, by = 1e-3)
  prior <- 3 * stats::dnorm(grid, 0, sqrt(0.001)) +
    2 * stats::dnorm(grid, 0, 0.2) + stats::dnorm(grid)
  for (i in 1:4) {
    weight <- proportions(prior * stats::dnorm(data$beta[i], grid, data$se[i]))
    centre <- sum(weight * grid)
    expect_equal(effects$effect_mean[i], centre)
    expect_equal(effects$effect_sd[i], sqrt(sum(weight * (grid - centre)^2)))
  }
})

test_that("posterior effects use each locus's own prior variance", {
  data <- data.frame(locus = 1:2, variant = "a", beta = c(0.2, 12))
  data$se <- c(0.1, 2)
  effects <- tidy(finemap(data)[2:1, ])
  expect_equal(effects$effect_mean, c(12 * 140 / 144, 0.16))
  expect_equal(effects$effect_sd, sqrt(c(4 * 140 / 144, 0.008)))
})

test_that("summary() has a row for each signal, with the lead's statistics", {
  loci <- define_loci(suppress_output(read_sumstats(get_example_file(
    "gwas.tsv.gz"
  ))))
  fit <- finemap(loci)
  table <- summary(fit)
  expect_named(table, c(
    "locus", "signal", "chr", "start", "end", "lead", "pos", "effect_allele",
    "other_allele", "eaf", "beta", "se", "p_value", "neg_log10_p", "pip",
    "set_size", "purity", "flags", "log_bf", "joint_beta", "joint_se", "members"
  ))
  leads <- fit[match(glance(fit)$lead, fit$variant), ]
  same <- c("locus", "chr", "pos", "effect_allele", "eaf", "beta", "se", "pip")
  expect_identical(as_plain_table(table[same]), as_plain_table(leads[same]))
  expect_equal(log(table$p_value), -log(10) * leads$neg_log10_p)
  sets <- split(credible_set(fit)$pos, credible_set(fit)$locus)[table$locus]
  expect_equal(cbind(table$start, table$end), unname(t(sapply(sets, range))))
  members <- split(credible_set(fit)$variant, credible_set(fit)$locus)
  expect_identical(strsplit(table$members, ", "), unname(members[table$locus]))
  expect_identical(table$log_bf, glance(fit)$log_bf)
  expect_identical(table$joint_beta, table$beta)
  expect_equal(summary(shuffle(fit)), table)
  expect_output(print(fit), paste0(table$lead[[4]], " +", table$pos[[4]]))
})

test_that("summary() keeps its columns when little is known", {
  table <- summary(finemap(make_four_variants()))
  expect_length(table, 22)
  expect_equal(table$p_value, 2 * stats::pnorm(-3))
  round <- summary(finemap(cbind(make_four_variants(), pos = 1e8 * 1:4)))
  expect_output(utils::write.csv(round), ",200000000,")
})
