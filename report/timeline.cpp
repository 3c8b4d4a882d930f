#include "report/timeline.hpp"

#include <algorithm>
#include <cstdlib>

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <freshet/error.hpp>

namespace freshet::report {
namespace {

using Json = nlohmann::json;

// A traced batch is too short to have a meaningful rate. Untraced reports come a little further apart.
constexpr double kRateSeconds = 0.09;
constexpr double kShortestSilence = 1;
constexpr int kTimeDigits = 7;

Json rounded(double value, int digits) {
  return std::strtod(fmt::format("{:.{}g}", value, digits).c_str(), nullptr);
}

// Rows of from, to, count and mean; then least and most, where they differ.
Json rows_of(Series const& series) {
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

}  // namespace

void IngestTimeline::add(BatchTimes const& batch) {
  if (batch.position < latest_.position) throw Error("the position goes back");
  if (double const due = batch.time - batch.lag; due - latest_.time >= kShortestSilence)
    add_silence(std::min(due, batch.time - kRateSeconds));
  batches_.add(batch.time, static_cast<double>(batch.position - latest_.position));
  lag_.add(batch.time, batch.longest_lag);
  if (batch.bytes > 0) memory_.add(batch.time, static_cast<double>(batch.bytes));
  add_clock(batch.time, batch.clock);
  latest_ = {batch.time, batch.position};
  if (batch.time - rated_.time >= kRateSeconds) close_rate();
}

void IngestTimeline::stop(double time) {
  if (time - latest_.time >= kShortestSilence) return add_silence(time);
  if (latest_.time - rated_.time > (rate_.buckets().empty() ? 0 : kRateSeconds / 4)) close_rate();
}

void IngestTimeline::close_rate() {
  double const seconds = latest_.time - rated_.time;
  auto const changes = static_cast<double>(latest_.position - rated_.position);
  rate_.add(rated_.time, latest_.time, changes / seconds, seconds);
  rated_ = latest_;
}

void IngestTimeline::add_silence(double until) {
  if (latest_.position > rated_.position) {
    latest_.time = std::max(latest_.time, rated_.time + kRateSeconds);
    close_rate();
  }
  latest_.time = until;
  close_rate();
}

void IngestTimeline::describe(Json& run) const {
  run["batches"] = rows_of(batches_);
  run["rate"] = rows_of(rate_);
  run["lag"] = rows_of(lag_);
  run["memory"] = rows_of(memory_);
  run["clock"] = Json::array();
  for (Series::Bucket const& bucket : clock_.buckets())
    run["clock"].push_back({rounded(bucket.to, kTimeDigits), bucket.most});
}

void AnalysisTimeline::start() {
  covered_.reset();
  mode_.clear();
  alert_latency_.reset();
}

void AnalysisTimeline::add_round(RoundTimes const& round) {
  double const end = round.start + round.seconds;
  std::uint64_t const changes = round.first - std::min(round.first, covered_.value_or(round.first));
  if (covered_) behind_.add(round.start, static_cast<double>(changes));
  covered_ = round.first;
  seconds_.add(end, round.seconds);
  if (alert_latency_) alert_latencies_.add(end, *alert_latency_);
  alert_latency_.reset();
  rounds_.add(round.start, end, static_cast<double>(round.iterations.value_or(1)));
  if (!round.iterations) return;

  // The first round in a mode starts from scratch. A live solver's last is the first on a still graph.
  iterates_ = true;
  if (std::exchange(mode_, round.mode) != round.mode) return jumps_.forget();
  if (round.mode != "live" || !round.final)
    jumps_.add({round.round, round.start, round.first, changes, *round.iterations});
}

void AnalysisTimeline::restart(double time) {
  restarts_.add(time, 1);
  mode_.clear();
}

// Without this, an analysis that stalled would seem as fresh as at its last round.
void AnalysisTimeline::stop(double time, std::uint64_t position) {
  if (covered_ && *covered_ < position) behind_.add(time, static_cast<double>(position - *covered_));
  covered_.reset();
}

Json AnalysisTimeline::describe() const {
  Json json{{"label", label_},
            {"iterates", iterates_},
            {"rounds", rows_of(rounds_)},
            {"seconds", rows_of(seconds_)},
            {"behind", rows_of(behind_)},
            {"restarts", rows_of(restarts_)},
            {"alert_latency", rows_of(alert_latencies_)},
            {"jump_count", jumps_.count()},
            {"jumps", Json::array()}};
  for (auto const& [round, usual] : jumps_.kept()) {
    json["jumps"].push_back({{"round", round.number},
                             {"time", round.time},
                             {"position", round.position},
                             {"changes", round.changes},
                             {"iterations", round.iterations},
                             {"usual", usual}});
  }
  return json;
}

void Timeline::start(std::uint64_t position, std::vector<std::string> const& labels) {
  stop();
  origin_ = end_;
  position_ = position;
  if (std::exchange(has_started_, true) || position > 0) resumes_.add(origin_, 1);
  ingest_.start(origin_, position);
  for (std::string const& label : labels) admit(label);
}

void Timeline::add_batch(BatchTimes batch) {
  batch.time = reach(batch.time);
  position_ = std::max(position_, batch.position);
  ingest_.add(batch);
}

void Timeline::add_round(std::string const& label, RoundTimes round) {
  go_on(round.start + round.seconds, round.last);
  round.start += origin_;
  ingest_.add_clock(round.start, round.clock);
  labelled(label).add_round(round);
}

void Timeline::go_on(double time, std::uint64_t position) {
  reach(time);
  position_ = std::max(position_, position);
}

void Timeline::forget(std::string const& label) {
  std::erase_if(analyses_, [&](AnalysisTimeline const& each) { return each.label() == label; });
}

Json Timeline::describe() && {
  stop();
  Json run{{"end", end_},
           {"position", position_},
           {"resumes", rows_of(resumes_)},
           {"checkpoints", rows_of(checkpoints_)},
           {"analyses", Json::array()}};
  ingest_.describe(run);
  for (AnalysisTimeline const& each : analyses_) run["analyses"].push_back(each.describe());
  return run;
}

void Timeline::stop() {
  ingest_.stop(end_);
  for (AnalysisTimeline& each : analyses_) each.stop(end_, position_);
}

double Timeline::reach(double time_in_part) {
  end_ = std::max(end_, origin_ + time_in_part);
  return origin_ + time_in_part;
}

AnalysisTimeline& Timeline::labelled(std::string const& label) {
  auto const known = std::ranges::find(analyses_, label, &AnalysisTimeline::label);
  return known == analyses_.end() ? analyses_.emplace_back(label) : *known;
}

}  // namespace freshet::report
