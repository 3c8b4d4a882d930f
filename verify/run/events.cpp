#include "verify/run/events.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/event_log.hpp"
#include "io/source.hpp"
#include "verify/run/replayed_alerts.hpp"

namespace freshet::verify {
namespace {

using event_log::field;
using event_log::Json;
using event_log::optional_field;

std::string text(Json const& event, char const* key) {
  return optional_field<std::string>(event, key).value_or("");
}

StatedClock clock_in(Json const& event) {
  return {event.contains("clock"), optional_field<double>(event, "clock")};
}

class Reader {
 public:
  void take(std::string const& kind, Json const& event) {
    if (kind == "start") return start(event);
    if (kind == "result") return result(event);
    if (kind == "alert") return alert(event);
    if (kind == "summary") return summary(event);
    if (kind == "notice") return notice(event);
    if (kind == "restart" && event.contains("last"))
      analysis(event).missed.push_back(
          {field<std::uint64_t>(event, "first"), field<std::uint64_t>(event, "last")});
    if (kind == "error" && event.contains("analysis")) analysis(event).failure = text(event, "message");
  }

  Events finish() { return std::move(events_); }

 private:
  [[nodiscard]] std::string resolve(std::string const& path) const {
    return path.starts_with('/') ? path : directory_ + "/" + path;
  }

  [[nodiscard]] std::string locate(std::string const& source) const {
    bool const is_path =
        source != "-" && source != kPushed && !source.starts_with(kTcp) && !source.starts_with("rmat:");
    return is_path ? resolve(source) : source;
  }

  Analysis& analysis(Json const& event) {
    auto const label = field<std::string>(event, "analysis");
    auto const known = std::ranges::find(events_.analyses, label, &Analysis::label);
    return known == events_.analyses.end() ? events_.analyses.emplace_back(Analysis{.label = label}) : *known;
  }

  // A replay by the new run's rules can speak only for the runs that had the same.
  std::vector<Analysis> cut_short_by(Json const& start) {
    auto const position = optional_field<std::uint64_t>(start, "position").value_or(0);
    if (optional_field<bool>(start, "drop_isolated") != events_.inputs.drop_isolated) return {};
    std::vector<Analysis> all = std::move(events_.cut_short);
    for (Analysis& earlier : events_.analyses) {
      if (events_.summary || earlier.rounds.empty() || earlier.removed || earlier.failure) continue;
      if (!is_exact(earlier.rounds.front().claim) || earlier.rounds.back().claim.last >= position) continue;
      earlier.resumed_at = position;
      all.push_back(std::move(earlier));
    }
    return all;
  }

  void take_repeat(Json const& event) {
    for (Repeat const repeat : {Repeat::last, Repeat::sum, Repeat::min, Repeat::max, Repeat::events}) {
      if (text(event, "repeat") == spelling_of(repeat)) events_.inputs.repeat = repeat;
    }
  }

  void start(Json const& event) {
    directory_ = field<std::string>(event, "directory");
    std::uint64_t earlier = events_.earlier_results + events_.replaced_results;
    for (Analysis const& before : events_.analyses) earlier += before.rounds.size();
    events_ = {.cut_short = cut_short_by(event),
               .brief = optional_field<bool>(event, "brief").value_or(false),
               .earlier_results = earlier};
    events_.furthest = optional_field<std::uint64_t>(event, "position").value_or(0);
    Inputs& inputs = events_.inputs;
    inputs = {.directed = field<bool>(event, "directed"),
              .graph = optional_field<std::string>(event, "graph"),
              .streams = field<std::vector<std::string>>(event, "stream"),
              .format = text(event, "format"),
              .graph_format = text(event, "graph_format"),
              .columns = text(event, "columns"),
              .graph_columns = text(event, "graph_columns"),
              .window = optional_field<double>(event, "window"),
              .max_time_jump = optional_field<double>(event, "max_time_jump"),
              .limit = optional_field<std::uint64_t>(event, "limit"),
              .skip_bad_lines = text(event, "on_bad_line") == "skip",
              .drop_isolated = optional_field<bool>(event, "drop_isolated").value_or(false),
              .step = optional_field<double>(event, "step")};
    inputs.needs_times = inputs.window || inputs.max_time_jump || inputs.step ||
                         optional_field<double>(event, "tick") ||
                         optional_field<bool>(event, "keep_times").value_or(false);
    inputs.lines = {
        .comments = optional_field<std::string>(event, "comments"),
        .time_unit = text(event, "time_unit"),
        .time_format = text(event, "time_format"),
        .where =
            optional_field<std::vector<std::string>>(event, "where").value_or(std::vector<std::string>()),
        .where_may_not_apply = true,
        .as_released = !event.contains("sources") || event.contains("reads_as_released")};
    take_repeat(event);
    inputs.limits = {optional_field<double>(event, "least_weight").value_or(WeightLimits::kAny),
                     adds_up(inputs.repeat)};
    for (Json const& reset :
         optional_field<std::vector<Json>>(event, "clock_resets").value_or(std::vector<Json>())) {
      inputs.clock_history.resets.push_back(
          {Position{field<std::uint64_t>(reset, "position")}, field<double>(reset, "after")});
    }
    if (auto const until = optional_field<std::uint64_t>(event, "jumps_skipped_until"))
      inputs.clock_history.jumps_skipped_until = Position{*until};
    if (inputs.graph) inputs.graph = locate(*inputs.graph);
    for (std::string& stream : inputs.streams) stream = locate(stream);
  }

