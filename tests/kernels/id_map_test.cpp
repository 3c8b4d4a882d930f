#include "kernels/graph/id_map.hpp"

#include <map>
#include <random>

#include <gtest/gtest.h>

namespace freshet::test {
namespace {

TEST(IdMap, AgreesWithAnOrderedMapAsKeysComeAndGo) {
  constexpr std::uint64_t kKeys = 60;
  std::mt19937 random(1);
  IdMap<int, std::uint64_t> map;
  std::map<std::uint64_t, int> expected;
  for (int step = 1; step < 5000; ++step) {
    std::uint64_t const changed = random() % kKeys;
    if (expected.erase(changed) > 0) {
      map.erase(changed);
    } else {
      EXPECT_EQ(std::exchange(map[changed], expected[changed] = step), 0);
    }
    for (std::uint64_t key = 0; key < kKeys; ++key)
      ASSERT_EQ(map.address_of(key) != nullptr ? *map.address_of(key) : 0,
                expected.contains(key) ? expected[key] : 0);
  }
}

}  // namespace
}  // namespace freshet::test
