// Gives each of a round's workers its reader of rows, and holds what the round's mode reads from: a tracker's
// changes, or a copy. Built-in kernels reach it by Round::readers().
#pragma once

#include <memory>

#include <freshet/kind.hpp>
#include <freshet/team.hpp>

#include "kernels/graph/aliases.hpp"
#include "kernels/graph/copy.hpp"
#include "kernels/graph/presence.hpp"
#include "kernels/rounds/round_options.hpp"
#include "partition/readers/exact_rows.hpp"

namespace freshet {

class Readers {
 public:
  Readers(Store const& store, RoundOptions const& options);

  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] std::optional<Copy> const& copy() const { return copy_; }
  // The halves that came and went since a tracker's last round, in order.
  [[nodiscard]] std::span<LoggedHalf const> changes() const { return changes_; }
  // Its changes with their values and positions. Empty unless its Needs ask for those.
  [[nodiscard]] std::span<Revision const> revisions() const { return revisions_; }
  // For one whose Needs ask for it.
  [[nodiscard]] Tape::Reader& tape() const { return *tape_; }
  // The vertices of ignore=. Rows and changes are without their edges, and the tape is not.
  [[nodiscard]] NameSet const& ignored() const { return ignored_; }
  [[nodiscard]] Store const& store() const { return store_; }
  // Whether the edges that decide() gives are kept.
  [[nodiscard]] bool keeps_witness() const { return keeps_witness_; }

  // Null unless the round leaves out isolated vertices.
  [[nodiscard]] Presence* presence() const { return presence_.get(); }
  void drop_isolated() { presence_ = std::make_unique<Presence>(); }

  // ---- For a worker.

  // The reader for the round's mode. The next three give that of one mode, without virtual calls.
  Rows& rows(Worker worker);
  LiveRows& live(Worker worker) {
    workers_[worker].has_read = true;
    return *workers_[worker].live;
  }
  ExactRows& exact(Worker worker) { return *workers_[worker].exact; }
  CopiedRows& copied(Worker worker) { return *workers_[worker].copied; }
  Aliases& aliases(Worker worker) { return workers_[worker].aliases; }
  // A row with its weights and times, in any mode. A copy has no times.
  ValuedRow valued(Worker worker, Owned v, Side side);
  // The live edges whose primary half is at `u`, so that a pass over all rows decides every edge once. They
  // join the witness, and count for which vertices are present.
  WeightedNeighbours decide(Worker worker, Owned u, bool with_weights = false);

  // ---- Between launches.

  // The round has moved on to a position that has these vertices.
  void set_cover(Cover cover);
  // Begins a tracked round, as yet without changes.
  void use_log();
  // Makes the log's entries up to `position` that round's changes. Returns false if the log has lost them.
  [[nodiscard]] bool take_changes(ChangeLog::Reader& log, Position position, bool as_revisions);
  void use_copy(Copy copy);
  void set_mode(Mode mode) { mode_ = mode; }
  // Whether the live graph has been read since the last call.
  bool take_has_read();
  // The edges that decide() has given are the witness of a live round.
  void forget_decided();
  void for_each_decided(FunctionRef<void(Owned, Vertex, double weight)> visit);
  // Lets the writer free the rows that it has replaced.
  void unpin();
  // Unpins, and frees the copy and the witness.
  void release();

 private:
  struct Decided {
    Owned source;
    Vertex target;
    double weight;
  };
  struct WorkerState {
    std::optional<LiveRows> live;
    std::optional<ExactRows> exact;
    std::optional<CopiedRows> copied;
    Aliases aliases;
    bool has_read = false;
    std::vector<Decided> decided;
    std::vector<ValuedHalf> copied_row;
  };

  void mark_ignored(Cover cover);

  Store const& store_;
  Tape::Reader* tape_;
  NameSet const& ignored_;
  PerVertex<bool> is_ignored_;
  PerWorker<WorkerState> workers_;
  bool keeps_witness_;
  Mode mode_ = Mode::live;
  Cover cover_;
  std::unique_ptr<Presence> presence_;
  std::optional<Copy> copy_;
  std::vector<LoggedHalf> changes_;
  std::vector<Revision> revisions_;
};

}  // namespace freshet
