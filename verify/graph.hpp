// The checkers' own lists of neighbours, and their one search.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/history.hpp>

namespace freshet::verify {

class Neighbours {
 public:
  enum class Direction { followed, ignored };

  Neighbours(Graph const& graph, Direction direction);

  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(starts_.size() - 1); }
  [[nodiscard]] std::span<Vertex const> operator[](Vertex v) const {
    return std::span(targets_).subspan(starts_[v], starts_[v + 1] - starts_[v]);
  }

 private:
  std::vector<std::size_t> starts_;
  std::vector<Vertex> targets_;
};

// By vertex, whether it is an end of an edge.
std::vector<bool> ends_in(Graph const& graph);

// A breadth-first search.
struct Search {
  static constexpr std::uint32_t kUnreached = std::numeric_limits<std::uint32_t>::max();

  Search(Neighbours const& neighbours, std::vector<Vertex> const& starts);

  [[nodiscard]] bool reached(Vertex v) const { return hops[v] != kUnreached; }

  std::vector<std::uint32_t> hops;  // by vertex
  std::vector<Vertex> order;        // those reached, nearest first
};

}  // namespace freshet::verify
