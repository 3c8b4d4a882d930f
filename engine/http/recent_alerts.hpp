// /alerts, which rank 0 answers by itself from the events.
#pragma once

#include <chrono>
#include <deque>
#include <map>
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
  // One that is not new is from before a resume, and has come again.
  void add(AlertEvent const& alert, bool is_new);
  void note(Event const& event);
  // The first `count` that have a number above `after`, or without that the last `count`.
  [[nodiscard]] HttpReply list(std::optional<std::uint64_t> after, std::optional<std::string> const& vertex,
                               std::uint64_t count) const;
  // For a page that has those up to `after`: of the rest the last `count`, but none about a target. It also
  // says which are `undone`, and up to which number an analysis's are of one that has been `removed`.
  [[nodiscard]] std::string news(std::uint64_t after, std::uint64_t count) const;

 private:
  struct Kept {
    AlertEvent alert;
    std::uint64_t number;
    std::int64_t heard;  // in seconds of the wall clock; 0 if an earlier run heard it
  };

  void keep(AlertEvent const& alert, std::int64_t heard);
  [[nodiscard]] std::uint64_t dropped() const { return newest_ - alerts_.size(); }
  // Lets go of the lock first. Only a page gets `more_fields`.
  [[nodiscard]] std::string as_json(std::vector<Kept> const& chosen, std::string const& more_fields,
                                    std::unique_lock<std::mutex> lock) const;

  // Tells these numbers from those of a run that had other alerts.
  std::int64_t birth_ = std::chrono::system_clock::now().time_since_epoch() / std::chrono::milliseconds(1);
  mutable std::mutex mutex_;
  std::deque<Kept> alerts_;
  std::uint64_t newest_ = 0;
  std::size_t hops_ = 0;  // of their paths
  // By their numbers: those past the position of a resume that have not come again, and the last of each
  // label that has been removed.
  std::map<AlertId, std::uint64_t> undone_;
  std::map<std::string, std::uint64_t> removed_;
};

}  // namespace freshet
