// What a Round is made with.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include <freshet/kind.hpp>

#include "partition/change_log.hpp"
#include "partition/name_set.hpp"
#include "partition/tape.hpp"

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
  // These get what Round::give_named_alerts and Round::give_rows do.
  std::function<void(Round&, std::vector<NamedAlert>)> on_named_alerts{};
  std::function<void(Table const&)> on_rows{};
  ChangeLog::Reader const* log = nullptr;  // a tracker's
  Tape::Reader* tape = nullptr;
  NameSet const* ignored = nullptr;
};

}  // namespace freshet
