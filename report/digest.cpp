#include "report/digest.hpp"

#include <algorithm>
#include <map>

#include <freshet/function_ref.hpp>

#include "io/output/folder.hpp"
#include "report/alert_list.hpp"
#include "report/answers.hpp"
#include "report/json.hpp"
#include "report/notices.hpp"
#include "report/timeline.hpp"

namespace freshet::report {
namespace {

using event_log::field;
using event_log::Json;
using event_log::optional_field;
using Texts = std::vector<std::string>;

constexpr std::size_t kMostBytesOfAlerts = 128'000'000;
constexpr std::size_t kMostSteps = 500;

// What an analysis has found.
struct Findings {
  Json latest;
  Json failure;
  bool is_removed = false;
  Json steps = Json::array();  // the first rounds under --step, since one without rows is in no history
  AlertList alerts;
};

class RunDigest {
 public:
  explicit RunDigest(std::string directory) : directory_(std::move(directory)) {}

  void take(std::string const& kind, Json& event) {
    if (kind == "ingest") {
      auto const lag = field<double>(event, "lag");
      timeline_.add_batch({field<double>(event, "time"), field<std::uint64_t>(event, "position"), lag,
                           optional_field<double>(event, "longest_lag").value_or(lag),
                           optional_field<double>(event, "clock"),
                           optional_field<std::uint64_t>(event, "bytes").value_or(0)});
    } else if (kind == "result") {
      add_result(event);
    } else if (kind == "alert") {
      add_alert(event);
    } else if (kind == "checkpoint") {
      timeline_.add_checkpoint(field<double>(event, "time"), field<double>(event, "seconds"));
    } else if (kind == "restart") {
      timeline_.add_restart(label_of(event));
      if (event.contains("first")) notices_.add(label_of(event) + " " + field<std::string>(event, "message"));
    } else if (kind == "error") {
      findings_[label_of(event)].failure = field<std::string>(event, "message");
    } else if (kind == "notice") {
      notices_.add(field<std::string>(event, "message"));
      if (auto const added = optional_field<std::string>(event, "added")) admit(*added).replace();
      if (auto const removed = optional_field<std::string>(event, "removed"))
        findings_[*removed].is_removed = true;
    } else if (kind == "source") {
      start_["sources"].push_back(event);
    } else if (kind == "summary") {
      timeline_.go_on(optional_field<double>(event, "run_seconds").value_or(0),
                      field<std::uint64_t>(event, "changes"));
      summary_ = shortened(event);
    } else if (kind == "abort") {
      failure_ = field<std::string>(event, "message");
    } else if (kind == "start") {
      start(event);
    }
  }

  std::string finish() {
    Json run = std::move(timeline_).describe();
    std::string analyses = "[";
    for (Json& analysis : run["analyses"]) {
      Findings const& found = findings_[field<std::string>(analysis, "label")];
      describe(found, analysis);
      (analyses += analyses.size() > 1 ? "," : "") +=
          joined(as_text(analysis), "alerts", found.alerts.as_json());
    }
    run.erase("analyses");
    run.update({{"name", directory_},
                {"start", start_},
                {"summary", summary_},
                {"failure", failure_},
                {"is_going", is_going_},
                {"notices", notices_.latest},
                {"notice_count", notices_.count}});
    return joined(as_text(run), "analyses", analyses += ']');
  }

 private:
  static std::string label_of(Json const& event) { return field<std::string>(event, "analysis"); }

  void start(Json const& event) {
    auto const position = field<std::uint64_t>(event, "position");
    auto const labels = field<Texts>(event, "labels");
    timeline_.start(position, labels);
    for (char const* list : {"stream", "analyze"}) field<Texts>(event, list);
    start_ = event;
    summary_ = failure_ = nullptr;
    for (std::string const& label : labels) {
      AlertList& alerts = admit(label);
      for (Json& steps = findings_[label].steps; !steps.empty() && steps.back()["position"] >= position;)
        steps.erase(steps.size() - 1);
      within_budget(alerts, [&] { alerts.start(position); });
    }
  }

