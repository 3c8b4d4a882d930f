// How each of a round's workers reads rows, in the round's mode.
#pragma once

#include <memory>

#include <freshet/kind.hpp>
#include <freshet/team.hpp>

#include "kernels/graph/aliases.hpp"
#include "kernels/graph/copy.hpp"
#include "kernels/graph/presence.hpp"
#include "partition/readers/exact_rows.hpp"

namespace freshet {

class Readers {
 public:
  // `log` is a tracker's. With `witness`, the edges that decide() gives are kept.
  Readers(Store const& store, int workers, ChangeLog::Reader const* log, Probe* probe, bool witness);

  [[nodiscard]] Mode mode() const { return mode_; }
  [[nodiscard]] std::optional<Copy> const& copy() const { return copy_; }
  [[nodiscard]] std::span<LoggedHalf const> changes() const { return changes_; }
  // The same in full, for a tracker that needs that.
  [[nodiscard]] std::span<Revision const> revisions() const { return revisions_; }
  [[nodiscard]] bool keeps_witness() const { return keeps_witness_; }

  // Null unless the round leaves out isolated vertices.
  [[nodiscard]] Presence* presence() const { return presence_.get(); }
  void drop_isolated() { presence_ = std::make_unique<Presence>(); }

  // ---- For a worker.

  Rows& rows(Worker worker);
  LiveRows& live(Worker worker) {
    own_[worker].has_read = true;
    return *own_[worker].live;
  }
  ExactRows& exact(Worker worker) { return *own_[worker].exact; }
  CopiedRows& copied(Worker worker) { return *own_[worker].copied; }
  Aliases& aliases(Worker worker) { return own_[worker].aliases; }
  // In any mode. A copy has no times.
  ValuedRow valued(Worker worker, Owned v, Side side);
  // The live edges that are decided at `u`: over all rows, every edge once.
  WeightedNeighbours decide(Worker worker, Owned u, bool with_weights = false);

  // ---- Between launches.

  void set_cover(Cover cover);
  // Reads exactly from now on, in a round without changes.
  void use_log();
  // Then: the round's changes are those up to `position`. False if the log has lost them.
  [[nodiscard]] bool take_changes(ChangeLog::Reader& log, Position position, bool as_revisions);
  void use_copy(Copy copy);
  void set_mode(Mode mode) { mode_ = mode; }
  // Whether the live graph has been read since the last call.
  bool take_has_read();
  void forget_decided();
  void for_each_decided(FunctionRef<void(Owned, Vertex, double weight)> visit);
  // Lets the writer free the rows that it has replaced.
  void unpin();
  // The same, and frees the copy and the witness.
  void release();

 private:
  struct Decided {
    Owned source;
    Vertex target;
    double weight;
  };
  struct Own {
    std::optional<LiveRows> live;
    std::optional<ExactRows> exact;
    std::optional<CopiedRows> copied;
    Aliases aliases;
    bool has_read = false;
    std::vector<Decided> decided;
    std::vector<ValuedHalf> copied_row;
  };

  PerWorker<Own> own_;
  bool keeps_witness_;
  Mode mode_ = Mode::live;
  Cover cover_;
  std::unique_ptr<Presence> presence_;
  std::optional<Copy> copy_;
  std::vector<LoggedHalf> changes_;
  std::vector<Revision> revisions_;
};

}  // namespace freshet
