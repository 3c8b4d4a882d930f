#include "engine/output/alert_writer.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "comm/ask_names.hpp"
#include "engine/output/alert_json.hpp"

namespace freshet {
namespace {

constexpr std::size_t kNamesAtOnce = 1 << 14;

// An alert, and where its path starts among the steps.
struct PlacedAlert {
  Alert const* alert;
  std::size_t first_step;
};

std::vector<PlacedAlert> in_order(std::span<Alert const> alerts) {
  std::vector<PlacedAlert> placed;
  placed.reserve(alerts.size());
  for (std::size_t step = 0; Alert const& alert : alerts)
    placed.push_back({&alert, std::exchange(step, step + alert.steps)});
  auto const position = [](PlacedAlert const& each) { return each.alert->at.position; };
  if (!std::ranges::is_sorted(placed, {}, position)) std::ranges::stable_sort(placed, {}, position);
  return placed;
}

}  // namespace

// An exact tracker that ingest waits for takes up a new store with the set that it had.
AlertWriter::AlertWriter(RunContext const& run, AnalysisPlan const& plan, Group& group,
                         std::atomic<bool> const& stop)
    : run_(run),
      group_(group),
      stop_(stop),
      plan_(plan),
      seed_(digest_of(plan.label, plan.subject)),
      made_at_(run.control.has_started() ? run.control.now() : 0),
      keeps_members_(run.options.drop_isolated == true &&
                     !(plan.analysis->is_exact() && run.options.when_behind == WhenBehind::wait)) {}

void AlertWriter::begin_round(bool is_initial, Position before) {
  is_initial_ = is_initial;
  before_ = before;
  seconds_ = 0;
}

AlertEvent AlertWriter::event_at(Instant round) const {
  return {.analysis = plan_.label,
          .initial = is_initial_,
          .position = round.position,
          .latency = run_.control.now() - (is_initial_ ? made_at_ : run_.arrivals.due(before_ + 1)),
          .clock = if_set(round.clock)};
}

void AlertWriter::set_instant(AlertEvent& event, Instant at, double made) const {
  if (at.position == Position{}) return;
  event.position = at.position;
  event.clock = if_set(at.clock);
  event.latency = made - run_.arrivals.due(at.position);
}

void AlertWriter::publish(Instant round, std::vector<NamedAlert> alerts) {
  Stopwatch const watch;
  double const made = run_.control.now();
  for (NamedAlert& alert : alerts) {
    AlertEvent& event = next_event() = event_at(round);
    event.vertex = std::move(alert.vertex);
    event.reaches = alert.reaches;
    event.details = std::move(alert.details);
    set_instant(event, alert.at, made);
    event.digest = mix(digest(event) + alert.variant);
    if (++handed_on_ == Publisher::kBatch) publish_batch();
  }
  publish_batch();
  seconds_ += watch.seconds();
}

void AlertWriter::publish(Store const& store, Instant round, std::vector<Alert> alerts,
                          std::vector<PathStep> steps) {
  enum News : unsigned { kAlerts = 1, kWeights = 2 };
  unsigned const news = group_.reduce(
      (alerts.empty() ? 0U : kAlerts) | (store.weighted.load(std::memory_order_relaxed) ? kWeights : 0U),
      std::bit_or());
  if ((news & kAlerts) == 0) return;
  bool const shows_weights = (news & kWeights) != 0 && plan_.needs.shows_weights;
  Stopwatch const watch;
  double const made = run_.control.now();
  AlertEvent const common = event_at(round);
  alerts = group_.gather_at_root(std::move(alerts));
  steps = group_.gather_at_root(std::move(steps));
  std::vector<PlacedAlert> const placed = in_order(alerts);
  auto next = placed.begin();
  do {
    std::vector<VertexId> vertices;
    auto end = next;
    for (; end != placed.end() && vertices.size() < kNamesAtOnce; ++end) {
      Alert const& alert = *end->alert;
      vertices.insert(vertices.end(), {alert.vertex, alert.reaches ? alert.via : alert.vertex});
      for (PathStep const& step : std::span(steps).subspan(end->first_step, alert.steps))
        vertices.push_back(step.vertex);
    }
    std::vector<std::string> spelled = ask_names(group_, store.names, vertices);
    for (auto name = std::make_move_iterator(spelled.begin()); next != end; ++next) {
      Alert const& alert = *next->alert;
      AlertEvent& event = next_event() = common;
      event.vertex = name[0];
      event.reaches = alert.reaches;
      event.is_about_target = alert.is_about_target;
      if (alert.reaches) event.via = name[1];
      event.details = plan_.analysis->describe(alert, event.via.value_or(""));
      event.path.assign(name + 2, name + 2 + alert.steps);
      name += 2 + alert.steps;
      for (std::size_t step = 0; step + 1 < alert.steps; ++step) {
        PathStep const& edge = steps[next->first_step + step];
        event.times.push_back(edge.time == kNoTime ? std::nullopt : std::optional(edge.time));
        if (shows_weights) event.weights.push_back(edge.weight);
      }
      set_instant(event, alert.at, made);
      hand_on(alert.value);
    }
    publish_batch();
  } while (group_.any(next != placed.end()));
  seconds_ += watch.seconds();
}

AlertEvent& AlertWriter::next_event() {
  if (batch_.empty()) batch_ = run_.publisher.spare_batch();
  if (handed_on_ == batch_.size()) batch_.emplace_back(AlertEvent{});
  return std::get<AlertEvent>(batch_[handed_on_]);
}

std::uint64_t AlertWriter::digest(AlertEvent const& event) const {
  std::uint64_t const manner = (event.initial ? 2 : 0) + (event.reaches ? 1 : 0);
  return digest_of(event.vertex,
                   mix(seed_ + manner) ^ std::bit_cast<std::uint64_t>(event.clock.value_or(kNoClock)));
}

// A member of a set has one alert at a position, and its `via` may be any of several.
void AlertWriter::hand_on(double value) {
  auto& event = std::get<AlertEvent>(batch_[handed_on_]);
  bool const is_of_set = tells_of_set(event);
  event.digest = digest(event);
  if (!is_of_set)
    event.digest = digest_of(event.via.value_or(""), event.digest ^ std::bit_cast<std::uint64_t>(value));
  if (keeps_members_ && is_of_set) {
    event.reaches ? void(members_[event.vertex] = event.is_about_target) : void(members_.erase(event.vertex));
    if (event.reaches && unconfirmed_.erase(event.vertex) > 0) return;
  }
  if (++handed_on_ == Publisher::kBatch) publish_batch();
}

void AlertWriter::publish_batch() {
  if (handed_on_ == 0) return;
  batch_.resize(std::exchange(handed_on_, 0));
  run_.publisher.wait_for_room(stop_);
  run_.control.wait_for_spool(stop_);
  run_.publisher.publish_batch(std::exchange(batch_, {}));
}

void AlertWriter::end_round(Instant round) {
  for (auto const& [vertex, is_target] : std::exchange(unconfirmed_, {})) {
    AlertEvent& loss = next_event() = event_at(round);
    loss.vertex = vertex;
    loss.is_about_target = is_target;
    loss.details = plan_.analysis->describe({.reaches = false, .value = std::nan("")}, {});
    hand_on();
  }
  publish_batch();
}

}  // namespace freshet
