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

  // The lists in results are cut after `most_listed`.
  [[nodiscard]] nlohmann::ordered_json describe(std::size_t most_listed = SIZE_MAX) const;
  [[nodiscard]] HttpReply metrics() const;
  [[nodiscard]] bool has_result(std::string const& label) const;

 private:
  struct Followed {
    std::optional<ResultEvent> latest;
    std::uint64_t alerts = 0;
    std::uint64_t restarts = 0;
    std::optional<std::string> error;
  };

  // Those that the run has now, of which the events may not have told yet.
  [[nodiscard]] std::map<std::string, Followed> current() const;
  [[nodiscard]] double silence(std::optional<LatestTotals::Entry> const& latest) const;

  Control const& control_;
  Directory const& directory_;
  mutable std::mutex mutex_;
  std::map<std::string, Followed> analyses_;
  std::optional<Position> saved_;
};

}  // namespace freshet
