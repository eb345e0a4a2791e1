// Runs independent tasks on worker threads while the caller polls.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>

namespace locusbayes {

// The cancellation flag and progress counter of running tasks.
class TaskContext {
 public:
  // Throws Cancelled after cancel(). Call it several times a second.
  void check_cancelled() const {
    if (cancelled_.load(std::memory_order_relaxed)) throw Cancelled();
  }

  // Counts finished work, in any unit that the poller understands.
  void advance(std::uint64_t work) {
    done_.fetch_add(work, std::memory_order_relaxed);
    check_cancelled();
  }

  void cancel() { cancelled_ = true; }
  std::uint64_t done() const { return done_; }

  struct Cancelled {};

 private:
  std::atomic<bool> cancelled_{false};
  std::atomic<std::uint64_t> done_{0};
};

using Task = std::function<void(std::size_t index, TaskContext& context)>;

// Called on the waiting thread with the work done so far. It throws to cancel.
using Poll = std::function<void(std::uint64_t done)>;

struct TaskPool {
  int threads;
  Poll poll;

  // Runs task(0) to task(count - 1), which must call neither R nor BLAS. Every
  // worker is joined before this returns or rethrows, so it is safe after fork.
  // The waiting thread runs `concurrent_task` first.
  void run(std::size_t count, const Task& task,
           const std::function<void()>& concurrent_task = nullptr) const;
};

}  // namespace locusbayes
