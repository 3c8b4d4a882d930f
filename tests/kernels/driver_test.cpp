// What the driver does around any analysis.
#include "kernels/rounds/driver.hpp"

#include <cmath>

#include <gmock/gmock.h>

#include <freshet/round.hpp>

#include "comm/router.hpp"
#include "kernels/paths/live_distance.hpp"
#include "partition/writer.hpp"
#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

// Reads rows outside any loop of the team's, and gives the numbers that it is told to.
class Careless final : public Analysis {
 public:
  Careless(double fact, double cell) : fact_(fact), cell_(cell) {}

  Facts compute(Round& round) override {
    read(round);
    round.give_alerts({});
    read(round);
    return {{"total", fact_}};
  }
  Table table(Round& round) override {
    read(round);
    return {round.vertex_column(), round.column("score", [&](Owned /*v*/) { return cell_; })};
  }

 private:
  static void read(Round& round) {
    for (Owned const v : round.owned()) round.rows().row(v, Side::out);
  }

  double fact_;
  double cell_;
};

class Driving : public testing::TestWithParam<Mode> {
 protected:
  Driving() {
    ChangeBlock path;
    for (std::uint64_t v = 0; v < 50 && world().is_root(); ++v)
      path.changes.push_back({{v}, {v + 1}, Op::insert});
    Router router(world());
    for (ChangeBlock const& mine : router.route(path)) writer_.load(mine);
    writer_.finish_loading();
  }

  Driver drive(double fact, double cell, RoundOptions options = {}) {
    plan_ = {.mode = GetParam(), .finite = true, .analysis = std::make_unique<Careless>(fact, cell)};
    writer_.admit_reader(0);
    return {plan_, store_, world(), std::move(options)};
  }
  [[nodiscard]] bool is_pinned() const { return store_.epochs.is_pinned(); }
  [[nodiscard]] Store const& store() const { return store_; }

 private:
  Store store_{{.rank = world().rank(), .ranks = world().size(), .log_limit = 100}};
  Writer writer_{store_};
  AnalysisPlan plan_;
};
INSTANTIATE_TEST_SUITE_P(Modes, Driving, testing::Values(Mode::live, Mode::track, Mode::copy));

TEST_P(Driving, WhoeverTakesAResultKeepsNoRowFromBeingFreed) {
  std::optional<bool> was_pinned_for_alerts;
  RoundOptions options;
  options.on_alerts = [&](auto const&... /*given*/) { was_pinned_for_alerts = is_pinned(); };
  Driver driver = drive(1, 1, options);
  driver.run_round();
  EXPECT_EQ(was_pinned_for_alerts, false);
  EXPECT_FALSE(is_pinned());
  driver.table();
  EXPECT_FALSE(is_pinned());
}

TEST_P(Driving, NorDoesWhoeverHasAskedTheLiveGraph) {
  std::atomic<bool> const cancelled = false;
  LiveDistance graph(store(), world(), cancelled);
  EXPECT_EQ(graph.degrees("1").out, 2);
  EXPECT_FALSE(is_pinned());
  EXPECT_EQ(graph.shortest_path("1", "4", true).edges.size(), 3);
  EXPECT_FALSE(is_pinned());
}

TEST_P(Driving, ANumberThatIsNotFiniteIsNoResult) {
  using testing::HasSubstr;
  using testing::ThrowsMessage;
  EXPECT_THAT([&] { drive(NAN, 1).run_round(); }, ThrowsMessage<Error>(HasSubstr("total came out as nan")));
  Driver driver = drive(1, INFINITY);
  driver.run_round();
  EXPECT_THAT([&] { world().together([&] { driver.table(); }); },
              ThrowsMessage<Error>(HasSubstr("score came out as inf")));
}

}  // namespace
}  // namespace freshet::test
