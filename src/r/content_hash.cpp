// Bindings of the hashes that identify records and the inputs of a checkpoint.
#include "io/content_hash.h"

#include <cstdint>

#include "r/lazy_text.h"

namespace {

// identical() values have equal hashes, whether or not they are ALTREP.
void update_hash(SEXP x, std::uint64_t& hash) {
  const auto add = [&](const void* data, std::size_t size) {
    hash = locusbayes::hash_bytes(static_cast<const char*>(data), size, hash);
  };
  const R_xlen_t size = Rf_xlength(x);
  add(&size, sizeof size);
  if (size == 0) return;
  if (TYPEOF(x) == VECSXP) {
    for (R_xlen_t i = 0; i < size; ++i) update_hash(VECTOR_ELT(x, i), hash);
    update_hash(Rf_getAttrib(x, R_NamesSymbol), hash);
  } else if (TYPEOF(x) == STRSXP) {
    const locusbayes::TextView text(x);
    for (R_xlen_t i = 0; i < size; ++i) add(text[i].data(), text[i].size());
  } else if (TYPEOF(x) == RAWSXP) {
    add(DATAPTR_RO(x), size);
  } else if (TYPEOF(x) == REALSXP) {
    add(DATAPTR_RO(x), size * sizeof(double));
  } else if (TYPEOF(x) == INTSXP || TYPEOF(x) == LGLSXP) {
    add(DATAPTR_RO(x), size * sizeof(int));
    update_hash(Rf_getAttrib(x, R_LevelsSymbol), hash);
  }
}

}  // namespace

// [[Rcpp::export(rng = false)]]
std::string hash_content_cpp(SEXP x) {
  std::uint64_t hash = 0;
  update_hash(x, hash);
  return tfm::format("%016x", hash);
}

// [[Rcpp::export(rng = false)]]
std::string hash_file_ranges_cpp(const std::string& path,
                                 const std::vector<double>& offsets,
                                 const std::vector<double>& sizes) {
  return tfm::format("%016x",
                     locusbayes::hash_file_ranges(path, offsets, sizes,
                                                  Rcpp::checkUserInterrupt));
}
