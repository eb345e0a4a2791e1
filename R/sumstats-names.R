# Column names that no format lists. Many are a known name with a trait, cohort,
# build or allele attached, which is called its affix here: BETA_HEIGHT,
# beta.exposure, position(b37), EFFECT_A1. Such a column is used only if
# the header has no other interpretation. The arguments are those described
# in sumstats-mapping.R.

# An affix with one of these words names another quantity, as in N_STUDIES.
other_quantities <- split_words(paste(
  "het heterogeneity hwe q i2 freq frequency frq af maf eaf perm threshold min",
  "max lower upper l95 u95 95l 95u ci shape1 shape2 info direction dir type",
  "studies study cohorts datasets biobanks missing miss se sd stderr or var",
  "variance beta score gene tss allele alleles hom homref case cases",
  "control controls ctrl ctrls fdr bonferroni snps variants eff effective"
))

# An affix with one of these marks results that may supersede the plain ones.
result_words <- split_words(
  "cond conditional conditioned joint adj adjusted corrected meta mtag"
)

build_pattern <- "^(b|hg|grch|build|ncbi)(18|19|36|37|38)$"

#' @return `NULL` if none of `names` is a known name with an affix. Otherwise a
#'   list of each one's `column`, `role` and `affix`, and the flag `is_result`.
#' @noRd
split_affixes <- memoise_last(function(names) {
  words <- strsplit(tolower(escape_text(names)), "[^a-z0-9]+", perl = TRUE)
  found <- Map(function(name, words) {
    words <- words[nzchar(words)]
    if (length(words) < 2L || length(words) > 10L) {
      return(NULL)
    }
    cuts <- seq_len(length(words) - 1L)
    stems <- c(lapply(cuts, seq_len), lapply(cuts, function(n) -seq_len(n)))
    keys <- vapply(stems, function(i) paste(words[i], collapse = ""), "")
    key_index <- match(keys, generic_format$keys)
    best <- which.max(replace(nchar(keys), is.na(key_index), NA))
    affix <- if (length(best) > 0L) words[-stems[[best]]]
    if (length(affix) > 0L && !any(affix %in% other_quantities)) {
      list(
        column = name, role = generic_format$roles[[key_index[[best]]]],
        affix = paste(affix, collapse = ""),
        is_result = any(affix %in% result_words)
      )
    }
  }, names, words)
  found <- Filter(length, found)
  if (length(found) > 0L) bind_columns(found)
})

#' @param kind A string, as in `new_role()`.
#' @return The first values of a column as numbers, or `NULL` if over half are
#'   text.
#' @noRd
peek_numbers <- function(column, peek, kind = "real") {
  parsed <- parse_numbers_cpp(as.character(peek(column)), kind)
  if (length(parsed$bad_rows) <= length(parsed$values) / 2) parsed$values
}

#' Fill a mapping from partially matched names, or stop
#'
#' @param mapping A result of `map_columns()`, which is returned.
#' @param keys The keys of `header`.
#' @noRd
match_other_names <- function(mapping, header, keys, columns, peek, call) {
  format <- mapping$format
  whole <- mapping$sources
  chosen <- whole[names(whole) %in% intersect(names(columns), anchor_roles)]
  is_unknown <- !keys %in% format$keys
  route <- select_route(names(whole))
  if ("beta" %in% names(format$own) && !any(chosen %in% header[is_unknown]) &&
        any(route %in% c(effect_roles, "score"))) {
    return(mapping)
  }
  parts <- split_affixes(header[is_unknown])
  if (!is.null(parts)) {
    parts <- filter_usable_parts(parts, columns, chosen, peek)
  }
  roles <- c(names(whole), names(columns), parts$role)
  if (length(chosen) == 0L && !any(c(effect_roles, "score") %in% roles)) {
    check_effect_like_names(setdiff(header, c(whole, parts$column)), peek, call)
  }
  if (!is.null(parts)) {
    affix <- choose_affix(parts, whole, chosen, keys, call)
    sources <- add_affixed(whole, parts, affix, chosen, columns, call)
    mapping$sources <- orient_by_affix(sources, affix, columns)
    partial <- names(sources)[!sources %in% whole]
    mapping$is_partial_match <- any(partial %in% result_roles)
  }
  mapping$sources <- add_site(mapping$sources, header[keys == "locus"], peek)
  if (length(chosen) == 0L) {
    check_ignored_columns(mapping, header, keys, parts, peek, call)
  }
  mapping
}

#' @param parts,chosen As in `choose_affix()`.
#' @return `parts`, without non-numeric columns and those set by the user.
#' @noRd
filter_usable_parts <- function(parts, columns, chosen, peek) {
  is_usable <- !parts$column %in% setdiff(columns, chosen) &
    !parts$role %in% setdiff(names(columns), names(chosen))
  numbers <- which(is_usable & !role_kinds[parts$role] %in% c("text", "label"))
  is_usable[numbers] <- vapply(parts$column[numbers], function(column) {
    !is.null(peek_numbers(column, peek))
  }, NA)
  select_rows(parts, is_usable)
}

