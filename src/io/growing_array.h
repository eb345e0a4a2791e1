#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <new>
#include <utility>

namespace locusbayes {

// An array of plain values that grows by realloc(), which moves large blocks by
// remapping them. std::vector would copy them, and double the peak memory.
template <typename Value>
class GrowingArray {
 public:
  GrowingArray() = default;
  GrowingArray(GrowingArray&& other) noexcept
      : values_(std::exchange(other.values_, nullptr)),
        size_(std::exchange(other.size_, 0)),
        capacity_(std::exchange(other.capacity_, 0)) {}
  ~GrowingArray() { std::free(values_); }

  std::size_t size() const { return size_; }
  const Value* begin() const { return values_; }
  const Value* end() const { return values_ + size_; }
  Value operator[](std::size_t index) const { return values_[index]; }

  void push_back(Value value) {
    if (size_ == capacity_) grow(1);
    values_[size_++] = value;
  }

  void append(const Value* values, std::size_t count) {
    if (count > capacity_ - size_) grow(count);
    std::copy_n(values, count, values_ + size_);
    size_ += count;
  }

  void clear() { size_ = 0; }

  // The caller frees the values with std::free().
  Value* release() {
    size_ = capacity_ = 0;
    return std::exchange(values_, nullptr);
  }

 private:
  void grow(std::size_t extra) {
    const std::size_t capacity = size_ + size_ / 2 + extra + 64;
    void* const moved = std::realloc(values_, capacity * sizeof(Value));
    if (moved == nullptr) throw std::bad_alloc();
    values_ = static_cast<Value*>(moved);
    capacity_ = capacity;
  }

  Value* values_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

}  // namespace locusbayes
