// Keeps a tracker's communities connected, by a spanning tree of each.
//
// A vertex that moves leaves its tree. Lost vertices join the tree of their community wherever they touch it.
// Those that cannot have come apart from it, and each piece becomes a community.
#pragma once

#include "kernels/communities/partition.hpp"
#include "kernels/paths/mender.hpp"
#include "kernels/paths/spanning_trees.hpp"

namespace freshet::communities {

// All methods are collective.
class Forest {
 public:
  // For communities that are connected, each with its leader as the root.
  Forest(Partition& partition, PerVertex<VertexId> const& leaders);

  // After a round's changes and the moves that followed them. False if it is to be made anew.
  [[nodiscard]] bool mend(std::span<Owned const> moved);

 private:
  // As for components, over the edges within communities.
  struct Rule : SpanningTrees {
    using Edge = bool;  // whether it is one of those
    static constexpr bool kHasFasterSearch = false;

    explicit Rule(Partition const& given) : partition(given) {}

    [[nodiscard]] std::optional<VertexId> root_cost(Round const& round, Owned v, bool is_new) const {
      return is_new || splits ? std::optional(round.id(v)) : std::nullopt;
    }
    static std::optional<VertexId> extend(VertexId root, bool is_within) {
      return is_within ? std::optional(root) : std::nullopt;
    }
    template <class Visit>
    std::size_t for_row(Round& round, Worker worker, Owned v, Way /*way*/, Visit const& visit) const {
      Neighbours const neighbours = round.rows(worker).adjacent(v);
      for (Vertex const u : neighbours) visit(u, partition.of(u) == partition.of(v));
      return neighbours.size();
    }
    // A community is connected before the changes, and whoever joins it looks around. So no new edge counts.
    template <class Visit>
    static void for_edge(Round& /*round*/, LoggedHalf const& /*half*/, Visit const& /*visit*/) {}
    static EdgeChange<bool> change_of(LoggedHalf const& half) { return {!half.inserted}; }

    Partition const& partition;
    bool splits = false;  // lost vertices may be roots
  };

  bool split_off(std::span<Owned const> apart);

  Partition& partition_;
  Round& round_;
  Rule rule_;
  Mender<Rule> mender_{rule_};
};

}  // namespace freshet::communities
