#include <bit>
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

TEST(Group, DeliversEmptyShortAndLongPayloads) {
  Group& group = world();
  auto const payload = [](Rank from, Rank to, int turn) {
    constexpr std::array kLengths{0, 1, 256, 257, 30'000};
    std::vector<int> items(kLengths[(number(from) + 2 * number(to) + turn) % kLengths.size()]);
    std::iota(items.begin(), items.end(), 100 * number(from) + number(to));
    return items;
  };
  Mail<int> mail(group.size());
  for (int turn = 0; turn < 5; ++turn) {
    for (Rank const to : group.ranks()) mail.out[to] = payload(group.rank(), to, turn);
    EXPECT_EQ(group.exchange(mail, 1), group.size());
    for (Rank const from : group.ranks()) EXPECT_EQ(mail.in[from], payload(from, group.rank(), turn));
  }
}

TEST(Group, GathersInTheOrderOfTheRanks) {
  Group& group = world();
  for (std::vector<int> const& lengths : {std::vector{0}, {2, 0, 256}, {0, 257, 3, 0, 30'000}, {300}}) {
    for (std::size_t turn = 0; turn < lengths.size(); ++turn) {
      std::vector<int> all;
      std::vector<int> mine;
      for (Rank const rank : group.ranks()) {
        std::vector<int> part(lengths[(number(rank) + turn) % lengths.size()]);
        std::iota(part.begin(), part.end(), static_cast<int>(all.size()));
        all.insert(all.end(), part.begin(), part.end());
        if (rank == group.rank()) mine = part;
      }
      EXPECT_EQ(group.gather_everywhere(mine), all);
      EXPECT_EQ(group.gather_at_root(mine), group.is_root() ? all : std::vector<int>());
    }
  }
}

TEST(Group, NoRankSendsACopyForEachOfTheOthers) {
  constexpr std::uint64_t kLabels = 400;  // allowed for each rank
  Group& group = world();
  std::uint64_t const ranks = group.size();
  std::uint64_t const steps = std::bit_width(ranks - 1);
  auto const bytes_of = [&](auto const& work) {
    std::uint64_t const before = group.bytes_sent();
    work();
    return group.bytes_sent() - before;
  };
  for (std::size_t const length : {1000, 100'000}) {
    EXPECT_LE(bytes_of([&] { group.broadcast(std::string(length, 'a')); }), steps * (length + kLabels));
    EXPECT_LE(group.sum(bytes_of([&] { group.gather_everywhere(std::vector<char>(length)); })),
              ranks * (ranks - 1) * (length + kLabels))
        << "each part reaches each other rank once";
  }
}

TEST(Group, CountsItsMessages) {
  Group& group = world();
  std::uint64_t const start = group.messages_sent();
  group.any(false);
  std::uint64_t const to_agree = group.messages_sent() - start;
  EXPECT_EQ(to_agree > 0, group.size() > 1);
  Mail<char> mail(group.size());
  for (auto& out : mail.out) out.resize(2000);
  group.exchange(mail);
  EXPECT_EQ(group.messages_sent() - start, 3 * to_agree + group.size() - 1) << "long payloads agree twice";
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

TEST(Group, ARankWithoutRoomForItsMailFailsThemAll) {
  struct Bulky {
    Bulky() { throw std::bad_alloc(); }  // when the receiver makes room
    explicit Bulky(int given) : value(given) {}
    int value;
  };
  Group& group = world();
  Mail<Bulky> mail(group.size());
  mail.out[kRoot].assign(1 << 20, Bulky(7));
  std::string message;
  try {
    group.together([&] { group.exchange(mail); });
  } catch (SharedFailure const& failure) {
    message = failure.what();
  }
  EXPECT_EQ(message, group.size() > 1 ? "out of memory" : "");
  EXPECT_EQ(group.sum(1), group.size());
}

TEST(Group, MergesInTheOrderOfTheRanks) {
  struct Digits {
    std::uint64_t value;
    std::uint64_t power;
    Digits operator+(Digits const& after) const {
      return {value * after.power + after.value, power * after.power};
    }
  };
  Group& group = world();
  auto const digit = [](Rank rank) { return Digits{static_cast<std::uint64_t>(number(rank) + 1), 10}; };
  Digits expected{0, 1};
  for (Rank const rank : group.ranks()) expected = expected + digit(rank);
  Mail<int> mail(group.size());
  EXPECT_EQ(group.sum(digit(group.rank())).value, expected.value);
  EXPECT_EQ(group.exchange(mail, digit(group.rank())).value, expected.value);
}

TEST(Group, TheLowestRankThatFailedGivesTheMessage) {
  Group& group = world();
  for (Rank const lowest : group.ranks()) {
    auto const work = [&] {
      if (group.rank() >= lowest) throw Error(std::to_string(number(group.rank())));
    };
    EXPECT_THAT([&] { group.together(work); },
                testing::ThrowsMessage<SharedFailure>(testing::StrEq(std::to_string(number(lowest)))));
  }
}

TEST(Group, RanksThatReachDifferentCollectivesAllGetOneError) {
  Group& group = world();
  Mail<int> ints(group.size());
  Mail<char> chars(group.size());
  std::vector<std::function<void()>> const calls{[] {},
                                                 [&] { group.sum(1.0); },
                                                 [&] { group.sum(std::int64_t{1}); },
                                                 [&] { group.max(1.0); },
                                                 [&] { group.gather_everywhere(std::vector<int>(5000)); },
                                                 [&] { ints.out[kRoot].resize(5000), group.exchange(ints); },
                                                 [&] { group.exchange(ints, 1); },
                                                 [&] { group.exchange(chars); },
                                                 [&] { group.duplicate(); }};
  for (std::size_t pair = 0; pair < calls.size() * calls.size() && group.size() > 1; ++pair) {
    std::size_t const usual = pair / calls.size();
    std::size_t const odd = pair % calls.size();
    if (usual == odd) continue;
    std::string message;
    try {
      group.together(calls[number(group.rank()) == static_cast<int>(pair) % group.size() ? odd : usual]);
    } catch (SharedFailure const& failure) {
      message = failure.what();
    }
    EXPECT_THAT(message, testing::StartsWith("the ranks are out of step: some reached "));
    EXPECT_EQ(group.broadcast(message), message);
  }
}

TEST(Group, RanksMayReachOneCollectiveByDifferentBranches) {
  Group& group = world();
  EXPECT_EQ(group.is_root() ? group.sum(5) : group.sum(0), 5);
}

}  // namespace
}  // namespace freshet::test
