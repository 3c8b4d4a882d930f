// A run over time, in bounded memory: what the charts of its page draw.
#pragma once

#include <deque>
#include <optional>
#include <string>

#include <nlohmann/json_fwd.hpp>

#include "report/jumps.hpp"
#include "report/series.hpp"

namespace freshet::report {

// As in the events.
struct BatchTimes {
  double time;
  std::uint64_t position;
  double lag;
  double longest_lag;
  std::optional<double> clock;
  std::uint64_t bytes;
};

struct RoundTimes {
  std::uint64_t round;
  std::uint64_t first;
  std::uint64_t last;
  std::string mode;
  bool final;
  double start;
  double seconds;
  std::optional<double> clock;
  std::optional<std::uint64_t> iterations;
};

class IngestTimeline {
 public:
  void start(double time, std::uint64_t position) { latest_ = rated_ = {time, position}; }
  void add(BatchTimes const& batch);
  void add_clock(double time, std::optional<double> clock) {
    if (clock) clock_.add(time, *clock);
  }
  void stop(double time);
  void describe(nlohmann::json& run) const;

 private:
  struct Point {
    double time = 0;
    std::uint64_t position = 0;
  };

  void close_rate();
  void add_silence(double until);

  Point latest_;
  Point rated_;  // where the last rate ended
  Series batches_;
  Series rate_;
  Series lag_;
  Series memory_;
  Series clock_;
};

class AnalysisTimeline {
 public:
  explicit AnalysisTimeline(std::string label) : label_(std::move(label)) {}
  [[nodiscard]] std::string const& label() const { return label_; }

  // The run starts, or resumes, with this analysis.
  void start();
  void add_round(RoundTimes const& round);
  // A round's alerts come before its result. Their greatest latency counts.
  void add_alert(double latency) { alert_latency_ = std::max(alert_latency_.value_or(0), latency); }
  void restart(double time);
  void stop(double time, std::uint64_t position);
  [[nodiscard]] nlohmann::json describe() const;

 private:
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
};

// Each resumed part's times start from 0 again. Here they follow on from the part before.
class Timeline {
 public:
  void start(std::uint64_t position, std::vector<std::string> const& labels);
  // Throws Error if the position goes back.
  void add_batch(BatchTimes batch);
  void add_round(std::string const& label, RoundTimes round);
  void add_alert(std::string const& label, double latency) { labelled(label).add_alert(latency); }
  void add_restart(std::string const& label) { labelled(label).restart(end_); }
  void add_checkpoint(double time, double seconds) { checkpoints_.add(reach(time), seconds); }
  // The run has got so far.
  void go_on(double time, std::uint64_t position);
  void admit(std::string const& label) { labelled(label).start(); }
  void forget(std::string const& label);

  // As if the run ended here.
  [[nodiscard]] nlohmann::json describe() &&;

 private:
  void stop();
  double reach(double time_in_part);
  AnalysisTimeline& labelled(std::string const& label);

  bool has_started_ = false;
  double origin_ = 0;
  double end_ = 0;
  std::uint64_t position_ = 0;
  IngestTimeline ingest_;
  std::deque<AnalysisTimeline> analyses_;
  Series resumes_;
  Series checkpoints_;
};

}  // namespace freshet::report
