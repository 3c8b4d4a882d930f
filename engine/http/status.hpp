// /status and /metrics, which rank 0 answers by itself from the events and ingest's totals.
#pragma once

#include <map>
#include <mutex>

#include <freshet/events.hpp>

#include "engine/control.hpp"
#include "engine/http/reply.hpp"

namespace freshet {

// Any thread may call it.
class RunStatus {
 public:
  explicit RunStatus(Control const& control) : control_(control) {}

  void note(Event const& event);

  [[nodiscard]] HttpReply status() const;
  [[nodiscard]] HttpReply metrics() const;

 private:
  struct Followed {
    std::optional<ResultEvent> latest;
    std::uint64_t alerts = 0;
    std::uint64_t restarts = 0;
    std::optional<std::string> error;
  };

  Control const& control_;
  mutable std::mutex mutex_;
  std::map<std::string, Followed> analyses_;
  std::optional<Position> saved_;
};

}  // namespace freshet
