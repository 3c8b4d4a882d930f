// The checkers' own graphs: lists of edges, the set of graphs that a span allows, and one search.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace freshet::verify {

using Vertex = std::uint32_t;
inline constexpr Vertex kNobody = std::numeric_limits<Vertex>::max();

struct Edge {
  Vertex source = 0;
  Vertex target = 0;
  double weight = 1;
};

// What tells one edge from another.
enum class Ends : std::uint64_t {};

constexpr Ends ends_of(Vertex source, Vertex target, bool directed) {
  if (!directed && source > target) return ends_of(target, source, directed);
  return Ends{std::uint64_t{source} << 32 | target};
}

// An undirected edge is listed once, either way round.
struct Graph {
  bool directed = false;
  std::vector<std::string_view> names;
  std::vector<Edge> edges;

  [[nodiscard]] Vertex size() const { return static_cast<Vertex>(names.size()); }
  [[nodiscard]] Ends ends(Edge const& edge) const { return ends_of(edge.source, edge.target, directed); }
  [[nodiscard]] std::string spell(Edge const& edge) const;

  // Calls visit(from, to) for each way that an edge can be followed.
  template <class Visit>
  void for_each_arc(Visit visit) const {
    for (Edge const& edge : edges) {
      visit(edge.source, edge.target);
      if (!directed) visit(edge.target, edge.source);
    }
  }
};

// An edge that came, went or changed its weight within a span.
struct Doubt {
  Vertex source = 0;
  Vertex target = 0;
  bool lasting = false;         // it was present throughout, so only its weight is in doubt
  std::vector<double> weights;  // all that it had

  [[nodiscard]] Edge edge() const { return {source, target, weights.front()}; }
};

// The graphs that a span of positions allows: the steady edges, and any choice about each doubt.
struct Allowed {
  Graph steady;
  std::vector<Doubt> doubts;

  [[nodiscard]] Graph least() const;  // the edges that all of them have
  [[nodiscard]] Graph most() const;   // the edges that any of them has
};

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

// A breadth-first search.
struct Search {
  static constexpr std::uint32_t kUnreached = std::numeric_limits<std::uint32_t>::max();

  Search(Neighbours const& neighbours, std::vector<Vertex> const& starts);

  [[nodiscard]] bool reached(Vertex v) const { return hops[v] != kUnreached; }

  std::vector<std::uint32_t> hops;  // by vertex
  std::vector<Vertex> order;        // those reached, nearest first
};

}  // namespace freshet::verify
