# Installs what the other scripts need, without root. They source this file.

# The packages that DESCRIPTION lists in `fields`, with their lowest versions.
list_declared_packages <- function(fields) {
  entries <- trimws(unlist(strsplit(read.dcf("DESCRIPTION", fields), ",")))
  floors <- ifelse(grepl(">=", entries), gsub(".*>= *|[)]", "", entries), "0.0")
  floors <- stats::setNames(floors, sub("[ (].*", "", entries))
  floors[!is.na(names(floors))]
}

is_installed <- function(package, floor) {
  nzchar(system.file(package = package)) && packageVersion(package) >= floor
}

# Puts a library that this user may write to first in the search path.
use_writable_library <- function() {
  if (file.access(.libPaths()[[1L]], 2L) != 0L) {
    personal <- strsplit(Sys.getenv("R_LIBS_USER"), .Platform$path.sep)[[1L]]
    dir.create(personal[[1L]], recursive = TRUE, showWarnings = FALSE)
    .libPaths(c(personal[[1L]], .libPaths()))
  }
}

# `floors` is from list_declared_packages().
install_missing <- function(floors) {
  absent <- function() {
    unique(names(floors)[!mapply(is_installed, names(floors), floors)])
  }
  if (length(absent()) == 0L) {
    return(invisible())
  }
  use_writable_library()
  # With no mirror chosen, take the first on R's own list.
  repos <- getOption("repos")
  repos[repos == "@CRAN@"] <- utils::getCRANmirrors(local.only = TRUE)$URL[[1L]]
  # testthat needs fs, which builds its own libuv only when told to.
  if (nzchar(Sys.which("cmake"))) Sys.setenv(USE_BUNDLED_LIBUV = "1")
  message("Installing ", toString(absent()))
  utils::install.packages(absent(), repos = repos, Ncpus = 2L, quiet = TRUE)
  if (length(absent()) > 0L) {
    stop(
      "Could not install ", toString(absent()),
      ". Run install.packages() on them to see why.",
      call. = FALSE
    )
  }
}

install_locusbayes <- function(library) {
  force(library)
  message("Compiling locusbayes")
  Sys.setenv(
    R_LIBS = paste(.libPaths(), collapse = .Platform$path.sep),
    MAKEFLAGS = Sys.getenv("MAKEFLAGS", "-j2")
  )
  log <- suppressWarnings(tools::Rcmd(
    c("INSTALL --preclean --clean -l", shQuote(library), "."),
    stdout = TRUE, stderr = TRUE
  ))
  if (!is.null(attr(log, "status"))) {
    writeLines(utils::tail(log, 40L))
    stop("locusbayes did not install: see above.", call. = FALSE)
  }
}
