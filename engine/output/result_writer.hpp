// Hands an analysis's results on: to alerts, files, the host's receiver, and last an event.
#pragma once

#include "engine/output/alerted_set.hpp"
#include "engine/output/result_events.hpp"
#include "engine/rounds/requests.hpp"
#include "io/output/history_file.hpp"
#include "kernels/rounds/driver.hpp"

namespace freshet {

class ResultWriter {
 public:
  ResultWriter(RunContext const& run, AnalysisPlan const& plan, Group& group, std::atomic<bool> const& stop)
      : run_(run), plan_(plan), group_(group), stop_(stop), events_(run, plan.keys) {}

  // Those of the driver's last round, which follows on from `before`.
  void publish_alerts(Driver& driver, NameTable const& names, Outcome const& outcome, bool initial,
                      Position before);
  // After those, the round itself, which read a store with these names. `covered` is the position of the one
  // before.
  void publish(Driver& driver, NameTable const& names, ResultEvent result, Position covered,
               std::span<Request const> awaiting);
  // Local. The analysis has been made again.
  void start_afresh() { alerted_.start_afresh(); }
  [[nodiscard]] ResultEvents& events() { return events_; }

 private:
  void add_to_history(NameTable const& names, Table const& table, ResultEvent const& result,
                      Position covered);

  RunContext run_;
  AnalysisPlan const& plan_;
  Group& group_;
  std::atomic<bool> const& stop_;
  ResultEvents events_;
  std::optional<HistoryFile> history_;  // on rank 0
  AlertedSet alerted_;                  // under --drop-isolated
  double made_at_ = run_.control.has_started() ? run_.control.now() : 0;
};

}  // namespace freshet
