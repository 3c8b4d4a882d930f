#include "verify/scope.hpp"

#include <algorithm>
#include <utility>

#include "verify/graph.hpp"
#include "verify/reading.hpp"

namespace freshet::verify {
namespace {

void keep_listed(Scope& scope, std::vector<std::string> const& names, History const& history) {
  std::vector<bool> listed(scope.may.size());
  for (Vertex const v : history.find_all(names)) {
    if (v < listed.size()) listed[v] = true;
  }
  for (Vertex v = 0; v < listed.size(); ++v) {
    if (!listed[v]) scope.must[v] = scope.may[v] = false;
  }
}

void keep_near(std::vector<bool>& kept, Graph const& graph, std::vector<Vertex> starts, double hops) {
  std::erase_if(starts, [&](Vertex v) { return v >= kept.size() || !kept[v]; });
  Search const search({graph, Neighbours::Direction::ignored}, starts);
  for (Vertex v = 0; v < kept.size(); ++v) kept[v] = search.reached(v) && search.hops[v] <= hops;
}

void require_between(Claim const& claim, std::string const& key, std::int64_t least, std::int64_t most) {
  auto const* stated = find_fact<std::int64_t>(claim, key);
  if (!stated) return;
  if (*stated < least) refuse("{} is {}, but should be at least {}", key, *stated, least);
  if (*stated > most) refuse("{} is {}, but should be at most {}", key, *stated, most);
}

std::int64_t edges_among(std::vector<bool> const& vertices, Graph const& graph) {
  return std::ranges::count_if(graph.edges, [&](Edge e) { return vertices[e.source] && vertices[e.target]; });
}

}  // namespace

Scope scope_of(Claim const& claim, History const& history, Allowed const& allowed) {
  Scope scope{std::vector(history.vertices_at(claim.first), true), std::vector(allowed.steady.size(), true)};
  scope.must.resize(scope.may.size());
  if (history.drops_isolated()) scope = {ends_in(allowed.least()), ends_in(allowed.most())};
  for (char const* const key : {"vertices", "around", "community"})
    scope.is_whole &= !claim.facts.contains(key);
  if (auto const* names = find_fact<std::vector<std::string>>(claim, "vertices")) {
    keep_listed(scope, *names, history);
  } else if (auto const* path = find_fact<std::string>(claim, "vertices")) {
    keep_listed(scope, read_names(*path), history);
  } else if (auto const* centre = find_fact<std::string>(claim, "around")) {
    keep_near(scope.must, allowed.least(), history.find_all({*centre}), number_fact(claim, "hops"));
    keep_near(scope.may, allowed.most(), history.find_all({*centre}), number_fact(claim, "hops"));
    scope.chosen_by_edges = true;
  } else if (find_fact<std::string>(claim, "community")) {
    scope.must.assign(scope.must.size(), false);
    scope.chosen_by_edges = true;
  }
  return scope;
}

void check_copy_size(Claim const& claim, Scope const& scope, Allowed const& allowed) {
  require_between(claim, "copy_vertices", std::count(scope.must.begin(), scope.must.end(), true),
                  std::count(scope.may.begin(), scope.may.end(), true));
  if (!claim.facts.contains("copy_edges")) return;
  // A copy that ignores direction holds u->v and v->u as one edge.
  std::int64_t const lasting = edges_among(scope.must, allowed.least());
  require_between(claim, "copy_edges", allowed.steady.directed ? (lasting + 1) / 2 : lasting,
                  edges_among(scope.may, allowed.most()));
}

std::vector<Vertex> induce(Allowed& allowed, std::vector<Vertex> const& vertices) {
  std::vector<Vertex> number(allowed.steady.size(), kNobody);
  auto const names = std::exchange(allowed.steady.names, {});
  for (Vertex const v : vertices) {
    number[v] = allowed.steady.size();
    allowed.steady.names.push_back(names[v]);
  }
  auto const renumber = [&](auto& edges) {
    for (auto& edge : edges) {
      edge.source = number[edge.source];
      edge.target = number[edge.target];
    }
    std::erase_if(edges, [](auto const& edge) { return edge.source == kNobody || edge.target == kNobody; });
  };
  renumber(allowed.steady.edges);
  renumber(allowed.doubts);
  return number;
}

void require_allowed(std::vector<Edge> const& edges, bool weighted, Allowed const& allowed,
                     std::string_view subject) {
  Graph const& graph = allowed.steady;
  auto const ends = [&](Edge const& edge) { return graph.ends(edge); };
  std::vector<Edge> listed = edges;
  std::ranges::sort(listed, {}, ends);
  if (auto const twice = std::ranges::adjacent_find(listed, {}, ends); twice != listed.end()) {
    refuse("{} has the edge {} twice", subject, graph.spell(*twice));
  }

  std::vector<bool> explained(listed.size());
  auto const match = [&](Edge const& edge, bool lasting, std::span<double const> weights) {
    auto const found = std::ranges::lower_bound(listed, ends(edge), {}, ends);
    if (found == listed.end() || ends(*found) != ends(edge)) {
      if (lasting) refuse("{} lacks the edge {}, which was there throughout", subject, graph.spell(edge));
      return;
    }
    if (weighted && std::ranges::count(weights, found->weight) == 0) {
      refuse("{} gives {} the weight {}, which it did not have", subject, graph.spell(edge), found->weight);
    }
    explained[found - listed.begin()] = true;
  };
  for (Edge const& edge : graph.edges) match(edge, true, {&edge.weight, 1});
  for (Doubt const& doubt : allowed.doubts) match(doubt.edge(), doubt.lasting, doubt.weights);
  for (std::size_t i = 0; i < listed.size(); ++i) {
    if (!explained[i])
      refuse("{} has the edge {}, which was absent throughout", subject, graph.spell(listed[i]));
  }
}

}  // namespace freshet::verify
