#include "scan/scan_scheduler.h"

#include <mutex>
#include <numeric>

namespace locusbayes {

std::optional<std::size_t> VariantQueue::decode_next(GenotypeView& view) {
  context.check_cancelled();
  if (next == end) {
    next = claimed_count.fetch_add(claim_size);
    end = next + claim_size;
  }
  if (next >= chunk.size()) return std::nullopt;
  chunk.decode(next, view);
  return first_index + next++;
}

ScanScheduler::ScanScheduler(Reader& reader, std::size_t variant_count,
                             TaskPool pool)
    : reader_(reader),
      variant_count_(variant_count),
      pool_(std::move(pool)),
      last_poll_(std::chrono::steady_clock::now()) {
  prefetch_chunk();
}

// A chunk is small enough for the caches, and large enough for every thread.
void ScanScheduler::prefetch_chunk() {
  const std::size_t threads = pool_.threads;
  const std::size_t size =
      std::clamp(reader_.block_size(), 4 * threads, 512 * threads);
  std::vector<int> variants(std::min(size, variant_count_ - read_count_));
  std::iota(variants.begin(), variants.end(), static_cast<int>(read_count_));
  read_count_ += variants.size();
  if (!variants.empty()) next_chunk_ = reader_.read(variants);
}

void ScanScheduler::run(std::size_t claim_size,
                        const std::function<void(VariantQueue&)>& process,
                        const std::function<void(std::size_t)>& finish) {
  const std::size_t threads = pool_.threads;
  while (next_chunk_) {
    const std::unique_ptr<GenotypeBlock> chunk = std::move(next_chunk_);
    const std::size_t end = read_count_;
    const std::size_t per_worker = chunk->size() / threads;
    const bool is_small = per_worker < 4;
    std::atomic<std::size_t> claimed_count{0};
    const Task task = [&](std::size_t worker_index, TaskContext& context) {
      // Large claims would leave workers idle at the end of the chunk.
      VariantQueue queue{
          worker_index,
          is_small ? pool_.threads : 1,
          context,
          *chunk,
          end - chunk->size(),
          claimed_count,
          std::clamp<std::size_t>(per_worker / 16, 1, claim_size)};
      process(queue);
    };
    // Reading concurrently would exceed a limit of one thread.
    run_tasks(is_small ? 1 : threads, task, [&] {
      if (threads > 1) prefetch_chunk();
    });
    if (threads == 1) prefetch_chunk();
    if (finish) finish(end);
  }
}

void ScanScheduler::run_tasks(std::size_t task_count, const Task& task,
                              const std::function<void()>& concurrent_task) {
  const Poll poll = [&](std::uint64_t work) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_poll_ < std::chrono::milliseconds(90)) return;
    last_poll_ = now;
    pool_.poll(finished_work_ + work);
  };
  std::mutex mutex;
  std::uint64_t work = 0;
  const Task counted_task = [&](std::size_t index, TaskContext& context) {
    task(index, context);
    const std::lock_guard<std::mutex> lock(mutex);
    work = context.done();
  };
  TaskPool{pool_.threads, poll}.run(task_count, counted_task, concurrent_task);
  finished_work_ += work;
  poll(0);
}

}  // namespace locusbayes
