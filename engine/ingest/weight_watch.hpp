// Keeps the sources, the writer and the analyses agreed on weights, which a stream may begin to bring at any
// line.
#pragma once

#include "engine/ingest/context.hpp"

namespace freshet {

class WeightWatch {
 public:
  explicit WeightWatch(IngestContext const& in) : in_(in) {}

  // Local, before a piece is read: tells the sources which weights the analyses can take.
  void follow_needs();
  // Local, before the changes that have been read are kept anywhere. Throws Error if no way of combining
  // their weights serves all the analyses.
  void check_events();
  // Between two batches, before a feed's changes are applied: if they bring the first weights, and alerts are
  // to show those, events add up from now on.
  void look_for_amounts();
  // Before they are applied: if they bring the first weights, has the analyses that use those start to.
  // That may need a batch's end, which `finish_batch` makes.
  void look_for_first(FunctionRef<void()> finish_batch);
  // Local, with the totals of all ranks: gives each notice about weights that may not count as meant, once.
  void give_notices(GraphTotals const& all);

 private:
  IngestContext in_;
  bool has_weights_ = false;
  bool has_met_amounts_ = false;
  bool told_of_counts_ = false;
  bool told_of_repeats_ = false;
};

}  // namespace freshet
