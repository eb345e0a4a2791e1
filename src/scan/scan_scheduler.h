// Runs a scan in chunks of variants: reads the next chunk while the workers
// process the current one, and polls for progress and interrupts.
#pragma once

#include <chrono>
#include <optional>

#include "base/task_pool.h"
#include "genotypes/reader.h"

namespace locusbayes {

// One worker's access to the unclaimed variants of the current chunk.
class VariantQueue {
 public:
  // Decodes the next variant into `view` and returns its index in the scan, or
  // nothing once the chunk is exhausted.
  std::optional<std::size_t> decode_next(GenotypeView& view);

  std::size_t worker_index;  // below TaskPool::threads
  // The threads that one variant may use: above 1 only if the chunk has too few
  // variants to occupy every worker.
  int inner_thread_count;
  TaskContext& context;

  const GenotypeBlock& chunk;
  std::size_t first_index;  // of the chunk in the scan
  std::atomic<std::size_t>& claimed_count;
  std::size_t claim_size;
  std::size_t next = 0;
  std::size_t end = 0;
};

class ScanScheduler {
 public:
  // Reads the first chunk, so that a bad file fails before any model is fitted.
  // pool.poll is called about ten times a second, with the total passed to
  // TaskContext::advance() in the whole scan.
  ScanScheduler(Reader& reader, std::size_t variant_count, TaskPool pool);

  int thread_count() const { return pool_.threads; }

  // For each chunk, calls `process` once on each worker, and then `finish` on
  // this thread with the number of variants done. Workers claim `claim_size`
  // consecutive variants at a time.
  void run(std::size_t claim_size,
           const std::function<void(VariantQueue&)>& process,
           const std::function<void(std::size_t)>& finish = nullptr);

  // Runs further tasks, such as the genes that a chunk completes, from
  // `finish`.
  void run_tasks(std::size_t task_count, const Task& task,
                 const std::function<void()>& concurrent_task = nullptr);

 private:
  void prefetch_chunk();

  Reader& reader_;
  std::size_t variant_count_;
  TaskPool pool_;
  std::size_t read_count_ = 0;
  std::unique_ptr<GenotypeBlock> next_chunk_;
  std::uint64_t finished_work_ = 0;
  std::chrono::steady_clock::time_point last_poll_;
};

}  // namespace locusbayes
