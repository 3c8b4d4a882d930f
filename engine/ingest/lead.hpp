// How far ingest may run ahead of the trackers that alert. It is the same on every rank.
//
// A file that is read flat out gains nothing from a long log: exact trackers read through it, which costs
// them memory and time. So then ingest stays a batch or two ahead, and if they are the slower, not even that.
#pragma once

#include <freshet/options.hpp>

#include "engine/control.hpp"

namespace freshet {

class Lead {
 public:
  explicit Lead(RunOptions const& options) : options_(options) {}

  void set_live(bool is_live) { is_replay_ = !is_live && !options_.rate; }
  // Whether ingest has of late spent more time waiting than working, on any rank.
  void set_held_up(bool is_held_up) { is_held_up_ = is_held_up; }

  // Whether ingest may begin a batch after that position.
  [[nodiscard]] bool has_room(Position finished, Followed followed) const {
    return options_.when_behind == WhenBehind::skip || followed.waits_for_ingest ||
           (!is_at_limit(finished, followed) &&
            (!is_replay_ || ahead(finished, followed.alerted) < (is_held_up_ ? kInStep : kShortLog)));
  }
  [[nodiscard]] bool is_at_limit(Position finished, Followed followed) const {
    return ahead(finished, followed.taken) >= options_.log_limit;
  }
  // Whether the trackers that wait for their next round to be due should take the log now.
  [[nodiscard]] bool calls_for_hurry(Position finished, Position hurried) const {
    return 2 * ahead(finished, hurried) >= options_.log_limit;
  }

 private:
  static constexpr std::uint64_t kShortLog = 16'384;
  static constexpr std::uint64_t kInStep = 4096;

  static std::uint64_t ahead(Position position, Position other) {
    return position - std::min(position, other);
  }

  RunOptions const& options_;
  bool is_replay_ = false;
  bool is_held_up_ = false;
};

}  // namespace freshet
