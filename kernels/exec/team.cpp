#include <fmt/format.h>
#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

#include <freshet/error.hpp>
#include <freshet/executor.hpp>

namespace freshet {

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

void Team::Launch::finish() const {
  team_.end_launch();
  if (failure_) std::rethrow_exception(failure_);
}

#ifdef FRESHET_KOKKOS_OPENMP

char const* Team::back_end() { return "OpenMP"; }

void Team::for_chunks(char const* label, std::int64_t count, std::int64_t grain, Kernel kernel) const {
  Executor const exec(*this);
  exec.for_each(
      label, in_chunks(indices(count <= 0 ? 0 : (count - 1) / grain + 1), 1), [&](std::int64_t chunk) {
        kernel(exec.worker(), chunk * grain, chunk * grain + std::min(grain, count - chunk * grain));
      });
}

#else

namespace {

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

[[gnu::no_sanitize_thread]] void fork_and_join(int workers, FunctionRef<void(Worker)> work) {
  ThreadOrder fork;
  ThreadOrder join;
  fork.release();
#pragma omp parallel num_threads(workers)
  {
    fork.acquire();
    work(Worker{omp_get_thread_num()});
    join.release();
  }
  join.acquire();
}

}  // namespace

char const* Team::back_end() { return "Serial, in OpenMP teams"; }

void Team::for_chunks(char const* /*label*/, std::int64_t count, std::int64_t grain, Kernel kernel) const {
  grain = std::min(grain, count);
  Launch launch(*this);
  std::atomic<std::int64_t> next = 0;
  auto const work = [&](Worker worker) {
    for (std::int64_t from = 0; (from = next.fetch_add(grain, std::memory_order_relaxed)) < count;) {
      if (!launch.guard([&] { kernel(worker, from, std::min(count, from + grain)); })) return;
    }
  };
  workers_ > 1 && count > grain ? fork_and_join(workers_, work) : work(kLead);
  launch.finish();
}

#endif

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
                     KOKKOS_VERSION % 100, Team::back_end(), has_device ? "; copies on " : "",
                     has_device ? Kokkos::DefaultExecutionSpace::name() : "");
}

}  // namespace freshet
