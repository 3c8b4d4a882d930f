#include "apps/placement.hpp"

#include <algorithm>
#include <cstdlib>

#include <fcntl.h>
#include <fmt/core.h>
#include <omp.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "apps/text.hpp"
#include "comm/world.hpp"
#include "io/transport/bytes.hpp"

namespace freshet {
namespace {

bool is_set(char const* variable) { return std::getenv(variable) != nullptr; }

std::optional<int> width_of(int descriptor) {
  constexpr int kUsualWidth = 80;
  winsize size{};
  if (ioctl(descriptor, TIOCGWINSZ, &size) != 0) return std::nullopt;
  return size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

}  // namespace

Cores Cores::find() {
  int const on_machine = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  cpu_set_t set;
  int const allowed = sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : on_machine;
  return {allowed, on_machine, World::ranks_on_this_host()};
}

int Cores::workers(int analyses, bool streaming) const {
  int const mine = std::min(allowed, on_machine / ranks_on_host);
  return std::max(1, (mine - (streaming ? 1 : 0)) / std::max(1, analyses));
}

std::optional<std::string> Cores::advice(int threads) const {
  if (allowed >= std::min(threads, on_machine / ranks_on_host)) return std::nullopt;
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

std::optional<int> terminal_width() {
  if (!is_set("OMPI_COMM_WORLD_SIZE")) return width_of(STDOUT_FILENO);
  // mpirun gives every rank a terminal of its own, so look at where mpirun's output goes.
  std::string const path = fmt::format("/proc/{}/fd/{}", getppid(), STDOUT_FILENO);
  struct stat status {};
  if (stat(path.c_str(), &status) != 0 || !S_ISCHR(status.st_mode)) return std::nullopt;
  return width_of(Descriptor(open(path.c_str(), O_WRONLY | O_NOCTTY | O_CLOEXEC)).number());
}

}  // namespace freshet
