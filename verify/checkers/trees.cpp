// BFS and shortest paths, without searching for them. The distances are right if the parents form a
// tree, each of its edges accounts for the step in distance, and no other edge offers a shortcut.
// Those are conditions on single edges, so each edge in doubt can be decided by itself.
#include <algorithm>
#include <cmath>
#include <limits>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

constexpr double kUnreached = std::numeric_limits<double>::infinity();
// Room for a sum of weights that was rounded another way.
constexpr double kSlack = 1 + 1e-12;

class Tree {
 public:
  Tree(Answer const& answer, bool weighted)
      : answer_(answer),
        graph_(answer.allowed().steady),
        weighted_(weighted),
        distance_(graph_.size(), kUnreached),
        parent_(graph_.size(), kNobody),
        found_{.directed = true, .names = graph_.names} {
    for (Vertex v = 0; v < answer.rows(); ++v) {
      distance_[v] = answer.number(v, 1);
      parent_[v] = answer.find(answer.text(v, 2));
      if (parent_[v] >= answer.rows()) refuse("{}, the parent of {}, has no row", answer.text(v, 2), name(v));
    }
  }

  Objection check() {
    auto const source_name = fact<std::string>(answer_.claim(), "source");
    std::vector<Vertex> const sources = answer_.find_all({source_name});
    if (sources.empty() && answer_.rows() == 0) return {};
    auto const is_root = [&](Vertex v) { return distance_[v] == 0 && parent_[v] == v; };
    if (sources.empty() || !std::ranges::all_of(sources, is_root)) {
      return fmt::format("the source {} should be its own parent, at distance 0", source_name);
    }
    if (answer_.needs_edges() && !graph_.directed && answer_.rows() == 1) {
      return fmt::format("{} has a row, but no edge", source_name);
    }
    for (Edge const& edge : graph_.edges) {
      if (auto objection = decide(edge, true, {&edge.weight, 1})) return objection;
    }
    for (Doubt const& doubt : answer_.allowed().doubts) {
      if (auto objection = decide(doubt.edge(), doubt.lasting, doubt.weights)) return objection;
    }
    return check_rooted(sources);
  }

 private:
  [[nodiscard]] std::string_view name(Vertex v) const { return answer_.name(v); }

  // An edge that the tree does not use is left out, if it may be. Otherwise one of its weights must fit.
  Objection decide(Edge const& edge, bool lasting, std::span<double const> weights) {
    bool const forwards = parent_[edge.target] == edge.source;
    bool const backwards = !graph_.directed && parent_[edge.source] == edge.target;
    if (forwards) found_.edges.push_back(edge);
    if (backwards) found_.edges.push_back({edge.target, edge.source});
    if (!lasting && !forwards && !backwards) return {};
    Objection objection;
    for (double const held : weights) {
      double const weight = weighted_ ? held : 1;
      objection = check_arc(edge.source, edge.target, weight);
      if (!objection && !graph_.directed) objection = check_arc(edge.target, edge.source, weight);
      if (!objection) return {};
    }
    if (weights.size() > 1 && weighted_) {
      *objection += fmt::format(", and no earlier weight of {} fits either", graph_.spell(edge));
    }
    return objection;
  }

  [[nodiscard]] Objection check_arc(Vertex from, Vertex to, double weight) const {
    double const offer = distance_[from] + weight;
    if (distance_[from] == kUnreached || (offer != kUnreached && offer == distance_[to])) return {};
    if (distance_[to] == kUnreached) {
      return fmt::format("{} is not reached, but {} is, and has an edge to it", name(to), name(from));
    }
    if (distance_[to] > offer * kSlack || (parent_[to] == from && offer > distance_[to] * kSlack)) {
      return fmt::format("{} is at distance {}, but the way through {}{} is {} long", name(to), distance_[to],
                         parent_[to] == from ? "its parent " : "", name(from), offer);
    }
    return {};
  }

  [[nodiscard]] Objection check_rooted(std::vector<Vertex> const& sources) const {
    std::vector<bool> attached(graph_.size());
    for (Edge const& edge : found_.edges) attached[edge.target] = true;
    for (Vertex const source : sources) attached[source] = true;
    for (Vertex v = 0; v < answer_.rows(); ++v) {
      if (attached[v]) continue;
      return fmt::format("{} has no edge from its parent {}", name(v), name(parent_[v]));
    }
    Search const search({found_, Neighbours::Direction::followed}, sources);
    for (Vertex v = 0; v < answer_.rows(); ++v) {
      if (!search.reached(v)) return fmt::format("the parents of {} go round in a circle", name(v));
    }
    return {};
  }

  Answer const& answer_;
  Graph const& graph_;
  bool weighted_;
  std::vector<double> distance_;
  std::vector<Vertex> parent_;
  Graph found_;  // the edges from parent to child that have turned up
};

}  // namespace

Objection check_bfs(Answer const& answer) { return Tree(answer, false).check(); }

Objection check_sssp(Answer const& answer) { return Tree(answer, true).check(); }

}  // namespace freshet::verify
