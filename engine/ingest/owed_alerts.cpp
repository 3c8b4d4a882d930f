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
  for (auto const& [text, from] : watched) {
    Tracker const& tracker = trackers_.emplace_back(
        Tracker{in.group.broadcast(text), in.group.from_root(from), static_cast<int>(trackers_.size())});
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
    if (tracker.from < end && tracker.store.get() != &in_.writer.store())
      attempt(tracker, [&] { start(tracker); });
  }
}

void OwedAlerts::after_batch() {
  for (Tracker& tracker : trackers_) {
    if (tracker.driver) attempt(tracker, [&] { run_round(tracker, true); });
  }
}

// Also anew, when the vertices have been renumbered.
void OwedAlerts::start(Tracker& tracker) {
  tracker.driver.reset();
  if (tracker.plan) {
    std::unique_ptr<Analysis> const before = std::move(tracker.plan->analysis);
    tracker.plan->analysis = tracker.plan->make_again(tracker.plan->needs.weights);
    tracker.plan->analysis->go_on_from(*before);
  } else {
    tracker.plan = in_.analyses.plan(tracker.text, true);
    tracker.alerts.emplace(run_, *tracker.plan, in_.group, in_.control.cancelled());
    in_.writer.admit_reader(tracker.reader, tracker.plan->needs, true);
  }
  tracker.store = run_.stores.latest();
  auto const on_alerts = [&tracker](Round& round, std::vector<Alert> alerts, std::vector<PathStep> steps) {
    if (!round.wants_difference()) return;
    tracker.alerts.value().publish(tracker.store->names, {round.last(), round.clock()}, std::move(alerts),
                                   std::move(steps));
  };
  RoundOptions const options{
      .workers = in_.options.threads, .cancelled = &in_.control.cancelled(), .on_alerts = on_alerts};
  tracker.driver =
      std::make_unique<Driver>(*tracker.plan, *tracker.store, in_.group, options, tracker.reader);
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
    if (in_.group.any(in_.control.cancelled())) throw;
    tracker.has_failed = true;
    tracker.driver.reset();
    if (tracker.plan) run_.stores.dismiss_reader(tracker.reader, true);
    notices_.push_back(fmt::format("{} cannot give the alerts that it may have owed past position {}: {}",
                                   tracker.text, number(std::max(tracker.from, tracker.followed)),
                                   failure.what()));
  }
}

std::vector<std::string> OwedAlerts::finish() {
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
