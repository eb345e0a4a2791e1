#pragma once

#include <algorithm>

#include "base/task_pool.h"

namespace locusbayes {

// The threads and the progress units that are allotted to one task.
class Workers {
 public:
  Workers(int threads, TaskContext& context, std::int64_t work)
      : threads_(threads), context_(context), work_left_(work) {}

  const TaskContext& context() const { return context_; }

  // Workers with the same context that report no progress.
  Workers with_threads(int threads) const { return {threads, context_, 0}; }

  // Reports progress, up to the allotted units, and checks for cancellation.
  void advance(std::int64_t work) {
    context_.advance(
        std::clamp<std::int64_t>(work_left_.fetch_sub(work), 0, work));
  }

  void for_each(std::size_t count,
                const std::function<void(std::size_t)>& action) const {
    if (threads_ == 1) {
      for (std::size_t index = 0; index < count; ++index) action(index);
      return;
    }
    const TaskPool pool{threads_, [](std::uint64_t) {}};
    pool.run(count, [&](std::size_t index, TaskContext&) { action(index); });
  }

 private:
  int threads_;
  TaskContext& context_;
  std::atomic<std::int64_t> work_left_;
};

}  // namespace locusbayes
