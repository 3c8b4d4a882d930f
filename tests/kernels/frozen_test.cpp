// Ingest never waits for an analysis.
#include <atomic>

#include <gtest/gtest.h>

#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

// Stops every reader inside a row, with its hold on the store's memory, until it is thawed.
class Freezer final : public Probe {
 public:
  void at(Moment moment, Owned /*v*/, Side /*side*/) override {
    if (moment != Moment::within_row || thawed_) return;
    froze_ = true;
    thawed_.wait(false);
  }
  void thaw() {
    thawed_ = true;
    thawed_.notify_all();
  }
  [[nodiscard]] bool froze() const { return froze_; }

 private:
  std::atomic<bool> froze_ = false;
  std::atomic<bool> thawed_ = false;
};

// Only rank 0's readers freeze, which holds up the analyses on all ranks. They thaw when ingest reports
// the last position, so if ingest waited for them the test would time out.
TEST(Ingest, RunsToTheEndWhileAnalysesAreFrozenInMidScan) {
  constexpr int kChanges = 30'000;
  Scratch const scratch;
  RunOptions const options{
      .graph = scratch.write("graph", churn(1, 300, 1000, 0)),
      .streams = {scratch.write("stream", churn(2, 400, kChanges, 0.4))},
      .rate = 100'000,
      .analyses = {"degree:witness=true", "pagerank:mode=live,witness=true", "components"},
      .log_limit = 1000,
      .out = scratch.path("out"),
      .keep_rounds = true};
  Freezer freezer;
  Host host{[&](Event const& event) {
    auto const* const ingest = std::get_if<IngestEvent>(&event);
    if (ingest != nullptr && ingest->position == Position{kChanges}) freezer.thaw();
  }};
  host.pushes = false;
  host.probe = world().is_root() ? &freezer : nullptr;
  EXPECT_EQ(Engine(MPI_COMM_WORLD, options, host).finish().position, Position{kChanges});
  if (!world().is_root()) return;
  EXPECT_TRUE(freezer.froze());
  verify::Report const report = verify::verify_run(options.out);
  EXPECT_EQ(report.wrong, std::vector<std::string>());
  EXPECT_GT(report.amid_changes, 0U);
}

}  // namespace
}  // namespace freshet::test
