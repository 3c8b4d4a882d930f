#include <exception>

#include <fmt/format.h>

#include <freshet/error.hpp>

#include "kernels/exec/device.hpp"

namespace freshet {
namespace {

// Each of these calls `work` once for each worker of a team, and waits. It is all that differs between a
// Kokkos with OpenMP and one without.
#if defined(KOKKOS_ENABLE_OPENMP) && KOKKOS_VERSION >= 40400

constexpr char const* kBackEnd = "OpenMP";

void on_all_workers(Team const& team, char const* label, ForkJoin::Task work) {
  std::optional<Kokkos::OpenMP>& instance = team.spaces().host;
  if (!instance) instance.emplace(team.size());
  Kokkos::parallel_for(
      label, Kokkos::RangePolicy<Kokkos::OpenMP, int>(*instance, 0, team.size(), Kokkos::ChunkSize(1)),
      [work](int index) { work(index); });
}

#else

constexpr char const* kBackEnd = "Serial, on Freshet's threads";

void on_all_workers(Team const& team, char const* /*label*/, ForkJoin::Task work) {
  std::optional<ForkJoin>& threads = team.spaces().threads;
  if (!threads) threads.emplace(team.size());
  threads->run(work);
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

// No exception may leave a Kokkos kernel, so the first is kept until all workers are back.
void Team::for_chunks(char const* label, std::int64_t count, std::int64_t grain, Kernel kernel) const {
  grain = std::min(grain, count);
  std::atomic<std::int64_t> next = 0;
  std::atomic<bool> has_failed = false;
  std::exception_ptr failure;
  auto const work = [&](int index) {
    Worker const worker = current_worker_ = Worker{index};
    try {
      for (std::int64_t from = 0; (from = next.fetch_add(grain, std::memory_order_relaxed)) < count;) {
        if (has_failed.load(std::memory_order_relaxed) || is_cancelled()) break;
        kernel(worker, from, std::min(count, from + grain));
      }
    } catch (...) {
      if (!has_failed.exchange(true)) failure = std::current_exception();
    }
    current_worker_ = kLead;  // the caller may have done another's part
  };
  workers_ > 1 && count > grain ? on_all_workers(*this, label, work) : work(0);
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
