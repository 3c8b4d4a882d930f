#include <fstream>

#include <freshet/cgroup.hpp>
#include <freshet/function_ref.hpp>

namespace freshet {
namespace {

// The first number in a file, or the second. Nothing if it is missing, `max` or -1.
std::optional<double> number_in(std::string const& path, bool second = false) {
  std::ifstream file(path);
  double value = 0;
  if (second) file >> value;
  return file >> value && value > 0 ? std::optional(value) : std::nullopt;
}

// Each line of /proc/self/cgroup is ID:CONTROLLERS:PATH, and that of version 2 names no controller.
std::optional<CgroupLimit> tightest(std::string const& root, std::string const& controller,
                                    FunctionRef<std::optional<double>(std::string const& folder)> limit_of) {
  std::optional<CgroupLimit> found;
  std::ifstream groups(root + "/proc/self/cgroup");
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(',' + controller + ',') == std::string::npos)
      continue;
    std::string const mount = root + "/sys/fs/cgroup/" + (controllers.empty() ? "" : controller);
    for (path += '/'; path.find('/') != std::string::npos;) {
      path.resize(path.rfind('/'));
      auto const amount = limit_of(mount + path);
      if (amount && (!found || *amount <= found->amount)) found = {*amount, path};
    }
  }
  return found;
}

}  // namespace

std::optional<CgroupLimit> cgroup_cores(std::string const& root) {
  return tightest(root, "cpu", [](std::string const& folder) -> std::optional<double> {
    if (auto const quota = number_in(folder + "/cpu.max"))
      return *quota / number_in(folder + "/cpu.max", true).value_or(1);
    auto const quota = number_in(folder + "/cpu.cfs_quota_us");
    if (!quota) return std::nullopt;
    return *quota / number_in(folder + "/cpu.cfs_period_us").value_or(1);
  });
}

std::optional<CgroupLimit> cgroup_bytes(std::string const& root) {
  return tightest(root, "memory", [](std::string const& folder) {
    auto const bytes = number_in(folder + "/memory.max");
    return bytes ? bytes : number_in(folder + "/memory.limit_in_bytes");
  });
}

}  // namespace freshet
