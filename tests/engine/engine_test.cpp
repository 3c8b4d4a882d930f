// The engine as a host program uses it.
#include <cmath>
#include <future>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <freshet/analysis.hpp>
#include <freshet/engine.hpp>

#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

int my_rank() { return number(world().rank()); }
std::uint64_t rank_count() { return world().size(); }

TEST(Engine, TakesPushesFromEveryRankAndThreadAndGivesEachRankItsRows) {
  constexpr int kLeaves = 40'000;  // more than an inbox holds
  std::int64_t degrees = 0;
  ResultRows top;
  Host const host{.receiver = [&](Result const& result) {
    if (!result.event().final) return;
    ResultRows const rows = result.rows();
    for (std::int64_t const degree : rows.column<std::int64_t>("degree")) degrees += degree;
    top = result.top(1);
  }};
  Engine engine(MPI_COMM_WORLD, {.analyses = {"degree:every=1h"}}, host);
  auto const push = [&](std::string const& prefix) {
    for (int leaf = 0; leaf < kLeaves; ++leaf)
      EXPECT_TRUE(engine.insert("hub", prefix + std::to_string(leaf)));
    for (int leaf = 0; leaf < kLeaves; leaf += 2) engine.remove("hub", prefix + std::to_string(leaf));
  };
  std::thread other(push, std::to_string(my_rank()) + "a");
  push(std::to_string(my_rank()) + "b");
  other.join();

  Summary const summary = engine.finish();
  EXPECT_EQ(number(summary.position), 3 * kLeaves * rank_count());
  EXPECT_EQ(summary.counts.absent, 0U) << "a rank's changes keep their order";
  EXPECT_EQ(world().sum(degrees), 2 * kLeaves * world().size());
  EXPECT_EQ(top.column<std::string>("vertex"), std::vector<std::string>(world().is_root() ? 1 : 0, "hub"));
  EXPECT_THROW((void)top.column<double>("degree"), Error);
}

