#include <atomic>
#include <exception>

#include <Kokkos_Core.hpp>
#include <fmt/format.h>
#include <omp.h>

#include <freshet/error.hpp>
#include <freshet/team.hpp>
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

namespace freshet {

#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40400

// Each analysis has an instance of its own, so that its kernels run beside those of the others.
struct Team::Space {
  static constexpr char const* kName = "OpenMP";
  explicit Space(int workers) : instance(workers) {}

  template <class Functor>
  void launch(char const* label, int workers, Functor const& functor) {
    Kokkos::parallel_for(
        label, Kokkos::RangePolicy<Kokkos::OpenMP>(instance, 0, workers, Kokkos::ChunkSize(1)), functor);
  }

  Kokkos::OpenMP instance;
};

#else

// Shows ThreadSanitizer how a team forks and joins, since it cannot see into the OpenMP library.
struct ThreadOrder {
#ifdef __SANITIZE_THREAD__
  void release() { __tsan_release(this); }
  void acquire() { __tsan_acquire(this); }
#else
  void release() {}
  void acquire() {}
#endif
};

// Without a threaded back end, each thread of an OpenMP team runs a Serial range.
struct Team::Space {
  static constexpr char const* kName = "Serial, in OpenMP teams";
  explicit Space(int /*workers*/) {}

  template <class Functor>
  [[gnu::no_sanitize_thread]] static void launch([[maybe_unused]] char const* label, int workers,
                                                 Functor const& functor) {
    ThreadOrder order;
    order.release();
#pragma omp parallel num_threads(workers) if (workers > 1)
    {
      order.acquire();
      int const worker = omp_get_thread_num();
#if KOKKOS_VERSION < 40000
      Kokkos::parallel_for(label, Kokkos::RangePolicy<Kokkos::Serial>(worker, worker + 1), functor);
#else
      functor(worker);  // from version 4, Serial launches take a lock, and would run one at a time
#endif
      order.release();
    }
    order.acquire();
  }
};

#endif

Team::Team(int workers, std::atomic<bool> const* cancelled, std::function<void()> after_launch)
    : workers_(workers), cancelled_(cancelled), after_launch_(std::move(after_launch)) {}
Team::~Team() = default;

void Team::check_cancelled() const {
  if (cancelled_ != nullptr && cancelled_->load(std::memory_order_relaxed)) throw Error("the run was ended");
}

void Team::for_chunks(char const* label, std::int64_t count, std::int64_t grain, Kernel kernel) const {
  if (count <= grain) {  // not worth waking anyone
    check_cancelled();
    if (count > 0) kernel(kLead, 0, count);
    if (after_launch_) after_launch_();
    return;
  }
  std::atomic<std::int64_t> next = 0;
  std::atomic_flag failed;
  std::exception_ptr failure;
  auto const functor = [&](int worker) {
    try {
      for (std::int64_t from = 0; (from = next.fetch_add(grain, std::memory_order_relaxed)) < count;) {
        check_cancelled();
        kernel(Worker{worker}, from, std::min(count, from + grain));
      }
    } catch (...) {
      next.store(count, std::memory_order_relaxed);
      if (!failed.test_and_set()) failure = std::current_exception();
    }
  };
  if (!space_) space_ = std::make_unique<Space>(workers_);
  space_->launch(label, workers_, functor);
  if (after_launch_) after_launch_();
  if (failure) std::rethrow_exception(failure);
}

KokkosRuntime::KokkosRuntime() {
#if KOKKOS_VERSION >= 40000
  // Its advice to bind threads would tie all of a rank's analyses to one core.
  Kokkos::initialize(Kokkos::InitializationSettings().set_disable_warnings(true));
#else
  Kokkos::initialize();
#endif
}

KokkosRuntime::~KokkosRuntime() { Kokkos::finalize(); }

bool KokkosRuntime::is_running() { return Kokkos::is_initialized(); }

std::string KokkosRuntime::library() {
  return fmt::format("Kokkos {}.{}.{} ({})", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                     KOKKOS_VERSION % 100, Team::back_end());
}

char const* Team::back_end() { return Space::kName; }

}  // namespace freshet
