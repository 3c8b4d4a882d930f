// One of Louvain's upper levels, whose *nodes* are the communities that the level below left.
//
// The graph of the nodes can have as many edges as the graph itself. So it is never held, but worked out from
// the rows for one slice of the nodes at a time. All methods are collective.
#pragma once

#include "kernels/communities/partition.hpp"

namespace freshet::communities {

// The edges from a node to the other nodes of a community.
struct Link {
  VertexId node;
  VertexId community;
  std::int64_t edges;
  std::int64_t volume;  // the community's
};

class Level {
 public:
  explicit Level(Partition& partition);

  // If the graph of the nodes has at most `most_edges`, clusters it on one rank and returns true.
  bool cluster_gathered(std::uint64_t most_edges);
  // Otherwise: moves nodes to neighbouring communities. Returns whether the modularity rose.
  bool move_nodes();

 private:
  // One of `count` random parts of the nodes.
  struct Slice {
    std::uint32_t count;
    std::uint64_t seed = 0;
    std::uint32_t index = 0;
  };
  struct Scratch {
    Community node;
    SparseSums<Community> edges;
    std::vector<Link> links;
  };

  [[nodiscard]] std::vector<Owned> members_of(Slice slice) const;
  std::vector<Link> links_from(std::span<Owned const> members);
  void choose_home(std::span<Link const> links);
  void move_home(std::span<Owned const> members);

  Partition& partition_;
  Round& round_;
  PerVertex<Community> nodes_;
  std::vector<Owned> members_;  // the owned vertices that have edges, node by node
  // Of the nodes that are owned here, by their number:
  std::vector<std::int64_t> volumes_;
  std::vector<VertexId> homes_;  // their communities
  std::uint32_t slices_;         // so many that a slice's links take memory by vertices
  PerWorker<Scratch> scratch_;
};

}  // namespace freshet::communities
