#include "verify/ways_back.hpp"

#include "verify/reading.hpp"

namespace freshet::verify {

WaysBack::WaysBack(Claim const& claim, MovingGraph const& graph)
    : graph_(graph),
      length_(fact<std::int64_t>(claim, "length")),
      is_ordered_(is_set(claim, "ordered")),
      within_(claim.facts.contains("within") ? std::optional(number_fact(claim, "within")) : std::nullopt),
      seen_in_{std::vector<std::uint64_t>(graph.size()), std::vector<std::uint64_t>(graph.size())} {}

std::int64_t WaysBack::hops(Vertex source, Vertex target) {
  MovingGraph::Held const edge = graph_.find(source, target).value();
  return is_ordered_ ? in_time_order(target, source, edge) : from_both_ends(target, source, edge.weight);
}

void WaysBack::spend(std::size_t steps) {
  constexpr std::uint64_t kMostSteps = 2'000'000'000;
  if ((steps_ += steps) > kMostSteps) give_up("the searches for the rest would take too long");
}

std::int64_t WaysBack::from_both_ends(Vertex from, Vertex to, double weight) {
  std::array<std::vector<Vertex>, 2> frontiers{{{from}, {to}}};
  seen_in_[0][from] = seen_in_[1][to] = ++searches_;
  auto const row = [&](int side, Vertex v) -> auto const& {
    return side == 0 ? graph_.out(v) : graph_.in(v);
  };
  auto const work = [&](int side) {
    std::size_t halves = 0;
    for (Vertex const v : frontiers.at(side)) halves += row(side, v).size();
    return halves;
  };
  for (std::int64_t hops = 1; hops < length_; ++hops) {
    int const side = work(0) <= work(1) ? 0 : 1;
    spend(work(side));
    for (Vertex const v : std::exchange(frontiers.at(side), {})) {
      for (auto const& [next, held] : row(side, v)) {
        if (!is_near(held.weight, weight)) continue;
        if (seen_in_.at(1 - side)[next] == searches_) return hops;
        if (std::exchange(seen_in_.at(side)[next], searches_) != searches_)
          frontiers.at(side).push_back(next);
      }
    }
  }
  return 0;
}

// The earliest arrival at each vertex, with one more edge at a time.
std::int64_t WaysBack::in_time_order(Vertex from, Vertex to, MovingGraph::Held const& edge) {
  constexpr std::size_t kStepsForEdge = 8;
  using Arrivals = std::unordered_map<Vertex, double>;
  Arrivals earliest{{from, kNoClock}};
  Arrivals improved = earliest;
  for (std::int64_t hops = 1; hops < length_; ++hops) {
    for (auto const& [v, arrival] : std::exchange(improved, {})) {
      spend(kStepsForEdge * graph_.out(v).size());
      for (auto const& [next, held] : graph_.out(v)) {
        if (!is_near(held.weight, edge.weight) || held.latest < arrival) continue;
        double const time = held.latest == kNoTime ? arrival : *held.times->lower_bound(arrival);
        if (time > edge.latest || (earliest.contains(next) && earliest[next] <= time)) continue;
        if (next == to) return hops;
        earliest[next] = improved[next] = time;
      }
    }
  }
  return 0;
}

}  // namespace freshet::verify
