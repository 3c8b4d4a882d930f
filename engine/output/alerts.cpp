#include "engine/output/alerts.hpp"

#include "comm/ask_names.hpp"

namespace freshet {

std::vector<AlertEvent> gather_alerts(Group& group, NameTable const& names, std::vector<Alert> alerts,
                                      std::vector<PathStep> steps, AlertEvent const& common,
                                      FunctionRef<double(Position)> latency) {
  if (!group.any(!alerts.empty())) return {};
  alerts = group.gather_at_root(std::move(alerts));
  steps = group.gather_at_root(std::move(steps));
  std::vector<VertexId> vertices;
  vertices.reserve(2 * alerts.size() + steps.size());
  for (Alert const& alert : alerts)
    vertices.insert(vertices.end(), {alert.vertex, alert.reaches ? alert.via : alert.vertex});
  for (PathStep const& step : steps) vertices.push_back(step.vertex);
  std::vector<std::string> spelled = ask_names(group, names, vertices);

  std::vector<AlertEvent> events(alerts.size(), common);
  for (std::size_t i = 0, step = 0; i < alerts.size(); ++i) {
    Alert const& alert = alerts[i];
    AlertEvent& event = events[i];
    event.vertex = std::move(spelled[2 * i]);
    event.reaches = alert.reaches;
    if (alert.reaches && common.kind == AlertKind::reach) event.via = std::move(spelled[2 * i + 1]);
    if (common.kind == AlertKind::degree) event.degree = alert.degree;
    for (std::size_t const end = step + alert.steps; step < end; ++step) {
      event.path.push_back(std::move(spelled[2 * alerts.size() + step]));
      double const time = steps[step].time;
      if (step + 1 < end) event.times.push_back(time == kNoTime ? std::nullopt : std::optional(time));
    }
    if (alert.at.position == Position{}) continue;
    event.position = alert.at.position;
    event.clock = if_set(alert.at.clock);
    event.latency = latency(alert.at.position);
  }
  if (!std::ranges::is_sorted(events, {}, &AlertEvent::position))
    std::ranges::stable_sort(events, {}, &AlertEvent::position);
  return events;
}

}  // namespace freshet
