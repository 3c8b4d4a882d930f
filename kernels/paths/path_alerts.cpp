#include "kernels/paths/path_alerts.hpp"

#include <algorithm>

namespace freshet {
namespace {

constexpr std::size_t kMostStepsAtOnce = 1 << 17;
constexpr std::size_t kMostAlertsAtOnce = 1 << 14;

std::pair<Position, VertexId> place_of_alert(Alert const& alert) { return {alert.at.position, alert.vertex}; }

void turn_round(std::vector<PathStep>& path) {
  std::ranges::reverse(path);
  for (std::size_t i = 0; i + 1 < path.size(); ++i)
    path[i] = {path[i].vertex, path[i + 1].time, path[i + 1].weight};
}

}  // namespace

void PathAlerts::add_roots(Round& round, std::span<Owned const> vertices) {
  std::vector<VertexId> roots;
  for (Owned const v : vertices) {
    if (trees_.depth[v] == 0) roots.push_back(round.id(v));
  }
  for (VertexId const root : round.group().gather_at_root(std::move(roots))) search_.add_goal(root);
}

void PathAlerts::give(Round& round, std::vector<Alert> alerts, StepAt step_at, Told told,
                      ChangedEdges const* changed) {
  struct Given {
    Owned vertex;
    bool reaches;
  };
  Group& group = round.group();
  alerts = group.gather_at_root(std::move(alerts));
  std::ranges::sort(alerts, {}, place_of_alert);
  std::span<Alert> rest = alerts;
  while (std::size_t const count = group.from_root(std::min(rest.size(), at_once_))) {
    std::span<Alert> const some = rest.first(group.is_root() ? count : 0);
    std::vector<TraceStart> starts;
    for (Alert const& alert : some)
      starts.push_back({alert.reaches ? std::optional(alert.vertex) : std::nullopt, alert.at.position});
    std::optional<Paths> paths = trace_paths(round, starts, step_at, count > 1 ? kMostStepsAtOnce : SIZE_MAX);
    if (!paths) {
      at_once_ = (count + 3) / 4;
      continue;
    }
    if (changed != nullptr) shorten(round, *changed, alerts, some, *paths);
    std::vector<PathStep> steps;
    Mail<Given> given(group.size());
    for (auto path = paths->begin(); Alert & alert : some) {
      if (trees_.heading == Heading::forward) turn_round(*path);
      alert.steps = static_cast<std::uint32_t>(path->size());
      steps.insert(steps.end(), path->begin(), path->end());
      given.post(alert.vertex.owner, {alert.vertex.index, alert.reaches});
      ++path;
    }
    if (2 * steps.size() < kMostStepsAtOnce) at_once_ = std::clamp(2 * count, at_once_, kMostAlertsAtOnce);
    round.give_alerts({some.begin(), some.end()}, std::move(steps));
    group.exchange(given);
    given.read([&](Given const& each) { told(each.vertex, each.reaches); });
    rest = rest.subspan(some.size());
  }
}

// All who gain a path at one position do so by one edge. Their paths end alike from there: that is their
// tail.
void PathAlerts::shorten(Round& round, ChangedEdges const& changed, std::span<Alert const> all,
                         std::span<Alert const> some, Paths& paths) {
  std::vector<PathSearch::Query> queries;
  std::vector<std::size_t> query_of(some.size(), SIZE_MAX);
  for (std::size_t i = 0; i < some.size(); ++i) {
    Position const position = some[i].at.position;
    if (!some[i].reaches) continue;
    if (!queries.empty() && queries.back().position == position) {
      query_of[i] = queries.size() - 1;
      continue;
    }
    auto const tail = std::ranges::find_if(paths[i], [&](PathStep const& step) {
      return !std::ranges::binary_search(all, std::pair(position, step.vertex), {}, place_of_alert);
    });
    if (std::ptrdiff_t const edges = paths[i].end() - tail - 1; edges > 1) {
      query_of[i] = queries.size();
      queries.push_back({position, tail->vertex, std::nullopt, static_cast<std::uint32_t>(edges - 1)});
    }
  }

  Paths shorter(queries.size());
  for (std::size_t done = 0; round.group().any(done < queries.size());
       done += PathSearch::queries_at_once(round)) {
    auto const rest = std::span(queries).subspan(std::min(done, queries.size()));
    search_.run(round, changed, trees_.side(Way::behind),
                rest.first(std::min(rest.size(), PathSearch::queries_at_once(round))),
                [&](std::size_t query, std::span<PathStep const> path) {
                  shorter[done + query].assign(path.begin(), path.end());
                });
  }
  for (std::size_t i = 0; i < some.size(); ++i) {
    if (query_of[i] == SIZE_MAX || shorter[query_of[i]].empty()) continue;
    paths[i].resize(paths[i].size() - (queries[query_of[i]].most_edges + 2));
    std::ranges::copy(shorter[query_of[i]], std::back_inserter(paths[i]));
  }
}

}  // namespace freshet
