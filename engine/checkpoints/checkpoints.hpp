// Saving the graph and loading it again, on all ranks together.
#pragma once

#include <optional>

#include <freshet/group.hpp>
#include <freshet/options.hpp>

#include "base/stopwatch.hpp"
#include "io/checkpoint/folder.hpp"
#include "partition/writer.hpp"

namespace freshet {

class Checkpoints {
 public:
  // Throws if the folder holds a checkpoint that this run is not to go on from, or cannot.
  Checkpoints(Group& group, RunOptions const& options, Store const& store);

  // The folder's checkpoint, if there is one.
  [[nodiscard]] std::optional<Manifest> const& latest() const { return latest_; }
  [[nodiscard]] bool is_due() const {
    return edited_ || since_saving_.seconds() >= options_.checkpoint_every;
  }
  [[nodiscard]] ClockHistory clock_history() const {
    return latest_ ? latest_->clock_history : ClockHistory{};
  }
  // About the folder, and what restore() did.
  [[nodiscard]] std::vector<std::string> const& notices() const { return notices_; }

  // Gives the writer the latest one as its starting graph. Returns whether --reset-clock-after took effect.
  bool restore(Writer& writer);
  // Between two batches. Returns the bytes written, or nothing if this position is saved already.
  std::optional<std::uint64_t> save(Writer const& writer, Bookmark const& graph,
                                    std::vector<Bookmark> streams);

 private:
  void check_options(Manifest const& manifest) const;

  Group& group_;
  RunOptions const& options_;
  Store const& store_;
  std::optional<CheckpointFolder> folder_;  // on rank 0
  std::optional<Manifest> latest_;
  bool edited_ = false;  // the graph differs from the saved one of its position
  std::vector<std::string> notices_;
  Stopwatch since_saving_;
};

// Throws Error: the run's checkpoint does not go with its options or inputs.
[[noreturn]] void refuse_checkpoint(RunOptions const& options, std::string const& reason);

}  // namespace freshet
