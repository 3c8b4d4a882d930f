// /alerts, which rank 0 answers by itself from the events.
#pragma once

#include <chrono>
#include <deque>
#include <mutex>

#include <freshet/events.hpp>

#include "engine/http/reply.hpp"

namespace freshet {

// Any thread may call it.
class RecentAlerts {
 public:
  static constexpr std::uint64_t kKept = 10'000;

  void note(AlertEvent const& alert);
  // The first `count` that have a number above `after`, or without that the last `count`.
  [[nodiscard]] HttpReply list(std::optional<std::uint64_t> after, std::optional<std::string> const& vertex,
                               std::uint64_t count) const;

 private:
  // Tells this run's numbers from those of the one before.
  std::chrono::system_clock::time_point const began_ = std::chrono::system_clock::now();
  mutable std::mutex mutex_;
  std::deque<AlertEvent> alerts_;
  std::uint64_t dropped_ = 0;  // from its front
};

}  // namespace freshet
