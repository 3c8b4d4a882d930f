// The ingest thread's work: from the sources into the store, in batches.
//
// Changes are read and routed a piece at a time, and each rank then cuts the same batches out of them
// by position alone. So an unpaced batch costs no message, however small it is.
#pragma once

#include "engine/checkpoints/checkpoints.hpp"
#include "engine/ingest/arrivals.hpp"
#include "engine/ingest/streams.hpp"
#include "partition/writer.hpp"

namespace freshet {

class Ingest {
 public:
  Ingest(Group& group, RunOptions const& options, Inputs& inputs, Store& store, Control& control,
         Publisher& publisher);

  // Loads the checkpoint, if the run has one to go on from, and returns whether it did.
  bool resume();
  // Otherwise: reads the starting graph, if there is one.
  void load();
  // Applies the streams. Returns when the analyses have their final results, or the run is cancelled.
  void stream(Arrivals& arrivals);

  // After resume().
  [[nodiscard]] ClockHistory clock_history() const {
    return checkpoints_ ? checkpoints_->clock_history() : ClockHistory{};
  }
  [[nodiscard]] std::vector<std::string> notices() const {
    return checkpoints_ ? checkpoints_->notices() : std::vector<std::string>();
  }

  // Fills in what ingest knows.
  void summarise(Summary& summary);

 private:
  // What some rank wants of all. Each overrides those before it.
  enum class Order { go_on, save, stop, cancel };

  void loaded(Stopwatch const& watch);
  void read_piece(Feed& feed);
  void apply_piece(bool live);
  Position wait_until_due();
  void finish_batch();
  void keep_in_step();
  void wind_up();
  Position agree(Position proposal = kEndless);
  bool analyses_reach(Position position);
  void save();

  Group& group_;
  RunOptions const& options_;
  Store const& store_;
  Control& control_;
  Publisher& publisher_;
  Writer writer_;
  Streams streams_;
  std::optional<Checkpoints> checkpoints_;
  Arrivals* arrivals_ = nullptr;
  Order order_ = Order::go_on;
  bool stopped_ = false;
  Position applied_{};
  Position finished_{};  // behind applied_ while a batch waits for the next piece to fill it
  GraphTotals totals_;   // this rank's, at finished_
  double load_seconds_ = 0;
  double apply_seconds_ = 0;
  double batch_seconds_ = 0;
  double longest_batch_seconds_ = 0;
  std::optional<double> first_read_;
  IngestEvent latest_{};
  IngestEvent reported_{};
};

}  // namespace freshet
