// Moves nodes, contracts the communities and clusters that graph in turn (Blondel and others, 2008), and
// moves the nodes again on the way back. Every move is a strict gain, so it ends.
#include "kernels/communities/louvain.hpp"

#include <algorithm>
#include <deque>
#include <numeric>
#include <random>
#include <utility>

#include "kernels/communities/modularity.hpp"

namespace freshet::communities {
namespace {

using Labels = std::vector<Node>;

Labels each_alone(SmallGraph const& graph) {
  Labels labels(graph.size());
  std::iota(labels.begin(), labels.end(), 0);
  return labels;
}

std::vector<std::int64_t> volumes_of(SmallGraph const& graph, Labels const& labels) {
  std::vector<std::int64_t> volumes(graph.size());
  for (Node v = 0; v < graph.size(); ++v) volumes[labels[v]] += graph.volumes[v];
  return volumes;
}

// Numbers the communities from 0, and returns their graph.
SmallGraph contract(SmallGraph const& graph, Labels& labels) {
  Node const none = graph.size();
  Labels numbers(graph.size(), none);
  Labels next_member(graph.size());
  Labels last_member;
  for (Node v = 0; v < graph.size(); ++v) {
    Node& number = numbers[labels[v]];
    if (number == none) {
      number = static_cast<Node>(last_member.size());
      last_member.push_back(none);
    }
    labels[v] = number;
    next_member[v] = std::exchange(last_member[number], v);
  }

  SmallGraph coarse;
  SparseSums<Node> edges;
  edges.resize(last_member.size());
  for (Node const last : last_member) {
    std::int64_t volume = 0;
    for (Node v = last; v != none; v = next_member[v]) {
      volume += graph.volumes[v];
      for (SmallGraph::Half const& half : graph.row(v)) {
        if (labels[half.neighbour] != labels[v]) edges.add(labels[half.neighbour], half.edges);
      }
    }
    edges.drain([&](Node other, std::int64_t count) { coarse.halves.push_back({other, count}); });
    coarse.add_node(volume);
  }
  return coarse;
}

class Louvain {
 public:
  explicit Louvain(std::int64_t halves) : halves_(halves) {}

  Labels cluster(SmallGraph const& graph) {
    Labels labels = each_alone(graph);
    move_nodes(graph, labels);
    SmallGraph const coarse = contract(graph, labels);
    if (coarse.size() == graph.size()) return labels;
    Labels const above = cluster(coarse);
    for (Node& label : labels) label = above[label];
    move_nodes(graph, labels);
    return labels;
  }

  // The modularity, but for a constant.
  [[nodiscard]] double score(SmallGraph const& graph, Labels const& labels) const {
    std::int64_t inside = 0;
    for (Node v = 0; v < graph.size(); ++v) {
      for (SmallGraph::Half const& half : graph.row(v))
        inside += labels[half.neighbour] == labels[v] ? half.edges : 0;
    }
    Wide squares = 0;
    for (std::int64_t const volume : volumes_of(graph, labels)) squares += Wide{volume} * volume;
    return modularity(inside, squares, halves_);
  }

 private:
  // Visits every node in random order, and then again those that a neighbour has left behind.
  void move_nodes(SmallGraph const& graph, Labels& labels) {
    std::vector<std::int64_t> volumes = volumes_of(graph, labels);
    Labels order = each_alone(graph);
    std::ranges::shuffle(order, random_);
    std::deque<Node> queue(order.begin(), order.end());
    std::vector<bool> queued(graph.size(), true);
    SparseSums<Node> edges;
    edges.resize(graph.size());
    for (; !queue.empty(); queue.pop_front()) {
      Node const v = queue.front();
      queued[v] = false;
      for (SmallGraph::Half const& half : graph.row(v)) edges.add(labels[half.neighbour], half.edges);
      Node best = labels[v];
      volumes[best] -= graph.volumes[v];
      Wide most = gain(edges[best], graph.volumes[v], volumes[best], halves_);
      edges.drain([&](Node other, std::int64_t count) {
        Wide const joining = gain(count, graph.volumes[v], volumes[other], halves_);
        if (joining <= most) return;
        best = other;
        most = joining;
      });
      volumes[best] += graph.volumes[v];
      if (std::exchange(labels[v], best) == best) continue;
      for (SmallGraph::Half const& half : graph.row(v)) {
        if (labels[half.neighbour] == best || queued[half.neighbour]) continue;
        queued[half.neighbour] = true;
        queue.push_back(half.neighbour);
      }
    }
  }

  std::int64_t halves_;
  std::minstd_rand random_;
};

}  // namespace

// On a tiny graph the order of the nodes matters most, and another try costs least.
std::vector<Node> louvain(SmallGraph const& graph, std::int64_t all_halves) {
  constexpr std::size_t kMostTries = 8;
  constexpr std::size_t kHalvesInAllTries = 8192;
  Louvain method(all_halves);
  Labels best = method.cluster(graph);
  for (std::size_t tries = 2; tries <= kMostTries && tries * graph.halves.size() <= kHalvesInAllTries;
       ++tries) {
    Labels other = method.cluster(graph);
    if (method.score(graph, other) > method.score(graph, best)) best = std::move(other);
  }
  return best;
}

}  // namespace freshet::communities
