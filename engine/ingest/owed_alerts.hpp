// On a resume: makes the exact alerts that the run before had yet to give, and puts them into the spool.
//
// That run's trackers are made again, each where its alerts were last known to be whole. They follow the
// journal on ingest's thread, a round for each batch, and end with it. The run's own analyses start afresh.
//
// One that reads the tape starts from what it had learnt by the checkpoint, and so follows the whole journal.
// The run's own analysis then takes over what it knows, and the rows that it has given meanwhile.
#pragma once

#include <list>

#include "engine/ingest/context.hpp"
#include "engine/output/alert_keeper.hpp"
#include "engine/output/alert_writer.hpp"
#include "engine/output/tables.hpp"

namespace freshet {

class OwedAlerts {
 public:
  // `keeper` is rank 0's.
  OwedAlerts(IngestContext const& in, Host const& host, Generations const& stores, AlertKeeper* keeper);
  // If it has begun a batch and has not finished, it takes back what it has put into the spool.
  ~OwedAlerts();

  // The furthest position that the run before has shown by an alert.
  [[nodiscard]] Position shown() const { return shown_; }
  [[nodiscard]] bool has_trackers() const { return !from_.empty(); }
  void before_batch(Position end);
  [[nodiscard]] bool needs_tape() const {
    return std::ranges::any_of(trackers_, [](Tracker const& each) { return each.plan && each.plan->tape; });
  }
  void after_batch();
  // Returns notices.
  std::vector<std::string> finish();
  // Local, after that or in a run that has not resumed. `folder` is null but on rank 0 with --out.
  void open_rows(OutputFolder const* folder);

 private:
  struct Tracker {
    std::string text;
    Position from;
    Position began;
    int reader;  // of the log
    std::optional<AnalysisPlan> plan{};
    std::optional<AlertWriter> alerts{};
    std::shared_ptr<Store const> store{};
    std::unique_ptr<Driver> driver{};
    Position followed{};
    bool has_failed = false;
  };
  // Of the file of one label.
  struct Rows {
    RowFile::Kept kept;
    std::optional<RowFile> owed{};
  };

  void make_plan(Tracker& tracker);
  void start(Tracker& tracker);
  void hand_over(Member& member);
  void run_round(Tracker& tracker, bool gives_alerts);
  void attempt(Tracker& tracker, FunctionRef<void()> step);
  std::vector<Publisher::Subscriber> subscribers();

  IngestContext in_;
  AlertKeeper* keeper_;
  Position shown_;
  std::map<std::string, Position> from_;  // by label
  Arrivals arrivals_{Position{}, std::nullopt};
  Publisher publisher_{subscribers(), in_.control};
  RunContext run_;
  std::list<Tracker> trackers_;
  std::map<std::string, Rows> rows_;  // by label
  std::vector<std::string> notices_;
  bool is_under_way_ = false;
};

}  // namespace freshet
