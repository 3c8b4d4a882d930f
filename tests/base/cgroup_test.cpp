#include <filesystem>
#include <fstream>

#include <gtest/gtest.h>

#include <freshet/cgroup.hpp>

namespace freshet {
namespace {

class Cgroup : public testing::Test {
 protected:
  void SetUp() override { ASSERT_NE(mkdtemp(root_.data()), nullptr); }
  void TearDown() override { std::filesystem::remove_all(root_); }

  void write(std::string const& name, std::string const& text) const {
    std::filesystem::path const path = root_ + name;
    std::filesystem::create_directories(path.parent_path());
    std::ofstream(path) << text;
  }

  std::string root_ = testing::TempDir() + "freshet-cgroup-XXXXXX";
};

TEST_F(Cgroup, TakesTheTightestLimitOfVersion2) {
  write("/proc/self/cgroup", "0::/job/step/task\n");
  write("/sys/fs/cgroup/job/step/task/cpu.max", "max 100000\n");
  write("/sys/fs/cgroup/job/step/task/memory.max", "max\n");
  EXPECT_FALSE(cgroup_cores(root_));
  EXPECT_FALSE(cgroup_bytes(root_));
  write("/sys/fs/cgroup/job/step/cpu.max", "800000 100000\n");
  write("/sys/fs/cgroup/job/cpu.max", "250000 100000\n");
  write("/sys/fs/cgroup/memory.max", "1048576\n");
  EXPECT_EQ(cgroup_cores(root_).value().amount, 2.5);
  EXPECT_EQ(cgroup_cores(root_).value().group, "/job");
  EXPECT_EQ(cgroup_bytes(root_).value().amount, 1 << 20);
}

TEST_F(Cgroup, ReadsVersion1InAContainerThatSeesOnlyItsOwnGroup) {
  write("/proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n0::/\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  write("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "50000\n");
  EXPECT_FALSE(cgroup_cores(root_));
  write("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "150000\n");
  write("/sys/fs/cgroup/memory/memory.limit_in_bytes", "4096\n");
  EXPECT_EQ(cgroup_cores(root_).value().amount, 3);
  EXPECT_EQ(cgroup_bytes(root_).value().amount, 4096);
}

}  // namespace
}  // namespace freshet
