// An analysis's workers on one rank. executor.hpp has the loops that run on them.
#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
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

  // Launches throw once `cancelled` is true, and each that ends calls `after_launch`.
  explicit Team(int workers, std::atomic<bool> const* cancelled = nullptr,
                std::function<void()> after_launch = {});
  ~Team();

  [[nodiscard]] int size() const { return workers_; }
  static char const* back_end();
  // Throws Error if the run is being ended.
  void check_cancelled() const;

  // Hands 0..count-1 to the workers, `grain` at a time, and waits. Rethrows what a worker throws.
  void for_chunks(char const* label, std::int64_t count, std::int64_t grain, Kernel kernel) const;

  // ---- For executors.

  struct Spaces;
  class Launch;
  // Only the thread that launches may use them.
  [[nodiscard]] Spaces& spaces() const { return *spaces_; }
  void end_launch() const;

 private:
  [[nodiscard]] bool is_cancelled() const {
    return cancelled_ != nullptr && cancelled_->load(std::memory_order_relaxed);
  }

  int workers_;
  std::atomic<bool> const* cancelled_;
  std::function<void()> after_launch_;
  std::unique_ptr<Spaces> spaces_;
};

// Carries the first exception out of a parallel region, and spares the workers the rest of it.
class Team::Launch {
 public:
  explicit Launch(Team const& team) : team_(team) {}

  // Returns whether to go on.
  template <class Work>
  bool guard(Work const& work) {
    if (failed_.load(std::memory_order_relaxed) || team_.is_cancelled()) return false;
    try {
      work();
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
    return true;
  }
  void finish() const;

 private:
  Team const& team_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;
};

// Starts and ends Kokkos, for a program whose main() is Freshet's.
class KokkosRuntime {
 public:
  KokkosRuntime();
  KokkosRuntime(KokkosRuntime const&) = delete;
  ~KokkosRuntime();

  static bool is_running();  // whoever started it
  // Its version and back end. Works without a KokkosRuntime.
  static std::string library();
};

}  // namespace freshet
