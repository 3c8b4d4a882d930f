#include <cmath>
#include <limits>
#include <set>

#include <freshet/lab.hpp>
#include <freshet/round.hpp>

#include "kernels/graph/readers.hpp"

namespace freshet::lab {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Counts each vertex's rows.
Table degree_by_vertex(Round& round, Facts& /*facts*/) {
  auto const count = [&](char const* title, Side side) {
    return round.column(title, [&](Owned v) { return round.rows().row(v, side).size(); });
  };
  if (!round.directed()) return {round.vertex_column(), count("degree", Side::out)};
  return {round.vertex_column(), count("in", Side::in), count("out", Side::out)};
}

// One pass, which decides each edge once.
std::vector<std::pair<Vertex, Vertex>> read_arcs(Round& round) {
  std::vector<std::pair<Vertex, Vertex>> arcs;
  round.for_each_edge("lab::arcs", [&](Worker /*worker*/, Owned u, Neighbours targets) {
    for (Vertex const v : targets) {
      arcs.emplace_back(u, v);
      if (!round.directed()) arcs.emplace_back(v, u);
    }
  });
  return arcs;
}

// PageRank. One pass finds the degrees and takes a step, and a second multiplies again for the residual.
Table jacobi_with_separate_residual(Round& round, Facts& facts) {
  constexpr double kAlpha = 0.5;
  constexpr double kTol = 1e-2;
  double const n = round.cover().owned;
  PerVertex<double> x(round.cover(), 1 / n);
  PerVertex<double> degree;
  auto const step = [&](std::vector<std::pair<Vertex, Vertex>> const& arcs) {
    double spread = 1 - kAlpha;
    for (Owned const v : round.owned()) spread += degree[v] == 0 ? kAlpha * x[v] : 0;
    PerVertex<double> next(round.cover(), spread / n);
    for (auto const& [u, v] : arcs) next[v] += kAlpha * x[u] / std::max(degree[u], 1.0);
    return next;
  };
  double residual = kInfinity;
  for (bool stalled = false; residual > kTol && !stalled;) {
    auto const arcs = read_arcs(round);
    degree.reset(round.cover());
    for (auto const& arc : arcs) ++degree[arc.first];
    x = step(arcs);

    PerVertex<double> const next = step(read_arcs(round));
    double const before = std::exchange(residual, 0);
    for (Owned const v : round.owned()) residual += std::abs(next[v] - x[v]);
    stalled = residual >= before;
  }
  facts = {{"alpha", kAlpha}, {"tol", kTol}, {"residual", residual}, {"converged", residual <= kTol}};
  return {round.vertex_column(), round.column("score", [&](Owned v) { return x[v]; })};
}

// Settles each bucket of distances over the light edges, and then follows its heavy edges once.
Table delta_stepping(Round& round, Facts& facts) {
  constexpr double kDelta = 2;
  if (!round.directed()) throw Error("this Δ-stepping needs a directed graph");
  PerVertex<double> distance(round.cover(), kInfinity);
  PerVertex<VertexId> parent(round.cover());
  std::set<std::pair<double, Owned>> pending;
  auto const offer = [&](Owned v, double length, Owned from) {
    if (length >= distance[v]) return;
    pending.erase({distance[v], v});
    pending.emplace(distance[v] = length, v);
    parent[v] = round.id(from);
  };
  auto const relax = [&](Owned u, bool light) {
    WeightedNeighbours const row = round.readers().live(kLead).primary(u, true);
    for (std::size_t i = 0; i < row.vertices.size(); ++i) {
      if ((row.weight(i) < kDelta) == light) offer(row.vertices[i].owned(), distance[u] + row.weight(i), u);
    }
  };
  if (auto const source = round.find_owned("a")) offer(*source, 0, *source);
  while (!pending.empty()) {
    double const limit = (std::floor(pending.begin()->first / kDelta) + 1) * kDelta;
    std::set<Owned> bucket;
    while (!pending.empty() && pending.begin()->first < limit) {
      Owned const u = pending.extract(pending.begin()).value().second;
      bucket.insert(u);
      relax(u, true);
    }
    for (Owned const u : bucket) relax(u, false);
  }
  facts = {{"source", std::string("a")}};
  auto const reached = [&](Owned v) { return distance[v] < kInfinity; };
  auto const column = [&](char const* title, auto const& cell) { return round.column(title, cell, reached); };
  return {column("vertex", [&](Owned v) { return round.id(v); }),
          column("distance", [&](Owned v) { return distance[v]; }),
          column("parent", [&](Owned v) { return parent[v]; })};
}

// Copies the graph in two passes, as code does that gives long rows to a method of their own.
Table copy_by_degree(Round& round, Facts& /*facts*/) {
  constexpr std::uint32_t kHigh = 2;
  std::vector<VertexId> sources;
  std::vector<VertexId> targets;
  for (bool const high : {false, true}) {
    for (Owned const u : round.owned()) {
      if ((round.rows().degree(u, Side::out) >= kHigh) != high) continue;
      for (Vertex const v : round.readers().live(kLead).primary(u, false).vertices) {
        sources.push_back(round.id(u));
        targets.push_back(round.id(v));
      }
    }
  }
  return {{"source", sources}, {"target", targets}};
}

// Brandes's algorithm. Each search keeps the edges that it found, so it is valid by itself.
Table live_betweenness(Round& round, Facts& /*facts*/) {
  PerVertex<double> score(round.cover());
  for (Owned const source : round.owned()) {
    PerVertex<int> hops(round.cover(), -1);
    PerVertex<double> paths(round.cover());
    std::vector<std::pair<Vertex, Vertex>> onward;  // the edges of shortest paths, the nearest first
    hops[source] = 0;
    paths[source] = 1;
    std::vector<Owned> queue{source};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      Owned const u = queue[next];
      for (Vertex const v : round.rows().row(u, Side::out)) {
        if (hops[v] < 0) {
          hops[v] = hops[u] + 1;
          queue.push_back(v.owned());
        }
        if (hops[v] != hops[u] + 1) continue;
        paths[v] += paths[u];
        onward.emplace_back(u, v);
      }
    }
    PerVertex<double> share(round.cover());
    std::ranges::reverse(onward);
    for (auto const& [u, v] : onward) share[u] += paths[u] / paths[v] * (1 + share[v]);
    for (Owned const v : round.owned()) score[v] += v == source ? 0 : share[v];
  }
  return {round.vertex_column(),
          round.column("score", [&](Owned v) { return score[v] / (round.directed() ? 1 : 2); })};
}

