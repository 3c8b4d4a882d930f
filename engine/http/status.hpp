// /status and /metrics, which rank 0 answers by itself from the events and ingest's totals.
#pragma once

#include <map>
#include <mutex>

#include <freshet/events.hpp>

#include "engine/control/control.hpp"
#include "engine/http/reply.hpp"
#include "engine/rounds/directory.hpp"

namespace freshet {

// Any thread may call it.
class RunStatus {
 public:
  RunStatus(Control const& control, Directory const& directory) : control_(control), directory_(directory) {}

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

  // Those that the run has now, of which the events may not have told yet.
  [[nodiscard]] std::map<std::string, Followed> current() const;

  Control const& control_;
  Directory const& directory_;
  mutable std::mutex mutex_;
  std::map<std::string, Followed> analyses_;
  std::optional<Position> saved_;
};

}  // namespace freshet
