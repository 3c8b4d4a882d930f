#include "placement.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <omp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <freshet/cgroup.hpp>
#include <freshet/group.hpp>

#include "text.hpp"

namespace freshet {
namespace {

bool is_set(char const* variable) { return std::getenv(variable) != nullptr; }

std::optional<int> width_of(int descriptor) {
  constexpr int kUsualWidth = 80;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

cpu_set_t affinity() {
  cpu_set_t set;
  if (sched_getaffinity(0, sizeof set, &set) != 0) std::memset(&set, 0xff, sizeof set);
  return set;
}

// Those that the cpuset allows, which is what a thread gets that asks for all.
int cores_within_reach() {
  cpu_set_t set;
  std::thread([&] {
    std::memset(&set, 0xff, sizeof set);
    sched_setaffinity(0, sizeof set, &set);
    set = affinity();
  }).join();
  return CPU_COUNT(&set);
}

}  // namespace

Cores Cores::find() {
  struct Placement {
    cpu_set_t allowed;
    std::size_t quota_group;
  };
  auto const quota = cgroup_cores();
  Placement const mine{affinity(), quota ? std::hash<std::string>()(quota->group) : 0};
  std::vector<Placement> const host = MpiRuntime::this_host().gather_everywhere(std::vector{mine});

  double share = 0;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    auto const uses = [&](Placement const& rank) { return CPU_ISSET(core, &rank.allowed); };
    if (uses(mine)) share += 1 / static_cast<double>(std::ranges::count_if(host, uses));
  }
  auto const beside =
      static_cast<double>(std::ranges::count(host, mine.quota_group, &Placement::quota_group));
  double const most =
      std::min<double>(quota ? quota->amount / beside : CPU_SETSIZE, std::thread::hardware_concurrency());
  auto const whole = [&](double cores) { return static_cast<int>(std::min(cores, most) + 1e-6); };
  return {CPU_COUNT(&mine.allowed), whole(share),
          whole(cores_within_reach() / static_cast<double>(host.size()))};
}

int Cores::writers(bool beside_analyses) const {
  constexpr int kMostUnasked = 16;
  return std::clamp(beside_analyses ? share / 4 : share, 1, kMostUnasked);
}

int Cores::workers(int analyses, int busy) const {
  return std::max(1, (share - busy) / std::max(1, analyses));
}

std::optional<std::string> Cores::advice(int threads) const {
  if (allowed >= std::min(threads, unbound)) return std::nullopt;
  char const* cure = "widen the process's CPU affinity";
  if (omp_get_proc_bind() != omp_proc_bind_false) {
    cure = "unset OMP_PROC_BIND and OMP_PLACES";
  } else if (is_set("OMPI_COMM_WORLD_SIZE")) {
    cure = "give mpirun --bind-to none, or --map-by slot:PE=CORES";
  } else if (is_set("SLURM_STEP_ID")) {
    cure = "give srun --cpus-per-task=CORES";
  }
  return fmt::format("a rank's {} threads are bound to {} while others stand idle; {}", threads,
                     counted(allowed, "core"), cure);
}

bool is_later_rank() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"},
                             [](char const* variable) {
                               return is_set(variable) && std::string_view(std::getenv(variable)) != "0";
                             });
}

std::optional<int> terminal_width() {
  if (!is_set("OMPI_COMM_WORLD_SIZE")) return width_of(STDOUT_FILENO);
  // mpirun gives every rank a terminal of its own, so look at where mpirun's output goes.
  std::string const path = fmt::format("/proc/{}/fd/{}", getppid(), STDOUT_FILENO);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISCHR(status.st_mode)) return std::nullopt;
  int const terminal = open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC);
  std::optional<int> const width = width_of(terminal);
  if (terminal >= 0) close(terminal);
  return width;
}

}  // namespace freshet
