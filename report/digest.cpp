#include "report/digest.hpp"

#include <algorithm>
#include <cstdlib>
#include <deque>

#include "io/event_log.hpp"
#include "report/jumps.hpp"
#include "report/series.hpp"

namespace freshet::report {
namespace {

using event_log::field;
using event_log::Json;
using event_log::optional_field;
using Texts = std::vector<std::string>;

constexpr std::size_t kLatestAlerts = 10;
constexpr std::size_t kLatestMessages = 20;

Json rounded(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

// Rows of from, to, count and mean; then least and most, where they differ.
Json rows_of(Series const& series) {
  constexpr int kTimeDigits = 7;
  constexpr int kDigits = 4;
  Json rows = Json::array();
  for (Series::Bucket const& bucket : series.buckets()) {
    Json row = Json::array({rounded(bucket.from, kTimeDigits), rounded(bucket.to, kTimeDigits), bucket.count,
                            rounded(bucket.mean(), kDigits)});
    if (bucket.least != bucket.most) {
      row.push_back(rounded(bucket.least, kDigits));
      row.push_back(rounded(bucket.most, kDigits));
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

// Lists, such as the targets of `reach`, can be long.
Json scalars_of(Json const& event) {
  Json scalars = Json::object();
  for (auto const& [key, value] : event.items()) {
    if (value.is_primitive()) scalars[key] = value;
  }
  return scalars;
}

void keep_latest(std::deque<Json>& latest, Json item, std::size_t most) {
  latest.push_back(std::move(item));
  if (latest.size() > most) latest.pop_front();
}

class IngestDigest {
 public:
  void start(double time, std::uint64_t position) { latest_ = rated_ = {time, position}; }

  void add(double time, std::uint64_t position, double lag) {
    if (position < latest_.position) throw Error("the position goes back");
    batches_.add(time, static_cast<double>(position - latest_.position));
    lag_.add(time, lag);
    latest_ = {time, position};
    if (time - rated_.time >= kRateSeconds) close_rate();
  }

  void stop() {
    if (latest_.time - rated_.time > (rate_.buckets().empty() ? 0 : kRateSeconds / 4)) close_rate();
  }

  void describe(Json& run) const {
    run["batches"] = rows_of(batches_);
    run["rate"] = rows_of(rate_);
    run["lag"] = rows_of(lag_);
  }

 private:
  // A traced batch is too short to have a meaningful rate. Untraced reports come a little further apart.
  static constexpr double kRateSeconds = 0.09;

  struct Point {
    double time = 0;
    std::uint64_t position = 0;
  };

  void close_rate() {
    double const seconds = latest_.time - rated_.time;
    auto const changes = static_cast<double>(latest_.position - rated_.position);
    rate_.add(rated_.time, latest_.time, changes / seconds, seconds);
    rated_ = latest_;
  }

  Point latest_;
  Point rated_;  // where the last rate ended
  Series batches_;
  Series rate_;
  Series lag_;
};

class AnalysisDigest {
 public:
  explicit AnalysisDigest(std::string label) : label_(std::move(label)) {}
  [[nodiscard]] std::string const& label() const { return label_; }

  // The run starts, or resumes, with this analysis.
  void start() {
    covered_.reset();
    mode_.clear();
    alert_latency_.reset();
    latest_ = leaders_ = failure_ = nullptr;
  }

  void add_result(Json& event, double start, double end) {
    auto const first = field<std::uint64_t>(event, "first");
    std::uint64_t const changes = first - std::min(first, covered_.value_or(first));
    if (covered_) behind_.add(start, static_cast<double>(changes));
    covered_ = first;
    seconds_.add(end, field<double>(event, "seconds"));
    if (alert_latency_) alert_latencies_.add(end, *std::exchange(alert_latency_, std::nullopt));

    auto const iterations = optional_field<std::uint64_t>(event, "iterations");
    iterates_ = iterates_ || iterations;
    rounds_.add(start, end, static_cast<double>(iterations.value_or(1)));
    if (iterations)
      look_for_jump(event, {field<std::uint64_t>(event, "round"), start, first, changes, *iterations});
    if (auto const leaders = event.find("leaders"); leaders != event.end()) {
      leaders_["header"] = field<Texts>(*leaders, "header");
      leaders_["rows"] = field<std::vector<Texts>>(*leaders, "rows");
    }
    latest_ = std::move(event);
  }

  // A round's alerts come before its result. Their greatest latency counts.
  void add_alert(Json const& event) {
    if (field<bool>(event, "initial")) return;
    alert_latency_ = std::max(alert_latency_.value_or(0), field<double>(event, "latency"));
    ++alert_count_;
    keep_latest(alerts_, scalars_of(event), kLatestAlerts);
  }

  void restart(double time) {
    restarts_.add(time, 1);
    mode_.clear();
  }

  void fail(std::string const& message) { failure_ = message; }

  // Without this, an analysis that stalled would seem as fresh as at its last round.
  void stop(double time, std::uint64_t position) {
    if (covered_ && *covered_ < position) behind_.add(time, static_cast<double>(position - *covered_));
    covered_.reset();
  }

  [[nodiscard]] Json describe() const {
    Json json;
    json["label"] = label_;
    json["iterates"] = iterates_;
    json["rounds"] = rows_of(rounds_);
    json["seconds"] = rows_of(seconds_);
    json["behind"] = rows_of(behind_);
    json["restarts"] = rows_of(restarts_);
    json["alert_latency"] = rows_of(alert_latencies_);
    json["alerts"] = alerts_;
    json["alert_count"] = alert_count_;
    json["jump_count"] = jumps_.count();
    json["jumps"] = Json::array();
    for (auto const& [round, usual] : jumps_.kept()) {
      json["jumps"].push_back({{"round", round.number},
                               {"time", round.time},
                               {"position", round.position},
                               {"changes", round.changes},
                               {"iterations", round.iterations},
                               {"usual", usual}});
    }
    json["latest"] = scalars_of(latest_);
    json["leaders"] = leaders_;
    json["failure"] = failure_;
    return json;
  }

 private:
  // The first round in a mode starts from scratch. A live solver's last is the first on a still graph.
  void look_for_jump(Json const& event, Jumps::Round const& round) {
    auto const mode = field<std::string>(event, "mode");
    if (std::exchange(mode_, mode) != mode) return jumps_.forget();
    if (mode != "live" || !field<bool>(event, "final")) jumps_.add(round);
  }

  std::string label_;
  std::optional<std::uint64_t> covered_;  // the `first` of the latest round
  std::string mode_;
  bool iterates_ = false;
  Series rounds_;
  Series seconds_;
  Series behind_;
  Series restarts_;
  Jumps jumps_;
  std::optional<double> alert_latency_;
  Series alert_latencies_;
  std::deque<Json> alerts_;
  std::uint64_t alert_count_ = 0;
  Json latest_;
  Json leaders_;
  Json failure_;
};

// Each resumed part's times start from 0 again. Here they follow on from the part before.
class RunDigest {
 public:
  void take(std::string const& kind, Json& event) {
    if (kind == "ingest") {
      ingest_.add(time(field<double>(event, "time")), reach(event, "position"), field<double>(event, "lag"));
    } else if (kind == "result") {
      auto const start = field<double>(event, "start");
      reach(event, "last");
      analysis(event).add_result(event, time(start), time(start + field<double>(event, "seconds")));
    } else if (kind == "alert") {
      analysis(event).add_alert(event);
    } else if (kind == "checkpoint") {
      checkpoints_.add(time(field<double>(event, "time")), field<double>(event, "seconds"));
    } else if (kind == "restart") {
      analysis(event).restart(end_);
    } else if (kind == "error") {
      analysis(event).fail(field<std::string>(event, "message"));
    } else if (kind == "notice") {
      keep_latest(notices_, field<std::string>(event, "message"), kLatestMessages);
    } else if (kind == "summary") {
      reach(event, "changes");
      summary_ = scalars_of(event);
    } else if (kind == "start") {
      start(event);
    }
  }

  Json finish() {
    stop();
    Json run;
    run["start"] = start_;
    run["summary"] = summary_;
    run["end"] = end_;
    run["position"] = position_;
    run["resumes"] = rows_of(resumes_);
    run["checkpoints"] = rows_of(checkpoints_);
    run["notices"] = notices_;
    ingest_.describe(run);
    run["analyses"] = Json::array();
    for (AnalysisDigest const& each : analyses_) run["analyses"].push_back(each.describe());
    return run;
  }

 private:
  void start(Json const& event) {
    stop();
    origin_ = end_;
    position_ = field<std::uint64_t>(event, "position");
    if (!start_.is_null() || position_ > 0) resumes_.add(origin_, 1);
    ingest_.start(origin_, position_);
    start_ = scalars_of(event);
    for (char const* list : {"stream", "analyze"}) start_[list] = field<Texts>(event, list);
    summary_ = nullptr;
    for (std::string const& label : field<Texts>(event, "labels")) labelled(label).start();
  }

  void stop() {
    ingest_.stop();
    for (AnalysisDigest& each : analyses_) each.stop(end_, position_);
  }

  double time(double in_part) {
    end_ = std::max(end_, origin_ + in_part);
    return origin_ + in_part;
  }

  std::uint64_t reach(Json const& event, char const* key) {
    auto const position = field<std::uint64_t>(event, key);
    position_ = std::max(position_, position);
    return position;
  }

  AnalysisDigest& analysis(Json const& event) { return labelled(field<std::string>(event, "analysis")); }

  AnalysisDigest& labelled(std::string const& label) {
    auto const known = std::ranges::find(analyses_, label, &AnalysisDigest::label);
    return known == analyses_.end() ? analyses_.emplace_back(label) : *known;
  }

  double origin_ = 0;
  double end_ = 0;
  std::uint64_t position_ = 0;
  Json start_;
  Json summary_;
  IngestDigest ingest_;
  std::deque<AnalysisDigest> analyses_;
  Series resumes_;
  Series checkpoints_;
  std::deque<Json> notices_;
};

}  // namespace

std::string digest(std::string const& directory) {
  RunDigest run;
  event_log::read(directory + "/events.jsonl",
                  [&](std::string const& kind, Json& event) { run.take(kind, event); });
  Json json = run.finish();
  json["name"] = directory;
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace freshet::report
