#include "base/exact_sum.hpp"

#include <algorithm>
#include <random>
#include <vector>

#include <gtest/gtest.h>

namespace freshet {
namespace {

TEST(ExactSum, TermsThatAreTakenOutLeaveNoTrace) {
  std::mt19937 random(1);
  std::vector<double> terms(2000);
  for (double& term : terms)
    term = std::ldexp(static_cast<double>(random()) - 2e9, static_cast<int>(random() % 1200) - 600);
  ExactSum sum;
  sum.add(0.1);
  for (double const term : terms) sum.add(term);
  std::ranges::shuffle(terms, random);
  for (double const term : terms) sum.add(-term);
  EXPECT_EQ(sum.value(), 0.1);
}

TEST(ExactSum, TheSmallestTermDecidesATie) {
  for (double const sign : {-1.0, 1.0}) {
    ExactSum sum;
    for (double const term : {1.0, 0x1p-53, sign * 0x1p-200}) sum.add(term);
    EXPECT_EQ(sum.value(), sign > 0 ? 1 + 0x1p-52 : 1);
  }
}

}  // namespace
}  // namespace freshet
