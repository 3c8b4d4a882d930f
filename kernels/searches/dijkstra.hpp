// Dijkstra's search on a gathered copy with lengths, for one worker. It costs only as much as it reaches.
#pragma once

#include <limits>
#include <queue>

#include "kernels/graph/gathered.hpp"

namespace freshet::searches {

using Node = Gathered::Node;

class Dijkstra {
 public:
  explicit Dijkstra(Gathered const& graph) : graph_(graph), distance_(graph.size(), kFar) {}

  // Returns the vertices that it reaches, the nearest first.
  std::span<Node const> search(Node source) {
    for (Node const v : order_) distance_[v] = kFar;
    order_.clear();
    for (queue_.push({distance_[source] = 0, source}); !queue_.empty();) {
      auto const [distance, u] = queue_.top();
      queue_.pop();
      if (distance > distance_[u]) continue;
      order_.push_back(u);
      for (double const* length = graph_.lengths(u).data(); Node const v : graph_.row(u)) {
        if (double const further = distance + *length++; further < distance_[v])
          queue_.push({distance_[v] = further, v});
      }
    }
    return order_;
  }

  [[nodiscard]] double distance(Node v) const { return distance_[v]; }

 private:
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  struct Entry {
    double distance;
    Node vertex;
    bool operator<(Entry const& other) const { return distance > other.distance; }
  };

  Gathered const& graph_;
  std::vector<double> distance_;
  std::vector<Node> order_;
  std::priority_queue<Entry> queue_;
};

}  // namespace freshet::searches
