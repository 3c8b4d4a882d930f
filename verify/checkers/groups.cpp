// Components, communities and the set that reaches a target: each group is searched from within.
#include <algorithm>
#include <unordered_map>

#include "verify/checkers/checkers.hpp"
#include "verify/reach_set.hpp"

namespace freshet::verify {
namespace {

// A vertex that the edges inside its group do not join to the group's leader, or kNobody.
Vertex find_stray(Graph graph, std::vector<Vertex> const& leader) {
  std::erase_if(graph.edges, [&](Edge const& edge) { return leader[edge.source] != leader[edge.target]; });
  Search const search({graph, Neighbours::Direction::ignored}, leader);
  for (Vertex v = 0; v < graph.size(); ++v) {
    if (!search.reached(v)) return v;
  }
  return kNobody;
}

// Without weights u->v and v->u are one edge. With them, theirs add up.
double modularity(Graph const& graph, bool weighted, std::vector<Vertex> const& leader) {
  std::vector<long double> volume(graph.size());
  long double halves = 0;
  long double inside = 0;
  auto const add_half = [&](Vertex v, Vertex u, double weight) {
    halves += weight;
    volume[leader[v]] += weight;
    if (leader[u] == leader[v]) inside += weight;
  };
  if (weighted) {
    for (auto const& [u, v, weight] : graph.edges) add_half(u, v, weight), add_half(v, u, weight);
  } else {
    Neighbours const neighbours(graph, Neighbours::Direction::ignored);
    for (Vertex v = 0; v < graph.size(); ++v) {
      for (Vertex const u : neighbours[v]) add_half(v, u, 1);
    }
  }
  if (halves == 0) return 0;
  long double expected = 0;
  for (long double const own : volume) expected += own * own / halves;
  return static_cast<double>((inside - expected) / halves);
}

// The column that names a member of each vertex's component.
struct Labels {
  explicit Labels(Answer const& answer) : of(answer.rows()), sizes(answer.allowed().steady.size()) {
    for (Vertex v = 0; v < answer.rows(); ++v) {
      of[v] = answer.find(answer.text(v, 1));
      if (of[v] >= answer.rows() || answer.text(of[v], 1) != answer.text(v, 1))
        refuse("the component of {} is called {}, which is not in it", answer.name(v), answer.text(v, 1));
      if (of[v] == v) ++count;
      ++sizes[of[v]];
    }
  }

