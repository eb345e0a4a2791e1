#pragma once

#include <atomic>
#include <memory>
#include <mutex>

namespace locusbayes {

// A value that the first thread to need it constructs. Unlike std::call_once,
// it is safe on every platform if `make` throws.
template <class Value>
class Lazy {
 public:
  template <class Make>
  const Value& get(const Make& make) const {
    if (!is_ready_) {
      const std::lock_guard<std::mutex> lock(mutex_);
      if (!value_) value_ = make();
      is_ready_ = true;
    }
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::atomic<bool> is_ready_{false};
  mutable std::unique_ptr<Value> value_;
};

}  // namespace locusbayes
