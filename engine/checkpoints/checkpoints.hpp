// Saving the graph and journalling its changes, and loading it again, on all ranks together.
#pragma once

#include <optional>

#include <freshet/options.hpp>

#include "engine/checkpoints/alert_gate.hpp"
#include "engine/checkpoints/saver.hpp"
#include "engine/control/task.hpp"
#include "engine/output/publisher.hpp"
#include "engine/sources/streams.hpp"
#include "io/journal/writer.hpp"
#include "kernels/rounds/plan.hpp"
#include "partition/generations.hpp"
#include "partition/writer.hpp"

namespace freshet {

// Collective. That of the checkpoint which the run is to go on from. Nothing if there is none, or if it is
// damaged, which Checkpoints will say.
std::optional<Manifest> peek_at_checkpoint(Group& group, RunOptions const& options);

// For ingest's thread. As a task it starts a save when one is due, which goes on beside ingest.
class Checkpoints final : public Task {
 public:
  // Throws if the folder holds a checkpoint that this run is not to go on from, or cannot.
  Checkpoints(Group& group, RunOptions const& options, Writer& writer, Generations const& stores,
              Streams& streams, Control& control, Publisher& publisher);

  // The folder's checkpoint, if there is one.
  [[nodiscard]] std::optional<Manifest> const& latest() const { return latest_; }
  [[nodiscard]] std::vector<ClockReset> const& clock_resets() const { return clock_resets_; }
  // About the folder, and what loading did.
  [[nodiscard]] std::vector<std::string> const& notices() const { return notices_; }
  void add_notice(std::string notice) { notices_.push_back(std::move(notice)); }

  // ---- Before the stream, in this order.

  // Local, on rank 0.
  void wait_for_alerts_of(AlertKeeper& keeper) { gate_.emplace(keeper, control_, publisher_); }
  // Local. Each save calls that at its own position.
  void ask_for_memories(std::function<std::vector<FutureMemory>(Instant)> ask) {
    ask_for_memories_ = std::move(ask);
  }
  // Local. Gives an analysis what one of its label and kind had learnt by the latest checkpoint, if there was
  // one. Then returns how long that one's file of rows was.
  [[nodiscard]] std::optional<std::uint64_t> recall(AnalysisPlan const& plan) const;
  // Gives the writer the latest one as its starting graph. Returns the total of its heavy weights.
  double restore(double clock);
  // Returns whether --reset-clock-after took effect.
  bool reset_clock(Position position, double clock);
  // Replaces an earlier run's journal by a checkpoint, and starts this run's: for live changes, or else
  // for the batches of files alone, or none.
  void start_journal(bool for_live_changes, bool for_files);

  // ---- During the stream.

  // Before the piece that the feed has fetched is delivered: writes its changes to the journal, if there is
  // one and they cannot be read again.
  void journal(Feed& feed);
  // Before the analyses see a batch: if it is of a file, notes in the journal how far that has come.
  void journal_batch(Position base, Position end);
  // Local. An analysis that learns has been added, so what the checkpoint has under its label is not its own.
  void outdate() { edited_ = true; }
  // Throws Error if a save or the journal has failed.
  State poll() override;
  // Kafka's offsets are known only at the end of a piece.
  bool run(BatchEnd const& end) override {
    if (end.backlog != Backlog::live_changes) start(false);
    return end.backlog == Backlog::live_changes;
  }
  // Local, before every Snapshot::kChangesUnchecked changes. Waits if a save is too far behind.
  void keep_pace() {
    if (saver_.value().snapshot() != nullptr) wait_for_saver();
  }
  // Between two batches. Waits for a save of this position, which replaces any that is under way, and the
  // journal. So no live change may have been read past it, and none may follow.
  void save_at_end();
  // Local. Ends the saving thread and the journal. What they have written stays.
  void abandon();

 private:
  void check_options(Manifest const& manifest) const;
  [[nodiscard]] Position finished() const { return writer_.store().progress.finished(); }
  void store_reading();
  void start(bool ingest_waits);
  void wait_for_saver();
  void collect();
  void remove_journal();

  Group& group_;
  RunOptions const& options_;
  Writer& writer_;
  Generations const& stores_;
  Streams& streams_;
  Control& control_;
  Publisher& publisher_;
  std::optional<CheckpointFolder> folder_;  // on rank 0
  std::optional<journal::Writer> journal_;  // likewise
  std::optional<Manifest> latest_;
  std::vector<ClockReset> clock_resets_;
  std::optional<AlertGate> gate_;  // on rank 0
  std::function<std::vector<FutureMemory>(Instant)> ask_for_memories_;
  bool journals_live_changes_ = false;
  bool journals_files_ = false;
  Position journalled_{};
  std::optional<std::size_t> described_stream_;  // the latest whose reading the manifest is known to have
  bool edited_ = false;                          // the graph differs from the saved one of its position
  std::vector<std::string> notices_;
  Stopwatch since_saving_;
  Position saving_{};
  std::atomic<double> stood_still_ = 0;  // seconds, for the save under way
  std::atomic<std::uint64_t> saved_bytes_ = 0;
  std::vector<char> encoded_;
  std::optional<Saver> saver_;
};

}  // namespace freshet
