// Turns an analysis's alerts, which lie spread over the ranks, into events on rank 0.
#pragma once

#include <unordered_map>

#include <freshet/group.hpp>

#include "engine/output/run_context.hpp"
#include "kernels/rounds/plan.hpp"

namespace freshet {

class AlertWriter {
 public:
  AlertWriter(RunContext const& run, AnalysisPlan const& plan, Group& group, std::atomic<bool> const& stop);

  // Local. The round takes in the changes past `before`.
  void begin_round(bool is_initial, Position before);
  // Collective. In the order of their positions, and only as fast as the listeners take them. `round` is the
  // instant of those that have none of their own.
  void publish(Store const& store, Instant round, std::vector<Alert> alerts, std::vector<PathStep> steps);
  // Local, on rank 0.
  void publish(Instant round, std::vector<NamedAlert> alerts);
  // Local, after a round that has given its whole difference.
  void end_round(Instant round);
  // Local. The analysis has been made again, and will give an alert for its whole set.
  void start_afresh() { unconfirmed_.merge(members_); }

  // Spent here since the round began.
  [[nodiscard]] double seconds() const { return seconds_; }

 private:
  // With what an alert does not say itself.
  [[nodiscard]] AlertEvent event_at(Instant round) const;
  // Gives the next event of the batch, which may hold an old one. hand_on() follows, once it is filled in.
  AlertEvent& next_event();
  void set_instant(AlertEvent& event, Instant at, double made) const;
  void hand_on(double value = 0);
  [[nodiscard]] std::uint64_t digest(AlertEvent const& event) const;
  void publish_batch();

  RunContext run_;
  Group& group_;
  std::atomic<bool> const& stop_;
  AnalysisPlan const& plan_;
  std::uint64_t seed_;  // of its alerts' digests
  double made_at_;
  bool is_initial_ = false;
  Position before_{};
  double seconds_ = 0;
  std::vector<Event> batch_;
  std::size_t handed_on_ = 0;  // of those

  // On rank 0, for an analysis that may start afresh with another set than it left: the set that the alerts
  // so far add up to, by name, so that none is lost or repeated.
  bool keeps_members_;
  using Members = std::unordered_map<std::string, bool>;  // and whether each is a target
  Members members_;
  Members unconfirmed_;  // from before a fresh start, without an alert since
};

}  // namespace freshet