  std::vector<Vertex> of;
  std::vector<Vertex> sizes;
  double count = 0;
};

// A label whose component the edges leave and enter again, or else one that comes after such a component.
Vertex find_in_circle(Graph const& graph, std::vector<Vertex> const& label) {
  Graph between{true, graph.names, {}};
  graph.for_each_arc([&](Vertex from, Vertex to) {
    if (label[from] != label[to]) between.edges.push_back({label[from], label[to]});
  });
  Neighbours const next(between, Neighbours::Direction::followed);
  std::vector<std::size_t> entering(graph.size());
  std::vector<Vertex> free;
  for (Vertex v = 0; v < graph.size(); ++v) {
    for (Vertex const u : next[v]) ++entering[u];
  }
  for (Vertex v = 0; v < graph.size(); ++v) {
    if (entering[v] == 0) free.push_back(v);
  }
  for (std::size_t at = 0; at < free.size(); ++at) {
    for (Vertex const u : next[free[at]]) {
      if (--entering[u] == 0) free.push_back(u);
    }
  }
  auto const left = std::ranges::find_if(entering, [](std::size_t count) { return count > 0; });
  return left == entering.end() ? kNobody : static_cast<Vertex>(left - entering.begin());
}

// Such a result is always for one position.
Objection check_ordered_reach(Answer const& answer) {
  MovingGraph graph(answer.history());
  ReachSet truth(answer.claim(), graph);
  std::vector<Vertex> touched;
  truth.follow(graph.advance(answer.claim().last), touched);
  for (Vertex v = 0; v < graph.size(); ++v) {
    std::string const& name = answer.history().name(v);
    if ((answer.find(name) < answer.rows()) == truth.has(v)) continue;
    return fmt::format("{} is {} in the order of time", name,
                       truth.has(v) ? "not listed, but has a path" : "listed, but has no path");
  }
  return {};
}

}  // namespace

Objection check_components(Answer const& answer) {
  auto const [label, sizes, count] = Labels(answer);
  for (Vertex v = 0; answer.needs_edges() && v < answer.rows(); ++v) {
    if (sizes[label[v]] == 1)
      return fmt::format("{} has a row, but no edge in its component", answer.name(v));
  }
  Graph const lasting = answer.allowed().least();
  for (Edge const& edge : lasting.edges) {
    if (label[edge.source] == label[edge.target]) continue;
    return fmt::format("the edge {} was there throughout, but its ends are in two components",
                       lasting.spell(edge));
  }
  if (Vertex const v = find_stray(answer.allowed().most(), label); v != kNobody) {
    return fmt::format("{} is in the component of {}, but no path within it can join them", answer.name(v),
                       answer.name(label[v]));
  }
  return compare_fact(answer, "components", "the number of components", count);
}

// The lasting edges, and all that may lie within a component, are then an allowed graph that fits.
Objection check_scc(Answer const& answer) {
  Labels const labels(answer);
  Graph inside = answer.allowed().most();
  std::vector<bool> const has_edge = ends_in(inside);
  std::erase_if(inside.edges,
                [&](Edge const& edge) { return labels.of[edge.source] != labels.of[edge.target]; });
  for (char const* const way : {"from", "to"}) {
    Search const search({inside, Neighbours::Direction::followed}, labels.of);
    for (Vertex v = 0; v < inside.size(); ++v) {
      if (answer.needs_edges() && !has_edge[v])
        return fmt::format("{} has a row, but no edge", answer.name(v));
      if (!search.reached(v))
        return fmt::format("{} has no path {} {} within their component", answer.name(v), way,
                           answer.name(labels.of[v]));
    }
    for (Edge& edge : inside.edges) std::swap(edge.source, edge.target);
  }
  if (Vertex const v = find_in_circle(answer.allowed().least(), labels.of); v != kNobody)
    return fmt::format("a cycle through several components leads to that of {}", answer.name(v));
  return compare_fact(answer, "components", "the number of components", labels.count);
}

Objection check_communities(Answer const& answer, Graph const& graph) {
  std::unordered_map<std::string_view, Vertex> first_member;
  std::vector<Vertex> leader(graph.size());
  for (Vertex v = 0; v < graph.size(); ++v)
    leader[v] = first_member.emplace(answer.text(v, 1), v).first->second;
  std::unordered_map<std::string_view, Vertex> first_with_id;
  for (Vertex v = 0; v < graph.size() && answer.claim().rows.header.back() == "id"; ++v) {
    if (first_with_id.emplace(answer.text(v, 2), v).first->second != leader[v])
      return fmt::format("the id of {} is not that of its community alone", answer.name(v));
  }
  if (Vertex const v = find_stray(graph, leader); v != kNobody) {
    return fmt::format("{} and {} are in one community, but no path within it joins them",
                       answer.name(leader[v]), answer.name(v));
  }
  double const truth = modularity(graph, is_set(answer.claim(), "weighted"), leader);
  return compare_fact(answer, "modularity", "the modularity", truth, 1e-9);
}

Objection check_reach(Answer const& answer) {
  if (is_set(answer.claim(), "ordered")) return check_ordered_reach(answer);
  bool const forward = goes_forward(answer.claim());
  auto const listed = [&](Vertex v) { return v < answer.rows(); };
  std::vector<Vertex> const targets = answer.find_all(roots_of(answer.claim()));
  for (Vertex const target : targets) {
    if (!listed(target)) return fmt::format("the target {} is not listed", answer.name(target));
  }

  Objection missing;
  answer.allowed().least().for_each_arc([&](Vertex from, Vertex to) {
    if (forward) std::swap(from, to);
    if (missing || listed(from) || !listed(to)) return;
    missing = fmt::format("{} is not listed, but reaches a target by way of {}", answer.name(from),
                          answer.name(to));
  });
  if (missing) return missing;

  Graph backwards = answer.allowed().most();
  std::erase_if(backwards.edges,
                [&](Edge const& edge) { return !listed(edge.source) || !listed(edge.target); });
  for (Edge& edge : backwards.edges) {
    if (!forward) std::swap(edge.source, edge.target);
  }
  Search const search({backwards, Neighbours::Direction::followed}, targets);
  for (Vertex v = 0; v < answer.rows(); ++v) {
    if (!search.reached(v)) return fmt::format("{} is listed, but has no path to a target", answer.name(v));
  }
  return {};
}

}  // namespace freshet::verify
