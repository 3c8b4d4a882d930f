// What a Round is made with.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include <freshet/kind.hpp>

#include "partition/change_log.hpp"

namespace freshet {

class Probe;

struct RoundOptions {
  int workers = 1;
  Probe* probe = nullptr;
  std::atomic<bool> const* cancelled = nullptr;  // fails the round under way
  std::function<void(std::string const&)> on_notice;
  // Collective. Gets what Round::give_alerts does.
  std::function<void(Round&, std::vector<Alert>, std::vector<PathStep>)> on_alerts;
  // A tracker has taken the changes up to that position off the log.
  std::function<void(Position)> on_taken;
  // Whether this rank knows the stream to end at that position.
  std::function<bool(Position)> is_end;
  bool witness = false;
  ChangeLog::Reader const* log = nullptr;  // a tracker's
};

}  // namespace freshet
