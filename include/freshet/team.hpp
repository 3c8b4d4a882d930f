// The threads on which one analysis runs its kernels on one rank. executor.hpp launches those.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include <freshet/function_ref.hpp>
#include <freshet/pages.hpp>

namespace freshet {

enum class Worker : int {};
inline constexpr Worker kLead{0};  // the analysis's own thread

// One value for each worker, on cache lines of their own.
template <class T>
class PerWorker {
 public:
  explicit PerWorker(int workers) : padded_(workers) {}

  T& operator[](Worker worker) { return padded_[static_cast<int>(worker)].value; }
  T const& operator[](Worker worker) const { return padded_[static_cast<int>(worker)].value; }

  template <class Visit>
  void for_each(Visit const& visit) {
    for (Padded& padded : padded_) visit(padded.value);
  }

 private:
  struct alignas(kCacheLine) Padded {
    T value{};
  };
  std::vector<Padded> padded_;
};

class Team {
 public:
  using Kernel = FunctionRef<void(Worker, std::int64_t from, std::int64_t to)>;

  // The caller counts as one of the workers. Launches throw once `cancelled` is true, and each calls
  // `after_launch` when it ends.
  explicit Team(int workers, std::atomic<bool> const* cancelled = nullptr,
                std::function<void()> after_launch = {});
  ~Team();

  [[nodiscard]] int size() const { return workers_; }
  // Throws Error if the run is being ended.
  void check_cancelled() const;

  // Hands 0..count-1 to the workers, `grain` at a time, and waits. If a worker throws, the others begin no
  // further chunk, and the first exception is thrown again here.
  void for_chunks(char const* label, std::int64_t count, std::int64_t grain, Kernel kernel) const;

  // ---- For executors.

  // The team's own instances of Kokkos's execution spaces. Only the thread that launches may use them.
  struct Spaces;
  [[nodiscard]] Spaces& spaces() const { return *spaces_; }
  // Within a kernel: the worker whose chunk this thread is running.
  static Worker current_worker() { return current_worker_; }
  // Call it after a kernel that did not go through for_chunks().
  void end_launch() const;

 private:
  [[nodiscard]] bool is_cancelled() const {
    return cancelled_ != nullptr && cancelled_->load(std::memory_order_relaxed);
  }

  static inline thread_local Worker current_worker_ = kLead;

  int workers_;
  std::atomic<bool> const* cancelled_;
  std::function<void()> after_launch_;
  std::unique_ptr<Spaces> spaces_;
};

// Starts and ends Kokkos, for a program whose main() is Freshet's.
class KokkosRuntime {
 public:
  KokkosRuntime();
  KokkosRuntime(KokkosRuntime const&) = delete;
  ~KokkosRuntime();

  static bool is_running();  // whoever started it
  // Kokkos's version and back end, for --version. It works without a KokkosRuntime.
  static std::string library();
};

}  // namespace freshet
