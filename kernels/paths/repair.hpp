// Mends a forest after a round's changes, working only around them. It keeps either distances from
// sources, or a spanning tree of each component.
//
// Every parent is shallower than its child, so there are no cycles. A deletion matters only if it takes
// a parent. The orphan then adopts another shallower neighbour, or else is lost, and orphans its own
// children. After that the lost vertices, and the ends of new edges, take the best that a neighbour
// offers and pass it on (Ramalingam and Reps, 1996). Exact because every row is read as it was at the
// round's position.
#pragma once

#include "kernels/graph/aliases.hpp"
#include "kernels/paths/labels.hpp"
#include "kernels/paths/tree.hpp"

namespace freshet {

class Repair {
 public:
  // With `labels`, any vertex may be a root, and an offer is better if its label comes earlier. Without,
  // only sources are roots, and an offer is better if it is nearer.
  Repair(Trees& trees, Labels* labels) : trees_(trees), labels_(labels) {}

  // Collective. False if it gave up, because a search from scratch is cheaper.
  [[nodiscard]] bool run(Round& round, FunctionRef<bool(Owned)> is_source);

  // The owned vertices whose place changed, some more than once.
  [[nodiscard]] std::vector<Owned> const& moved() const { return moved_; }
  // By how many this rank's roots grew.
  [[nodiscard]] std::int64_t new_roots() const { return new_roots_; }

 private:
  struct Place {
    VertexId label;
    std::int32_t depth;
  };
  // A ghost's new place, and, unless `heir` is -1, an owned vertex ahead of it that this concerns.
  struct Note {
    Vertex ghost;
    Owned heir;
    Place place;
  };

  [[nodiscard]] Place place(Vertex v) const {
    return {labels_ != nullptr ? labels_->of[v] : VertexId{}, trees_.depth[v]};
  }
  [[nodiscard]] bool improves(Place parent, Place child) const;
  void set(Vertex v, Place place);
  void attach(Owned v, Vertex parent, Place place);

  void admit_new_vertices(Round& round);
  void sort_changes(Round& round);
  bool adopt(Round& round, Owned v);
  void offer_new_edges(Round& round);
  void find_place(Round& round, Owned v, bool may_be_root);
  void offer(Owned v, Vertex parent, Place from);
  template <class Concerns, class Inherit>
  void announce(Round& round, Owned v, Concerns const& concerns, Inherit const& inherit);
  template <class Handle, class Inherit>
  bool settle(Round& round, Handle const& handle, Inherit const& inherit);

  Trees& trees_;
  Labels* labels_;
  std::optional<Mail<Note>> mail_;
  Aliases aliases_;
  std::vector<Owned> queue_;
  std::vector<Owned> moved_;
  std::vector<LoggedHalf> inserted_;
  double work_ = 0;  // halves read on this rank in this run
  double budget_ = 0;
  std::int64_t new_roots_ = 0;
};

}  // namespace freshet
