// The limits of this process's control groups, which containers and batch systems set.
#pragma once

#include <optional>
#include <string>

namespace freshet {

// The tightest, of the process's own group and those above it. All processes in `group` share it.
struct CgroupLimit {
  double amount;
  std::string group;
};

// Of version 1 or 2. `root` stands for `/`, in tests.
std::optional<CgroupLimit> cgroup_cores(std::string const& root = "");
std::optional<CgroupLimit> cgroup_bytes(std::string const& root = "");

}  // namespace freshet
