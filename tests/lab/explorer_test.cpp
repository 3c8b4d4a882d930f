// The explorer itself: what it covers, what it catches, and how a library user drives it.
#include <set>

#include <gmock/gmock.h>

#include <freshet/analysis.hpp>
#include <freshet/lab.hpp>

#include "kernels/graph/readers.hpp"
#include "lab/lockstep.hpp"
#include "tests/lab/survival.hpp"

namespace freshet::lab {
namespace {

using testing::HasSubstr;

// A user's analysis: one number, which `count` works out.
class Counter final : public Analysis {
 public:
  explicit Counter(std::function<std::int64_t(Round&)> count) : count_(std::move(count)) {}
  Facts compute(Round& round) override { return {{"count", count_(round)}}; }
  Table table(Round& /*round*/) override { return {}; }

 private:
  std::function<std::int64_t(Round&)> count_;
};

// Its check: the halves of a whole number of edges, which some allowed graph has.
verify::Verdict check_halves(verify::Claim const& claim, verify::History const& history) {
  verify::Allowed const allowed = history.allowed(claim.first, claim.last);
  std::int64_t const halves = std::get<std::int64_t>(claim.facts.at("count"));
  if (halves % 2 == 0 && halves / 2 >= std::ssize(allowed.least().edges) &&
      halves / 2 <= std::ssize(allowed.most().edges))
    return {};
  return {verify::Verdict::Kind::wrong, "no graph has " + std::to_string(halves) + " halves"};
}

Experiment counting(std::function<std::int64_t(Round&)> const& count, int ranks, Mode mode = Mode::live) {
  Kind const kind{"halves", {mode}, [count](Setup& /*setup*/) { return std::make_unique<Counter>(count); }};
  return {.analysis = "halves",
          .graph = edits("a b; b c"),
          .ranks = ranks,
          .kinds = {kind},
          .check = check_halves};
}

std::int64_t by_edges(Round& round) {
  std::int64_t halves = 0;
  round.for_each_edge(
      "test", [&](Worker /*worker*/, Owned /*u*/, Neighbours targets) { halves += 2 * std::ssize(targets); });
  return round.group().sum(halves);
}

std::int64_t halves_in(Round& round, Rows& rows) {
  std::int64_t halves = 0;
  for (Owned const v : round.owned()) halves += std::ssize(rows.row(v, Side::out));
  return round.group().sum(halves);
}

std::int64_t by_rows(Round& round) { return halves_in(round, round.rows()); }

std::string story_of(Explorer const& explorer, Findings const& findings) {
  return findings.counterexample ? tell(explorer.experiment(), *findings.counterexample) : "none";
}

TEST(Explorer, TellsAUsersValidAnalysisFromAnInvalidOne) {
  for (int const ranks : {1, 2, 3, 4}) {
    Explorer valid(counting(by_edges, ranks));
    EXPECT_TRUE(survived(valid, valid.explore()));
    EXPECT_TRUE(survived(valid, valid.sample(50, 5, 1)));
    Explorer invalid(counting(by_rows, ranks));
    EXPECT_THAT(story_of(invalid, invalid.explore()), HasSubstr("no graph has 3 halves"));
    EXPECT_THAT(story_of(invalid, invalid.sample(200, 5, 1)), HasSubstr("no graph has"));
  }
}

TEST(Explorer, CatchesATrackerThatTakesNothingBack) {
  Search const search{.earlier = edits("c d")};
  for (int const ranks : {1, 2, 3}) {
    Explorer exact(counting(by_rows, ranks, Mode::track));
    EXPECT_TRUE(survived(exact, exact.explore(search)));
    Explorer hasty(counting([](Round& round) { return halves_in(round, round.readers().live(kLead)); }, ranks,
                            Mode::track));
    EXPECT_THAT(story_of(hasty, hasty.explore(search)), HasSubstr("no graph has"));
  }
}

TEST(Explorer, CatchesAReadAfterTheRoundWasClosed) {
  auto const too_late = [](Round& round) {
    LiveRows& rows = round.readers().live(kLead);
    round.close();
    std::int64_t halves = 0;
    for (Owned const v : round.owned()) halves += 2 * std::ssize(rows.primary(v, false).vertices);
    return halves;
  };
  Explorer explorer(counting(too_late, 1));
  EXPECT_THAT(story_of(explorer, explorer.explore()), HasSubstr("for positions 0..0"));
}

TEST(Explorer, PrunesNoResultAway) {
  for (auto const& [ranks, directed] : {std::pair(1, true), std::pair(2, false)}) {
    std::set<std::string> results;
    Experiment experiment{"pagerank:mode=live,alpha=0.2,tol=0.05", edits("a b; b c"), directed, ranks};
    experiment.check = [&](verify::Claim const& claim, verify::History const& /*history*/) {
      double const residual = std::get<double>(claim.facts.at("residual"));
      results.insert(testing::PrintToString(std::tie(claim.first, claim.last, residual, claim.rows.cells)));
      return verify::Verdict{};
    };
    Explorer explorer(experiment);
    std::size_t const all = explorer.explore({.changes = edits("- b c"), .prune = false}).trials;
    std::set<std::string> const expected = std::exchange(results, {});
    EXPECT_LT(explorer.explore({.changes = edits("- b c")}).trials, all);
    EXPECT_EQ(results, expected);
    EXPECT_GT(results.size(), 2);
  }
}

TEST(Explorer, ListsEverySingleChange) {
  auto const count = [](char const* graph, bool directed) {
    return Explorer({"degree", edits(graph), directed}).single_changes().size();
  };
  EXPECT_EQ(count("a b; b c; d", false), 3 + 1);
  EXPECT_EQ(count("a b; b c", true), 6 + 1);
  EXPECT_EQ(count("a b 2; b c", false), 3 * 2 + 2 + 1);
}

TEST(Explorer, ReplaysACounterexampleExactly) {
  Explorer explorer(counting(by_rows, 3));
  Findings const findings = explorer.sample(200, 6, 7);
  Trial const again = explorer.play(findings.counterexample.value_or(Trial{}).schedule);
  EXPECT_TRUE(again.verdict.wrong());
  EXPECT_EQ(tell(explorer.experiment(), again), story_of(explorer, findings));
}

TEST(Explorer, TellsWhereEachHalfLanded) {
  Explorer explorer(counting(by_rows, 1));
  // A read of the progress comes first, and then three for each row.
  Step const before_b{{0, 4}, kRoot};
  Step const before_c{{0, 7}, kRoot};
  Trial const trial = explorer.play({edits("- b a"), 1, {before_b, before_b, before_c, before_c}});
  EXPECT_EQ(tell(explorer.experiment(), trial),
            "  Graph     a-b, b-c\n"
            "  Change    [1] delete b-a\n"
            "  Reads     a [1 at b] b [1 at a] c\n"
            "  Result    for positions 0..1\n"
            "  But       no graph has 3 halves.\n");
}

TEST(Explorer, ReportsAFailureOnOneRankAndGoesOn) {
  auto const fragile = [](Round& round) {
    if (round.group().rank() == Rank{1}) throw Error("rank 1 gave up");
    return by_edges(round);
  };
  Explorer explorer(counting(fragile, 3));
  for (int again = 0; again < 2; ++again)
    EXPECT_EQ(explorer.play({}).verdict.reason, "the analysis failed: rank 1 gave up");
}

TEST(Explorer, RefusesBadInput) {
  EXPECT_THROW(edits("a b c d"), UsageError);
  EXPECT_THROW(edits("a b heavy"), UsageError);
  EXPECT_THROW(edits("- a"), UsageError);
  EXPECT_THROW(Explorer({.analysis = "degree", .ranks = 0}), UsageError);
  EXPECT_THROW(Explorer({.analysis = "degree"}).play({.batch = 0}), UsageError);
  EXPECT_THROW(Explorer({.analysis = "nonesuch"}).explore(), UsageError);
}

TEST(Lockstep, CarriesLongParcels) {
  Lockstep(3).run([](Group& group) {
    std::vector<int> const all = group.gather_everywhere(std::vector<int>(1000, number(group.rank())));
    ASSERT_EQ(all.size(), 3000);
    for (int at = 0; at < 3000; ++at) ASSERT_EQ(all[at], at / 1000);
  });
}

TEST(Lockstep, EndsRanksThatNeverFinish) {
  auto const endless = [](Group& group) {
    while (group.any(true)) continue;
  };
  EXPECT_THAT([&] { Lockstep(2).run(endless); }, testing::ThrowsMessage<Error>(HasSubstr("never finish")));
}

TEST(Lockstep, ReportsADeadlockAndGoesOn) {
  Lockstep ranks(3);
  auto const without_rank_1 = [](Group& group) {
    if (group.rank() != Rank{1}) group.together([&] { group.sum(1); });
  };
  EXPECT_THAT([&] { ranks.run(without_rank_1); }, testing::ThrowsMessage<Error>(HasSubstr("deadlocked")));
  ranks.run([](Group& group) { EXPECT_EQ(group.sum(1), 3); });
}

}  // namespace
}  // namespace freshet::lab
