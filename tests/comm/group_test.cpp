#include <numeric>

#include <gmock/gmock.h>

#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

TEST(Group, Reduces) {
  Group& group = world();
  int const me = number(group.rank());
  EXPECT_EQ(group.sum(me + 1), group.size() * (group.size() + 1) / 2);
  EXPECT_EQ(group.max(me), group.size() - 1);
  EXPECT_EQ(group.from_root(me + 5), 5);
  EXPECT_EQ(group.broadcast(std::string(5000, static_cast<char>('a' + me))), std::string(5000, 'a'));
  double const sum = group.sum(1.0 / (3 + me));
  EXPECT_EQ(group.min(sum), group.max(sum)) << "the same bits everywhere";
}

TEST(Group, DeliversEmptyShortAndLongParcels) {
  Group& group = world();
  auto const parcel = [](Rank from, Rank to, int turn) {
    constexpr std::array kLengths{0, 1, 256, 257, 30'000};
    std::vector<int> items(kLengths[(number(from) + 2 * number(to) + turn) % kLengths.size()]);
    std::iota(items.begin(), items.end(), 100 * number(from) + number(to));
    return items;
  };
  Mail<int> mail(group.size());
  for (int turn = 0; turn < 5; ++turn) {
    for (Rank const to : group.ranks()) mail.out[to] = parcel(group.rank(), to, turn);
    EXPECT_EQ(group.exchange(mail, 1), group.size());
    for (Rank const from : group.ranks()) EXPECT_EQ(mail.in[from], parcel(from, group.rank(), turn));
  }
}

TEST(Group, OneRanksFailureReachesAllWhereverTheyAre) {
  Group& group = world();
  for (Rank const culprit : group.ranks()) {
    for (int step = 0; step < 3; ++step) {
      auto const work = [&] {
        auto const fail_at = [&](int here) {
          if (here == step && group.rank() == culprit) throw Error("rank " + std::to_string(number(culprit)));
        };
        fail_at(0);
        group.sum(1.0);
        fail_at(1);
        group.gather_everywhere(std::vector<int>(1000));
        fail_at(2);
      };
      EXPECT_THAT(
          [&] { group.together(work); },
          testing::ThrowsMessage<SharedFailure>(testing::StrEq("rank " + std::to_string(number(culprit)))));
      EXPECT_EQ(group.sum(1), group.size()) << "the group is still in step";
    }
  }
}

}  // namespace
}  // namespace freshet::test