  void result(Json const& event) {
    Claim claim{.kind = field<std::string>(event, "kind"),
                .mode = field<std::string>(event, "mode"),
                .first = field<std::uint64_t>(event, "first"),
                .last = field<std::uint64_t>(event, "last"),
                .final = field<bool>(event, "final")};
    Json facts = event;
    for (char const* key : {"event", "analysis", "round", "kind", "mode", "first", "last", "final", "start",
                            "seconds", "clock"}) {
      facts.erase(key);
    }
    for (auto const& [key, value] : facts.items()) {
      if (value.is_boolean()) claim.facts[key] = value.get<bool>();
      if (value.is_number_integer()) claim.facts[key] = value.get<std::int64_t>();
      if (value.is_number_float()) claim.facts[key] = value.get<double>();
      if (value.is_string()) claim.facts[key] = key == "vertices" ? resolve(value) : value.get<std::string>();
      if (value.is_array() && std::ranges::all_of(value, &Json::is_string)) {
        claim.facts[key] = value.get<std::vector<std::string>>();
      }
    }
    events_.furthest = std::max(events_.furthest, claim.last);
    Analysis& its = analysis(event);
    if (events_.brief && !its.rounds.empty()) {
      // Those of round 0's fields that are no keys, and that a later round need not have.
      Facts keys = its.rounds.front().claim.facts;
      for (char const* const fact : {"reason", "copy_vertices", "copy_edges"}) keys.erase(fact);
      claim.facts.merge(keys);
    }
    its.rounds.push_back(
        {field<std::uint64_t>(event, "round"), std::move(claim), its.alerts.size(), false, clock_in(event)});
  }

  void notice(Json const& event) {
    take_repeat(event);  // both ways have given the same weights so far
    std::string const message = text(event, "message");
    if (std::size_t const end = message.find(": its paths have no times");
        end != std::string::npos && end == message.find(':'))
      analysis({{"analysis", message.substr(0, end)}}).has_times = false;
    for (Analysis& analysis : events_.analyses) analysis.removed |= analysis.label == text(event, "removed");
    auto const earlier = std::ranges::find(events_.analyses, text(event, "added"), &Analysis::label);
    if (earlier == events_.analyses.end()) return;
    events_.replaced_results += earlier->rounds.size();
    events_.analyses.erase(earlier);
  }

  void alert(Json const& event) {
    std::vector<double> times;
    for (Json const& time : optional_field<std::vector<Json>>(event, "times").value_or(std::vector<Json>()))
      times.push_back(time.is_number() ? time.get<double>() : kNoTime);
    Analysis& its = analysis(event);
    its.alerts.push_back(
        {.vertex = field<std::string>(event, "vertex"),
         .reaches =
             event.contains("path") || field<bool>(event, event.contains("above") ? "above" : "reaches"),
         .via = text(event, "via"),
         .initial = field<bool>(event, "initial"),
         .position = field<std::uint64_t>(event, "position"),
         .clock = clock_in(event),
         .path = optional_field<std::vector<std::string>>(event, "path").value_or(std::vector<std::string>()),
         .times = std::move(times),
         .has_times = its.has_times,
         .degree = optional_field<double>(event, "degree")});
  }

  void summary(Json const& event) {
    Summary summary{.changes = field<std::uint64_t>(event, "changes"),
                    .stopped = optional_field<bool>(event, "stopped").value_or(false),
                    .clock = clock_in(event)};
    for (auto const& [key, value] : event.items()) {
      if (value.is_number_unsigned()) summary.counts[key] = value.get<std::uint64_t>();
    }
    events_.furthest = summary.changes;
    events_.summary = std::move(summary);
  }

  std::string directory_;
  Events events_;
};

}  // namespace

std::string Round::spell() const {
  if (claim.first == claim.last) return fmt::format("round {} (position {})", number, claim.last);
  return fmt::format("round {} (positions {}..{})", number, claim.first, claim.last);
}

Events read_events(std::string const& path) {
  Reader reader;
  event_log::read(path, [&](std::string const& kind, Json const& event) { reader.take(kind, event); });
  return reader.finish();
}

}  // namespace freshet::verify
