// Changes a rank's store. One thread calls it, and it shares large steps out among the rank's writers.
//
// Changes are staged a block at a time, which turns names into indices, and then applied a batch at a
// time. Both steps prefetch far ahead, also across the ends of batches, so small batches stay cheap.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include <freshet/types.hpp>

#include "partition/stager.hpp"
#include "partition/tape.hpp"

namespace freshet {

class Generations;

class Writer {
 public:
  struct Applied {
    Position position;
    std::optional<Owned> row;  // none for the deletion of an edge whose end is unknown
  };

  // With a window, edges expire that long after their time.
  explicit Writer(Store& store, std::optional<Window> const& window = {}, int threads = 1);

  // The rank's writers, which the caller may use for other work between two steps.
  [[nodiscard]] ForkJoin& threads() { return threads_; }

  // Says which of the edges' times to keep. Call it before anything is loaded. A window keeps the latest
  // anyway.
  void keep(KeptTimes times);
  [[nodiscard]] KeptTimes kept() const { return rules_.kept; }
  // Says how an edge's insertions give its weight. Call it before anything is loaded, or between two batches
  // if the earlier rule has given the same weights so far.
  void weigh_by(Repeat repeat);
  [[nodiscard]] Repeat repeat() const { return rules_.repeat; }
  // Call it before applying changes that may give an edge a weight, though they carry none.
  void expect_weights() { rules_.store->weighted.store(true, std::memory_order_relaxed); }

  // Adds to the starting graph, before any reader starts.
  void load(ChangeBlock const& block);
  // Ends the starting graph, which stands at `position` after changes that did `counts`.
  void finish_loading(Position position = {}, double clock = kNoClock, Counts const& counts = {});

  // Queues changes that each have an end on this rank. A change's position is `base` + its index + 1.
  // Stage blocks in stream order, and more only once all that was staged before them is applied.
  void stage(ChangeBlock const& block, Position base);

  // A *rise* is a position at which the clock went up. While a reader follows positions, each rank needs
  // those among all ranks' staged changes, in order, so that an expiry gets the position of its cause.
  [[nodiscard]] bool needs_rises() const { return rules_.followed.positions; }
  void stage_rises(std::vector<Instant> rises);

  // A batch is begun, then applied in one or more steps, then finished with the clock at its end.
  void begin(Position end);
  void apply_until(Position position);
  void finish(double clock = kNoClock);
  // Applies the next staged half of that lane, or else of another, for those who want to look in between.
  std::optional<Applied> apply_one_half(int first_lane = 0);

  // ---- Between two batches.

  // The log keeps what follows for the reader of that number; see ChangeLog::admit. The first starts it.
  void admit_reader(int reader, Needs needs = {}, bool holds = false);
  // The tape keeps what follows `position` for the reader that this returns. Unless that `holds` the tape, it
  // has the log's limit.
  std::shared_ptr<Tape::Reader> admit_to_tape(Position position, bool holds);
  [[nodiscard]] Tape& tape() { return tape_; }
  // Frees one of the two logs. Call it once its last reader has gone.
  void end_log(bool with_revisions);
  // Keeps a snapshot of the current store exact, until it is called with null.
  void serve(Snapshot* snapshot);
  // Restores has_repeated_event() from a checkpoint, before any reader starts.
  void set_repeated_event(bool has_one) {
    for (Lane& lane : lanes_) lane.totals.has_repeated_event = has_one;
  }
  // Unsets the clock, and lets the edges with a time past `horizon` expire. Call it before any reader starts.
  void expire_after(double horizon);

  // Starts the next store or goes on with it; see Renumbering::advance.
  bool renumber(std::int64_t halves);
  // Once that has returned true on every rank, at one position: goes on in the new store. Returns all that
  // it has no more use for, which takes a while to free.
  std::shared_ptr<void> move_on(Generations& generations);

  [[nodiscard]] Store const& store() const { return *rules_.store; }
  [[nodiscard]] Cover cover() const { return cover_; }
  // The owned vertices that have an edge. They are counted only under a window, or if the others are dropped.
  [[nodiscard]] std::uint64_t connected() const { return totals().connected; }
  // Whether an event has come for an edge that was there, and whether any other insertion has brought
  // such an edge another weight.
  [[nodiscard]] bool has_repeated_event() const { return totals().has_repeated_event; }
  [[nodiscard]] bool has_replaced_weight() const { return totals().has_replaced_weight; }
  [[nodiscard]] Counts counts() const { return totals().counts; }
  [[nodiscard]] std::uint64_t edges() const { return totals().edges; }  // whose primary half is here

 private:
  // Calls `work(lane)` for each lane: on all writers, if the `changes` of all ranks are enough to pay for
  // that.
  template <class Work>
  void in_lanes(std::uint64_t changes, Work const& work);
  [[nodiscard]] Lane::Totals totals() const;
  void end_step();
  void list_repeats();
  void renumber_staged(Renumbering& renumbering);

  LaneRules rules_;
  std::vector<Lane> lanes_;
  ForkJoin threads_;
  Stager stager_;
  std::unique_ptr<Renumbering> renumbering_;
  Tape tape_;
  Position applied_{};
  Cover cover_;  // at the last batch's end
};

}  // namespace freshet
