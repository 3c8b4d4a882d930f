// How far ingest may run ahead of the trackers that alert, which must see every change.
//
// A file that is read flat out gains nothing from a long log: exact trackers read through it, which costs
// them memory and time. So then ingest stays a batch or two ahead, and if they are the slower, not even that.
// A longer tape costs only memory, and one that reads it spends little of its time in the log.
#pragma once

#include <fmt/format.h>

#include "engine/ingest/context.hpp"

namespace freshet {

// It goes by the ranks' last vote, so all wait together, and need no message unless they may have to.
class Backpressure {
 public:
  // What each rank puts into a vote.
  struct Lag {
    Followed followed;
    bool is_held_up = false;     // ingest has of late spent more time waiting than working
    bool is_spool_full = false;  // a tracker that waits for it cannot skip, and holds up every save

    Lag operator+(Lag const& other) const {
      return {followed + other.followed, is_held_up || other.is_held_up,
              is_spool_full || other.is_spool_full};
    }
  };

  explicit Backpressure(IngestContext const& in) : in_(in) {}

  [[nodiscard]] Lag mine() const {
    return {in_.control.followed(), excess_waiting_ > 0, in_.control.destinations.is_spool_full()};
  }
  void hear(Lag const& all) { all_ = all; }
  [[nodiscard]] bool waits_at_limit() const { return waits_at_limit_; }
  void set_live(bool is_live) { is_replay_ = !is_live && !in_.options.rate; }

  // After a batch: has the trackers that wait for their next round take the log, once it is half full.
  void hurry_trackers(Position finished) const {
    if (2 * ahead(finished, in_.control.hurried()) >= in_.options.log_limit) in_.control.hurry(finished);
  }

  // Before a batch: waits until ingest may begin it. `vote` asks the ranks again, and is false if the run
  // stops.
  void wait(Position finished, FunctionRef<bool()> vote) {
    constexpr double kFading = 0.75;
    if (lets_go_on(finished, all_.followed)) return;
    Control& control = in_.control;
    double const start = control.now();
    control.hurry(finished);
    while (vote() && !lets_go_on(finished, all_.followed)) {
      waits_at_limit_ = is_at_limit(finished, all_.followed);
      if (waits_at_limit_) tell_of_waiting(finished);
      control.hurry(finished);
      control.wait_for_trackers([&] { return lets_go_on(finished, control.followed()); },
                                Control::kLongestWait);
    }
    waits_at_limit_ = false;
    double const worked = start - std::exchange(last_waited_, control.now());
    excess_waiting_ = kFading * excess_waiting_ + (last_waited_ - start) - worked;
  }

 private:
  static std::uint64_t ahead(Position position, Position other) {
    return position - std::min(position, other);
  }

  [[nodiscard]] bool is_at_limit(Position finished, Followed followed) const {
    return ahead(finished, followed.taken) >= in_.options.log_limit;
  }

  [[nodiscard]] bool lets_go_on(Position finished, Followed followed) const {
    constexpr std::uint64_t kShortTape = 131'072;
    constexpr std::uint64_t kShortLog = 16'384;
    constexpr std::uint64_t kInStep = 4096;
    bool const goes_in_step = all_.is_held_up && !in_.analyses.needs().tape;
    std::uint64_t const lead = !in_.writer.needs_rises() ? kShortTape : goes_in_step ? kInStep : kShortLog;
    return (in_.options.when_behind == WhenBehind::skip && !all_.is_spool_full) ||
           followed.waits_for_ingest ||
           (!is_at_limit(finished, followed) && (!is_replay_ || ahead(finished, followed.alerted) < lead));
  }

  void tell_of_waiting(Position finished) {
    constexpr double kBetweenNotices = 600;
    if (in_.control.now() < next_notice_ || all_.is_spool_full) return;  // its sender has said so
    next_notice_ = in_.control.now() + kBetweenNotices;
    in_.publisher.offer(NoticeEvent{
        fmt::format("at position {}, ingest waits for an analysis that is {} changes behind "
                    "(--log-limit), so that no alert is lost; with --when-behind skip it would go on",
                    number(finished), in_.options.log_limit)});
  }

  IngestContext in_;
  Lag all_;
  bool is_replay_ = false;
  bool waits_at_limit_ = false;
  double last_waited_ = 0;
  double excess_waiting_ = 0;  // seconds of waiting less those of work, of late
  double next_notice_ = 0;
};

}  // namespace freshet
