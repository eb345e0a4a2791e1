#pragma once

#include <stdexcept>

namespace locusbayes {

// An invalid input file. The message states the cause and the remedy, and
// with_file_errors() in R adds the path.
struct FileError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace locusbayes
