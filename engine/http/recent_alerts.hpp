// /alerts, which rank 0 answers by itself from the events.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include <freshet/events.hpp>

#include "engine/http/reply.hpp"
#include "engine/output/alert_keeper.hpp"

namespace freshet {

// Any thread may call it.
class RecentAlerts {
 public:
  // Takes over those of earlier runs, with their numbers.
  void restore(AlertKeeper& keeper);
  void note(AlertEvent const& alert);
  // The first `count` that have a number above `after`, or without that the last `count`.
  [[nodiscard]] HttpReply list(std::optional<std::uint64_t> after, std::optional<std::string> const& vertex,
                               std::uint64_t count) const;

 private:
  // Tells these numbers from those of a run that had other alerts.
  std::int64_t birth_ = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  mutable std::mutex mutex_;
  std::deque<AlertEvent> alerts_;
  std::uint64_t dropped_ = 0;  // from its front
};

}  // namespace freshet
