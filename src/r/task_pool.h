// Connects loops and a TaskPool to R's interrupts and progress bars.
#pragma once

#include <Rcpp/Light>

#include "base/task_pool.h"

namespace locusbayes {

// Lets a long loop over rows on the main thread be interrupted.
inline void allow_interrupt(R_xlen_t row) {
  constexpr R_xlen_t kPollRows = 1 << 20;
  if (row % kPollRows == kPollRows - 1) Rcpp::checkUserInterrupt();
}

// `progress` is NULL or an R function of the work done, and outlives the pool.
inline TaskPool make_task_pool(int threads, SEXP progress = R_NilValue) {
  return {threads, [progress](std::uint64_t done) {
            Rcpp::checkUserInterrupt();
            if (Rf_isNull(progress)) return;
            const Rcpp::Function report(progress);
            report(static_cast<double>(done));
          }};
}

}  // namespace locusbayes
