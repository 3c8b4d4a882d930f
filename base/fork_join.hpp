// Threads that run one task each, and return together. A rank's writers are these, and so are an analysis's
// workers unless Kokkos has threads of its own.
//
// The caller takes over every task that has not begun, so threads may outnumber cores. OpenMP would wait at
// its barrier for a thread that has no core, which measures slower (docs/performance.md).
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

#include <freshet/function_ref.hpp>
#include <freshet/pages.hpp>

#include "base/doorbell.hpp"

namespace freshet {

class ForkJoin {
 public:
  using Task = FunctionRef<void(int index)>;

  // The caller counts as one.
  explicit ForkJoin(int size);
  ForkJoin(ForkJoin const&) = delete;
  ~ForkJoin();

  [[nodiscard]] int size() const { return static_cast<int>(members_.size()); }
  // Calls `task` once for each index below size(). Throws what the lowest index has thrown.
  void run(Task task);

  // Where part `index` of `count` items begins. The last ends at index size().
  [[nodiscard]] std::size_t start_of(int index, std::size_t count) const { return count * index / size(); }

 private:
  struct alignas(kCacheLine) Member {
    std::atomic<std::uint64_t> taken = 0;  // the latest run whose task some thread has taken
    std::exception_ptr failure;
    Doorbell doorbell;
    std::thread thread;
  };

  void serve(int index);
  void try_task(int index, std::uint64_t run);
  void end();

  std::vector<Member> members_;
  Task const* task_ = nullptr;
  alignas(kCacheLine) std::atomic<std::uint64_t> runs_ = 0;
  alignas(kCacheLine) std::atomic<int> unfinished_ = 0;
};

}  // namespace freshet
