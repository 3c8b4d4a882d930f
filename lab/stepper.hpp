// One rank's store and its real writer, moved a step at a time.
#pragma once

#include <span>

#include <freshet/lab.hpp>

#include "partition/writer.hpp"

namespace freshet::lab {

// How many steps a rank's writer takes for all of a schedule's changes.
std::size_t steps_for(Schedule const& schedule, Rank rank, int ranks);

// Adds, at one point, the steps that bring every writer to the end of the schedule's changes.
Schedule completed(Schedule schedule, Point point, int ranks);

// Each batch takes a step to stage and begin it, one for each of its halves here, and one to finish it.
class Stepper {
 public:
  Stepper(StoreOptions const& options, Repeat repeat, Edits const& graph, Schedule const& schedule,
          std::optional<Needs> tracker = {});

  [[nodiscard]] Store const& store() const { return store_; }
  // Returns the half that it applied, if that was the step. Does nothing after the last batch.
  std::optional<Landing> step(Point now, int writer = 0);

 private:
  [[nodiscard]] ChangeBlock block_of(std::span<Edit const> changes) const;
  [[nodiscard]] std::vector<std::string> rows_of(Edit const& change) const;

  Store store_;
  Writer writer_{store_};
  Schedule const& schedule_;
  std::size_t begun_ = 0;  // changes
  bool in_batch_ = false;
  std::vector<Landing> halves_;  // that are left of the batch
};

}  // namespace freshet::lab
