// Shortest cycles through edges, each in the graph at its own position: for u→v, a way back from v to u.
#pragma once

#include "kernels/paths/path_search.hpp"

namespace freshet::cycles {

struct CycleKeys {
  std::uint32_t length;
  bool ordered = false;
  std::optional<double> within{};

  // The key length=.
  static std::uint32_t read_length(Keys& keys);
};

class CycleSearch {
 public:
  struct Edge {
    Position position;
    Owned source;
    Vertex target;
    double time = kNoTime;
    double weight = 1;
  };

  explicit CycleSearch(CycleKeys const& keys)
      : keys_(keys), search_({keys.ordered ? &times_ : nullptr, keys.within}) {}

  // Local, in a round from scratch.
  void start(Round& round);
  // Local, before and after the searches of a later round.
  void open(Round& round);
  void close(Round& round);
  [[nodiscard]] ChangedEdges const& changed() const { return changed_; }

  // Collective. Calls `found(place, way back)` for each of this rank's edges that is on a cycle, in order.
  void run(Round& round, std::span<Edge const> edges, PathSearch::Found found);

 private:
  CycleKeys keys_;
  ChangedEdges changed_;
  MovingTimes times_;
  PathSearch search_;
  double arcs_ = 0;  // from this rank's vertices, roughly
  double cost_ = 0;  // of the round's searches so far, in halves
  std::optional<PerVertex<bool>> is_acyclic_;
};

}  // namespace freshet::cycles
