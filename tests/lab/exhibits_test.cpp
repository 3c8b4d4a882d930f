// The invalid algorithms are honest, and the explorer shows both theorems.
#include <gmock/gmock.h>

#include <freshet/lab.hpp>

#include "tests/lab/survival.hpp"

namespace freshet::lab {
namespace {

Edits random_graph(std::mt19937& random) {
  Edits graph;
  auto const name = [&] { return std::string(1, static_cast<char>('a' + random() % 8)); };
  for (auto left = 1 + random() % 16; left > 0; --left) {
    graph.push_back({Op::insert, name(), name(), static_cast<double>(random() % 9) / 2});
  }
  return graph;
}

TEST(InvalidAlgorithms, AreRightOnAQuietGraph) {
  std::mt19937 random(1);
  for (Invalid const& algorithm : invalid_algorithms()) {
    for (int attempt = 0; attempt < 200; ++attempt) {
      Experiment experiment{algorithm.kind.name, random_graph(random),
                            algorithm.weighted || attempt % 2 == 0};
      experiment.kinds = {algorithm.kind};
      Trial const trial = Explorer(experiment).play({});
      ASSERT_EQ(trial.results.size(), 1);
      ASSERT_TRUE(trial.verdict.right()) << algorithm.title << '\n' << tell(experiment, trial);
    }
  }
}

TEST(InvalidAlgorithms, AreEachExposedByOneChange) {
  ASSERT_EQ(invalid_algorithms().size(), 6);
  for (Invalid const& algorithm : invalid_algorithms()) {
    SCOPED_TRACE(algorithm.title);
    Exhibit const exhibit = expose(algorithm).value_or(Exhibit{});
    ASSERT_EQ(exhibit.trial.schedule.changes.size(), 1);
    EXPECT_TRUE(exhibit.trial.verdict.wrong());
    ASSERT_EQ(exhibit.trial.results.size(), 1) << "it gave a wrong result, and did not just fail";
    EXPECT_EQ(exhibit.trial.results[0].first, 0);
    EXPECT_EQ(exhibit.trial.results[0].last, 1);
  }
}

TEST(SecondTheorem, AValidTreeOrSubgraphMayMatchNoMoment) {
  for (char const* const analysis : {"bfs:source=a,mode=live", "subgraph"}) {
    SCOPED_TRACE(analysis);
    Exhibit const exhibit = find_valid_but_never_true(analysis).value_or(Exhibit{});
    ASSERT_FALSE(exhibit.trial.results.empty());
    verify::History const history = exhibit.experiment.history(exhibit.trial.schedule.changes);
    verify::Claim claim = exhibit.trial.results.back();
    EXPECT_TRUE(verify::check(claim, history).right());
    for (claim.first = 0; claim.first <= history.position(); ++claim.first) {
      claim.last = claim.first;
      EXPECT_TRUE(verify::check(claim, history).wrong()) << claim.first;
    }
  }
}

}  // namespace
}  // namespace freshet::lab