anchor_roles <- c("beta", "odds_ratio", "z", "neg_log10_p", "p")

#' Find the affix of the set of columns that holds the results
#'
#' @param parts A result of `split_affixes()`.
#' @param whole The sources that were matched whole, or that the user chose.
#' @param chosen The user's sources among the `anchor_roles`.
#' @return A string, or no string.
#' @noRd
choose_affix <- function(parts, whole, chosen, keys, call) {
  if (length(chosen) > 0L) {
    return(utils::head(parts$affix[parts$column %in% chosen], 1L))
  }
  levels <- list(effect_roles, "z", c("neg_log10_p", "p"))
  if (any(effect_roles %in% names(whole))) levels <- list(c("se", "variance"))
  roles <- Find(function(x) any(x %in% c(names(whole), parts$role)), levels)
  if (is.null(roles) || any(roles %in% names(whole))) {
    return(character())
  }
  rows <- which(parts$role %in% roles)
  affix <- unique(parts$affix[rows])
  # A second column must confirm the affix.
  is_supported <- any(affix %in% c(parts$affix[-rows], keys)) ||
    "se" %in% c(names(whole), roles)
  if (length(affix) > 1L || !is_supported) {
    abort_ambiguous(parts$role[[rows[[1L]]]], parts$column[rows], call)
  }
  affix
}

#' @param whole,parts,chosen As in `choose_affix()`.
#' @param affix A result of `choose_affix()`.
#' @return `whole` with the columns of that affix, and with positions that are
#'   named by their genome build, the latest first.
#' @noRd
add_affixed <- function(whole, parts, affix, chosen, columns, call) {
  resolved <- c("variant", "rsid", names(chosen))
  rows <- which(parts$affix %in% affix & !parts$role %in% resolved)
  twice <- parts$role[rows][duplicated(parts$role[rows])]
  twice <- intersect(twice, c(effect_roles, "se"))
  if (length(twice) > 0L) {
    candidates <- parts$column[rows][parts$role[rows] == twice[[1L]]]
    abort_ambiguous(twice[[1L]], candidates, call)
  }
  set <- stats::setNames(parts$column[rows], parts$role[rows])
  has_several_sets <- length(affix) > 0L &&
    sum(parts$role %in% effect_roles) > 1L
  if (length(chosen) > 0L &&
        (has_several_sets || any(names(set) %in% result_roles))) {
    # The other results belong to the set that the user did not select.
    whole <- whole[!names(whole) %in% result_roles | whole %in% columns]
  }
  if (any(names(set) %in% c("p", "neg_log10_p"))) {
    is_p <- names(whole) %in% c("p", "neg_log10_p")
    whole <- whole[!is_p | whole %in% columns]
  }
  is_coordinate <- parts$role %in% c("chr", "pos", "variant")
  built <- which(is_coordinate & grepl(build_pattern, parts$affix))
  built <- built[order(-as.numeric(gsub("[a-z]", "", parts$affix[built])))]
  others <- stats::setNames(parts$column[built], parts$role[built])
  if (is.null(select_route(c(names(set), names(whole))))) {
    # A lone p-value with an affix, where nothing else gives a standard error.
    lone <- which(parts$role == "p")
    if (length(lone) == 1L) others <- c(others, p = parts$column[[lone]])
  }
  sources <- c(set, whole, others)
  sources[!duplicated(names(sources)) | names(sources) == "variant"]
}

#' Find the standard error that is named after the user's effect column
#'
#' Examples are `robust_SE_Beta_G` for `Beta_G`, and `b_gi_se` for `b_gi`. The
#' results that were detected beside another standard error are dropped.
#'
#' @param sources Column names, named by role, which are returned.
#' @param keys The keys of `header`.
#' @noRd
match_effect_se <- function(sources, header, keys, columns) {
  if (!"beta" %in% names(columns[!is.na(columns)]) ||
        any(c("se", "variance", "ci_lower") %in% names(columns))) {
    return(sources)
  }
  key <- normalise_column_name(columns[["beta"]])
  se_keys <- c(
    paste0(c("robustse", "se"), key), paste0(key, c("se", "sd")),
    sub("beta", "se", key, fixed = TRUE)
  )
  se <- setdiff(header[match(se_keys, keys, 0L)], columns)[1L]
  if (is.na(se) || se %in% sources[names(sources) == "se"]) {
    return(sources)
  }
  is_stale <- names(sources) %in% result_roles & !sources %in% columns
  c(sources[!is_stale], se = se)
}

