// The loop that takes changes from the sources into the store: read and number, journal, route, apply.
//
// Changes are read and routed a piece at a time, and each rank then cuts the same batches out of them by
// position alone. So an unpaced batch costs no message, however small it is. After each piece the ranks vote
// on whether to go on, and on the tasks to run at the next batch's end.
#pragma once

#include "engine/ingest/backpressure.hpp"
#include "engine/ingest/meter.hpp"
#include "engine/ingest/piece_news.hpp"
#include "engine/ingest/reclaimer.hpp"
#include "engine/ingest/weight_watch.hpp"
#include "engine/rounds/request_task.hpp"

namespace freshet {

class Ingest {
 public:
  // The store has been loaded.
  Ingest(IngestContext const& in, WeightWatch& weights, Reclaimer& reclaimer, RequestTask& requests,
         Arrivals& arrivals);

  // Applies the streams. Returns when the analyses have their final results, or the run is cancelled.
  // `check_end` is called when the streams' last piece has been read, and may throw.
  void run(FunctionRef<void()> check_end);

  // Whether the run has ended before its streams, or without its final results.
  [[nodiscard]] bool has_stopped_early() const { return stopped_; }
  [[nodiscard]] IngestMeter const& meter() const { return meter_; }

 private:
  // What some rank wants of all. Each overrides those before it.
  enum class Order { go_on, stop, cancel };
  struct Vote;
  struct Scheduled {
    Task* task;
    bool is_due = false;
  };

  void read(Feed& feed);
  void route(Feed& feed);
  void apply(Feed const& feed);
  void apply_until(Position end);
  Position wait_until_due();
  void finish_batch(bool ends_step = false);
  void run_tasks(std::uint64_t changes);
  void wait_for_rounds();
  bool analyses_reach(Position position);
  void wind_up();
  Position vote(Position proposal = kEndless);

  IngestContext in_;
  WeightWatch& weights_;
  Reclaimer& reclaimer_;
  RequestTask& requests_;
  Arrivals& arrivals_;
  std::vector<Scheduled> tasks_;  // in the order in which they run
  Backpressure backpressure_{in_};
  IngestMeter meter_{in_, arrivals_};
  Order order_ = Order::go_on;
  Position applied_;
  Position finished_;  // behind applied_ while a batch waits for the next piece to fill it
  Position voted_at_{};
  GraphTotals totals_;  // this rank's, at finished_
  PieceNews news_;
  bool is_winding_up_ = false;  // so that no task starts
  bool stopped_ = false;
};

}  // namespace freshet
