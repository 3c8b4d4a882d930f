// What a Round is made with.
#pragma once

#include <atomic>
#include <functional>
#include <string>

#include "partition/change_log.hpp"

namespace freshet {

class Probe;

struct RoundOptions {
  int workers = 1;
  Probe* probe = nullptr;
  std::atomic<bool> const* cancelled = nullptr;  // fails the round under way
  std::function<void(std::string const&)> on_notice;
  bool witness = false;
  ChangeLog::Reader const* log = nullptr;  // a tracker's
};

}  // namespace freshet
