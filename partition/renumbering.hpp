// Builds a rank's next store, without the isolated vertices, a few rows after each batch.
//
// Ingest goes on in the old store. A half that changes in a row that has been copied is copied again. The new
// store keeps every owned vertex that has an edge at the end of any batch meanwhile, so whichever ghost
// another rank keeps, its owner knows it.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "partition/expiries.hpp"

namespace freshet {

// Only the first writer calls it, except that each lane calls note().
class Renumbering {
 public:
  // `share` of the old store's vertices have an edge. It `expires` edges under a window.
  Renumbering(Store const& old, double share, bool expires);

  // Remembers a half that is about to change, so that the next advance() copies it again.
  void note(Owned row, Vertex neighbour, Side side, int lane) {
    notes_[lane].changed.push_back({row, neighbour, side});
  }
  // Between two batches: takes in their changes, and copies about so many more halves. Returns whether the
  // new store now has the old one's edges.
  bool advance(std::int64_t halves);
  // After that, under a window: the old store has no half of that time or earlier. Their entries would
  // otherwise all come due in the new store's first batch.
  void forget_until(double horizon);

  // A vertex's new index. keep() gives it one if it has none.
  [[nodiscard]] std::optional<Vertex> find(Vertex v) const;
  Vertex keep(Vertex v);

  std::shared_ptr<Store> next;
  std::vector<Expiries> next_expiries;  // for each lane

 private:
  struct Changed {
    Owned row;
    Vertex neighbour;
    Side side;
  };
  struct alignas(kCacheLine) Notes {
    std::vector<Changed> changed;
  };

  [[nodiscard]] std::int32_t& place(Vertex v) const {
    return v.is_ghost() ? ghosts_[~v.index] : owned_[v.index];
  }
  Expiries& expiries_of(Owned row) { return next_expiries[next->options.lanes.of(row)]; }
  void copy_half(Changed const& half);
  std::uint32_t copy_row(Owned v, Side side);

  Store const& old_;
  bool expires_;
  StableArray<std::int32_t> owned_;  // kMostVertices more than the new index, or 0
  StableArray<std::int32_t> ghosts_;
  std::int32_t copied_ = 0;   // rows
  std::vector<Notes> notes_;  // of each lane
};

}  // namespace freshet
