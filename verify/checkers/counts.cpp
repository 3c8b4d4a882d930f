// Degrees, triangles and cores, counted again.
#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

#include "verify/checkers/checkers.hpp"

namespace freshet::verify {
namespace {

// Each neighbour that the ends of an edge share is half a triangle for both, since a vertex has two
// edges in each of its triangles. The end with fewer neighbours is the one that is scanned.
std::vector<double> triangles_at(Neighbours const& neighbours) {
  std::vector<double> triangles(neighbours.size());
  std::vector<Vertex> next_to(neighbours.size(), kNobody);
  for (Vertex v = 0; v < neighbours.size(); ++v) {
    for (Vertex const u : neighbours[v]) next_to[u] = v;
    for (Vertex const u : neighbours[v]) {
      if (std::pair(neighbours[u].size(), u) > std::pair(neighbours[v].size(), v)) continue;
      auto const shared = std::ranges::count(neighbours[u], v, [&](Vertex w) { return next_to[w]; });
      for (Vertex const end : {u, v}) triangles[end] += static_cast<double>(shared) / 2;
    }
  }
  return triangles;
}

// Takes away a vertex of least degree, one at a time. Its core is the greatest such degree so far.
std::vector<double> cores(Neighbours const& neighbours) {
  using Entry = std::pair<std::size_t, Vertex>;
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  std::vector<std::size_t> degree(neighbours.size());
  for (Vertex v = 0; v < neighbours.size(); ++v) queue.emplace(degree[v] = neighbours[v].size(), v);
  std::vector<double> core(neighbours.size(), -1);
  for (std::size_t greatest = 0; !queue.empty();) {
    Vertex const v = queue.top().second;
    queue.pop();
    if (core[v] >= 0) continue;
    greatest = std::max(greatest, degree[v]);
    core[v] = static_cast<double>(greatest);
    for (Vertex const u : neighbours[v]) {
      if (core[u] < 0) queue.emplace(--degree[u], u);
    }
  }
  return core;
}

}  // namespace

Objection check_degree(Answer const& answer, Graph const& graph) {
  std::vector<long double> wide_in(graph.size());
  std::vector<long double> wide_out(graph.size());
  for_each_weighted_arc(answer, graph, [&](Vertex from, Vertex to, double weight) {
    wide_out[from] += weight;
    wide_in[to] += weight;
  });
  std::vector<double> const in(wide_in.begin(), wide_in.end());
  std::vector<double> const out(wide_out.begin(), wide_out.end());
  double const tolerance = is_set(answer.claim(), "weighted") ? 1e-13 : 0;
  if (!graph.directed) {
    if (auto objection = compare_column(answer, 1, "the degree", out, tolerance)) return objection;
    return compare_left_out(answer, out);
  }
  if (auto objection = compare_column(answer, 1, "the in-degree", in, tolerance)) return objection;
  if (auto objection = compare_column(answer, 2, "the out-degree", out, tolerance)) return objection;
  auto const* const side = find_fact<std::string>(answer.claim(), "side");
  return compare_left_out(answer, side != nullptr && *side == "out" ? out : in);
}

// The replay of the alerts compares each count.
Objection check_cycles(Answer const& answer) {
  double const cycles = number_fact(answer.claim(), "cycles");
  double total = 0;
  for (Vertex v = 0; v < answer.rows(); ++v) total += answer.number(v, 1);
  bool const is_whole = !answer.cut() && !answer.history().drops_isolated();
  if (total <= cycles * number_fact(answer.claim(), "length") && (!is_whole || total >= 2 * cycles))
    return {};
  return fmt::format("the rows add up to {}, which {} cycles cannot give", total, cycles);
}

Objection check_triangles(Answer const& answer, Graph const& graph) {
  Neighbours const neighbours(graph, Neighbours::Direction::ignored);
  std::vector<double> const triangles = triangles_at(neighbours);
  std::vector<double> clustering(graph.size());
  for (Vertex v = 0; v < graph.size(); ++v) {
    auto const degree = static_cast<double>(neighbours[v].size());
    if (degree > 1) clustering[v] = 2 * triangles[v] / (degree * (degree - 1));
  }
  if (auto objection = compare_column(answer, 1, "the triangle count", triangles)) return objection;
  if (auto objection = compare_column(answer, 2, "the clustering", clustering, 1e-9)) return objection;
  if (auto objection = compare_left_out(answer, triangles)) return objection;
  double const total = std::accumulate(triangles.begin(), triangles.end(), 0.0) / 3;
  return compare_fact(answer, "triangles", "the number of triangles", total);
}

Objection check_kcore(Answer const& answer, Graph const& graph) {
  std::vector<double> const core = cores({graph, Neighbours::Direction::ignored});
  if (auto objection = compare_column(answer, 1, "the core", core)) return objection;
  return compare_left_out(answer, core);
}

}  // namespace freshet::verify
