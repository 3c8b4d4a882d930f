// The tournament that brings the highest rows of a table to rank 0.
#include <gtest/gtest.h>

#include "engine/output/tables.hpp"
#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

TEST(HighestRows, AreThoseOfAStableSortOfAllRanksRows) {
  using Counts = std::vector<std::int64_t>;
  Group& group = world();
  auto const score = [](VertexId v) { return (7 * v.index.index + 3 * number(v.owner)) % 11; };
  std::vector<VertexId> all;
  std::vector<VertexId> mine;
  Counts scores;
  for (Rank const rank : group.ranks()) {
    for (Owned const v : OwnedRange{0, 100 * ((number(rank) + 1) % 3)}) {
      all.push_back({v, rank});
      if (rank != group.rank()) continue;
      mine.push_back(all.back());
      scores.push_back(score(all.back()));
    }
  }
  std::ranges::stable_sort(all, std::greater(), score);

  for (std::size_t const count : {1'000'000, 150, 1}) {
    all.resize(group.is_root() ? std::min(count, all.size()) : 0);
    Table const highest = highest_rows(group, {{"vertex", mine}, {"score", scores}}, count);
    EXPECT_EQ(std::get<std::vector<VertexId>>(highest[0].cells), all);
    Counts expected;
    for (VertexId const v : all) expected.push_back(score(v));
    EXPECT_EQ(std::get<Counts>(highest[1].cells), expected);
  }
}

}  // namespace
}  // namespace freshet::test
