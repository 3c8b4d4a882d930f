// GET /, /news and /timeline: the report's page, and what it shows of a run that goes on.
#pragma once

#include <memory>

#include <freshet/events.hpp>

#include "engine/http/open_sets.hpp"
#include "engine/http/recent_alerts.hpp"
#include "engine/http/status.hpp"

namespace freshet {

// Any thread may call it.
class LivePage {
 public:
  // The process that a page has last heard from, the last alert that it has, and how many more it takes.
  struct Reader {
    std::uint64_t began;
    std::uint64_t after;
    std::uint64_t count;
  };

  LivePage(Control const& control, RunStatus const& status, RecentAlerts const& alerts, OpenSets const& sets);
  ~LivePage();

  static HttpReply page();

  void note(Event const& event);
  void note_failure(std::string const& message);
  // All but the charts, which take longer and are asked for less often.
  [[nodiscard]] HttpReply news(Reader reader) const;
  [[nodiscard]] HttpReply timeline() const;
  // Answers with the news and the timeline when the run ends, or sooner if too many others are waiting.
  void await_end(Respond respond);
  // Before the server goes.
  void end();

 private:
  struct Kept;

  [[nodiscard]] HttpReply last_news() const;

  Control const& control_;
  RunStatus const& status_;
  RecentAlerts const& alerts_;
  OpenSets const& sets_;
  mutable std::mutex mutex_;
  std::unique_ptr<Kept> kept_;
  std::deque<Respond> waiting_;
};

}  // namespace freshet
