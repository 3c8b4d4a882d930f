#include "engine/http/status.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

namespace freshet {
namespace {

std::vector<std::pair<char const*, std::uint64_t>> counters_of(LatestTotals::Entry const& entry) {
  Counts const& counts = entry.totals.counts;
  return {{"inserted", counts.inserted}, {"deleted", counts.deleted},    {"expired", counts.expired},
          {"repeated", counts.repeated}, {"absent", counts.absent},      {"loops", counts.loops},
          {"ticks", counts.ticks},       {"bad_lines", entry.bad_lines}, {"late", counts.late}};
}

void cut_lists(Facts& facts, std::size_t most) {
  for (auto& [key, fact] : facts) {
    if (auto* const list = std::get_if<std::vector<std::string>>(&fact))
      list->resize(std::min(list->size(), most));
  }
}

// Prometheus's text format, in which the samples of one metric stand together.
class Exposition {
 public:
  template <class Number>
  void add(std::string const& name, Number value, std::string subject = {}, char const* label = "analysis") {
    for (auto const& [plain, escaped] :
         {std::pair("\\", R"(\\)"), std::pair("\"", R"(\")"), std::pair("\n", R"(\n)")})
      boost::replace_all(subject, plain, escaped);
    std::string const labels = subject.empty() ? "" : fmt::format("{{{}=\"{}\"}}", label, subject);
    samples_[name] += fmt::format("freshet_{}{} {}\n", name, labels, value);
  }

  [[nodiscard]] std::string text() const {
    std::string text;
    for (auto const& [name, samples] : samples_) {
      text += fmt::format("# TYPE freshet_{} {}\n{}", name, name.ends_with("_total") ? "counter" : "gauge",
                          samples);
    }
    return text;
  }

