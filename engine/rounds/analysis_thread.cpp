#include "engine/rounds/analysis_thread.hpp"

#include <fmt/format.h>

#include <freshet/round.hpp>

#include "engine/output/tables.hpp"
#include "engine/rounds/latest_store.hpp"
#include "io/steps.hpp"

namespace freshet {
namespace {

// The next round may be as slow, and nobody can ask meanwhile. So the rows are listed, if that adds little.
constexpr double kSlowRound = 0.02;
// An analysis that is made again would give its notices again.
constexpr std::uint64_t kMostNoticesRepeated = 8;

}  // namespace

Memory memory_of(AnalysisPlan const& plan, RowWriter* rows) {
  return {plan.label, plan.kind, rows != nullptr ? rows->sync() : 0, plan.analysis->learnt()};
}

AnalysisThread::AnalysisThread(RunContext const& run, AnalysisPlan plan, Group group, AnalysisSlot& slot,
                               LatestResult& latest, RowWriter* rows)
    : run_(run),
      plan_(std::move(plan)),
      group_(std::move(group)),
      slot_(slot),
      latest_(latest),
      rows_(rows),
      results_(run, plan_, group_, slot.stop, rows),
      store_(run.stores.latest()),
      covered_(store_->progress.finished()) {
  if (!store_->options.drop_isolated && !plan_.awaits_weights()) plan_.make_again = nullptr;
  slot_.taken = slot_.alerted = covered_;
  make_driver();
}

void AnalysisThread::make_driver(std::optional<Instant> start) {
  auto const on_notice = [this](std::string const& message) {
    if (++notices_ > kMostNoticesRepeated && first_round_in_store_ > 0) return;
    run_.publisher.publish(NoticeEvent{fmt::format("{}: {}", plan_.label, message)});
  };
  auto const on_alerts = [this](Round& round, std::vector<Alert> alerts, std::vector<PathStep> steps) {
    results_.alerts().publish(*store_, {round.last(), round.clock()}, std::move(alerts), std::move(steps));
  };
  auto const on_taken = [this](Position position) { run_.control.advance(slot_.taken, position); };
  auto const is_end = [this](Position position) { return run_.control.end() == position; };
  RoundOptions options{
      run_.options.threads, run_.host.probe, &slot_.stop, on_notice, on_alerts, on_taken, is_end};
  options.on_named_alerts = [this](Round& round, std::vector<NamedAlert> alerts) {
    results_.alerts().publish({round.last(), round.clock()}, std::move(alerts));
  };
  options.on_rows = [this](Table const& rows) {
    try {
      results_.publish_rows(store_->names, rows);
    } catch (SharedFailure const&) {
      throw;
    } catch (std::exception const& error) {  // ends the run, or a save would go past the rows that are lost
      run_.control.cancel(error.what());
      throw;
    }
  };
  driver_ = std::make_unique<Driver>(plan_, *store_, group_, options, slot_.number, start);
}

void AnalysisThread::start(std::function<bool()> may_run) {
  thread_ = std::thread([this, may_run = std::move(may_run)] {
    run_.control.adopt_thread();
    std::optional<Memory> last_memory;
    try {
      if (may_run()) {
        group_.together([&] {
          run();
          if (plan_.tape && !failed_ && !slot_.stop && !run_.options.checkpoint.empty())
            last_memory = memory_of(plan_, rows_);
        });
      }
    } catch (SharedFailure const& failure) {
      // Not the analysis's fault: its files cannot be written, or it was ending already.
      if (!is_stopped()) run_.control.cancel(failure.what());
    }
    if (plan_.needs.remembers && plan_.analysis && !run_.options.checkpoint.empty())
      last_memory = memory_of(plan_, rows_);
    handover_.close(std::move(last_memory));
    results_.events().publish_held();
    if (slot_.stop && !run_.control.cancelled())
      why_ended_ = {Request::Answer::Kind::unknown, plan_.label + " has been removed"};
    for (Request const& request : std::exchange(awaiting_, {})) request.answer(why_ended_);
    for_results_.close(why_ended_);
    if (driver_) costs_.halo_seconds += driver_->halo_seconds();
    driver_.reset();
    plan_.tape.reset();
    if (plan_.reads_log()) {
      run_.stores.dismiss_reader(slot_.number, plan_.needs.revisions());
      if (plan_.awaits_weights() && slot_.weightless_until.load() != kEndless)
        run_.stores.dismiss_reader(slot_.number, true);
    }
    plan_.analysis.reset();
    plan_.make_again = nullptr;
    unlisted_.reset();
    store_.reset();
    run_.control.leave(slot_);
    ended_ = true;
  });
}

Costs AnalysisThread::join() {
  if (thread_.joinable()) thread_.join();
  return costs_ + Costs{.bytes_sent = group_.bytes_sent(), .messages_sent = group_.messages_sent()};
}

void AnalysisThread::ask_for_round() {
  ++rounds_asked_;
  slot_.ring_both();
}

void AnalysisThread::ask_for_result(Request request) {
  for_results_.push(std::move(request));
  ++results_asked_;
  slot_.ring_both();
}

FutureMemory AnalysisThread::ask_for_memory(Instant at) {
  FutureMemory memory = handover_.ask(at);
  slot_.ring_both();
  return memory;
}

// Without the tape, any round will do.
void AnalysisThread::hand_over() {
  if (!plan_.tape && !plan_.needs.remembers) return;
  handover_.give(plan_.tape ? followed_ : kEndless, [&] { return memory_of(plan_, rows_); });
}

// Whether it is on any rank. Spreads a cancellation.
bool AnalysisThread::is_stopped() {
  bool const stopped = group_.any(slot_.stop || (run_.control.is_suspended() && !plan_.needs.positions));
  bool const cancelled = group_.any(run_.control.cancelled());
  if (cancelled) run_.control.cancel();
  return stopped || cancelled;
}

// Every rank finishes the same batches and hears the same asks, so each wakes by itself and none polls
// MPI while idle.
void AnalysisThread::run() {
  struct Call {
    bool stops;
    bool suspends;
    bool has_work;
    bool is_behind;
    bool has_weights;
    std::uint64_t asks;
    std::uint64_t rounds_asked;
    std::uint64_t results_asked;
    std::uint64_t generation;
    Instant latest;
  };
  auto const merge = [](Call const& a, Call const& b) {
    return Call{a.stops || b.stops,
                a.suspends || b.suspends,
                a.has_work && b.has_work,
                a.is_behind || b.is_behind,
                a.has_weights && b.has_weights,
                std::max(a.asks, b.asks),
                std::max(a.rounds_asked, b.rounds_asked),
                std::min(a.results_asked, b.results_asked),
                std::max(a.generation, b.generation),
                earlier(a.latest, b.latest)};
  };
  for (;;) {
    bool const has_work = round_ == 0 || wait_for_changes();
    bool const suspends = run_.control.is_suspended();  // before the generation, which is then the last
    Call const all =
        group_.reduce(Call{slot_.stop, suspends, has_work, is_behind(),
                           slot_.weightless_until.load() != kEndless, latest_.asks, rounds_asked_,
                           results_asked_, run_.stores.latest_number(), store_->progress.latest()},
                      merge);
    if (all.stops || (all.suspends && !plan_.needs.positions)) return void(is_stopped());
    if (all.suspends && round_ > 0) {
      if (all.generation == store_->generation || catch_up()) follow(true);
      return;
    }
    if (all.asks > std::exchange(asks_heard_, all.asks)) list_rows(true);
    for (; results_asked_heard_ < all.results_asked; ++results_asked_heard_)
      awaiting_.push_back(for_results_.pop());
    bool const is_asked = all.rounds_asked > std::exchange(rounds_asked_heard_, all.rounds_asked);
    bool const is_due = is_asked || !awaiting_.empty() || all.has_work;
    if (!is_due && !all.is_behind) continue;
    std::optional<Instant> agreed;
    if (all.has_weights && round_ > 0 && plan_.awaits_weights()) {
      move_on(true);
    } else if (all.generation > store_->generation) {
      if (!catch_up()) return;
    } else if (!is_asked && awaiting_.empty()) {  // some ranks may have spoken before they heard an ask
      agreed = all.latest;
    }
    if (!(is_due ? run_round(agreed) : follow(slot_.alerts == Alerts::exact))) return;
  }
}

bool AnalysisThread::is_behind() const {
  return slot_.alerts != Alerts::none && run_.control.hurried() > followed_;
}

// False if it was woken only by an ask, or to keep up with the log.
bool AnalysisThread::wait_for_changes() {
  Control& control = run_.control;
  auto const is_asked = [&] {
    return latest_.asks > asks_heard_ || rounds_asked_ > rounds_asked_heard_ ||
           results_asked_ > results_asked_heard_ || !awaiting_.empty() || is_behind();
  };
  auto const is_over = [&] {
    return slot_.stop || control.is_suspended() || control.end() == control.finished();
  };
  auto const has_work = [&] { return control.wanted() > covered_ || is_over(); };
  // Meanwhile a save may ask for its memory, and an event that was held back may fall due.
  auto const wait_once = [&](Doorbell& bell, auto const& ready, double seconds) {
    return bell.wait([&] { return hand_over(), ready(); }, seconds);
  };
  auto const wait = [&](Doorbell& bell, auto const& ready, double until) {
    if (auto const due = results_.events().due_in(); due && control.now() + *due < until) {
      if (*due > 0 && wait_once(bell, ready, *due)) return true;
      results_.events().publish_held();
    }
    return wait_once(bell, ready, std::clamp(until - control.now(), 0.0, Doorbell::kForever));
  };
  double const earliest = last_start_ + (run_.options.step ? 0 : plan_.every);
  if (control.now() < earliest && wait(
                                      slot_.end_bell, [&] { return is_over() || is_asked(); }, earliest))
    return is_over();
  wait(
      slot_.bell, [&] { return has_work() || is_asked(); }, kNoTime);
  return has_work();
}

// A round that gives no result. Returns whether the analysis can go on.
bool AnalysisThread::follow(bool wants_difference) {
  list_rows(true);  // the latest result's, while they can be had
  try_round(wants_difference);
  return !failed_;
}

// One that needs every change follows the old store to its end, and takes up the new one at its origin.
// Returns whether it can go on.
bool AnalysisThread::catch_up() {
  if (!plan_.needs.positions) return move_on(), true;
  if (round_ == 0 && !has_dropped_round_) return true;
  bool const is_exact = slot_.alerts == Alerts::exact;
  if (round_ > 0 && followed_ < store_->progress.finished() && !follow(is_exact)) return false;
  move_on();
  if (followed_ < store_->origin.position)
    tell_of_trouble(TroubleEvent::Kind::restart, "fell behind while vertices were reclaimed",
                    store_->origin.position);
  return round_ == 0 || follow(is_exact && run_.options.when_behind == WhenBehind::skip);
}

// To the latest store. All that the analysis holds is by the old one's indices, so it starts afresh.
void AnalysisThread::move_on(bool to_weights) {
  // First, since only a reader that is still on the old log gets a place in the new one.
  std::shared_ptr<Store const> next = latest_store(group_, run_.stores, slot_.stop);
  costs_.halo_seconds += driver_->halo_seconds();
  driver_.reset();
  unlisted_.reset();
  store_ = std::move(next);
  std::unique_ptr<Analysis> const before = std::move(plan_.analysis);
  if (to_weights) {
    if (plan_.mode == Mode::track) run_.stores.dismiss_reader(slot_.number, false);
    has_gone_over_ = true;
    plan_.use_weights();
  } else {
    plan_.analysis = plan_.make_again(plan_.needs.weights);
  }
  plan_.analysis->go_on_from(*before);
  first_round_in_store_ = round_;
  make_driver(plan_.needs.positions ? std::optional(store_->origin) : std::nullopt);
  results_.alerts().start_afresh();
}

void AnalysisThread::tell_of_trouble(TroubleEvent::Kind kind, std::string message,
                                     std::optional<Position> missed_until) {
  TroubleEvent event{kind, plan_.label, run_.control.finished(), std::move(message)};
  if (missed_until) event.missed = {std::exchange(followed_, *missed_until) + 1, *missed_until};
  results_.events().publish_held();
  run_.publisher.publish(std::move(event));
}

// A round may not pass the position of a save, so one without a result goes up to each. Returns how far the
// next may go, or nothing if one of these was dropped or has failed.
std::optional<Instant> AnalysisThread::follow_past_saves(bool wants_difference) {
  struct Places {
    Instant latest;  // read first: ingest asks before it goes on
    Instant save;
  };
  for (;; hand_over()) {
    Places const all = group_.reduce(Places{store_->progress.latest(), handover_.wanted()},
                                     [](Places const& a, Places const& b) {
                                       return Places{earlier(a.latest, b.latest), earlier(a.save, b.save)};
                                     });
    if (all.save.position >= all.latest.position) return all.latest;
    if (all.save.position > followed_ && !make_round(wants_difference, all.save)) return std::nullopt;
  }
}

// Nothing if it has failed, or has dropped the round.
std::optional<Outcome> AnalysisThread::try_round(bool wants_difference, std::optional<Instant> agreed) {
  if (!plan_.tape || round_ == 0 || run_.options.checkpoint.empty())
    return make_round(wants_difference, agreed);
  agreed = follow_past_saves(wants_difference);
  return agreed ? make_round(wants_difference, agreed) : std::nullopt;
}

std::optional<Outcome> AnalysisThread::make_round(bool wants_difference, std::optional<Instant> agreed) {
  Stopwatch const watch;
  unlisted_.reset();
  AlertWriter& alerts = results_.alerts();
  alerts.begin_round(round_ == 0, slot_.alerts == Alerts::exact ? followed_ : covered_);
  std::optional<Outcome> outcome;
  try {
    outcome = driver_->run_round(wants_difference, agreed);
  } catch (SharedFailure const& failure) {
    failed_ = true;
    if (is_stopped()) return std::nullopt;
    costs_.failures = 1;
    why_ended_ = {Request::Answer::Kind::failed, fmt::format("{} failed: {}", plan_.label, failure.what())};
    tell_of_trouble(TroubleEvent::Kind::error, failure.what());
    return std::nullopt;
  }
  costs_.compute_seconds += watch.seconds() - alerts.seconds();
  if (outcome && plan_.awaits_weights() && outcome->last > slot_.weightless_until.load()) {
    return move_on(true), std::nullopt;  // every rank knows by now, since one has begun a batch with weights
  }
  if (outcome) {
    if (wants_difference) alerts.end_round({outcome->last, outcome->clock});
    followed_ = outcome->first;
    slot_.settled_in = store_->generation + 1;
  } else {
    has_dropped_round_ = true;
    std::optional<Position> const again = driver_->starts_again_at();
    if (again && *again <= followed_) return std::nullopt;  // within a batch that is longer than the log
    tell_of_trouble(
        TroubleEvent::Kind::restart,
        fmt::format("fell more than {} changes behind (--log-limit), and {}", run_.options.log_limit,
                    again ? fmt::format("misses the changes up to position {}", number(*again))
                          : "works on copies until it catches up"),
        again);
  }
  hand_over();
  if (slot_.alerts == Alerts::exact) run_.control.advance(slot_.alerted, followed_);
  return outcome;
}

// Returns whether there is to be another.
bool AnalysisThread::run_round(std::optional<Instant> agreed) {
  Control& control = run_.control;
  double const start = control.now();
  std::optional<Outcome> outcome = try_round(true, agreed);
  if (!outcome) return !failed_;
  double const seconds = control.now() - start - results_.alerts().seconds();

  bool const final = outcome->is_final;
  latest_.rounds = round_ + 1;
  if (run_.options.step.value_or(0).word != Length::Word::none && outcome->clock != kNoClock) {
    double const start_of_step = stated_clock(StepEnds(run_.options).around(outcome->clock).after);
    if (std::isfinite(start_of_step)) outcome->facts.emplace_back("step_start", start_of_step);
  }
  // A tracker's first round is for the position at which it was made.
  auto const covered_until = std::ranges::upper_bound(awaiting_, outcome->first, {}, &Request::position);
  std::span const answered(awaiting_.begin(), covered_until);
  results_.publish(*driver_, store_->names,
                   {plan_.label,
                    plan_.kind,
                    outcome->mode,
                    round_,
                    outcome->first,
                    outcome->last,
                    final,
                    start,
                    seconds,
                    std::move(outcome->facts),
                    {},
                    if_set(outcome->clock)},
                   covered_, answered);
  for (Request& request : answered)
    run_.publisher.then([answer = std::move(request.answer)] { answer({Request::Answer::Kind::done}); });
  awaiting_.erase(awaiting_.begin(), covered_until);
  if (!run_.options.http.empty()) {
    unlisted_ = {round_, outcome->first, outcome->last, store_};
    bool const slow = group_.any(seconds > std::max(kSlowRound, 4 * listing_seconds_));
    if (slow || final || round_ == first_round_in_store_ || outcome->mode == Mode::copy) list_rows(false);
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
  result->rows = group_.sum(row_count(*rows));
  // Of a list of edges only some are kept, or it would be a standing copy of the graph.
  result->table = is_by_vertex(*rows) ? std::move(*rows) : highest_rows(group_, *rows, kMostRowsAsked);
  latest_.put(std::make_shared<LatestResult::Rows const>(std::move(*result)));
  listing_seconds_ = watch.seconds();
}

}  // namespace freshet
