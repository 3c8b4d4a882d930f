#include "engine/ingest/owed_alerts.hpp"

#include <fmt/format.h>

#include <freshet/round.hpp>

namespace freshet {

OwedAlerts::OwedAlerts(IngestContext const& in, Host const& host, Generations const& stores,
                       AlertKeeper* keeper)
    : in_(in),
      keeper_(keeper),
      shown_(in.group.from_root(keeper != nullptr ? keeper->shown() : Position{})),
      run_{in.options, host, stores, in.control, publisher_, arrivals_, nullptr} {
  std::vector<AlertKeeper::Watched> watched;
  if (keeper != nullptr) watched = keeper->unfinished();
  watched.resize(in.group.from_root(watched.size()));
  for (auto const& [text, from, began] : watched) {
    Tracker const& tracker =
        trackers_.emplace_back(Tracker{in.group.broadcast(text), in.group.from_root(from),
                                       in.group.from_root(began), static_cast<int>(trackers_.size())});
    from_[label_in(tracker.text)] = tracker.from;
  }
}

OwedAlerts::~OwedAlerts() {
  if (!is_under_way_ || keeper_ == nullptr) return;
  publisher_.flush();
  try {
    keeper_->spool().roll_back();
  } catch (...) {  // the refusal is the news
  }
}

std::vector<Publisher::Subscriber> OwedAlerts::subscribers() {
  if (keeper_ == nullptr) return {};
  auto const take = [this](Event const& event) {
    auto const& alert = std::get<AlertEvent>(event);
    if (alert.position > from_.at(alert.analysis)) keeper_->take(alert, to_json(event));
  };
  return {{take, [this] { keeper_->write(); }}};
}

void OwedAlerts::before_batch(Position end) {
  is_under_way_ = true;
  for (Tracker& tracker : trackers_) {
    if (!tracker.plan && tracker.began < end) attempt(tracker, [&] { make_plan(tracker); });
    if (tracker.plan && (tracker.from < end || tracker.plan->tape) &&
        tracker.store.get() != &in_.writer.store())
      attempt(tracker, [&] { start(tracker); });
  }
}

void OwedAlerts::make_plan(Tracker& tracker) {
  AnalysisPlan& plan = tracker.plan.emplace(in_.analyses.plan(tracker.text, true, false));
  if (!plan.needs.tape) return;
  Checkpoints const& checkpoints = *in_.checkpoints;
  Position const saved = checkpoints.latest().value().position();
  plan.tape = in_.writer.admit_to_tape(std::max(saved, tracker.began), true);
  Rows& rows = rows_[plan.label];
  rows.kept = {plan.tape->position() + 1, 0,
               tracker.began <= saved ? checkpoints.recall(plan).value_or(0) : 0};
  if (!plan.columns.empty() && in_.group.is_root() && !in_.options.out.empty()) rows.owed.emplace();
}

void OwedAlerts::after_batch() {
  for (Tracker& tracker : trackers_) {
    if (tracker.driver) attempt(tracker, [&] { run_round(tracker, true); });
  }
}

// Also anew, when the vertices have been renumbered.
void OwedAlerts::start(Tracker& tracker) {
  AnalysisPlan& plan = tracker.plan.value();
  if (tracker.driver) {
    tracker.driver.reset();
    std::unique_ptr<Analysis> const before =
        std::exchange(plan.analysis, plan.make_again(plan.needs.weights));
    plan.analysis->go_on_from(*before);
  } else {
    tracker.alerts.emplace(run_, plan, in_.group, in_.control.cancelled());
    if (plan.reads_log()) in_.writer.admit_reader(tracker.reader, plan.needs, true);
  }
  tracker.store = run_.stores.latest();
  auto const on_alerts = [&tracker](Round& round, std::vector<Alert> alerts, std::vector<PathStep> steps) {
    if (!round.wants_difference()) return;
    tracker.alerts.value().publish(*tracker.store, {round.last(), round.clock()}, std::move(alerts),
                                   std::move(steps));
  };
  RoundOptions options{
      .workers = in_.options.threads, .cancelled = &in_.control.cancelled(), .on_alerts = on_alerts};
  options.on_named_alerts = [&tracker](Round& round, std::vector<NamedAlert> alerts) {
    tracker.alerts.value().publish({round.last(), round.clock()}, std::move(alerts));
  };
  options.on_rows = [this, &tracker, label = plan.label](Table const& rows) {
    if (!in_.options.out.empty()) {
      stream_rows(in_.group, tracker.store->names, rows, {},
                  [&](std::string_view text) { rows_.at(label).owed.value().write(text); });
    }
    if (!in_.group.from_root(run_.host.on_rows && in_.analyses.find(label) != nullptr)) return;
    ResultRows named = with_names(in_.group, tracker.store->names, rows);
    if (in_.group.is_root()) run_.host.on_rows(label, std::move(named));
  };
  tracker.driver = std::make_unique<Driver>(plan, *tracker.store, in_.group, options, tracker.reader);
  run_round(tracker, false);
}

void OwedAlerts::run_round(Tracker& tracker, bool gives_alerts) {
  tracker.alerts.value().begin_round(false, tracker.followed);
  std::optional<Outcome> const outcome = tracker.driver->run_round(gives_alerts);
  if (!outcome) throw Error("it fell off the log");
  tracker.driver->release();
  tracker.followed = outcome->first;
}

void OwedAlerts::attempt(Tracker& tracker, FunctionRef<void()> step) {
  if (tracker.has_failed) return;
  try {
    in_.group.together(step);
  } catch (SharedFailure const& failure) {
    // What one of this run's has learnt would be lost for good.
    bool const is_needed =
        tracker.plan && tracker.plan->needs.tape && in_.analyses.find(tracker.plan->label) != nullptr;
    if (in_.group.any(in_.control.cancelled() || is_needed)) throw;
    tracker.has_failed = true;
    tracker.driver.reset();
    if (tracker.alerts && tracker.plan.value().reads_log()) run_.stores.dismiss_reader(tracker.reader, true);
    tracker.alerts.reset();
    tracker.plan.reset();
    notices_.push_back(fmt::format("{} cannot give the alerts that it may have owed past position {}: {}",
                                   tracker.text, number(std::max(tracker.from, tracker.followed)),
                                   failure.what()));
  }
}

// Without a journal's batch, the checkpoint has all that it had learnt.
void OwedAlerts::hand_over(Member& member) {
  AnalysisPlan const& plan = member.plan.value();
  auto const same = std::ranges::find_if(trackers_, [&](Tracker const& each) {
    return each.plan && each.plan->label == plan.label && each.plan->kind == plan.kind;
  });
  if (same != trackers_.end())
    return plan.analysis->recall(same->plan.value().analysis->learnt(), in_.group.rank(), in_.group.size());
  Position const position = in_.writer.store().progress.finished();
  std::optional<std::uint64_t> const row_bytes = is_under_way_ ? std::nullopt : in_.checkpoints->recall(plan);
  rows_[plan.label] = {{position + 1, 0, row_bytes.value_or(0)}};
  if (row_bytes || position == Position{}) return;
  notices_.push_back(
      fmt::format("{}: the checkpoint has nothing that it has learnt, so it begins at position {}",
                  plan.label, number(position)));
}

void OwedAlerts::open_rows(OutputFolder const* folder) {
  for (Member& member : in_.analyses.members()) {
    Rows const& rows = rows_[member.label];
    Analyses::open_rows(member, folder, rows.kept);
    if (member.rows && rows.owed) member.rows->write(*rows.owed);
  }
}

std::vector<std::string> OwedAlerts::finish() {
  for (Member& member : in_.analyses.members()) {
    if (member.needs.tape) hand_over(member);
    if (!member.needs.remembers) continue;
    std::ignore = in_.checkpoints->recall(member.plan.value());
    if (in_.writer.store().progress.finished() > in_.checkpoints->latest().value().position())
      member.plan.value().analysis->allow_for_lost_rounds();
  }
  trackers_.clear();
  in_.writer.end_log(true);
  publisher_.flush();
  in_.group.together([&] {
    if (in_.control.cancelled()) throw Error("the run was cancelled");
  });
  is_under_way_ = false;
  return std::move(notices_);
}

}  // namespace freshet
