#include "genotypes/binary_file.h"

#include <cerrno>
#include <fstream>
#include <utility>

#ifndef _WIN32
#include <unistd.h>
#endif

namespace locusbayes {

BinaryFile::BinaryFile(std::string path)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "rb")) {
  if (!file_) throw FileError("It cannot be opened. Check its permissions.");
  size_ = std::ifstream(path_, std::ios::binary | std::ios::ate).tellg();
}

void BinaryFile::read(std::uint64_t offset, void* out,
                      std::size_t bytes) const {
  std::size_t total = 0;
#ifdef _WIN32
  const std::lock_guard<std::mutex> lock(seek_mutex_);
  if (_fseeki64(file_.get(), offset, SEEK_SET) == 0) {
    total = std::fread(out, 1, bytes, file_.get());
  }
#else
  while (total < bytes) {
    const ssize_t read_count =
        pread(fileno(file_.get()), static_cast<char*>(out) + total,
              bytes - total, static_cast<off_t>(offset + total));
    if (read_count < 0 && errno == EINTR) continue;
    if (read_count <= 0) break;
    total += read_count;
  }
#endif
  if (total < bytes) throw FileError("It is cut off. Copy it again.");
}

}  // namespace locusbayes
