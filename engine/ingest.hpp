// The ingest thread's work: from the sources into the store, in batches.
//
// Changes are read and routed a piece at a time, and each rank then cuts the same batches out of them
// by position alone. So an unpaced batch costs no message, however small it is.
#pragma once

#include "engine/arrivals.hpp"
#include "engine/feed.hpp"
#include "engine/inputs.hpp"
#include "partition/writer.hpp"

namespace freshet {

class Ingest {
 public:
  Ingest(Group& group, RunOptions const& options, Store& store, Control& control, Publisher& publisher);

  // Reads the starting graph, if there is one.
  void load(Inputs& inputs);
  // Applies the streams, until they end or the run is cancelled.
  void stream(Inputs& inputs, Arrivals& arrivals);

  // Fills in what ingest knows.
  void summarise(Summary& summary);

 private:
  [[nodiscard]] Feed::Rules rules() const;
  bool follow(Feed& feed, bool live, bool is_last, Arrivals& arrivals);
  std::optional<Position> wait_until_due(Arrivals const& arrivals);
  void finish_batch(double clock, Arrivals const& arrivals);
  bool is_cancelled() { return group_.any(control_.cancelled()); }

  Group& group_;
  RunOptions const& options_;
  Store const& store_;
  Control& control_;
  Publisher& publisher_;
  Writer writer_;
  FeedState fed_;
  Position applied_{};
  Position finished_{};  // behind applied_ while a batch waits for the next piece to fill it
  double load_seconds_ = 0;
  double apply_seconds_ = 0;
  double batch_seconds_ = 0;
  double longest_batch_seconds_ = 0;
  std::optional<double> first_read_;
  IngestEvent latest_{};
  IngestEvent reported_{};
};

}  // namespace freshet
