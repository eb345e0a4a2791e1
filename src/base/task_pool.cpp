#include "base/task_pool.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace locusbayes {

void TaskPool::run(std::size_t count, const Task& task,
                   const std::function<void()>& concurrent_task) const {
  constexpr std::chrono::milliseconds kPollInterval(100);
  TaskContext context;
  std::atomic<std::size_t> next{0};
  std::mutex mutex;
  std::condition_variable worker_ended;
  std::size_t ended = 0;
  std::exception_ptr failure;

  const auto record_failure = [&] {
    const std::lock_guard<std::mutex> lock(mutex);
    if (!failure) failure = std::current_exception();
    context.cancel();
  };
  const auto work = [&] {
    try {
      for (std::size_t index = next++; index < count; index = next++) {
        context.check_cancelled();
        task(index, context);
      }
    } catch (...) {
      // A Cancelled always follows the failure that caused it, so is not kept.
      record_failure();
    }
    const std::lock_guard<std::mutex> lock(mutex);
    ++ended;
    worker_ended.notify_one();
  };

  std::vector<std::thread> workers;
  try {
    const std::size_t worker_count = std::min<std::size_t>(threads, count);
    while (workers.size() < worker_count) workers.emplace_back(work);
    if (concurrent_task) concurrent_task();
    std::unique_lock<std::mutex> lock(mutex);
    while (!worker_ended.wait_for(lock, kPollInterval,
                                  [&] { return ended == workers.size(); })) {
      lock.unlock();
      poll(context.done());
      lock.lock();
    }
  } catch (...) {
    record_failure();
  }
  for (std::thread& worker : workers) worker.join();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace locusbayes