TEST(Engine, IngestDoesNotWaitForATrackerWhoseReceiverWaitsForIngest) {
  std::promise<Engine*> made;
  std::promise<bool> flushed;
  Host const host{.receiver = [&](Result const& result) {
    if (result.event().round > 0) return;
    Engine& engine = *made.get_future().get();
    flushed.set_value(engine.insert("rank" + std::to_string(my_rank()), "db") && engine.flush());
  }};
  Engine engine(MPI_COMM_WORLD, {.streams = {"rmat:scale=8,changes=50000"}, .analyses = {"reach:to=db"}},
                host);
  made.set_value(&engine);
  EXPECT_TRUE(flushed.get_future().get());
  EXPECT_EQ(number(engine.finish().position), 50'000 + rank_count());
}

TEST(Engine, AddsAndRemovesAnalysesWhileItRuns) {
  std::vector<std::string> reaching;
  std::vector<std::string> finals;
  Host const host{.listener = [&](Event const& event) {
    if (auto const* const alert = std::get_if<AlertEvent>(&event); alert != nullptr && alert->initial)
      reaching.push_back(alert->vertex);
    if (auto const* const result = std::get_if<ResultEvent>(&event); result != nullptr && result->final)
      finals.push_back(result->analysis);
  }};
  Engine engine(MPI_COMM_WORLD, {.directed = true, .analyses = {"degree"}}, host);
  engine.insert("rank" + std::to_string(my_rank()), "db");
  for (int turn = 0; turn < 300; ++turn) {  // more than there are slots
    engine.add_analysis("components");
    engine.remove_analysis("components");
  }
  engine.add_analysis("reach:to=db");
  EXPECT_THAT([&] { engine.add_analysis("reach:to=web"); }, ThrowsMessage<UsageError>(HasSubstr("as=LABEL")));
  EXPECT_THAT([&] { engine.remove_analysis("katz"); },
              ThrowsMessage<UsageError>(HasSubstr("[degree, reach]")));
  if (rank_count() > 1) {
    EXPECT_THAT([&] { engine.add_analysis(world().is_root() ? "katz" : "kcore"); },
                ThrowsMessage<UsageError>(HasSubstr("the same")));
  }
  engine.remove_analysis("degree");
  EXPECT_EQ(engine.finish().failed_analyses, 0U);
  EXPECT_THAT([&] { engine.add_analysis("katz"); }, ThrowsMessage<Error>(HasSubstr("has ended")));
  if (!world().is_root()) return;
  EXPECT_EQ(reaching.size(), rank_count() + 1);
  EXPECT_THAT(finals, testing::ElementsAre("reach"));
}

TEST(Engine, GivesResultsAndAlertsForAllThatHasBeenPushed) {
  constexpr int kEach = 50;
  std::atomic<std::uint64_t> alerts = 0;
  Host const host{
      .listener = [&](Event const& event) { alerts += std::holds_alternative<AlertEvent>(event) ? 1 : 0; }};
  Engine engine(MPI_COMM_WORLD, {.batch = 7, .sync = true, .analyses = {"degree", "reach:to=hub"}}, host);
  ASSERT_TRUE(engine.wait_for_start());
  for (std::uint64_t turn = 1; turn <= 10; ++turn) {
    std::vector<std::string> leaves(kEach);
    std::vector<PushedChange> changes;
    changes.reserve(kEach);
    for (std::string& leaf : leaves)
      changes.push_back({leaf = fmt::format("{}.{}.{}", my_rank(), turn, changes.size()), "hub"});
    ASSERT_TRUE(engine.push(changes));
    changes.back().target = "";
    EXPECT_THROW(engine.push(changes), Error) << "and none of them goes in";

    std::uint64_t const pushed = turn * kEach * rank_count();
    std::uint64_t rows = 0;
    ASSERT_TRUE(engine.wait_for_result("degree", [&](Result const& result) {
      EXPECT_EQ(number(result.event().first), pushed);
      rows = result.rows().column<std::string>("vertex").size();
    }));
    EXPECT_EQ(world().sum(rows), pushed + 1);
    ASSERT_TRUE(engine.wait_for_alerts());
    EXPECT_EQ(alerts, world().is_root() ? pushed + 1 : 0);
  }
  EXPECT_THROW(engine.wait_for_result("katz", {}), UsageError);
  world().any(false);
  if (world().is_root()) engine.cancel("enough");
  EXPECT_THAT([&] { engine.finish(); }, ThrowsMessage<Error>(HasSubstr("enough")));
  EXPECT_FALSE(engine.wait_for_alerts());
}

TEST(Engine, StepsThroughThePushesOfEveryRank) {
  std::vector<std::optional<double>> clocks;
  std::vector<AlertEvent> alerts;
  Host const host{.listener = [&](Event const& event) {
    if (auto const* const result = std::get_if<ResultEvent>(&event)) clocks.push_back(result->clock);
    if (auto const* const alert = std::get_if<AlertEvent>(&event)) alerts.push_back(*alert);
  }};
  Engine engine(MPI_COMM_WORLD, {.directed = true, .analyses = {"cycles"}, .step = 10}, host);
  for (int const turn : {0, 1, 2}) {
    if (my_rank() == turn % world().size()) {
      engine.insert(std::to_string(turn), std::to_string((turn + 1) % 3), {.time = 5 + 10.0 * turn});
      engine.flush();
    }
    world().any(false);
  }
  EXPECT_THAT([&] { engine.add_analysis("reach:to=0,ordered=true"); },
              ThrowsMessage<UsageError>(HasSubstr("--keep-times")));
  EXPECT_EQ(engine.finish().counts.ticks, 2U);
  if (!world().is_root()) return;
  EXPECT_THAT(clocks, testing::ElementsAre(std::nullopt, 10, 20, 25));
  ASSERT_EQ(alerts.size(), 1U);
  EXPECT_THAT(alerts[0].path, testing::ElementsAre("2", "0", "1", "2"));
  EXPECT_THAT(alerts[0].times, testing::ElementsAre(25, 5, 15));
}

TEST(Engine, JournalsThePushesOfEveryRank) {
  Scratch const scratch;
  RunOptions const options{.window = 50,
                           .analyses = {"degree"},
                           .checkpoint = scratch.path("saved"),
                           .resume = true,
                           .drop_isolated = true,
                           .journal = true};
  {
    Engine engine(MPI_COMM_WORLD, options);
    for (int time = 1; time <= 100; ++time) {
      engine.insert("rank" + std::to_string(my_rank()), std::to_string(time), {.time = time});
    }
    engine.add_analysis("kcore");  // so that they have been applied
  }
  Summary const summary = Engine(MPI_COMM_WORLD, options).finish();
  EXPECT_EQ(number(summary.position), 100 * rank_count());
  EXPECT_EQ(summary.edges.sum, 50 * rank_count());
  EXPECT_EQ(summary.vertices.sum, 50 + rank_count());
}

TEST(Engine, FlushOrdersTheChangesOfDifferentRanks) {
  constexpr int kTurns = 60;
  Engine engine(MPI_COMM_WORLD, {});
  for (int turn = 0; turn < kTurns; ++turn) {
    if ((kTurns - turn) % world().size() == my_rank()) {
      turn % 2 == 0 ? engine.insert("a", "b") : engine.remove("a", "b");
      EXPECT_TRUE(engine.flush());
    }
    world().any(false);
  }
  Summary const summary = engine.finish();
  EXPECT_EQ(summary.counts.inserted, kTurns / 2U);
  EXPECT_EQ(summary.counts.deleted, kTurns / 2U);
}

TEST(Engine, PushesFollowTheFilesAndCarryWeightsAndTimes) {
  Scratch const scratch;
  std::map<std::string, double> distances;
  Host const host{.receiver = [&](Result const& result) {
    if (!result.event().final) return;
    ResultRows const rows = result.top(10);
    auto distance = rows.column<double>("distance").begin();
    for (std::string const& vertex : rows.column<std::string>("vertex")) distances[vertex] = *distance++;
  }};
  Engine engine(MPI_COMM_WORLD,
                {.streams = {scratch.write("first", "a b 5\na gone 1\n")},
                 .columns = "src,dst,time",
                 .window = 10,
                 .analyses = {"sssp:source=a"}},
                host);
  if (my_rank() + 1 == world().size()) {
    engine.insert("b", "c", {.weight = 2.5, .time = 12});
    engine.insert("c", "d");
  }
  EXPECT_EQ(engine.finish().counts.expired, 1U);
  if (!world().is_root()) return;
  EXPECT_EQ(distances, (std::map<std::string, double>{{"a", 0}, {"b", 1}, {"c", 3.5}, {"d", 4.5}}));
}

TEST(Engine, RunsOnTheHostsOwnCommunicators) {
  int const side = my_rank() % 2;
  MPI_Comm half{};
  MPI_Comm_split(MPI_COMM_WORLD, side, 0, &half);
  Engine engine(half, {.analyses = {"components"}});
  MPI_Comm_free(&half);
  engine.insert("hub", std::to_string(my_rank()));
  EXPECT_EQ(engine.finish().edges.sum, (rank_count() + 1 - side) / 2);
}

TEST(Engine, RefusesBadOptionsAndBadPushesAndGoesOn) {
  EXPECT_THAT([] { Engine(MPI_COMM_WORLD, {.analyses = {"rank"}}); },
              ThrowsMessage<Error>(HasSubstr("no analysis 'rank'")));
  Engine engine(MPI_COMM_WORLD, {});
  EXPECT_THAT([&] { engine.insert("", "b"); }, ThrowsMessage<Error>(HasSubstr("empty")));
  EXPECT_THAT([&] { engine.insert("a", "b", {.weight = NAN}); }, ThrowsMessage<Error>(HasSubstr("weight")));
  engine.insert("a", "b");
  EXPECT_EQ(number(engine.finish().position), rank_count());
  EXPECT_FALSE(engine.insert("a", "c"));
  EXPECT_THROW(engine.finish(), UsageError);
}

TEST(Engine, AReceiverThatThrowsOnOneRankEndsTheRunAndReleasesThoseWhoPush) {
  Host const host{.receiver = [](Result const& /*result*/) {
    if (my_rank() + 1 == world().size()) throw std::runtime_error("no room for it");
  }};
  Engine engine(MPI_COMM_WORLD, {.analyses = {"degree"}}, host);
  while (engine.insert("a", "b")) {
  }
  EXPECT_THAT([&] { engine.finish(); }, ThrowsMessage<Error>(HasSubstr("no room for it")));
}

TEST(Engine, DestroyedOnOneRankEndsTheRunOnAll) {
  Engine engine(MPI_COMM_WORLD, {.analyses = {"pagerank"}});
  if (world().is_root()) return;
  EXPECT_THAT([&] { engine.finish(); }, ThrowsMessage<Error>(HasSubstr("destroyed before finish")));
}

// From docs/writing-an-analysis.md.
class Replies final : public Analysis {
  Facts compute(Round& /*round*/) override { return {}; }
  Facts update(Round& round) override {
    std::vector<Alert> alerts;
    for (LoggedHalf const& half : round.changes()) {
      auto const has = [&](Side side) { return round.rows().contains(half.row, side, half.neighbour); };
      if (half.inserted && half.side == Side::out && has(Side::out) && has(Side::in))
        alerts.push_back({round.id(half.row), round.id(half.neighbour)});
    }
    round.give_alerts(std::move(alerts));
    return {};
  }
  Table table(Round& round) override { return {round.vertex_column()}; }
  [[nodiscard]] bool has_alerts() const override { return true; }
  [[nodiscard]] AlertDetails describe(Alert const& /*alert*/, std::string const& via) const override {
    return {{{"to", via}}, "replies to " + via};
  }
};

TEST(Engine, GivesTheAlertsOfAHostsOwnAnalysis) {
  std::vector<std::string> heard;
  Host host{.listener = [&](Event const& event) {
    auto const* const alert = std::get_if<AlertEvent>(&event);
    if (alert == nullptr) return;
    heard.push_back(alert->vertex + " " + alert->details.words);
    EXPECT_THAT(to_json(event), HasSubstr(fmt::format(R"("to":"{}")", alert->via.value_or(""))));
  }};
  host.kinds.push_back(
      {"replies", {Mode::track}, [](freshet::Setup&) { return std::make_unique<Replies>(); }});
  Engine engine(MPI_COMM_WORLD, {.directed = true, .analyses = {"replies"}}, host);
  std::string const me = fmt::format("rank{}", my_rank());
  engine.insert(me, "hub");
  ASSERT_TRUE(engine.wait_for_result("replies", [](Result const&) {}));
  engine.insert("hub", me);
  engine.insert("hub", me + "'s friend");
  EXPECT_EQ(engine.finish().failed_analyses, 0U);
  std::vector<std::string> expected;
  for (std::uint64_t rank = 0; world().is_root() && rank < rank_count(); ++rank)
    expected.push_back(fmt::format("hub replies to rank{}", rank));
  EXPECT_THAT(heard, testing::UnorderedElementsAreArray(expected));
}

TEST(Engine, StopsTakingPushesAtTheLimit) {
  Engine engine(MPI_COMM_WORLD, {.limit = 100});
  while (engine.insert("a", "b")) {
  }
  EXPECT_EQ(number(engine.finish().position), 100U);
}

}  // namespace
}  // namespace freshet::test
