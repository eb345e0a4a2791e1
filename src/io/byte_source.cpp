#include "io/byte_source.h"

#include <algorithm>
#include <cstring>
#include <new>
#include <utility>

#include "io/file_error.h"

namespace locusbayes {
namespace {

constexpr std::size_t kInputSize = std::size_t{1} << 17;
constexpr int kGzipWindowBits = 16 + MAX_WBITS;
constexpr std::size_t kBlockSize = 65536;
constexpr const char* kOpenFailure =
    "It cannot be opened. Check its permissions.";
constexpr const char* kReadFailure =
    "The system failed to read it. Check the disk.";
constexpr const char* kCorruptData =
    "The compressed data are damaged. Download or copy the file again.";

bool has_signature(std::string_view bytes, std::size_t offset,
                   std::string_view magic) {
  return bytes.size() >= offset && bytes.substr(offset, magic.size()) == magic;
}

void reject_unsupported_archives(std::string_view start) {
  const auto reject = [](const std::string& program) {
    throw FileError("It is compressed with " + program +
                    ". Decompress it with `" + program + " -d`.");
  };
  if (has_signature(start, 4, "1AY&SY")) reject("bzip2");
  if (has_signature(start, 0, "\xfd\x37zXZ")) reject("xz");
  if (has_signature(start, 0, "\x28\xb5\x2f\xfd")) reject("zstd");
  if (has_signature(start, 0, "PK\x03\x04")) {
    throw FileError(
        "It is a workbook or a zip archive. Save the sheet as text, or unzip "
        "the archive.");
  }
}

}  // namespace

ByteSource::ByteSource(const std::string& path)
    : file_(std::fopen(path.c_str(), "rb")), input_(kInputSize) {
  if (!file_) throw FileError(kOpenFailure);
  fill_input();
  const std::string_view start(reinterpret_cast<const char*>(input_.data()),
                               stream_.avail_in);
  reject_unsupported_archives(start);
  is_gzip_ = has_signature(start, 0, "\x1f\x8b");
  if (is_gzip_ && inflateInit2(&stream_, kGzipWindowBits) != Z_OK) {
    throw std::bad_alloc();
  }
}

ByteSource::~ByteSource() {
  if (is_gzip_) inflateEnd(&stream_);
}

std::size_t ByteSource::read(char* output, std::size_t size) {
  stream_.next_out = reinterpret_cast<unsigned char*>(output);
  stream_.avail_out = static_cast<uInt>(size);
  while (stream_.avail_out > 0 && fill_input()) {
    if (is_gzip_) {
      inflate_input();
    } else {
      copy_input();
    }
  }
  if (stream_.avail_out > 0 && !is_at_valid_end_) {
    throw FileError(
        "The compressed data are cut off (truncated). Download or copy the "
        "file again.");
  }
  return size - stream_.avail_out;
}

bool ByteSource::fill_input() {
  if (stream_.avail_in > 0) return true;
  if (std::feof(file_.get())) return false;
  stream_.next_in = input_.data();
  stream_.avail_in = static_cast<uInt>(
      std::fread(input_.data(), 1, input_.size(), file_.get()));
  if (std::ferror(file_.get())) {
    throw FileError(kReadFailure);
  }
  return stream_.avail_in > 0;
}

void ByteSource::copy_input() {
  const uInt size = std::min(stream_.avail_in, stream_.avail_out);
  std::memcpy(stream_.next_out, stream_.next_in, size);
  stream_.next_in += size;
  stream_.avail_in -= size;
  stream_.next_out += size;
  stream_.avail_out -= size;
}

void ByteSource::inflate_input() {
  if (stream_.total_in == 0) {
    if (*stream_.next_in == 0) return skip_padding();
    header_ = {};
    header_.extra = extra_field_.data();
    header_.extra_max = static_cast<uInt>(extra_field_.size());
    inflateGetHeader(&stream_, &header_);
  }
  const int status = inflate(&stream_, Z_NO_FLUSH);
  if (status != Z_OK && status != Z_STREAM_END) throw FileError(kCorruptData);
  // A complete bgzip file ends with an empty block.
  const bool is_bgzip = header_.extra_len >= 2 && extra_field_[0] == 'B' &&
                        extra_field_[1] == 'C';
  is_at_valid_end_ =
      status == Z_STREAM_END && (!is_bgzip || stream_.total_out == 0);
  if (status == Z_STREAM_END) inflateReset(&stream_);
}

// Some transfers pad a file with zeros. Nonzero bytes after the padding mean
// that part of the file was overwritten.
void ByteSource::skip_padding() {
  for (; fill_input(); stream_.avail_in = 0) {
    if (std::any_of(stream_.next_in, stream_.next_in + stream_.avail_in,
                    [](unsigned char byte) { return byte != 0; })) {
      throw FileError(kCorruptData);
    }
  }
}

void throw_stale_index() {
  throw FileError(
      "Its index is stale: it does not fit the file, which was changed, "
      "damaged or cut off after it was indexed. Index the file again with "
      "`tabix -f`, or delete the index.");
}

SpanSource::SpanSource(const std::string& path, std::vector<FileSpan> spans)
    : file_(path, std::ios::binary | std::ios::ate), spans_(std::move(spans)) {
  if (!file_) throw FileError(kOpenFailure);
  file_size_ = static_cast<std::uint64_t>(std::streamoff(file_.tellg()));
  if (inflateInit2(&stream_, kGzipWindowBits) != Z_OK) throw std::bad_alloc();
}

std::size_t SpanSource::read(char* output, std::size_t size) {
  std::size_t filled = 0;
  while (filled < size && (!unread_.empty() || span_index_ < spans_.size())) {
    if (unread_.empty()) read_block();
    const std::size_t copied = unread_.copy(output + filled, size - filled);
    unread_.remove_prefix(copied);
    filled += copied;
  }
  return filled;
}

void SpanSource::read_block() {
  FileSpan& span = spans_[span_index_];
  const std::uint64_t start = span.begin / kBlockSize;
  const std::size_t compressed_size = inflate_block(start);
  const std::size_t from = span.begin % kBlockSize;
  const std::size_t to =
      span.end / kBlockSize == start ? span.end % kBlockSize : text_.size();
  const auto is_line_boundary = [&](std::size_t offset) {
    return offset == 0 || offset == text_.size() || text_[offset - 1] == '\n';
  };
  if (from > to || to > text_.size() || !is_line_boundary(from) ||
      !is_line_boundary(to) ||
      (compressed_size == 0 && span.end != FileSpan::kEnd)) {
    throw_stale_index();
  }
  unread_ = std::string_view(text_).substr(from, to - from);
  span.begin = (start + compressed_size) * kBlockSize;
  if (compressed_size == 0 || span.begin >= span.end) ++span_index_;
}

void SpanSource::load_compressed(std::uint64_t start) {
  if (start > file_size_) throw_stale_index();
  compressed_.resize(std::min<std::uint64_t>(kBlockSize, file_size_ - start));
  file_.seekg(static_cast<std::streamoff>(start));
  file_.read(compressed_.data(),
             static_cast<std::streamsize>(compressed_.size()));
  if (!file_) throw FileError(kReadFailure);
}

// Returns the block's compressed size: 0 at the end of the file or in padding.
std::size_t SpanSource::inflate_block(std::uint64_t start) {
  constexpr std::uint64_t kLastBlockSize = 28;
  load_compressed(start);
  text_.clear();
  const bool is_end = compressed_.find_first_not_of('\0') == std::string::npos;
  if (is_end) load_compressed(start - std::min(start, kLastBlockSize));
  if (!has_signature(compressed_, 12, "BC")) throw_stale_index();
  if (is_end) return 0;
  text_.resize(kBlockSize);
  inflateReset(&stream_);
  stream_.next_in = reinterpret_cast<unsigned char*>(compressed_.data());
  stream_.avail_in = static_cast<uInt>(compressed_.size());
  stream_.next_out = reinterpret_cast<unsigned char*>(text_.data());
  stream_.avail_out = kBlockSize;
  if (inflate(&stream_, Z_FINISH) != Z_STREAM_END) throw_stale_index();
  text_.resize(stream_.total_out);
  return stream_.total_in;
}

}  // namespace locusbayes
