#include "base/doorbell.hpp"

#include <gtest/gtest.h>

namespace freshet {
namespace {

TEST(Doorbell, RingsThatWokeNobodyDoNotPileUp) {
  Doorbell bell;
  for (int round = 0; round < 1000; ++round) {
    bell.wait([] { return true; });
    bell.ring();
  }
  int looks = 0;
  EXPECT_FALSE(bell.wait([&] { return ++looks < 0; }, 0));
  EXPECT_LE(looks, 3);
}

}  // namespace
}  // namespace freshet
