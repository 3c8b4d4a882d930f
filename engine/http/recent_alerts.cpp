#include "engine/http/recent_alerts.hpp"

#include <ctime>

#include <boost/range/adaptor/reversed.hpp>
#include <fmt/ranges.h>

#include "engine/output/alert_json.hpp"

namespace freshet {

void RecentAlerts::restore(AlertKeeper& keeper) {
  std::lock_guard const lock(mutex_);
  birth_ = keeper.birth();
  if (newest_ == keeper.spool().count()) return;
  alerts_.clear();
  hops_ = 0;
  keeper.spool().read_recent(
      [&](Spool::Entry const& entry, Spool::Offset /*end*/) { keep(alert_from(entry), 0); });
  newest_ = keeper.spool().count();
  for (std::uint64_t number = dropped(); Kept & kept : alerts_) kept.number = ++number;
}

void RecentAlerts::add(AlertEvent const& alert, bool is_new) {
  std::lock_guard const lock(mutex_);
  is_new ? keep(alert, std::time(nullptr)) : void(undone_.erase(id_of(alert)));
}

void RecentAlerts::note(Event const& event) {
  if (auto const* const start = std::get_if<StartEvent>(&event)) {
    std::lock_guard const lock(mutex_);
    for (Kept const& kept : alerts_)
      if (kept.alert.position > start->position) undone_[id_of(kept.alert)] = kept.number;
  } else if (auto const* const notice = std::get_if<NoticeEvent>(&event);
             notice != nullptr && !notice->removed.empty()) {
    std::lock_guard const lock(mutex_);
    std::erase_if(removed_, [&](auto const& each) { return each.second <= dropped(); });
    for (Kept const& kept : alerts_)
      if (kept.alert.analysis == notice->removed) removed_[notice->removed] = kept.number;
  }
}

void RecentAlerts::keep(AlertEvent const& alert, std::int64_t heard) {
  constexpr std::size_t kMostHops = 1'000'000;
  constexpr std::size_t kShortPath = 16;
  Kept kept{};  // writing over an old one saves allocations
  hops_ += alert.path.size();
  for (; !alerts_.empty() && (alerts_.size() >= Spool::kRecent || hops_ > kMostHops); alerts_.pop_front()) {
    hops_ -= alerts_.front().alert.path.size();
    if (alerts_.front().alert.path.size() <= kShortPath) kept = std::move(alerts_.front());
  }
  kept.alert = alert;
  kept.number = ++newest_;
  kept.heard = heard;
  alerts_.push_back(std::move(kept));
}

HttpReply RecentAlerts::list(std::optional<std::uint64_t> after, std::optional<std::string> const& vertex,
                             std::uint64_t count) const {
  std::vector<Kept> chosen;
  auto const choose = [&](auto&& alerts) {
    for (Kept const& kept : alerts) {
      if (chosen.size() < count && kept.number > after.value_or(0) &&
          (!vertex || kept.alert.vertex == *vertex))
        chosen.push_back(kept);
    }
  };
  std::unique_lock lock(mutex_);
  after ? choose(alerts_) : choose(boost::adaptors::reverse(alerts_));
  if (!after) std::ranges::reverse(chosen);
  return {HttpReply::kOk, "application/json", as_json(chosen, "", std::move(lock)) + '\n'};
}

std::string RecentAlerts::news(std::uint64_t after, std::uint64_t count) const {
  std::unique_lock lock(mutex_);
  count = std::min({count, newest_ - std::min(after, newest_), std::uint64_t{alerts_.size()}});
  std::vector<Kept> chosen;
  std::copy_if(alerts_.end() - static_cast<std::ptrdiff_t>(count), alerts_.end(), std::back_inserter(chosen),
               [](Kept const& kept) { return !kept.alert.is_about_target; });
  std::vector<std::uint64_t> undone;
  for (auto const& [id, number] : undone_)
    if (number > dropped()) undone.push_back(number);
  return as_json(chosen,
                 fmt::format(R"(,"passed":{},"undone":{},"removed":{})", newest_ - count, undone, removed_),
                 std::move(lock));
}

std::string RecentAlerts::as_json(std::vector<Kept> const& chosen, std::string const& more_fields,
                                  std::unique_lock<std::mutex> lock) const {
  std::string const rest =
      fmt::format(R"(],"run":{},"oldest":{},"newest":{}{}}})", birth_, dropped() + 1, newest_, more_fields);
  lock.unlock();
  std::string json = R"({"alerts":[)";
  for (auto const& [alert, number, heard] : chosen) {
    if (number != chosen.front().number) json += ',';
    append_alert(alert, json);
    json.resize(json.rfind('}'));
    if (!more_fields.empty() && heard > 0) fmt::format_to(std::back_inserter(json), R"(,"heard":{})", heard);
    fmt::format_to(std::back_inserter(json), R"(,"number":{}}})", number);
  }
  return json + rest;
}

}  // namespace freshet
