// A binary genotype file, which several threads may read at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#include "io/file_error.h"

// An error on a worker thread, where an R error cannot be raised. Rcpp derives
// the condition's class from the C++ type name.
struct locusbayes_error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

namespace locusbayes {

class BinaryFile {
 public:
  explicit BinaryFile(std::string path);

  std::uint64_t size() const { return size_; }

  // Throws FileError if `offset + bytes` is past the end of the file.
  void read(std::uint64_t offset, void* out, std::size_t bytes) const;

  // Runs `task`, and adds the file's path to any FileError.
  template <class Task>
  void add_path_to_errors(Task task) const {
    try {
      task();
    } catch (const FileError& error) {
      throw locusbayes_error("Cannot read '" + path_ + "'. " + error.what());
    }
  }

 private:
  struct Closer {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  std::string path_;
  std::unique_ptr<std::FILE, Closer> file_;
  std::uint64_t size_ = 0;
#ifdef _WIN32
  mutable std::mutex seek_mutex_;
#endif
};

}  // namespace locusbayes
