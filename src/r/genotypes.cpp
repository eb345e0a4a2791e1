// Bindings that open genotype readers. Indices from R are 1-based.
#include "r/genotypes.h"

#include <string>

#include "genotypes/composite_readers.h"
#include "genotypes/formats.h"
#include "genotypes/imputation.h"
#include "genotypes/stored_values.h"
#include "r/regions.h"

using namespace locusbayes;

namespace {

const SharedSelection& as_selection(SEXP pointer) {
  return *Rcpp::XPtr<SharedSelection>(pointer).checked_get();
}

SEXP wrap_reader(std::unique_ptr<Reader> reader) {
  return Rcpp::XPtr<Reader>(reader.release());
}

// Transfers ownership from the external pointer to the caller.
std::unique_ptr<Reader> take_reader(SEXP pointer) {
  std::unique_ptr<Reader> reader(&as_reader(pointer));
  R_ClearExternalPtr(pointer);
  return reader;
}

// A view of `row_count` elements of a double, integer or logical vector.
SharedValues view_dense(SEXP values, R_xlen_t offset, R_xlen_t row_count) {
  if (offset < 0 || offset + row_count > Rf_xlength(values)) {
    Rcpp::stop(
        "Genotype data of length %d is shorter than offset %d + %d rows.",
        Rf_xlength(values), offset, row_count);
  }
  if (TYPEOF(values) == REALSXP) {
    return std::make_shared<DenseValues<double>>(REAL_RO(values) + offset);
  }
  return std::make_shared<DenseValues<int>>(INTEGER_RO(values) + offset);
}

// Elements [begin, end) of the parallel vectors `rows` and `values`.
SharedValues copy_sparse(const Rcpp::IntegerVector& rows,
                         const Rcpp::NumericVector& values, R_xlen_t begin,
                         R_xlen_t end, int base, std::size_t row_count) {
  if (begin < 0 || begin > end || end > std::min(rows.size(), values.size())) {
    Rcpp::stop("Sparse entries [%d, %d) are outside %d rows and %d values.",
               begin, end, rows.size(), values.size());
  }
  return store_sparse(rows.begin() + begin, values.begin() + begin, end - begin,
                      base, row_count);
}

}  // namespace

// [[Rcpp::export(rng = false)]]
SEXP select_samples_cpp(SEXP indices, int stored_count) {
  return Rcpp::XPtr<SharedSelection>(new SharedSelection(
      std::make_shared<SampleSelection>(as_zero_based(indices), stored_count)));
}

// Reads a matrix or a list of columns without copying it.
// [[Rcpp::export(rng = false)]]
SEXP open_dense_cpp(const Rcpp::RObject& data, SEXP columns, SEXP samples) {
  const auto row_count =
      static_cast<R_xlen_t>(as_selection(samples)->stored_count());
  const auto load = [=, indices = as_zero_based(columns)](int variant) {
    const R_xlen_t column = indices.at(variant);
    return TYPEOF(data) == VECSXP
               ? view_dense(Rcpp::List(data).at(column), 0, row_count)
               : view_dense(data, column * row_count, row_count);
  };
  // A nominal byte per sample bounds the time spent validating one block.
  return wrap_reader(make_reader(as_selection(samples), row_count, load));
}

// Reads a compressed sparse column matrix.
// [[Rcpp::export(rng = false)]]
SEXP open_sparse_cpp(const Rcpp::List& data, SEXP columns, SEXP samples) {
  const Rcpp::IntegerVector start = data["start"], rows = data["row"];
  const Rcpp::NumericVector values = data["value"];
  const std::size_t row_count = as_selection(samples)->stored_count();
  const auto load = [=, indices = as_zero_based(columns)](int variant) {
    const int column = indices.at(variant);
    return copy_sparse(rows, values, start.at(column), start.at(column + 1), 0,
                       row_count);
  };
  const std::size_t mean_bytes = sizeof(Call) * rows.size() / start.size();
  return wrap_reader(make_reader(as_selection(samples), mean_bytes, load));
}

// read(variant) returns a value per sample, or a list of the indices and values
// of the non-zero entries.
// [[Rcpp::export(rng = false)]]
SEXP open_callback_cpp(SEXP samples, const Rcpp::Function& read) {
  const std::size_t row_count = as_selection(samples)->stored_count();
  const auto load = [=](int variant) {
    const Rcpp::RObject column = read(variant + 1);
    if (TYPEOF(column) == REALSXP &&
        XLENGTH(column) == static_cast<R_xlen_t>(row_count)) {
      return store_values(REAL_RO(column), row_count);
    }
    const Rcpp::List entries(column);
    const Rcpp::IntegerVector rows = entries.at(0);
    return copy_sparse(rows, entries.at(1), 0, rows.size(), 1, row_count);
  };
  return wrap_reader(
      make_reader(as_selection(samples), sizeof(double) * row_count, load));
}

// `fields` is from open_genotype_files() in R.
// [[Rcpp::export(rng = false)]]
SEXP open_file_cpp(const Rcpp::List& fields) {
  const ReadOptions options{fields["path"],
                            as_selection(fields["selection"]),
                            Rcpp::as<std::vector<double>>(fields["record"]),
                            Rcpp::as<std::vector<int>>(fields["allele"]),
                            Rcpp::checkUserInterrupt,
                            Rcpp::as<std::size_t>(fields["read_ahead_bytes"])};
  const auto format = Rcpp::as<std::string>(fields["format"]);
  if (format == "bed") return wrap_reader(open_bed(options));
  if (format == "bgen") return wrap_reader(open_bgen(options));
  if (format == "raw") return wrap_reader(open_raw(options));
  if (format != "vcf") Rcpp::stop("Unknown genotype format '%s'.", format);
  return wrap_reader(
      open_vcf(options, as_spans(fields["spans"]), fields["dosage"]));
}

// [[Rcpp::export(rng = false)]]
SEXP open_files_cpp(SEXP samples, std::vector<int> file_numbers,
                    const Rcpp::Function& open,
                    const Rcpp::Function& check_unchanged,
                    const Rcpp::Function& report_error) {
  const auto open_reader = [open](int file) {
    return take_reader(Rcpp::RObject(open(file)));
  };
  return wrap_reader(open_files(as_selection(samples), std::move(file_numbers),
                                {open_reader, check_unchanged, report_error}));
}

// Takes ownership of `source`.
// [[Rcpp::export(rng = false)]]
SEXP open_validating_cpp(SEXP source, const Rcpp::List& fields,
                         const Rcpp::Function& report_invalid) {
  SourceMetadata metadata{
      Rcpp::as<std::vector<bool>>(fields["is_score"]),
      Rcpp::as<std::vector<bool>>(fields["is_sex_linked"]),
      Rcpp::as<Vector>(fields["unit"]),
      as_zero_based(fields["male_indices"]),
      Rcpp::as<Vector>(fields["missing"]),
      [=](int j, const Vector& values) { report_invalid(j + 1, values); },
      Rcpp::checkUserInterrupt};
  return wrap_reader(open_validating(take_reader(source), std::move(metadata)));
}

// Takes ownership of `source`.
// [[Rcpp::export(rng = false)]]
SEXP open_imputing_cpp(SEXP source, std::vector<int> chromosome, SEXP indices,
                       int flank) {
  return wrap_reader(open_imputing(take_reader(source), std::move(chromosome),
                                   as_zero_based(indices), flank));
}

// R's garbage collector does not count a reader's memory, so R frees it
// eagerly.
// [[Rcpp::export(rng = false)]]
void close_reader_cpp(SEXP reader) { Rcpp::XPtr<Reader>(reader).release(); }
