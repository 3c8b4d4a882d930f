// An analysis's workers on one rank. The only place that launches Kokkos kernels.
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

 private:
  struct Space;
  int workers_;
  std::atomic<bool> const* cancelled_;
  std::function<void()> after_launch_;
  mutable std::unique_ptr<Space> space_;  // made by the thread that launches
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
