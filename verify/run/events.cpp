#include "verify/run/events.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "io/checkpoint/migration.hpp"
#include "io/event_log.hpp"
#include "io/json.hpp"
#include "io/name_list.hpp"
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

// Those that are neither null nor nested.
Facts facts_in(Json const& event) {
  Facts facts;
  for (auto const& [key, value] : event.items()) {
    if (value.is_boolean()) facts[key] = value.get<bool>();
    if (value.is_number_integer()) facts[key] = value.get<std::int64_t>();
    if (value.is_number_float()) facts[key] = value.get<double>();
    if (value.is_string()) facts[key] = value.get<std::string>();
    if (value.is_array() && std::ranges::all_of(value, &Json::is_string))
      facts[key] = value.get<std::vector<std::string>>();
    if (value.is_array() && !value.empty() && std::ranges::all_of(value, &Json::is_number_integer))
      facts[key] = value.get<std::vector<std::int64_t>>();
  }
  return facts;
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

  Events finish() {
    if (is_of_first_release_)
      throw Error(
          "this run read its files as release 0.1.0 did, and does not say how; resume it, or run it again");
    return std::move(events_);
  }

 private:
  [[nodiscard]] std::string resolve(std::string const& path) const {
    return path.starts_with('/') ? path : directory_ + "/" + path;
  }

  [[nodiscard]] std::string locate(std::string const& source) const {
    bool const is_path =
        source != "-" && source != kPushed && !has_many_senders(source) && !source.starts_with("rmat:");
    return is_path ? resolve(source) : source;
  }

  // The names in a file, as the run has read them.
  std::vector<std::string> const& list_in(std::string const& path) {
    auto const known = lists_.find(path);
    return known != lists_.end() ? known->second
                                 : lists_[path] = read_name_list(path, events_.inputs.options);
  }

  Analysis& analysis(Json const& event) {
    auto const label = field<std::string>(event, "analysis");
    auto const known = std::ranges::find(events_.analyses, label, &Analysis::label);
    return known == events_.analyses.end() ? events_.analyses.emplace_back(Analysis{.label = label}) : *known;
  }

  // A replay by the new run's rules can speak only for the runs that had the same.
  std::vector<Analysis> cut_short_by(Json const& start) {
    auto const position = optional_field<std::uint64_t>(start, "position").value_or(0);
    if (optional_field<bool>(start, "drop_isolated") != events_.inputs.options.drop_isolated) return {};
    std::vector<Analysis> all = std::move(events_.cut_short);
    for (Analysis& earlier : events_.analyses) {
      if (events_.summary || earlier.rounds.empty() || earlier.removed || earlier.failure) continue;
      if (!is_exact(earlier.rounds.front().claim) || earlier.rounds.back().claim.last >= position) continue;
      earlier.resumed_at = position;
      all.push_back(std::move(earlier));
    }
    return all;
  }

  void start(Json const& event) {
    directory_ = field<std::string>(event, "directory");
    std::uint64_t earlier = events_.earlier_results + events_.replaced_results;
    for (Analysis const& before : events_.analyses) earlier += before.rounds.size();
    events_ = {.cut_short = cut_short_by(event),
               .brief = optional_field<bool>(event, "brief").value_or(false),
               .earlier_results = earlier};
    started_at_ = events_.furthest = optional_field<std::uint64_t>(event, "position").value_or(0);
    Inputs& inputs = events_.inputs;
    inputs = {.options = options_from(event),
              .least_weight = optional_field<double>(event, "least_weight").value_or(WeightLimits::kAny),
              .has_times = optional_field<bool>(event, "has_times").value_or(true)};
    inputs.is_migrated = migrate_options(inputs.options);
    is_of_first_release_ = !event.contains("sources") || event.contains("reads_as_released");
    for (Json const& source : event.value("sources", Json())) inputs.readings.push_back(reading_from(source));
    for (Json const& reset :
         optional_field<std::vector<Json>>(event, "clock_resets").value_or(std::vector<Json>())) {
      inputs.clock_resets.push_back(
          {Position{field<std::uint64_t>(reset, "position")}, field<double>(reset, "after")});
    }
    if (!inputs.options.graph.empty()) inputs.options.graph = locate(inputs.options.graph);
    for (std::string& stream : inputs.options.streams) stream = locate(stream);
  }

  void result(Json const& event) {
    Claim claim{.kind = field<std::string>(event, "kind"),
                .mode = field<std::string>(event, "mode"),
                .first = field<std::uint64_t>(event, "first"),
                .last = field<std::uint64_t>(event, "last"),
                .final = field<bool>(event, "final")};
    claim.facts = facts_in(event);
    for (char const* key : {"event", "analysis", "round", "kind", "mode", "first", "last", "final", "start",
                            "seconds", "clock"}) {
      claim.facts.erase(key);
    }
    if (auto const path = optional_field<std::string>(event, "vertices"))
      claim.facts["vertices"] = list_in(resolve(*path));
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
    // Both ways have given the same weights so far.
    if (event.contains("repeat")) events_.inputs.options.repeat = options_from(event).repeat;
    for (Analysis& analysis : events_.analyses) analysis.removed |= analysis.label == text(event, "removed");
    auto const earlier = std::ranges::find(events_.analyses, text(event, "added"), &Analysis::label);
    if (earlier == events_.analyses.end()) return;
    events_.replaced_results += earlier->rounds.size();
    events_.analyses.erase(earlier);
  }

  // A resume first gives the alerts that the run before had owed. Null if that run is not checked.
  Analysis* giver_of(Json const& alert) {
    auto const position = field<std::uint64_t>(alert, "position");
    if (field<bool>(alert, "initial") || position > started_at_ || started_at_ == 0) return &analysis(alert);
    auto const earlier = std::ranges::find_if(events_.cut_short, [&](Analysis const& each) {
      return each.label == text(alert, "analysis") && each.rounds.back().claim.last < position &&
             position <= each.resumed_at;
    });
    return earlier == events_.cut_short.end() ? nullptr : &*earlier;
  }

  void alert(Json const& event) {
    std::vector<double> times;
    for (Json const& time : optional_field<std::vector<Json>>(event, "times").value_or(std::vector<Json>()))
      times.push_back(time.is_number() ? time.get<double>() : kNoTime);
    Analysis* const giver = giver_of(event);
    if (giver == nullptr) return;
    giver->alerts.push_back(
        {.vertex = field<std::string>(event, "vertex"),
         .reaches = event.value(event_log::membership_field(event), true),
         .via = text(event, "via"),
         .initial = field<bool>(event, "initial"),
         .position = field<std::uint64_t>(event, "position"),
         .clock = clock_in(event),
         .path = optional_field<std::vector<std::string>>(event, "path").value_or(std::vector<std::string>()),
         .times = std::move(times),
         .has_times = events_.inputs.has_times,
         .degree = optional_field<double>(event, "degree"),
         .weights = optional_field<std::vector<double>>(event, "weights").value_or(std::vector<double>()),
         .may_lack_weights = events_.inputs.is_migrated,
         .own = event.contains("bursting") ? facts_in(event) : Facts()});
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
  std::map<std::string, std::vector<std::string>> lists_;
  std::uint64_t started_at_ = 0;
  bool is_of_first_release_ = false;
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