 private:
  std::map<std::string, std::string> samples_;
};

}  // namespace

void RunStatus::note(Event const& event) {
  std::lock_guard const lock(mutex_);
  if (auto const* const start = std::get_if<StartEvent>(&event)) {
    if (start->position != Position{}) saved_ = start->position;
  } else if (auto const* const result = std::get_if<ResultEvent>(&event)) {
    analyses_[result->analysis].latest = *result;
  } else if (auto const* const alert = std::get_if<AlertEvent>(&event)) {
    ++analyses_[alert->analysis].alerts;
  } else if (auto const* const notice = std::get_if<NoticeEvent>(&event)) {
    analyses_.erase(notice->removed);
  } else if (auto const* const checkpoint = std::get_if<CheckpointEvent>(&event)) {
    saved_ = checkpoint->position;
  } else if (auto const* const trouble = std::get_if<TroubleEvent>(&event)) {
    if (trouble->kind == TroubleEvent::Kind::restart) ++analyses_[trouble->analysis].restarts;
    if (trouble->kind == TroubleEvent::Kind::error) analyses_[trouble->analysis].error = trouble->message;
  }
}

std::map<std::string, RunStatus::Followed> RunStatus::current() const {
  std::map<std::string, Followed> current;
  for (std::string const& label : directory_.labels())
    current[label] = analyses_.contains(label) ? analyses_.at(label) : Followed{};
  return current;
}

bool RunStatus::has_result(std::string const& label) const {
  std::lock_guard const lock(mutex_);
  return analyses_.contains(label) && analyses_.at(label).latest;
}

double RunStatus::silence(std::optional<LatestTotals::Entry> const& latest) const {
  return latest ? control_.now() - latest->last_line : 0;
}

nlohmann::ordered_json RunStatus::describe(std::size_t most_listed) const {
  using Json = nlohmann::ordered_json;
  auto const latest = control_.totals.latest();
  LatestTotals::Entry const entry = latest.value_or(LatestTotals::Entry{});
  Json json{{"state", !latest                            ? "loading"
                      : control_.end() == entry.position ? "ended"
                                                         : "streaming"},
            {"first", number(entry.position)},
            {"last", number(entry.position)},
            {"position", number(entry.position)},
            {"durable", number(std::min(control_.durable(), entry.position))},
            {"time", latest ? control_.now() : 0},
            {"clock", entry.clock == kNoClock ? Json() : Json(entry.clock)},
            {"lag", entry.lag},
            {"silence", silence(latest)},
            {"waits", entry.waits},
            {"bytes", entry.totals.resident_bytes},
            {"vertices", entry.totals.vertices},
            {"edges", entry.totals.edges}};
  for (auto const& [name, count] : counters_of(entry)) json[name] = count;
  json["destinations"] = Json::array();
  for (DestinationState const& each : control_.destinations.all()) {
    constexpr std::array kHealth{"ok", "slow", "down", "failed"};
    json["destinations"].push_back({{"destination", each.name},
                                    {"state", kHealth.at(static_cast<std::size_t>(each.health))},
                                    {"sent", each.sent},
                                    {"waiting", each.waiting},
                                    {"spooled_bytes", each.spooled_bytes},
                                    {"failures", each.failures},
                                    {"error", each.error.empty() ? Json() : Json(each.error)}});
  }

  std::lock_guard const lock(mutex_);
  json["checkpoint"] = saved_ ? Json(number(*saved_)) : Json();
  json["analyses"] = Json::object();
  for (auto& [label, followed] : current()) {
    if (followed.latest) cut_lists(followed.latest->facts, most_listed);
    Json& analysis = json["analyses"][label];
    analysis = followed.latest ? Json::parse(to_json(*followed.latest)) : Json::object();
    analysis.erase("event");
    analysis["alerts"] = followed.alerts;
    analysis["restarts"] = followed.restarts;
    if (followed.error) analysis["error"] = *followed.error;
  }
  return json;
}

HttpReply RunStatus::metrics() const {
  Exposition metrics;
  auto const latest = control_.totals.latest();
  LatestTotals::Entry const entry = latest.value_or(LatestTotals::Entry{});
  metrics.add("position", number(entry.position));
  metrics.add("durable_position", number(std::min(control_.durable(), entry.position)));
  if (entry.clock != kNoClock) metrics.add("clock_seconds", entry.clock);
  metrics.add("lag_seconds", entry.lag);
  metrics.add("silence_seconds", silence(latest));
  metrics.add("ingest_waits", entry.waits ? 1 : 0);
  metrics.add("resident_bytes", entry.totals.resident_bytes);
  metrics.add("vertices", entry.totals.vertices);
  metrics.add("edges", entry.totals.edges);
  for (auto const& [name, count] : counters_of(entry)) metrics.add(fmt::format("{}_total", name), count);
  for (DestinationState const& each : control_.destinations.all()) {
    auto const add = [&](char const* name, auto value) {
      metrics.add(name, value, each.name, "destination");
    };
    add("destination_up", each.health < DestinationState::Health::down ? 1 : 0);
    add("alerts_sent_total", each.sent);
    add("alerts_waiting", each.waiting);
    add("alerts_spooled_bytes", each.spooled_bytes);
    add("destination_failures_total", each.failures);
  }

  std::lock_guard const lock(mutex_);
  if (saved_) metrics.add("checkpoint_position", number(*saved_));
  for (auto const& [label, followed] : current()) {
    metrics.add("rounds_total", followed.latest ? followed.latest->round + 1 : 0, label);
    metrics.add("alerts_total", followed.alerts, label);
    metrics.add("restarts_total", followed.restarts, label);
    metrics.add("failed", followed.error ? 1 : 0, label);
    if (!followed.latest) continue;
    metrics.add("result_first", number(followed.latest->first), label);
    metrics.add("result_last", number(followed.latest->last), label);
    metrics.add("result_seconds", followed.latest->seconds, label);
  }
  return {HttpReply::kOk, "text/plain; version=0.0.4", metrics.text()};
}

}  // namespace freshet
