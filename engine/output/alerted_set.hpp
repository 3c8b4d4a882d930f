// The vertices that an analysis's alerts so far have put in its set, by name, on rank 0.
//
// When the store is renumbered, the analysis starts afresh and gives an alert for its whole set. This turns
// that into what has changed, so that no alert is lost or repeated.
#pragma once

#include <unordered_set>

#include <freshet/events.hpp>

namespace freshet {

class AlertedSet {
 public:
  // The next alerts are those of an analysis that starts afresh.
  void start_afresh() { afresh_ = true; }

  // Takes a round's alerts, and leaves those that are news. `loss` is one without its vertex.
  void follow(std::vector<AlertEvent>& alerts, AlertEvent loss) {
    std::unordered_set<std::string> gone;
    if (std::exchange(afresh_, false)) gone.swap(members_);
    for (AlertEvent const& alert : alerts)
      alert.reaches ? void(members_.insert(alert.vertex)) : void(members_.erase(alert.vertex));
    if (gone.empty()) return;
    std::erase_if(alerts,
                  [&](AlertEvent const& alert) { return alert.reaches && gone.erase(alert.vertex) > 0; });
    for (std::string const& vertex : gone) {
      loss.vertex = vertex;
      alerts.push_back(loss);
    }
  }

 private:
  std::unordered_set<std::string> members_;
  bool afresh_ = false;
};

}  // namespace freshet
