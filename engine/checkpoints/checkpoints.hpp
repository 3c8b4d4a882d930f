// Saving the graph and journalling its changes, and loading it again, on all ranks together.
#pragma once

#include <optional>

#include <freshet/options.hpp>

#include "engine/checkpoints/saver.hpp"
#include "engine/output/publisher.hpp"
#include "io/journal/writer.hpp"
#include "partition/generations.hpp"
#include "partition/writer.hpp"

namespace freshet {

// For ingest's thread.
class Checkpoints {
 public:
  // Where the inputs stand.
  struct Place {
    Bookmark graph;
    std::vector<Bookmark> streams;
    double least_weight;  // with which files are read
  };

  // Throws if the folder holds a checkpoint that this run is not to go on from, or cannot.
  Checkpoints(Group& group, RunOptions const& options, Writer& writer, Generations const& stores,
              Control& control, Publisher& publisher);

  // The folder's checkpoint, if there is one.
  [[nodiscard]] std::optional<Manifest> const& latest() const { return latest_; }
  [[nodiscard]] ClockHistory const& clock_history() const { return clock_history_; }
  // About the folder, and what loading did.
  [[nodiscard]] std::vector<std::string> const& notices() const { return notices_; }
  void add_notice(std::string notice) { notices_.push_back(std::move(notice)); }

  // ---- Before the stream, in this order.

  // Gives the writer the latest one as its starting graph. Returns the total of its heavy weights.
  double restore(double clock);
  // Returns whether --reset-clock-after took effect.
  bool reset_clock(Position position, double clock);
  // Replaces an earlier run's journal by a checkpoint, and starts this run's.
  void start_journal(Place place, bool is_wanted);

  // ---- With a journal.

  // Before the piece is delivered. `changes` are this rank's, unless they can be read again.
  void record(journal::Head const& head, ChangeBlock const* changes);

  // ---- Saving. Ingest's thread starts a save between two batches.

  struct State {
    bool is_due;
    bool is_under_way;
  };
  // Local. Throws Error if a save or the journal has failed.
  State poll();
  // Once none is under way on any rank. Does nothing if this position is saved already.
  void start_save(Place place) { start(std::move(place), false); }
  // Local, before every Snapshot::kChangesUnchecked changes. Waits if a save is too far behind.
  void keep_pace() {
    if (saver_.value().snapshot() != nullptr) wait_for_room();
  }
  // Waits for a save of this place, which replaces any that is under way, and the journal. So no live change
  // may have been read past it, and none may follow.
  void save_at_end(Place place);
  // Local. Ends the saving thread and the journal. What they have written stays.
  void abandon();

 private:
  void check_options(Manifest const& manifest) const;
  void start(Place place, bool ingest_waits);
  void wait_for_room();
  void collect();
  void remove_journal();

  Group& group_;
  RunOptions const& options_;
  Writer& writer_;
  Generations const& stores_;
  Control& control_;
  Publisher& publisher_;
  std::optional<CheckpointFolder> folder_;  // on rank 0
  std::optional<journal::Writer> journal_;  // likewise
  std::optional<Manifest> latest_;
  ClockHistory clock_history_;
  bool edited_ = false;  // the graph differs from the saved one of its position
  std::vector<std::string> notices_;
  Stopwatch since_saving_;
  Position saving_{};
  std::atomic<double> stood_still_ = 0;  // seconds, for the save under way
  std::atomic<std::uint64_t> saved_bytes_ = 0;
  std::vector<char> encoded_;
  std::optional<Saver> saver_;
};

// Throws Error: the run's checkpoint does not go with its options or inputs.
[[noreturn]] void refuse_checkpoint(RunOptions const& options, std::string const& reason);

}  // namespace freshet
