// Betweenness and diameter, by a search from every vertex.
#include <algorithm>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

// Of the shortest paths from the source to t, the share through v is paths(v) · paths(v, t) / paths(t).
// `onward` sums the last two factors over all t beyond v.
void add_shares(Neighbours const& neighbours, Vertex source, std::vector<double>& score) {
  Search const search(neighbours, {source});
  std::vector<long double> paths(neighbours.size());
  std::vector<long double> onward(neighbours.size());
  paths[source] = 1;
  for (Vertex const v : search.order) {
    for (Vertex const u : neighbours[v]) {
      if (search.hops[u] == search.hops[v] + 1) paths[u] += paths[v];
    }
  }
  for (std::size_t i = search.order.size() - 1; i > 0; --i) {
    Vertex const v = search.order[i];
    for (Vertex const u : neighbours[v]) {
      if (search.hops[u] == search.hops[v] + 1) onward[v] += 1 / paths[u] + onward[u];
    }
    score[v] += static_cast<double>(paths[v] * onward[v]);
  }
}

}  // namespace

Objection check_betweenness(Answer const& answer, Graph const& graph) {
  Neighbours const neighbours(graph, Neighbours::Direction::followed);
  std::vector<double> score(graph.size());
  for (Vertex source = 0; source < graph.size(); ++source) add_shares(neighbours, source, score);
  for (double& own : score) own /= graph.directed ? 1 : 2;
  if (auto objection = compare_column(answer, 1, "the betweenness", score, 1e-9)) return objection;
  return compare_left_out(answer, score);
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