// Searches from all `starts` at once. Each gives its mark to the unmarked vertices that it reaches, and
// calls `meet` with the two marks where it reaches another's.
void spread_marks(Round& round, std::vector<Owned> const& starts, PerVertex<std::optional<Owned>>& mark,
                  FunctionRef<void(Owned, Owned)> meet) {
  std::vector<std::pair<Owned, Owned>> queue;
  auto const claim = [&](Owned v, Owned start) {
    mark[v] = start;
    queue.emplace_back(v, start);
  };
  for (Owned const start : starts) {
    if (!mark[start]) claim(start, start);
  }
  for (std::size_t next = 0; next < queue.size();) {
    auto const [u, start] = queue[next++];
    for (Vertex const v : round.rows().adjacent(u)) {
      auto const theirs = mark[v];
      theirs ? meet(start, *theirs) : claim(v.owned(), start);
    }
  }
}

// Components in Kahan's style: search from several vertices, merge the searches that met, and label by
// searching again from the leader of each merged set.
Table kahan_labelling(Round& round, Facts& facts) {
  PerVertex<Owned> leader(round.cover());
  auto const root = [&](Owned v) {
    while (leader[v] != v) v = leader[v];
    return v;
  };
  std::vector<Owned> seeds;
  for (Owned const v : round.owned()) {
    leader[v] = v;
    if (v.index % 3 == 0) seeds.push_back(v);
  }
  PerVertex<std::optional<Owned>> colour(round.cover());
  auto const merge = [&](Owned a, Owned b) { leader[root(b)] = root(a); };
  spread_marks(round, seeds, colour, merge);
  for (Owned const v : round.owned()) spread_marks(round, {v}, colour, merge);

  PerVertex<std::optional<Owned>> label(round.cover());
  for (Owned const v : round.owned()) {
    if (colour[v] == v && leader[v] == v) spread_marks(round, {v}, label, [](Owned /*a*/, Owned /*b*/) {});
  }
  std::int64_t components = 0;
  for (Owned const v : round.owned()) components += static_cast<int>(label[v].value_or(v) == v);
  facts = {{"components", components}};
  return {round.vertex_column(),
          round.column("component", [&](Owned v) { return round.id(label[v].value_or(v)); })};
}

using Algorithm = Table(Round&, Facts&);

class OnOneRank final : public Analysis {
 public:
  explicit OnOneRank(Algorithm* algorithm) : algorithm_(algorithm) {}

  Facts compute(Round& round) override {
    if (round.group().size() > 1) throw Error("the invalid algorithms run on one rank only");
    Facts facts;
    table_ = algorithm_(round, facts);
    return facts;
  }
  Table table(Round& /*round*/) override { return table_; }

 private:
  Algorithm* algorithm_;
  Table table_;
};

Kind imitating(char const* name, Algorithm* algorithm) {
  return {
      name, {Mode::live}, [algorithm](Setup& /*setup*/) { return std::make_unique<OnOneRank>(algorithm); }};
}

}  // namespace

std::vector<Invalid> const& invalid_algorithms() {
  static std::vector<Invalid> const all{
      {"Degree by vertex", "The two ends of an edge are counted in different graphs.",
       imitating("degree", degree_by_vertex)},
      {"Jacobi with a separate residual",
       "The residual's pass takes the degrees from one graph and the edges from another.",
       imitating("pagerank", jacobi_with_separate_residual)},
      {"Delta-stepping",
       "An edge is heavy in the light phase and light in the heavy phase, so neither follows it.",
       imitating("sssp", delta_stepping), true},
      {"A threshold on the degree",
       "A vertex crosses it between the passes, so both take its edges or neither does.",
       imitating("subgraph", copy_by_degree)},
      {"Betweenness", "It adds up several searches, each over another graph.",
       imitating("betweenness", live_betweenness)},
      {"Labelling in Kahan's style",
       "The second search labels from leaders that the first search picked in another graph.",
       imitating("components", kahan_labelling)},
  };
  return all;
}

}  // namespace freshet::lab
