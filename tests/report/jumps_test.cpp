#include "report/jumps.hpp"

#include <gtest/gtest.h>

namespace freshet::report {
namespace {

void add_rounds(Jumps& jumps, int times, std::vector<std::uint64_t> const& counts) {
  for (int i = 0; i < times; ++i) {
    for (std::uint64_t const iterations : counts) jumps.add({.iterations = iterations});
  }
}

std::uint64_t jumps_after(int times, std::vector<std::uint64_t> const& usual, std::uint64_t next) {
  Jumps jumps;
  add_rounds(jumps, times, usual);
  jumps.add({.iterations = next});
  return jumps.count();
}

TEST(Jumps, DoubleTheUsualCountAndAddFive) {
  EXPECT_EQ(jumps_after(20, {10}, 19), 0U);
  EXPECT_EQ(jumps_after(20, {10}, 20), 1U);
  EXPECT_EQ(jumps_after(20, {1}, 5), 0U);
  EXPECT_EQ(jumps_after(20, {1}, 6), 1U);
}

TEST(Jumps, NeedEightRoundsToCompareWith) {
  EXPECT_EQ(jumps_after(7, {3}, 90), 0U);
  EXPECT_EQ(jumps_after(8, {3}, 90), 1U);
}

TEST(Jumps, RegularSweepsAreNone) { EXPECT_EQ(jumps_after(50, {0, 1, 0, 1, 12}, 12), 0U); }

TEST(Jumps, ANewLevelSoonBecomesUsual) {
  Jumps jumps;
  add_rounds(jumps, 100, {4});
  add_rounds(jumps, 100, {40});
  EXPECT_EQ(jumps.count(), 7U);
}

TEST(Jumps, TheSteepestAreKept) {
  Jumps jumps;
  for (std::uint64_t i = 0; i < 200; ++i) {
    add_rounds(jumps, 30, {2});
    jumps.add({.number = i, .iterations = i == 3 ? 99U : 20U});
  }
  EXPECT_EQ(jumps.count(), 200U);
  ASSERT_EQ(jumps.kept().size(), Jumps::kMostKept);
  EXPECT_EQ(jumps.kept()[0].round.number, 3U);
  EXPECT_EQ(jumps.kept()[0].usual, 2U);
}

}  // namespace
}  // namespace freshet::report
