// main() for tests that run under mpirun. A failure on any rank fails the test.
#include <gtest/gtest.h>

#include <freshet/group.hpp>
#include <freshet/team.hpp>

#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {
Group* all_ranks = nullptr;
}

Group& world() { return *all_ranks; }

}  // namespace freshet::test

int main(int argc, char** argv) try {
  freshet::MpiRuntime const mpi;
  freshet::KokkosRuntime const kokkos;
  freshet::Group group = freshet::MpiRuntime::world();
  freshet::test::all_ranks = &group;
  GTEST_FLAG_SET(brief, !group.is_root());
  testing::InitGoogleTest(&argc, argv);
  return group.max(RUN_ALL_TESTS());
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
