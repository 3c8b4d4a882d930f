// Who has a path to the targets of a `reach` result, or from its sources, in a moving graph.
#pragma once

#include <span>

#include <freshet/verify.hpp>

#include "verify/moving_graph.hpp"

namespace freshet::verify {

// Whether it has `from`, and those names or else the ones of `to`.
bool goes_forward(Claim const& claim);
std::vector<std::string> const& roots_of(Claim const& claim);

class ReachSet {
 public:
  // The graph must still be empty.
  ReachSet(Claim const& claim, MovingGraph const& graph);

  // After each advance. Adds the vertices that may have come or gone.
  void follow(std::span<MovingGraph::Change const> changes, std::vector<Vertex>& touched);

  [[nodiscard]] bool has(Vertex v) const { return graph_.has(v) && labels_[v] != kNone; }
  [[nodiscard]] bool is_root(Vertex v) const { return parents_[v] == v; }
  // Without time order.
  [[nodiscard]] double hops(Vertex v) const { return labels_[v]; }
  // The edge by which `parent`, one step nearer to a root, leads on to `v`.
  [[nodiscard]] std::optional<MovingGraph::Held> step(Vertex parent, Vertex v) const {
    return forward_ ? graph_.find(parent, v) : graph_.find(v, parent);
  }

 private:
  static constexpr double kNone = std::numeric_limits<double>::infinity();

  [[nodiscard]] double through(Vertex parent, std::optional<MovingGraph::Held> const& edge) const;
  void offer(Vertex parent, Vertex v);

  MovingGraph const& graph_;
  bool forward_;
  bool ordered_;
  std::vector<double>
      labels_;  // hops; or in time order the earliest arrival, with time reversed towards targets
  std::vector<Vertex> parents_;
  std::vector<Vertex> improved_;
};

}  // namespace freshet::verify
