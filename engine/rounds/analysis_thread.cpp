#include "engine/rounds/analysis_thread.hpp"

#include <fmt/format.h>

#include "engine/output/result_writer.hpp"
#include "engine/output/tables.hpp"

namespace freshet {
namespace {

// The next round may be as slow, and nobody can ask meanwhile. So the rows are listed, if that adds little.
constexpr double kSlowRound = 0.02;

}  // namespace

AnalysisThread::AnalysisThread(RunContext const& run, AnalysisPlan plan, Group group, int log_reader)
    : run_(run),
      plan_(std::move(plan)),
      group_(std::move(group)),
      slot_(run.control.take_slot()),
      covered_(run.store.progress.finished()) {
  auto const on_notice = [this](std::string const& message) {
    run_.publisher.publish(NoticeEvent{fmt::format("{}: {}", plan_.label, message)});
  };
  RoundOptions const options{run.options.threads, run.host.probe, &run.control.cancelled(), on_notice};
  driver_ = std::make_unique<Driver>(plan_, run.store, group_, options, log_reader);
}

void AnalysisThread::start() {
  thread_ = std::thread([this] {
    try {
      if (run_.control.wait_for_start(slot_)) group_.together([&] { run(); });
    } catch (SharedFailure const& failure) {
      // Not the analysis's fault: its files cannot be written, or the run was ending already.
      run_.control.cancel(group_.any(run_.control.cancelled()) ? "" : failure.what());
    }
    halo_seconds_ = driver_->halo_seconds();
    driver_.reset();  // a tracker lets go of the log
    plan_.analysis.reset();
    run_.control.leave(slot_);
  });
}

void AnalysisThread::join() {
  if (thread_.joinable()) thread_.join();
}

void AnalysisThread::ask_for_latest() {
  ++latest_.asks;
  slot_.bell.ring();
  slot_.end_bell.ring();
}

// Every rank finishes the same batches and hears the same asks, so each wakes by itself and none polls
// MPI while idle.
void AnalysisThread::run() {
  struct Call {
    bool cancelled;
    bool has_work;
    std::uint64_t asks;
  };
  auto const merge = [](Call const& a, Call const& b) {
    return Call{a.cancelled || b.cancelled, a.has_work && b.has_work, std::max(a.asks, b.asks)};
  };
  for (;;) {
    bool const has_work = round_ == 0 || wait_for_changes();
    Call const all = group_.reduce(Call{run_.control.cancelled(), has_work, latest_.asks}, merge);
    if (all.cancelled) return run_.control.cancel();
    if (all.asks > std::exchange(asks_heard_, all.asks)) list_rows(true);
    if (all.has_work && !run_round()) return;
  }
}

// False if it was woken by an ask alone.
bool AnalysisThread::wait_for_changes() {
  Control& control = run_.control;
  Progress const& progress = run_.store.progress;
  auto const is_asked = [&] { return latest_.asks > asks_heard_; };
  auto const is_over = [&] { return control.cancelled() || control.end() == progress.finished(); };
  auto const has_work = [&] { return progress.finished() > covered_ || is_over(); };
  double const early = last_start_ + plan_.every - control.now();
  if (early > 0 && slot_.end_bell.wait([&] { return is_over() || is_asked(); }, early)) return is_over();
  slot_.bell.wait([&] { return has_work() || is_asked(); });
  return has_work();
}

// Returns whether there is to be another.
bool AnalysisThread::run_round() {
  Control& control = run_.control;
  auto const trouble = [&](TroubleEvent::Kind kind, std::string message) {
    run_.publisher.publish(
        TroubleEvent{kind, plan_.label, run_.store.progress.finished(), std::move(message)});
  };
  double const start = control.now();
  unlisted_.reset();
  std::optional<Outcome> outcome;
  try {
    outcome = driver_->run_round();
  } catch (SharedFailure const& failure) {
    failed_ = !group_.any(control.cancelled());
    failed_ ? trouble(TroubleEvent::Kind::error, failure.what()) : control.cancel();
    return false;
  }
  double const seconds = control.now() - start;
  compute_seconds_ += seconds;
  if (!outcome) {
    trouble(
        TroubleEvent::Kind::restart,
        fmt::format("fell more than {} changes behind (--log-limit), and works on copies until it catches up",
                    run_.options.log_limit));
    return true;
  }

  bool const final = group_.any(control.end() == outcome->first);
  latest_.rounds = round_ + 1;
  ResultWriter(run_, plan_, group_, *driver_)
      .publish({plan_.label, plan_.kind, outcome->mode, round_, outcome->first, outcome->last, final, start,
                seconds, std::move(outcome->facts)},
               covered_);
  if (!run_.options.http.empty()) {
    unlisted_ = {round_, outcome->first, outcome->last};
    bool const slow = group_.any(seconds > std::max(kSlowRound, 4 * listing_seconds_));
    if (slow || final || round_ == 0 || outcome->mode == Mode::copy) list_rows(false);
  }
  driver_->release();
  ++round_;
  last_start_ = start;
  covered_ = outcome->first;
  control.cover(slot_, covered_);
  return !final;
}

void AnalysisThread::list_rows(bool released) {
  Stopwatch const watch;
  std::optional<LatestResult::Rows> result = std::exchange(unlisted_, std::nullopt);
  if (!result) return;
  std::optional<Table> rows = released ? driver_->table_after_release() : driver_->table();
  if (!rows) return;
  // Of a list of edges only some are kept, or it would be a standing copy of the graph.
  result->table = is_by_vertex(*rows) ? std::move(*rows) : highest_rows(group_, *rows, kMostRowsAsked);
  latest_.put(std::make_shared<LatestResult::Rows const>(std::move(*result)));
  listing_seconds_ = watch.seconds();
}

}  // namespace freshet
