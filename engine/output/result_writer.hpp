// Hands an analysis's results on: to alerts, files, the host's receiver, and last an event.
#pragma once

#include "engine/control/requests.hpp"
#include "engine/output/alert_writer.hpp"
#include "engine/output/result_events.hpp"
#include "engine/output/row_writer.hpp"
#include "io/output/history_file.hpp"
#include "kernels/rounds/driver.hpp"

namespace freshet {

class ResultWriter {
 public:
  ResultWriter(RunContext const& run, AnalysisPlan const& plan, Group& group, std::atomic<bool> const& stop,
               RowWriter* rows)
      : run_(run),
        plan_(plan),
        group_(group),
        stop_(stop),
        rows_(rows),
        events_(run, plan.keys),
        alerts_(run, plan, group, stop) {}

  // The driver's last round, which read a store with these names. `covered` is the position of the one
  // before.
  void publish(Driver& driver, NameTable const& names, ResultEvent result, Position covered,
               std::span<Request const> awaiting);
  // Those that it gives as the run goes.
  void publish_rows(NameTable const& names, Table const& rows);
  [[nodiscard]] AlertWriter& alerts() { return alerts_; }
  [[nodiscard]] ResultEvents& events() { return events_; }

 private:
  void add_to_history(NameTable const& names, Table table, ResultEvent const& result, Position covered);

  RunContext run_;
  AnalysisPlan const& plan_;
  Group& group_;
  std::atomic<bool> const& stop_;
  RowWriter* rows_;  // on rank 0, with --out
  ResultEvents events_;
  AlertWriter alerts_;
  std::optional<HistoryFile> history_;  // on rank 0
};

}  // namespace freshet
