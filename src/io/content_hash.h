// Non-cryptographic hashes of memory and of byte ranges of a file.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <fstream>
#include <functional>
#include <stdexcept>
#include <string>
#include <vector>

namespace locusbayes {

// A 64-bit hash with four independent multiply-rotate lanes, which runs at
// memory bandwidth. Every step is a bijection of the lane and of the input
// word, so a change within one word always changes the hash.
inline std::uint64_t hash_bytes(const char* bytes, std::size_t size,
                                std::uint64_t seed = 0) {
  const auto mix = [](std::uint64_t lane, std::uint64_t word) {
    // The fractional parts of the golden ratio and of sqrt(3): both odd.
    word *= 0x9e3779b97f4a7c15;
    lane += word ^ (word >> 32);
    return (lane << 29 | lane >> 35) * 0xbb67ae8584caa73b;
  };
  std::array<std::uint64_t, 4> lanes{1, 2, 3, 4};
  const auto add_stripe = [&](const char* stripe, std::size_t stripe_size) {
    std::array<std::uint64_t, 4> words{};
    std::memcpy(words.data(), stripe, stripe_size);
    for (std::size_t i = 0; i < 4; ++i) lanes[i] = mix(lanes[i], words[i]);
  };
  std::size_t offset = 0;
  for (; offset + 32 <= size; offset += 32) add_stripe(bytes + offset, 32);
  if (offset < size) add_stripe(bytes + offset, size - offset);
  for (const std::uint64_t lane : lanes) seed = mix(seed, lane);
  return mix(seed, size);
}

// A range stops at the end of the file. A size of NaN stands for a record that
// starts with its own length, in 4 little-endian bytes. `poll` may throw.
inline std::uint64_t hash_file_ranges(const std::string& path,
                                      const std::vector<double>& offsets,
                                      const std::vector<double>& sizes,
                                      const std::function<void()>& poll) {
  std::ifstream file(path, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 18);
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < offsets.size() && !file.bad(); ++i) {
    file.clear();
    file.seekg(static_cast<std::streamoff>(offsets[i]));
    double remaining = sizes.at(i);
    if (std::isnan(remaining)) {
      remaining = 0;
      for (int bit = 0; bit < 32; bit += 8)
        remaining += std::ldexp(file.get(), bit);
    }
    for (; remaining >= 1 && file; remaining -= file.gcount()) {
      poll();
      file.read(buffer.data(), std::min<double>(remaining, buffer.size()));
      hash = hash_bytes(buffer.data(), file.gcount(), hash);
    }
  }
  if (!file.is_open() || file.bad()) {
    throw std::runtime_error("Cannot read '" + path + "'.");
  }
  return hash;
}

}  // namespace locusbayes