  AlertList& admit(std::string const& label) {
    timeline_.admit(label);
    Findings& found = findings_[label];
    found.latest = found.failure = nullptr;
    found.is_removed = false;
    return found.alerts;
  }

  void add_result(Json& event) {
    timeline_.add_round(
        label_of(event),
        {field<std::uint64_t>(event, "round"), field<std::uint64_t>(event, "first"),
         field<std::uint64_t>(event, "last"), field<std::string>(event, "mode"), field<bool>(event, "final"),
         field<double>(event, "start"), field<double>(event, "seconds"),
         optional_field<double>(event, "clock"), optional_field<std::uint64_t>(event, "iterations")});
    if (auto const leaders = event.find("leaders"); leaders != event.end()) {
      field<Texts>(*leaders, "header");
      field<std::vector<Texts>>(*leaders, "rows");
    }
    Findings& found = findings_[label_of(event)];
    within_budget(found.alerts, [&] { found.alerts.end_round(event); });
    if (!start_.value("step", Json()).is_null() && !event.value("clock", Json()).is_null() &&
        found.steps.size() < kMostSteps)
      found.steps.push_back({{"position", event["first"]},
                             {"clock", event["clock"]},
                             {"start", event.value("step_start", Json())}});
    if (!found.latest.is_null() && start_.value("brief", false)) add_keys(event, std::move(found.latest));
    found.latest = std::move(event);
  }

  void add_alert(Json& event) {
    bool const was_owed = field<std::uint64_t>(event, "position") <= field<std::uint64_t>(start_, "position");
    if (!field<bool>(event, "initial") && !was_owed)
      timeline_.add_alert(label_of(event), field<double>(event, "latency"));
    AlertList& alerts = findings_[label_of(event)].alerts;
    within_budget(alerts, [&] { alerts.add(std::move(event)); });
  }

  // The analysis with the most alerts gives way.
  void within_budget(AlertList& alerts, FunctionRef<void()> change) {
    auto const counting = [&](AlertList const& list, auto const& step) {
      bytes_of_alerts_ -= list.bytes();
      step();
      bytes_of_alerts_ += list.bytes();
    };
    counting(alerts, change);
    while (bytes_of_alerts_ > kMostBytesOfAlerts) {
      AlertList& most = std::ranges::max_element(findings_, {}, [](auto const& each) {
                          return each.second.alerts.bytes();
                        })->second.alerts;
      counting(most, [&] { most.drop_oldest(); });
    }
  }

  void describe(Findings const& found, Json& analysis) const {
    std::string const path = directory_ + "/" + field<std::string>(analysis, "label");
    Json const& latest = analysis["latest"] = shortened(found.latest);
    analysis["leaders"] = found.latest.contains("leaders") ? found.latest["leaders"] : Json();
    analysis["failure"] = found.failure;
    analysis["removed"] = found.is_removed;
    if (latest.contains("history"))
      analysis["history"] =
          leaders_over_time(path + ".history.csv", !latest.contains("top"), latest.value("side", ""));
    if (latest.contains("history") && !analysis["history"].is_null())
      analysis["history"]["steps"] = found.steps;
    if (latest.value("final", false) && !latest.contains("top"))
      analysis["sizes"] = group_sizes(path + ".csv");
    found.alerts.describe(analysis);
  }

  std::string directory_;
  bool is_going_ = OutputFolder::is_in_use(directory_);  // before its events are read
  Timeline timeline_;
  Json start_;
  Json summary_;
  Json failure_;
  std::map<std::string, Findings> findings_;
  std::size_t bytes_of_alerts_ = 0;
  Notices notices_;
};

}  // namespace

std::string digest(std::string const& directory) {
  RunDigest run(directory);
  event_log::read(directory + "/events.jsonl",
                  [&](std::string const& kind, Json& event) { run.take(kind, event); });
  return run.finish();
}

}  // namespace freshet::report
