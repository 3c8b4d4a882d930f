// Dijkstra's search on a gathered copy with lengths, for one worker. It costs only as much as it reaches.
#pragma once

#include <limits>

#include "kernels/graph/gathered.hpp"

namespace freshet::searches {

using Node = Gathered::Node;

class Dijkstra {
 public:
  explicit Dijkstra(Gathered const& graph)
      : graph_(graph),
        distance_(graph.size(), kFar),
        heap_(graph.size() + kChildren, kNoEntry),
        place_(graph.size()) {}

  // Returns the vertices that it reaches, the nearest first.
  std::span<Node const> search(Node source) {
    for (Node const v : order_) distance_[v] = kFar;
    order_.clear();
    for (sift_up(waiting_++, {distance_[source] = 0, source}); waiting_ > 0;) {
      auto const [distance, u] = pop();
      order_.push_back(u);
      for (double const* length = graph_.lengths(u).data(); Node const v : graph_.row(u)) {
        double const further = distance + *length++;
        if (further < distance_[v])
          sift_up(std::exchange(distance_[v], further) == kFar ? waiting_++ : place_[v], {further, v});
      }
    }
    return order_;
  }

  [[nodiscard]] double distance(Node v) const { return distance_[v]; }

 private:
  struct Entry {
    double distance;
    Node vertex;
  };
  static constexpr double kFar = std::numeric_limits<double>::infinity();
  static constexpr Entry kNoEntry{kFar, 0};
  static constexpr std::size_t kChildren = 4;

  void put(std::size_t at, Entry entry) { heap_[at] = entry, place_[entry.vertex] = static_cast<Node>(at); }

  void sift_up(std::size_t at, Entry entry) {
    for (; at > 0 && entry.distance < heap_[(at - 1) / kChildren].distance; at = (at - 1) / kChildren)
      put(at, heap_[(at - 1) / kChildren]);
    put(at, entry);
  }

  // The gap sinks to a leaf without a branch on the distances, and the last entry rises from there.
  Entry pop() {
    Entry const nearest = heap_[0];
    Entry const last = std::exchange(heap_[--waiting_], kNoEntry);
    auto const nearer = [&](std::size_t a, std::size_t b) {
      return a + (b - a) * static_cast<std::size_t>(heap_[b].distance < heap_[a].distance);
    };
    std::size_t gap = 0;
    for (std::size_t first = 1; first < waiting_; first = kChildren * gap + 1) {
      std::size_t const child = nearer(nearer(first, first + 1), nearer(first + 2, first + 3));
      put(std::exchange(gap, child), heap_[child]);
    }
    if (waiting_ > 0) sift_up(gap, last);
    return nearest;
  }

  Gathered const& graph_;
  std::vector<double> distance_;
  std::vector<Node> order_;
  std::vector<Entry> heap_;  // has kNoEntry past those that wait
  std::size_t waiting_ = 0;
  std::vector<Node> place_;  // in there
};

}  // namespace freshet::searches
