// Runs the rounds of one analysis in its mode, and says which graph each result is about.
#pragma once

#include <memory>
#include <optional>

#include <freshet/group.hpp>

#include "kernels/rounds/plan.hpp"
#include "kernels/rounds/round_options.hpp"
#include "partition/store.hpp"

namespace freshet {

struct Outcome {
  Mode mode;  // a tracker that is off the log makes copy rounds
  Position first;
  Position last;
  Facts facts;
  double clock;
  bool is_final;
};

class Driver {
 public:
  // A tracker's first round is about the graph as it is now, or at `start`. The log must have admitted it as
  // `log_reader`.
  Driver(AnalysisPlan& plan, Store const& store, Group& group, RoundOptions options, int log_reader = 0,
         std::optional<Instant> start = {});
  ~Driver();

  // Returns nothing if a tracker fell off the log. Its round is then dropped, and the next is a copy round if
  // a copy can serve it. Throws SharedFailure if the analysis fails. For `wants_difference`, see Round.
  // `agreed` saves a tracker a message, if the caller knows an instant that all ranks have finished since the
  // last round.
  std::optional<Outcome> run_round(bool wants_difference = true, std::optional<Instant> agreed = {});

  // Local, after a dropped round. If a copy cannot serve the tracker, the position at which it begins again.
  [[nodiscard]] std::optional<Position> starts_again_at() const {
    return tracking_ == Tracking::start ? std::optional(start_.position) : std::nullopt;
  }

  // The result's rows, and the edges that it is right for, of the round just run. Call them before release(),
  // and inside Group::together.
  Table table();
  Table witness();

  // The rows of a live or tracked round, after release() and before the next. Nothing for a tracker that
  // has fallen off the log since.
  std::optional<Table> table_after_release();

  // Local. Frees what only that round needed.
  void release();
  // Local. Seconds spent in halo exchanges so far.
  [[nodiscard]] double halo_seconds() const;

 private:
  // What a tracker does next.
  enum class Tracking { start, recompute, update, copy };

  std::optional<Facts> track(std::optional<Instant> agreed);
  void run_together(FunctionRef<void()> work);
  Facts copy();

  AnalysisPlan& plan_;
  Store const& store_;
  Group& group_;
  std::function<void(Position)> on_taken_;
  std::function<bool(Position)> is_end_;
  bool is_final_ = false;
  std::optional<ChangeLog::Reader> log_;
  std::unique_ptr<Round> round_;
  Instant start_;
  Tracking tracking_ = Tracking::start;
};

}  // namespace freshet
