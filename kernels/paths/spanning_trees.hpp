// The rule for a spanning tree of each component. A vertex's cost is the root of its tree, and where two
// trees touch, the one whose root comes first in a random order takes the other over.
#pragma once

#include "kernels/paths/labels.hpp"
#include "kernels/paths/rules.hpp"

namespace freshet {

struct SpanningTrees : PlainRule {
  using Cost = VertexId;
  static constexpr bool kHasFasterSearch = true;

  SpanningTrees() : PlainRule(Heading::either) {}
  SpanningTrees(SpanningTrees const&) = delete;

  static std::optional<VertexId> root_cost(Round const& round, Owned v, bool /*is_new*/) {
    return round.id(v);
  }
  [[nodiscard]] bool is_less(VertexId a, VertexId b) const { return labels.precedes(a, b); }
  [[nodiscard]] bool are_alike(Vertex from, Vertex to) const { return costs[from] == costs[to]; }

  Labels labels;
  PerVertex<VertexId>& costs = labels.of;
};

}  // namespace freshet
