// How many edges the shortest way back from a new edge's target to its source has, in a moving graph.
#pragma once

#include <array>
#include <cmath>

#include <freshet/verify.hpp>

#include "verify/moving_graph.hpp"

namespace freshet::verify {

// By a claim's length=, ordered= and within=. Throws Settled once its searches have taken about a minute.
class WaysBack {
 public:
  WaysBack(Claim const& claim, MovingGraph const& graph);

  // 0 if none is short enough. The edge must be there.
  std::int64_t hops(Vertex source, Vertex target);
  [[nodiscard]] bool is_near(double weight, double of_new_edge) const {
    return !within_ || std::abs(weight - of_new_edge) <= *within_ * std::abs(of_new_edge);
  }

 private:
  std::int64_t from_both_ends(Vertex from, Vertex to, double weight);
  std::int64_t in_time_order(Vertex from, Vertex to, MovingGraph::Held const& edge);
  void spend(std::size_t steps);

  MovingGraph const& graph_;
  std::int64_t length_;
  bool is_ordered_;
  std::optional<double> within_;
  // The latest search that has met each vertex, from each end.
  std::array<std::vector<std::uint64_t>, 2> seen_in_;
  std::uint64_t searches_ = 0;
  std::uint64_t steps_ = 0;
};

}  // namespace freshet::verify
