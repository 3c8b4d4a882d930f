// GET / and /timeline: the report's page, and what it draws of a run that goes on.
#pragma once

#include <memory>

#include <freshet/events.hpp>

#include "engine/http/recent_alerts.hpp"
#include "engine/http/status.hpp"

namespace freshet {

// Any thread may call it.
class LivePage {
 public:
  LivePage(Control const& control, RunStatus const& status, RecentAlerts const& alerts);
  ~LivePage();

  static HttpReply page();

  void note(Event const& event);
  [[nodiscard]] HttpReply timeline() const;
  // Answers with the timeline when the run ends, or sooner if too many others are waiting.
  void await_end(Respond respond);
  // Before the server goes.
  void end();

 private:
  struct Kept;

  Control const& control_;
  RunStatus const& status_;
  RecentAlerts const& alerts_;
  mutable std::mutex mutex_;
  std::unique_ptr<Kept> kept_;
  std::deque<Respond> waiting_;
};

}  // namespace freshet
