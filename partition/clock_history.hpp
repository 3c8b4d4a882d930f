// What has been done to the stream's clock, that reading the inputs again would not show.
#pragma once

#include <optional>
#include <vector>

#include "partition/types.hpp"

namespace freshet {

// By --reset-clock-after: at `position` the clock was unset, and the edges with a time past `after` expired.
struct ClockReset {
  Position position;
  double after;
};

struct ClockHistory {
  // Version 0.1.0 skipped every line past --max-time-jump, however many agreed. If it made the checkpoint
  // that this run stems from: at which position. The graph and the streams up to there are read as it read
  // them.
  std::optional<Position> jumps_skipped_until;
  std::vector<ClockReset> resets;  // in order
};

}  // namespace freshet
