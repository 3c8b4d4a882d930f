// What a Mender needs to know of its forest, and the rules that go by edges alone.
//
// A rule has:
//   Cost, Edge                  what a path costs, and what is known of an edge
//   trees, costs                the forest, and each vertex's cost unless Cost is empty
//   root_cost(round, v, is_new) the cost with which a new or a lost vertex is a root, if it may be one
//   extend(cost, edge)          the cost after one more edge, which is no less; or nothing, if that is barred
//   is_less(a, b)               which of two different costs is the better
//   for_row(round, worker, v, way, visit)   calls `visit(neighbour, edge)`, and returns the row's length
//   for_edge(round, half, visit)            calls `visit(edge)` if that half is there
//   change_of(item)             the EdgeChange that an entry of the log is
// and the three constants and are_alike() of RuleBase.
#pragma once

#include <optional>

#include "kernels/graph/named_vertices.hpp"
#include "kernels/graph/readers.hpp"
#include "kernels/paths/tree.hpp"

namespace freshet {

inline constexpr double kNoPath = std::numeric_limits<double>::infinity();

// A cost or an edge of which there is nothing to know.
struct Nothing {
  bool operator==(Nothing const&) const = default;
};

template <class Edge>
struct EdgeChange {
  bool is_worse;           // a path over it may be gone, or cost more
  bool is_better = false;  // or else, one may cost less
  Edge edge{};             // by which it would
};

inline LoggedHalf const& half_of(LoggedHalf const& half) { return half; }
inline LoggedHalf const& half_of(Revision const& revision) { return revision.half; }

struct RuleBase {
  static constexpr bool kCountsHops = false;       // of two paths with one cost, the shorter is the better
  static constexpr bool kBestFirst = false;        // passes on the least cost first, and not the oldest
  static constexpr bool kHasFasterSearch = false;  // so mending is given up past its budget

  explicit RuleBase(Heading heading) : trees(heading) {}

  // A shortcut: true only if no edge between the two could be a gain for the second.
  static bool are_alike(Vertex /*from*/, Vertex /*to*/) { return false; }
  static bool is_less(Nothing /*a*/, Nothing /*b*/) { return false; }
  static bool is_less(double a, double b) { return a < b; }

  Trees trees;
};

// For rules to which all edges are the same.
struct PlainRule : RuleBase {
  using Edge = Nothing;
  using RuleBase::RuleBase;

  template <class Cost>
  static std::optional<Cost> extend(Cost cost, Nothing /*edge*/) {
    return cost;
  }
  [[nodiscard]] Neighbours row(Round& round, Worker worker, Owned v, Way way) const {
    ExactRows& rows = round.readers().exact(worker);
    return trees.heading == Heading::either ? rows.adjacent(v) : rows.row(v, trees.side(way));
  }
  template <class Visit>
  std::size_t for_row(Round& round, Worker worker, Owned v, Way way, Visit const& visit) const {
    Neighbours const neighbours = row(round, worker, v, way);
    for (Vertex const u : neighbours) visit(u, Nothing{});
    return neighbours.size();
  }
  template <class Visit>
  static void for_edge(Round& round, LoggedHalf const& half, Visit const& visit) {
    if (round.readers().exact(kLead).contains(half.row, half.side, half.neighbour)) visit(Nothing{});
  }
  static EdgeChange<Nothing> change_of(LoggedHalf const& half) { return {!half.inserted, half.inserted}; }
};

// The fewest hops from some named vertices. Its search is the breadth-first one.
struct FewestHops : PlainRule {
  using Cost = Nothing;
  static constexpr bool kCountsHops = true;
  static constexpr bool kHasFasterSearch = true;

  FewestHops(Heading heading, std::vector<std::string> const& names) : PlainRule(heading), roots(names) {}

  [[nodiscard]] std::optional<Nothing> root_cost(Round const& round, Owned v, bool is_new) const {
    return is_new && roots.contains(round, v) ? std::optional(Nothing{}) : std::nullopt;
  }

  NamedVertices roots;
};

}  // namespace freshet
