#include "engine/sources/memory_check.hpp"

#include <array>
#include <bit>

#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <freshet/cgroup.hpp>

namespace freshet {
namespace {

// A name and a row's descriptor or two for each, and the table of names as it doubles for the last time.
double bytes_for(std::uint64_t vertices, bool directed) {
  return static_cast<double>(vertices * (directed ? 40 : 24) + 12 * std::bit_ceil(vertices * 3 / 2));
}

// This rank's even share of its host's memory and swap space, within its limits.
double usable_bytes(Group& group) {
  using HostName = std::array<char, 65>;
  HostName host{};
  gethostname(host.data(), host.size() - 1);
  auto const neighbours = std::ranges::count(group.gather_everywhere(std::vector{host}), host);

  struct sysinfo machine {};
  sysinfo(&machine);
  double bytes = static_cast<double>(machine.totalram) * machine.mem_unit / static_cast<double>(neighbours);
  // Whether other ranks share the control group is not known, so this errs on the side of trying.
  if (auto const limit = cgroup_bytes()) bytes = std::min(bytes, limit->amount);
  bytes += static_cast<double>(machine.totalswap) * machine.mem_unit / static_cast<double>(neighbours);
  rlimit space{};
  getrlimit(RLIMIT_AS, &space);
  return std::min(bytes, static_cast<double>(space.rlim_cur));
}

}  // namespace

void check_memory(Group& group, std::string const& source, std::uint64_t vertices, bool directed) {
  if (vertices == 0) return;
  std::uint64_t const each = vertices / group.size();
  double const needed = bytes_for(each, directed) * group.size();
  double const usable = group.min(usable_bytes(group)) * group.size();
  if (needed <= usable && each < kMostVertices) return;
  throw Error(fmt::format("{}: the header declares {} vertices, which would need {:.1f} GB of memory; {}",
                          source, vertices, needed / 1e9,
                          needed > usable
                              ? fmt::format("this run has {:.1f} GB", usable / 1e9)
                              : fmt::format("a rank holds at most {}, so run on more", kMostVertices - 1)));
}

}  // namespace freshet
