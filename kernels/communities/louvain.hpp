// Louvain's method on a small weighted graph, on one thread.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace freshet::communities {

using Node = std::uint32_t;

// Each node stands for a group of vertices. The edges within it show only in its volume.
struct SmallGraph {
  struct Half {
    Node neighbour;
    std::int64_t edges;
  };

  std::vector<std::int64_t> volumes;
  std::vector<std::size_t> offsets{0};
  std::vector<Half> halves;

  [[nodiscard]] Node size() const { return static_cast<Node>(volumes.size()); }
  [[nodiscard]] std::span<Half const> row(Node v) const {
    return std::span(halves).subspan(offsets[v], offsets[v + 1] - offsets[v]);
  }
  // Its row is the halves that were added since the node before.
  void add_node(std::int64_t volume) {
    volumes.push_back(volume);
    offsets.push_back(halves.size());
  }
};

// Each node's community, as a number below size(). The graph may be a part of one with `all_halves`.
std::vector<Node> louvain(SmallGraph const& graph, std::int64_t all_halves);

}  // namespace freshet::communities
