#include "verify/graph.hpp"

#include <numeric>

#include <fmt/format.h>

namespace freshet::verify {

std::string Graph::spell(Edge const& edge) const {
  return fmt::format("{}{}{}", names[edge.source], directed ? "->" : "-", names[edge.target]);
}

Graph Allowed::least() const {
  Graph graph = steady;
  for (Doubt const& doubt : doubts) {
    if (doubt.lasting) graph.edges.push_back(doubt.edge());
  }
  return graph;
}

Graph Allowed::most() const {
  Graph graph = steady;
  for (Doubt const& doubt : doubts) graph.edges.push_back(doubt.edge());
  return graph;
}

Neighbours::Neighbours(Graph const& graph, Direction direction) : starts_(graph.size() + 1) {
  bool const mirror = graph.directed && direction == Direction::ignored;
  auto const for_each_step = [&](auto visit) {
    graph.for_each_arc(visit);
    if (mirror) graph.for_each_arc([&](Vertex from, Vertex to) { visit(to, from); });
  };
  for_each_step([&](Vertex from, Vertex) { ++starts_[from]; });
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  targets_.resize(starts_.back());
  for_each_step([&](Vertex from, Vertex to) { targets_[--starts_[from]] = to; });
  if (!mirror) return;

  // u->v and v->u are one edge.
  std::vector<Vertex> listed_by(size(), kNobody);
  std::size_t kept = 0;
  for (Vertex v = 0; v < size(); ++v) {
    auto const row = (*this)[v];
    starts_[v] = kept;
    for (Vertex const u : row) {
      if (listed_by[u] != v) targets_[kept++] = u;
      listed_by[u] = v;
    }
  }
  starts_.back() = kept;
}

std::vector<bool> ends_in(Graph const& graph) {
  std::vector<bool> ends(graph.size());
  for (Edge const& edge : graph.edges) ends[edge.source] = ends[edge.target] = true;
  return ends;
}

Search::Search(Neighbours const& neighbours, std::vector<Vertex> const& starts)
    : hops(neighbours.size(), kUnreached) {
  order.reserve(neighbours.size());
  auto const visit = [&](Vertex v, std::uint32_t distance) {
    if (reached(v)) return;
    hops[v] = distance;
    order.push_back(v);
  };
  for (Vertex const start : starts) visit(start, 0);
  for (std::size_t done = 0; done < order.size();) {
    Vertex const v = order[done++];
    for (Vertex const u : neighbours[v]) visit(u, hops[v] + 1);
  }
}

}  // namespace freshet::verify
