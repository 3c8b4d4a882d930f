// Betweenness, closeness and diameter, by a search from every vertex.
#include <algorithm>
#include <set>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

struct Arc {
  Vertex to;
  double length;
};
using Arcs = std::vector<std::vector<Arc>>;

Arcs arcs_of(Answer const& answer, Graph const& graph) {
  Arcs arcs(graph.size());
  for_each_weighted_arc(answer, graph, [&](Vertex from, Vertex to, double length) {
    arcs[from].push_back({to, length});
  });
  return arcs;
}

struct Distances {
  // A queue will do for hops.
  Distances(Arcs const& arcs, Vertex source, bool are_hops) : to(arcs.size(), kNoTime), place(arcs.size()) {
    std::set<std::pair<double, Vertex>> waiting;
    to[source] = 0;
    order.push_back(source);
    for (Vertex at = 0; at < order.size(); ++at) {
      Vertex const v = order[at];
      place[v] = at;
      for (auto const [u, length] : arcs[v]) {
        if (to[v] + length >= to[u]) continue;
        waiting.erase({to[u], u});
        to[u] = to[v] + length;
        are_hops ? order.push_back(u) : void(waiting.emplace(to[u], u));
      }
      if (!waiting.empty()) order.push_back(waiting.extract(waiting.begin()).value().second);
    }
  }

  [[nodiscard]] bool is_on_shortest_path(Vertex v, Arc arc) const {
    return place[arc.to] > place[v] && to[v] + arc.length <= to[arc.to] * (1 + 1e-10);
  }

  std::vector<double> to;
  std::vector<Vertex> place;
  std::vector<Vertex> order;  // of those reached, nearest first
};

// Of the shortest paths from the source to t, the share through v is paths(v) · paths(v, t) / paths(t).
// `onward` sums the last two factors over all t beyond v.
void add_shares(Arcs const& arcs, Distances const& search, std::vector<double>& score) {
  std::vector<long double> paths(arcs.size());
  std::vector<long double> onward(arcs.size());
  paths[search.order[0]] = 1;
  for (Vertex const v : search.order) {
    for (Arc const arc : arcs[v]) {
      if (search.is_on_shortest_path(v, arc)) paths[arc.to] += paths[v];
    }
  }
  for (std::size_t i = search.order.size() - 1; i > 0; --i) {
    Vertex const v = search.order[i];
    for (Arc const arc : arcs[v]) {
      if (search.is_on_shortest_path(v, arc)) onward[v] += 1 / paths[arc.to] + onward[arc.to];
    }
    score[v] += static_cast<double>(paths[v] * onward[v]);
  }
}

}  // namespace

Objection check_betweenness(Answer const& answer, Graph const& graph) {
  Arcs const arcs = arcs_of(answer, graph);
  std::vector<double> score(graph.size());
  for (Vertex source = 0; source < graph.size(); ++source)
    add_shares(arcs, {arcs, source, !is_set(answer.claim(), "weighted")}, score);
  for (double& own : score) own /= graph.directed ? 1 : 2;
  if (auto objection = compare_column(answer, 1, "the betweenness", score, 1e-9)) return objection;
  return compare_left_out(answer, score);
}

Objection check_closeness(Answer const& answer, Graph const& graph) {
  Arcs const arcs = arcs_of(answer, graph);
  std::vector<double> score(graph.size());
  for (Vertex v = 0; v < graph.size(); ++v) {
    Distances const search(arcs, v, !is_set(answer.claim(), "weighted"));
    for (Vertex const u : std::span(search.order).subspan(1)) score[v] += 1 / search.to[u];
  }
  if (auto objection = compare_column(answer, 1, "the closeness", score, 1e-9)) return objection;
  return compare_left_out(answer, score, score.empty() ? 0 : 1e-9 * std::ranges::max(score));
}

Objection check_diameter(Answer const& answer, Graph const& graph) {
  Neighbours const neighbours(graph, Neighbours::Direction::ignored);
  std::uint32_t diameter = 0;
  for (Vertex v = 0; v < graph.size(); ++v) {
    Search const search(neighbours, {v});
    diameter = std::max(diameter, search.hops[search.order.back()]);
  }
  if (auto objection = compare_fact(answer, "diameter", "the diameter", diameter)) return objection;
  if (answer.rows() == 0 && diameter == 0) return {};
  if (answer.rows() != 1) refuse("there should be one farthest pair, not {}", answer.rows());
  Edge const pair = answer.edges_in(answer.claim().rows).front();
  if (pair.weight != diameter) return fmt::format("the distance should be {}, not {}", diameter, pair.weight);
  if (Search(neighbours, {pair.source}).hops[pair.target] == diameter) return {};
  return fmt::format("{} and {} are not {} hops apart", answer.name(pair.source), answer.name(pair.target),
                     diameter);
}

}  // namespace freshet::verify
