#include <exception>

#include <fmt/format.h>
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

#include <freshet/error.hpp>

#include "kernels/exec/device.hpp"

namespace freshet {
namespace {

// Each of these calls `work` on all workers of a team, and waits for them. It is all that differs between a
// Kokkos with OpenMP and one without.
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40400

constexpr char const* kBackEnd = "OpenMP";

void on_all_workers(Team const& team, char const* label, FunctionRef<void(Worker)> work) {
  std::optional<Kokkos::OpenMP>& instance = team.spaces().host;
  if (!instance) instance.emplace(std::min(team.size(), omp_get_thread_limit()));
  Kokkos::parallel_for(label,
                       Kokkos::RangePolicy<Kokkos::OpenMP>(*instance, 0, team.size(), Kokkos::ChunkSize(1)),
                       [&](std::int64_t /*turn*/) { work(Worker{omp_get_thread_num()}); });
}

#else

constexpr char const* kBackEnd = "Serial, in OpenMP teams";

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

[[gnu::no_sanitize_thread]] void on_all_workers(Team const& team, char const* /*label*/,
                                                FunctionRef<void(Worker)> work) {
  ThreadOrder fork;
  ThreadOrder join;
  fork.release();
#pragma omp parallel num_threads(team.size())
  {
    fork.acquire();
    work(Worker{omp_get_thread_num()});
    join.release();
  }
  join.acquire();
}

#endif

}  // namespace

Team::Team(int workers, std::atomic<bool> const* cancelled, std::function<void()> after_launch)
    : workers_(workers),
      cancelled_(cancelled),
      after_launch_(std::move(after_launch)),
      spaces_(std::make_unique<Spaces>()) {}
Team::~Team() = default;

void Team::check_cancelled() const {
  if (is_cancelled()) throw Error("the run was ended");
}

void Team::end_launch() const {
  if (after_launch_) after_launch_();
  check_cancelled();
}

// No exception may leave a parallel region, so the first is kept until all workers are back.
void Team::for_chunks(char const* label, std::int64_t count, std::int64_t grain, Kernel kernel) const {
  grain = std::min(grain, count);
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  auto const work = [&](Worker worker) {
    try {
      for (std::int64_t from = 0; (from = next.fetch_add(grain, std::memory_order_relaxed)) < count;) {
        if (has_failed.load(std::memory_order_relaxed) || is_cancelled()) return;
        kernel(worker, from, std::min(count, from + grain));
      }
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
  };
  workers_ > 1 && count > grain ? on_all_workers(*this, label, work) : work(kLead);
  end_launch();
  if (failure) std::rethrow_exception(failure);
}

// Kokkos deals a node's devices out by the local rank that the launcher puts in the environment.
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
  bool const has_device = !std::is_same_v<Kokkos::DefaultExecutionSpace, Kokkos::DefaultHostExecutionSpace>;
  return fmt::format("Kokkos {}.{}.{} ({}{}{})", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                     KOKKOS_VERSION % 100, kBackEnd, has_device ? "; copies on " : "",
                     has_device ? Kokkos::DefaultExecutionSpace::name() : "");
}

}  // namespace freshet
