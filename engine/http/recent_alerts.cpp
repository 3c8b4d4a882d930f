#include "engine/http/recent_alerts.hpp"

#include <nlohmann/json.hpp>

#include "engine/output/alert_json.hpp"

namespace freshet {

void RecentAlerts::restore(AlertKeeper& keeper) {
  std::lock_guard const lock(mutex_);
  birth_ = keeper.birth();
  if (dropped_ + alerts_.size() == keeper.spool().count()) return;
  alerts_.clear();
  keeper.spool().read_recent(
      [&](Spool::Entry const& entry, Spool::Offset /*end*/) { alerts_.push_back(alert_from(entry)); });
  dropped_ = keeper.spool().count() - alerts_.size();
}

void RecentAlerts::note(AlertEvent const& alert) {
  std::lock_guard const lock(mutex_);
  alerts_.push_back(alert);
  if (alerts_.size() <= Spool::kRecent) return;
  alerts_.pop_front();
  ++dropped_;
}

HttpReply RecentAlerts::list(std::optional<std::uint64_t> after, std::optional<std::string> const& vertex,
                             std::uint64_t count) const {
  std::deque<std::pair<std::uint64_t, AlertEvent>> chosen;
  nlohmann::ordered_json json{{"alerts", nlohmann::json::array()}};
  {
    std::lock_guard const lock(mutex_);
    for (std::uint64_t number = dropped_; AlertEvent const& alert : alerts_) {
      if (++number <= after.value_or(0) || (vertex && alert.vertex != *vertex)) continue;
      if (after && chosen.size() == count) break;
      chosen.emplace_back(number, alert);
      if (chosen.size() > count) chosen.pop_front();
    }
    json["run"] = birth_;
    json["oldest"] = dropped_ + 1;
    json["newest"] = dropped_ + alerts_.size();
  }
  for (auto const& [number, alert] : chosen) {
    json["alerts"].push_back(nlohmann::ordered_json::parse(to_json(alert)));
    json["alerts"].back()["number"] = number;
  }
  return HttpReply::json(json);
}

}  // namespace freshet