#' Take the effect allele from a name such as BETA_A2 or beta_ALT
#'
#' @param sources Column names, named by role.
#' @param affix A result of `choose_affix()`.
#' @noRd
orient_by_affix <- function(sources, affix, columns) {
  alleles <- sources[names(sources) %in% allele_roles]
  named <- alleles[normalise_column_name(alleles) %in% affix]
  if (length(named) != 1L || names(named) == "effect_allele" ||
        "effect_allele" %in% names(columns)) {
    return(sources)
  }
  other <- if (names(named) == "other_allele") {
    alleles[names(alleles) == "effect_allele"]
  }
  frequency <- sources[names(sources) == "eaf"]
  # A frequency that does not name that allele may be the other's.
  is_stale <- names(sources) %in% c("effect_allele", "other_allele") |
    sources %in% frequency[!endsWith(normalise_column_name(frequency), affix)]
  alleles <- c(effect_allele = unname(named), other_allele = unname(other))
  c(sources[!is_stale], alleles)
}

#' Find a column that gives each row's site, as Hail's `locus` does
#'
#' @param sources Column names, named by role. A `pos` may hold sites too.
#' @param locus The name of the column `locus`, if there is one.
#' @noRd
add_site <- function(sources, locus, peek) {
  column <- c(sources[names(sources) %in% c("site", "pos")], locus)[1L]
  values <- if (!is.na(column)) peek(column)
  if (!is.character(values) && !is.factor(values)) {
    return(sources)
  }
  is_site <- all(grepl("^\\w+:[0-9]+$", values, useBytes = TRUE)) &&
    sum(duplicated(values)) < length(values) / 2
  if (is_site) c(sources[sources != column], site = unname(column)) else sources
}

#' Stop if no effect was found, but an unknown column's name suggests one
#'
#' @param names A character vector: the columns that have no role.
#' @noRd
check_effect_like_names <- function(names, peek, call) {
  keys <- normalise_column_name(names)
  is_like <- grepl("beta|effect|effsize|odds|logor", keys) &
    !grepl("allele|freq|effective|pval|shape", keys)
  is_numeric <- function(name) length(peek_numbers(name, peek)) > 0L
  candidates <- Filter(is_numeric, names[is_like])
  if (length(candidates) > 0L) abort_ambiguous("beta", candidates, call)
}

#' Stop if an ignored column could be `beta`, `se` or `n`
#'
#' @param mapping A result of `map_columns()`.
#' @param keys,parts As in `choose_affix()`.
#' @noRd
check_ignored_columns <- function(mapping, header, keys, parts, peek, call) {
  sources <- mapping$sources
  is_unused <- is_generic(mapping$format) & !header %in% sources &
    keys %in% unlist(ambiguous_keys)
  if (!any(is_unused) && is.null(parts)) {
    return(invisible())
  }
  is_available <- parts$role == "beta" & parts$is_result |
    parts$role == "n" & "n" %in% get_route_roles(names(sources))
  roles <- intersect(names(ambiguous_keys), names(sources))
  for (role in setdiff(roles, mapping$specified)) {
    candidates <- c(
      header[is_unused & keys %in% ambiguous_keys[[role]]],
      setdiff(parts$column[is_available & parts$role == role], sources)
    )
    candidates <- Filter(function(candidate) {
      can_replace(candidate, role, sources, peek, candidate %in% parts$column)
    }, candidates)
    if (length(candidates) > 0L) {
      abort_ambiguous(role, c(sources[[role]], candidates), call)
    }
  }
}

# A standardised effect beside the raw effect is not ambiguous.
ambiguous_keys <- lapply(sumstats_roles[c("beta", "se", "n")], function(role) {
  setdiff(role$names, "stdbeta")
})

#' Whether the first rows are consistent with `candidate` having `role`
#'
#' @param has_own_test A flag: whether `candidate` is from another test.
#' @noRd
can_replace <- function(candidate, role, sources, peek, has_own_test) {
  peek_role <- function(role, column = sources[role]) {
    if (!is.na(column)) peek_numbers(column, peek, role_kinds[[role]])
  }
  ratio <- abs(peek_role(role, candidate) / peek_role(role))
  if (role == "n") {
    # A smaller count is of a subset of the samples.
    return(isTRUE(stats::median(ratio, na.rm = TRUE) > 1.25))
  }
  if (!isTRUE(stats::median(abs(log(ratio)), na.rm = TRUE) > 0.01)) {
    return(FALSE)
  }
  mapped <- lapply(c(beta = "beta", se = "se", p = "p"), peek_role)
  is_consistent <- function(x) compare_with_p(x$beta, x$se, x$p) == "agrees"
  has_own_test || any(lengths(mapped) == 0L) || !is_consistent(mapped) ||
    is_consistent(replace(mapped, role, list(peek_role(role, candidate))))
}
