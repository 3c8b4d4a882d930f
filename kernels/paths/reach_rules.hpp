// The Mender's rules for exact alerts and for time order.
//
// Both go by a *span* of a round's positions. Their rows hold what lasts through the span. Everything else
// comes or goes by *turns*, which a Timeline follows.
#pragma once

#include "kernels/graph/insertion_times.hpp"
#include "kernels/paths/rules.hpp"

namespace freshet {

// The graph after `from`, and after each change up to `until`.
struct Span {
  Position from;
  Position until;
  std::span<Revision const> revisions;  // between the two
};

// An edge, or in time order one of its insertions, comes or goes.
struct Turn {
  bool comes;
  double time;  // tells an edge's insertions apart
};

struct SpanRule : RuleBase {
  SpanRule(Heading heading, std::vector<std::string> const& names) : RuleBase(heading), roots(names) {}

  NamedVertices roots;
  ChangedEdges changed;
  Span span{};
};

// Any path will do. So a vertex moves only when its own path breaks, whatever becomes of shorter ones.
struct AnyPath : SpanRule {
  using Cost = Nothing;
  using Edge = Nothing;
  using SpanRule::SpanRule;

  void open(Round& round, bool with_times) { changed.load(round, with_times); }
  void enter(Span const& next) { span = next; }
  static void leave(bool /*is_done*/) {}
  static void close(Round& /*round*/) {}

  [[nodiscard]] std::optional<Nothing> root_cost(Round const& round, Owned v, bool is_new) const {
    return is_new && roots.contains(round, v) ? std::optional(Nothing{}) : std::nullopt;
  }
  template <class AnyCost>
  static std::optional<AnyCost> extend(AnyCost cost, Nothing /*edge*/) {
    return cost;
  }
  template <class Visit>
  std::size_t for_row(Round& round, Worker worker, Owned v, Way way, Visit const& visit) const {
    Neighbours const row = round.readers().exact(worker).row(v, trees.side(way));
    changed.for_row(
        row, v, trees.side(way), [&](Vertex u) { visit(u, Nothing{}); },
        [&](ChangedEdge edge) {
          if (edge.at(span.from) &&
              std::ranges::all_of(edge.between(span.from, span.until), &Revision::lasts))
            visit(edge.half().neighbour, Nothing{});
        });
    return row.size();
  }
  // What comes within a span does not last through it.
  template <class Visit>
  static void for_edge(Round& /*round*/, LoggedHalf const& /*half*/, Visit const& /*visit*/) {}
  static EdgeChange<Nothing> change_of(Revision const& revision) { return {!revision.is_present()}; }

  static std::optional<Turn> turn_of(Revision const& revision) {
    if (revision.lasts || revision.is_birth()) return std::nullopt;
    return Turn{revision.half.inserted, 0};
  }
  static Nothing edge_of(Revision const& /*turn*/) { return {}; }
};

// Paths along insertions whose times do not fall. From sources, the cost is the earliest time at which a path
// arrives. Against the edges, it is minus the latest at which one to a target can leave.
struct InTimeOrder : SpanRule {
  using Cost = double;
  using Edge = InsertionTimes::Times;
  static constexpr bool kBestFirst = true;
  using SpanRule::SpanRule;

  void open(Round& round, bool /*with_times*/) {
    changed.load(round);
    times.open(round.readers().revisions());
  }
  void enter(Span const& next) {
    span = next;
    times.withhold(span.revisions);
  }
  void leave(bool is_done) { is_done ? times.apply(span.revisions) : times.restore(); }
  void close(Round& round) { times.close(round.readers().revisions()); }
  // In place of spans: the rows hold the graph at the round's end, and what has come counts as a change.
  void go_to_end(Round& round) {
    times.apply(round.readers().revisions());
    is_at_end = true;
  }

  [[nodiscard]] std::optional<double> root_cost(Round const& round, Owned v, bool is_new) const {
    return is_new && roots.contains(round, v) ? std::optional(-kNoPath) : std::nullopt;
  }
  [[nodiscard]] std::optional<double> extend(double cost, Edge edge) const {
    if (edge.empty()) return std::nullopt;
    if (edge.back() == kNoTime) return cost;
    if (trees.heading == Heading::forward) {
      auto const next = std::ranges::lower_bound(edge, cost);
      return next == edge.end() ? std::nullopt : std::optional(*next);
    }
    auto const later = std::ranges::upper_bound(edge, -cost);
    return later == edge.begin() ? std::nullopt : std::optional(-*std::prev(later));
  }
  // Of the insertion by which a vertex has that cost.
  [[nodiscard]] double time_at(double cost) const { return trees.heading == Heading::forward ? cost : -cost; }
  template <class Visit>
  std::size_t for_row(Round& round, Worker worker, Owned v, Way way, Visit const& visit) const {
    Side const side = trees.side(way);
    ValuedRow const row = round.readers().valued(worker, v, side);
    changed.for_row(
        row, v, side, [&](ValuedHalf const& half) { visit(half.neighbour, times.of(v, side, half)); },
        [&](ChangedEdge edge) { visit(edge.half().neighbour, times.of(edge)); });
    return row.size();
  }
  template <class Visit>
  void for_edge(Round& /*round*/, LoggedHalf const& half, Visit const& visit) const {
    visit(times.of(changed.find(half.row, half.side, half.neighbour).value()));
  }
  [[nodiscard]] EdgeChange<Edge> change_of(Revision const& revision) const {
    bool const counts = is_at_end && revision.time_change.kind == TimeChange::Kind::came;
    return {revision.time_change.kind == TimeChange::Kind::left, counts, edge_of(revision)};
  }

  static std::optional<Turn> turn_of(Revision const& revision) {
    auto const [kind, time] = revision.time_change;
    if (kind == TimeChange::Kind::none) return std::nullopt;
    return Turn{kind == TimeChange::Kind::came, time};
  }
  static Edge edge_of(Revision const& turn) { return {&turn.time_change.time, 1}; }

  PerVertex<double> costs;
  InsertionTimes times;
  bool is_at_end = false;
};

}  // namespace freshet
