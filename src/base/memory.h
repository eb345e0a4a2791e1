// Buffer reuse, prefetching and huge pages.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace locusbayes {

// Grows `buffer` to at least `size` elements, without clearing it.
template <typename T>
T* ensure_size(std::vector<T>& buffer, std::size_t size) {
  if (buffer.size() < size) buffer.resize(size);
  return buffer.data();
}

inline void prefetch([[maybe_unused]] const void* address) {
#ifdef __GNUC__
  __builtin_prefetch(address);
#endif
}

// Page faults on a new array can cost more than computing its values, so this
// requests huge pages. The request is a hint, and may fail.
template <typename T>
T* advise_huge_pages(T* data, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
  constexpr std::size_t kPage = std::size_t{1} << 21;
  const std::size_t bytes = size * sizeof(T);
  const std::size_t skip = -reinterpret_cast<std::uintptr_t>(data) % kPage;
  if (bytes >= skip + kPage) {
    madvise(reinterpret_cast<char*>(data) + skip,
            (bytes - skip) / kPage * kPage, MADV_HUGEPAGE);
  }
#endif
  return data;
}

template <typename T>
std::vector<T> allocate_large_vector(std::size_t size) {
  std::vector<T> result;
  result.reserve(size);
  advise_huge_pages(result.data(), size);
  result.resize(size);
  return result;
}

}  // namespace locusbayes
