destination: site
template:
  bootstrap: 5

reference:
  - title: Overview
    contents: [locusbayes-package]
  - title: Summary statistics and loci
    contents:
      - read_sumstats
      - as_sumstats
      - define_loci
      - autoplot.locusbayes_sumstats
  - title: Fine-mapping
    contents:
      - log_abf
      - finemap
      - credible_set
      - glance.locusbayes_fit
      - plot.locusbayes_fit
  - title: Colocalisation
    contents: [colocalise, tidy.locusbayes_coloc, plot.locusbayes_coloc]
  - title: Checking a fine-mapping
    contents: [prior_sensitivity, learn_priors, finemap_ld]
  - title: Genotypes
    contents: [read_genotypes, collapse_rare, genotype_methods]
  - title: Genes
    contents: [gene_evidence, locusbayes_genes, plot.locusbayes_genes]
  - title: Deviance comparisons
    contents:
      - compare_deviance
      - compare_models
      - locusbayes_comparison
      - posterior_deviance
      - locusbayes_draws
  - title: Power
    contents: [simulate_gaw17, power_study, summary.locusbayes_power]
