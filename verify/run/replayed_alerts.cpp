#include "verify/run/replayed_alerts.hpp"

#include <algorithm>

#include "verify/reading.hpp"
#include "verify/run/watch.hpp"

namespace freshet::verify {
namespace {

Watch::Moment moment_at(std::uint64_t position, Analysis const& analysis) {
  if (position == analysis.rounds.front().claim.last) return Watch::Moment::start;
  auto const span = std::ranges::lower_bound(analysis.missed, position, {}, &Missed::last);
  if (span == analysis.missed.end() || span->first > position) return Watch::Moment::usual;
  // It may have fallen off again before it had caught up.
  bool const goes_on = span + 1 != analysis.missed.end() && (span + 1)->first == position + 1 &&
                       !std::ranges::binary_search(analysis.rounds, position, {},
                                                   [](Round const& round) { return round.claim.last; }) &&
                       !std::ranges::binary_search(analysis.alerts, position, {}, &Alert::position);
  return span->last == position && !goes_on ? Watch::Moment::after_miss : Watch::Moment::missed;
}

}  // namespace

bool needs_replay(Claim const& claim) {
  if (claim.kind == "reach")
    return is_set(claim, "exact") || is_set(claim, "paths") || is_set(claim, "ordered");
  return claim.kind == "cycles" || claim.kind == "bursts" ||
         (claim.kind == "degree" && claim.facts.contains("above"));
}

bool is_exact(Claim const& claim) {
  return claim.kind == "cycles" || claim.kind == "bursts" || is_set(claim, "exact");
}

std::vector<MovingGraph::Held> edges_along(Alert const& alert, MovingGraph const& graph, bool ordered) {
  if (alert.times.size() + 1 != alert.path.size())
    refuse("the alert of {} needs a path, with a time for each edge", alert.vertex);
  std::vector<MovingGraph::Held> edges;
  for (std::size_t i = 0; i < alert.times.size(); ++i) {
    auto const edge =
        graph.find(graph.history().find(alert.path[i]), graph.history().find(alert.path[i + 1]));
    if (!edge)
      refuse("the path of {} goes from {} to {}, where there is no edge", alert.vertex, alert.path[i],
             alert.path[i + 1]);
    bool const is_picked = ordered && edge->latest != kNoTime;
    if (is_picked && !edge->times->contains(alert.times[i]))
      refuse("the edge from {} to {} has no insertion at {}", alert.path[i], alert.path[i + 1],
             alert.times[i]);
    if (!is_picked && alert.has_times && alert.times[i] != edge->latest)
      refuse("the edge from {} to {} has the time {}, not {}", alert.path[i], alert.path[i + 1], edge->latest,
             alert.times[i]);
    if (i < alert.weights.size() ? alert.weights[i] != edge->weight
                                 : edge->weight != 1 && !alert.may_lack_weights)
      refuse("the alert of {} should give the edge from {} to {} the weight {}", alert.vertex, alert.path[i],
             alert.path[i + 1], edge->weight);
    edges.push_back(*edge);
  }
  return edges;
}

Verdict replay_alerts(Analysis const& analysis, History const& history, std::uint64_t& heard) {
  Claim const& keys = analysis.rounds.front().claim;
  if (auto const* const ignored = ignored_by(keys); ignored != nullptr && !history.is_narrowed())
    return replay_alerts(analysis, history.without(*ignored), heard);
  std::uint64_t position = keys.last;
  try {
    if (keys.kind == "bursts" && !analysis.missed.empty()) give_up(kUnknownPast);
    MovingGraph graph(history);
    auto const watch = (keys.kind == "reach"    ? watch_reach
                        : keys.kind == "degree" ? watch_degree
                        : keys.kind == "bursts" ? watch_bursts
                                                : watch_cycles)(keys, graph);
    std::span<Alert const> alerts = analysis.alerts;
    for (auto round = analysis.rounds.begin();;) {
      auto const is_later = [&](Alert const& alert) { return alert.position > position; };
      auto const own = alerts.first(std::ranges::find_if(alerts, is_later) - alerts.begin());
      alerts = alerts.subspan(own.size());
      for (Alert const& alert : own) {
        if (alert.position != position)
          refuse("the alert of {} for position {} is out of order", alert.vertex, alert.position);
        if (alert.initial != (position == keys.last)) refuse("\"initial\" is wrong for {}", alert.vertex);
        if (alert.clock.contradicts(history.clock_at(position)))
          refuse("the clock of the alert of {} is wrong", alert.vertex);
      }
      watch->hear(graph.advance(position), own, moment_at(position, analysis));
      heard += own.size();
      for (; round != analysis.rounds.end() && round->claim.last <= position; ++round)
        watch->compare_result(round->claim);
      if (round == analysis.rounds.end() && position >= analysis.resumed_at) break;
      position = is_exact(keys) ? position + 1
                                : std::min(round->claim.last,
                                           alerts.empty() ? round->claim.last : alerts.front().position);
    }
    if (!alerts.empty() && analysis.ended())
      refuse("an alert of {} follows the final result", alerts.front().vertex);
    return {};
  } catch (Settled const& settled) {
    return {settled.verdict.kind, fmt::format("at position {}, {}", position, settled.verdict.reason)};
  }
}

}  // namespace freshet::verify
