#include <atomic>
#include <map>
#include <numeric>
#include <random>
#include <set>
#include <thread>

#include <gmock/gmock.h>

#include "tests/partition/fixture.hpp"

namespace freshet::test {
namespace {

using testing::ElementsAre;

TEST(Store, AppliesABatchInOrder) {
  OneRank rank;
  rank.apply(
      {{insertion(1, 2), deletion(5, 6), insertion(2, 3), deletion(1, 3), insertion(3, 4), deletion(3, 4),
        deletion(3, 4), deletion(1, 2), insertion(2, 1), insertion(1, 2), insertion(4, 4)}});
  EXPECT_THAT(rank.scan(2), ElementsAre(1, 3));
  EXPECT_EQ(rank.store.progress.cover_at(rank.position).owned, 4);
  EXPECT_EQ(rank.writer.edges(), 2U);
  Counts const& counts = rank.writer.counts();
  EXPECT_THAT((std::array{counts.inserted, counts.deleted, counts.absent, counts.repeated, counts.loops}),
              ElementsAre(4, 2, 3, 1, 1));
}

TEST(Store, EqualsASetOfEdgesAfterRandomChanges) {
  for (auto const& [directed, writers] : {std::pair(false, 1), {true, 1}, {false, 3}, {true, 4}}) {
    OneRank rank({.directed = directed, .lanes = {writers}});
    std::array<std::map<std::uint64_t, std::set<std::uint64_t>>, 2> rows;
    std::mt19937 random(2);
    for (int batch = 0; batch < 60; ++batch) {
      ChangeBlock block;
      for (int i = 0; i < 1100; ++i) {
        std::uint64_t const u = random() % (1 + random() % 40);
        std::uint64_t const v = 40 + random() % 300;
        bool const inserts = random() % 10 < (batch / 15 % 2 == 0 ? 9U : 1U);  // rows swell and shrink
        block.changes.push_back(inserts ? insertion(u, v) : deletion(u, v));
        inserts ? void(rows[0][u].insert(v)) : void(rows[0].contains(u) && rows[0][u].erase(v) > 0);
        inserts ? void(rows[1][v].insert(u)) : void(rows[1].contains(v) && rows[1][v].erase(u) > 0);
      }
      rank.apply(block);
      if (batch % 5 != 4) continue;
      for (Side const side : {Side::out, Side::in}) {
        for (auto const& [v, row] : rows[static_cast<int>(side)]) {
          ASSERT_EQ(rank.scan(v, side), std::vector(row.begin(), row.end()));
          ASSERT_EQ(rank.store.rows(side).degree_hint(rank.vertex(v).owned()), row.size());
        }
      }
    }
  }
}

TEST(Store, KeepsWeightsThroughRebuilds) {
  OneRank rank({.directed = true});
  rank.apply({{insertion(0, 1)}});
  for (std::uint64_t v = 2; v < 100; ++v) rank.apply({{insertion(0, v)}, {}, {static_cast<double>(v)}});
  rank.apply({{insertion(0, 7)}});
  Row const row = rank.store.out_rows.row(rank.vertex(0).owned());
  for (std::uint64_t v = 1; v < 100; ++v) {
    EXPECT_EQ(row.weight(row.find<simd::Best>(rank.vertex(v)).slot - row.slots()), v == 7 ? 1 : v);
  }
}

TEST(Store, MemoryStaysFlatUnderChurnAndComesBack) {
  constexpr std::uint64_t kEdges = 10'000;
  auto const edge = [](std::uint64_t number, Op op) {
    return Change{{mix(number) % 500}, {500 + mix(~number) % 5000}, op};
  };
  OneRank rank({.directed = true});
  std::size_t at_first = 0;
  for (std::uint64_t turn = 0; turn <= 100; ++turn) {
    ChangeBlock block;
    for (std::uint64_t number = turn * kEdges; number < (turn + 1) * kEdges; ++number) {
      if (turn < 100) block.changes.push_back(edge(number, Op::insert));
      if (turn > 0) block.changes.push_back(edge(number - kEdges, Op::remove));
    }
    rank.apply(block);
    if (turn == 0) at_first = rank.store.out_rows.bytes_held();
    ASSERT_LT(rank.store.out_rows.bytes_held(), 2 * at_first);
  }
  EXPECT_EQ(rank.writer.edges(), 0U);
  EXPECT_LT(rank.store.out_rows.bytes_held(), 100'000U);
}

// Rows of every length grow at once, as in a skewed graph, so both kinds of extent get holes.
TEST(Store, GrowingRowsLeaveFewHolesAndKeepTheirEdges) {
  constexpr std::uint64_t kRows = 3000;
  OneRank rank({.directed = true});
  std::vector<std::uint64_t> lengths(kRows);
  std::mt19937 random(5);
  for (int batch = 0; batch < 40; ++batch) {
    ChangeBlock block;
    for (int i = 0; i < 10'000; ++i) {
      std::uint64_t const u = random() % (1 + random() % kRows);
      block.changes.push_back(insertion(u, kRows + lengths[u]++));
    }
    rank.apply(block);
    std::size_t live = 0;
    for (Owned const v : rank.writer.cover().all_owned()) live += rank.store.out_rows.row(v).shape().bytes();
    ASSERT_LT(rank.store.out_rows.bytes_held(), live + live / 16 + 200'000) << batch;
  }
  for (std::uint64_t u = 0; u < kRows; ++u) {
    std::vector<std::uint64_t> expected(lengths[u]);
    std::iota(expected.begin(), expected.end(), kRows);
    ASSERT_TRUE(expected.empty() || rank.scan(u) == expected) << u;
  }
}

TEST(Store, AHubGrowsIntoPagesOfItsOwnAndShrinksAgain) {
  constexpr std::uint64_t kSpokes = 60'000;
  OneRank rank({.directed = true});
  ChangeBlock block;
  for (std::uint64_t v = 1; v <= kSpokes; ++v) block.changes.push_back(insertion(0, v));
  rank.apply(block);
  EXPECT_EQ(rank.scan(0).size(), kSpokes);
  for (Change& change : block.changes) change.op = Op::remove;
  block.changes.pop_back();
  rank.apply(block);
  EXPECT_THAT(rank.scan(0), ElementsAre(kSpokes));
  EXPECT_EQ(rank.store.out_rows.row(rank.vertex(0).owned()).buckets(), 1U);
}

// Its successor is filled a little at a time, while halves come, go and change in the part that is copied.
TEST(Store, AHubKeepsItsEdgesWhileItIsCopied) {
  constexpr std::uint64_t kSpokes = 200'000;
  OneRank rank({.directed = true});
  std::vector<double> weights(kSpokes + 1);  // 0 for none
  std::mt19937 random(4);
  std::set<std::uint32_t> sizes;
  for (int batch = 0; batch < 70; ++batch) {
    ChangeBlock block;
    for (int i = 0; i < 10'000; ++i) {
      std::uint64_t const v = 1 + random() % kSpokes;
      bool const inserts = batch < 40 ? random() % 20 > 0 : random() % 20 == 0;
      weights[v] = inserts ? 2 + static_cast<double>(random() % 1000) : 0;
      block.changes.push_back(inserts ? insertion(0, v) : deletion(0, v));
      block.weights.push_back(weights[v]);
    }
    rank.apply(block);
    Row const row = rank.store.out_rows.row(rank.vertex(0).owned());
    if (!sizes.insert(row.size()).second) continue;
    std::vector<double> held(kSpokes + 1);
    for (std::uint32_t at = 0; at < row.size(); ++at) {
      if (is_live(row.slots()[at]))
        held[rank.store.names.name(neighbour_in(row.slots()[at])).code] += row.weight(at);
    }
    ASSERT_TRUE(held == weights) << batch;
  }
  EXPECT_GE(std::ranges::count_if(sizes, [](std::uint32_t size) { return size >= 1 << 17; }), 2);
  EXPECT_LT(rank.store.out_rows.row(rank.vertex(0).owned()).size(), *sizes.rbegin());
}

// Rows are rebuilt, moved and freed, and the name table grows, under the readers' feet. Each row has
// neighbours up to `Lasting` that stay, and `Changing` at a time that come and go.
template <std::uint64_t Rows, std::uint64_t Lasting, std::uint64_t Changing>
void check_readers() {
  OneRank rank({.lanes = {3, 0}});
  for (std::uint64_t u = 0; u < Rows; ++u) {
    for (std::uint64_t v = Rows; v < Lasting; ++v) rank.apply({{insertion(u, v)}});
  }
  std::atomic<int> scans = 0;
  auto const read = [&](std::stop_token const& stop) {
    for (std::uint64_t u = 0; !stop.stop_requested(); u = (u + 1) % Rows, ++scans) {
      auto const row = rank.scan(u);
      ASSERT_EQ(std::ranges::adjacent_find(row), row.end());
      ASSERT_EQ(std::ranges::lower_bound(row, Lasting) - row.begin(), Lasting - Rows);
    }
  };
  std::array const readers{std::jthread(read), std::jthread(read)};
  std::mt19937 random(3);
  for (int batch = 0; (batch < 300 || scans < 2000) && !testing::Test::HasFailure(); ++batch) {
    ChangeBlock block;
    for (int i = 0; i < 500; ++i) {
      std::uint64_t const v = Lasting + random() % Changing + batch % 300 / 30 * Changing;
      block.changes.push_back((batch % 30 < 10 ? insertion : deletion)(random() % Rows, v));
    }
    rank.apply(block);
  }
}

TEST(Store, ReadersSeeLastingEdgesOnceAndChangingOnesAtMostOnce) {
  check_readers<16, 100, 400>();
  check_readers<600, 603, 12>();  // short rows
}

TEST(Progress, RemembersTheVerticesOfEveryBatch) {
  OneRank rank;
  rank.apply({{insertion(1, 2)}});
  rank.apply({{deletion(1, 2), deletion(8, 9)}});
  rank.apply({{insertion(2, 3)}});
  auto const owned = [&](std::uint64_t position) {
    return rank.store.progress.cover_at(Position{position}).owned;
  };
  EXPECT_THAT((std::array{owned(0), owned(1), owned(3), owned(4)}), ElementsAre(0, 2, 2, 3));
}

}  // namespace
}  // namespace freshet::test
