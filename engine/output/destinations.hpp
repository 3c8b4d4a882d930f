// --alerts, on rank 0: where each destination goes on, and what is left at the run's end.
#pragma once

#include <list>

#include "engine/output/sender.hpp"

namespace freshet {

// Throws UsageError for a destination that is wrong.
void check_destinations(RunOptions const& options);
// For the `start` event.
RunOptions without_secrets(RunOptions options);

class Destinations {
 public:
  // Opens them, and throws Error if one cannot be.
  Destinations(RunOptions const& options, Spool& spool, Control& control, Publisher& publisher);
  // Gives them a moment for what waits.
  ~Destinations();

  // Before the run makes an alert of its own: settles where each goes on. Returns notices.
  std::vector<std::string> find_cursors();
  // After that, and after the `start` event.
  void start();
  // Once the spool has all alerts: waits for the destinations while they get on. Throws Error if one has
  // failed or is left with alerts, unless the run `is_suspended` and so keeps those.
  void finish(bool is_suspended);

 private:
  std::vector<std::string> set_aside(Spool::Offset from);
  void wait(FunctionRef<bool()> is_hurried);

  RunOptions const& options_;
  Spool& spool_;
  Control& control_;
  Publisher& publisher_;
  std::vector<std::unique_ptr<Sink>> sinks_;  // until their senders have them
  std::list<Sender> senders_;
};

}  // namespace freshet
