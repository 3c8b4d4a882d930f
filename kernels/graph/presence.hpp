// Under --drop-isolated: which of a rank's owned vertices have an edge in the graph that a round is about.
#pragma once

#include <atomic>
#include <span>
#include <vector>

#include <freshet/function_ref.hpp>
#include <freshet/rows.hpp>

namespace freshet {

class Round;

class Presence {
 public:
  // True for all, until the round's graph is known.
  [[nodiscard]] bool has(Vertex v) const { return !known_ || v.is_ghost() || halves_[v] > 0; }

  // Call it when the round has moved on to another position.
  void forget(Cover cover);
  void set(Round& round, FunctionRef<bool(Owned)> has_edge);

  // ---- On the live graph.

  // Notes that these edges were decided. Any worker may call it.
  void mark(Owned u, Neighbours targets) {
    for (Vertex const v : targets) std::atomic_ref(decided_[v]).store(1, std::memory_order_relaxed);
    if (!targets.empty()) std::atomic_ref(decided_[u]).store(1, std::memory_order_relaxed);
    if (!has_decided_.load(std::memory_order_relaxed)) has_decided_.store(true, std::memory_order_relaxed);
  }
  void unmark();
  // Collective, after a pass. The vertices are the ends of the edges that it decided. If it decided none and
  // nothing is known yet, they are those whose rows are not empty now.
  void settle(Round& round);

  // ---- For a tracker.

  // Counts each vertex's edges from its rows, for a round from scratch.
  void count(Round& round);
  // Updates those counts by the round's changes.
  void follow(Round& round);
  // Of the vertices that those touch: the ones that had no edge before, and the ones that have none now.
  [[nodiscard]] std::span<Owned const> came() const { return came_; }
  [[nodiscard]] std::span<Owned const> went() const { return went_; }
  // For a tracker that needs positions: tells when each of those that are `wanted` came and went, in order
  // for each.
  void replay(Round& round, FunctionRef<bool(Owned)> wanted,
              FunctionRef<void(Owned, Instant, bool has_come)> visit) const;
  [[nodiscard]] std::int64_t isolated() const { return halves_.cover().owned - connected_; }

 private:
  bool known_ = false;
  PerVertex<std::uint32_t> halves_;   // for a tracker their number, and otherwise whether there are any
  PerVertex<std::uint32_t> decided_;  // all 0 but during a pass, or follow()
  std::atomic<bool> has_decided_ = false;
  std::int64_t connected_ = 0;
  std::vector<Owned> came_;
  std::vector<Owned> went_;
};

}  // namespace freshet
