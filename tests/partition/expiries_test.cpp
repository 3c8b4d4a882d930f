// The queue of expiries against a sorted set.
#include "partition/expiries.hpp"

#include <random>
#include <set>

#include <gtest/gtest.h>

namespace freshet::test {
namespace {

TEST(Expiries, ComeUpOldestFirstHoweverLateTheyArePushed) {
  constexpr int kEntries = 40'000;
  constexpr int kWindow = 10'000;
  Store store({});
  store.reserve_rows();
  for (unsigned const disorder : {1, 30, 3000, kWindow}) {
    for (int const same_time : {1, 2500}) {
      std::mt19937 random(disorder);
      Expiries queue;
      std::set<std::pair<double, std::int32_t>> expected;
      auto const expire = [&](double horizon) {
        while (!expected.empty() && expected.begin()->first <= horizon) {
          ASSERT_TRUE(queue.has_due(horizon));
          Expiries::Entry const entry = queue.pop(store);
          ASSERT_EQ(entry.time, expected.begin()->first);
          ASSERT_EQ(expected.erase({entry.time, entry.neighbour.index}), 1);
        }
        ASSERT_FALSE(queue.has_due(horizon));
        ASSERT_EQ(queue.size(), expected.size());
      };
      for (int now = 0; now < kEntries; ++now) {
        int const time = (now - static_cast<int>(random() % disorder)) / same_time * same_time;
        queue.push({static_cast<double>(time), Owned{0}, Vertex{now}, Side::out});
        expected.emplace(time, now);
        ASSERT_NO_FATAL_FAILURE(expire(now - kWindow));
      }
      ASSERT_NO_FATAL_FAILURE(expire(kNoTime));
    }
  }
}

}  // namespace
}  // namespace freshet::test
