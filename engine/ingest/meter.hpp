// Times one rank's ingest, and gives the `ingest` events. All times are those of Control::now().
#pragma once

#include "engine/control/arrivals.hpp"
#include "engine/ingest/context.hpp"

namespace freshet {

class IngestMeter {
 public:
  IngestMeter(IngestContext const& in, Arrivals& arrivals) : in_(in), arrivals_(arrivals) {}

  // A piece was asked for then, and has just been read. `applied` is the position before it.
  void note_read(double asked, Position applied, bool is_live);
  // So many seconds have gone into staging or applying the current batch.
  void add_work(double seconds) { batch_seconds_ += seconds; }
  // Changes have been applied just now. A pause is a time in which some were ready, and none was applied.
  void note_progress(double now) {
    longest_pause_ = std::max(longest_pause_, now - std::exchange(busy_since_, now));
  }
  // Until now there were none to apply.
  void note_idle() { busy_since_ = in_.control.now(); }
  // The batch of the changes after `before` has ended at `end`. Finishing it began at `since`.
  void note_batch(Position before, Instant end, double since);
  // Gives the event of the latest batch, unless it has had one.
  void report();

  // This rank's, for a vote. Its memory is measured only now and then.
  [[nodiscard]] std::uint64_t resident_bytes();
  // What that vote has added up.
  void note_totals(GraphTotals const& all, Position finished, bool waits);

  // Collective. Fills in the summary's figures of ingest.
  void summarise(Summary& summary) const;

 private:
  IngestContext in_;
  Arrivals& arrivals_;
  IngestEvent latest_{};
  IngestEvent reported_{};
  std::optional<double> first_read_;
  double batch_seconds_ = 0;
  double apply_seconds_ = 0;
  double longest_batch_seconds_ = 0;
  double longest_lag_ = 0;
  double busy_since_ = 0;
  double longest_pause_ = 0;
  double memory_is_due_ = 0;  // when it is next measured
  std::uint64_t resident_bytes_ = 0;
  std::uint64_t pieces_ = in_.streams.state().pieces;  // as at the last vote
  double last_line_ = 0;
};

}  // namespace freshet
