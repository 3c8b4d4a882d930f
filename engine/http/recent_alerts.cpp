#include "engine/http/recent_alerts.hpp"

#include <ctime>
#include <ranges>

#include <fmt/format.h>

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

void RecentAlerts::note(AlertEvent const& alert) {
  std::lock_guard const lock(mutex_);
  keep(alert, std::time(nullptr));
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
  after ? choose(alerts_) : choose(alerts_ | std::views::reverse);
  if (!after) std::ranges::reverse(chosen);
  return {HttpReply::kOk, "application/json", as_json(chosen, std::nullopt, std::move(lock)) + '\n'};
}

std::string RecentAlerts::news(std::uint64_t after, std::uint64_t count) const {
  std::unique_lock lock(mutex_);
  count = std::min({count, newest_ - std::min(after, newest_), std::uint64_t{alerts_.size()}});
  std::vector<Kept> chosen;
  std::copy_if(alerts_.end() - static_cast<std::ptrdiff_t>(count), alerts_.end(), std::back_inserter(chosen),
               [](Kept const& kept) { return !kept.alert.is_about_target; });
  return as_json(chosen, newest_ - count, std::move(lock));
}

std::string RecentAlerts::as_json(std::vector<Kept> const& chosen, std::optional<std::uint64_t> passed,
                                  std::unique_lock<std::mutex> lock) const {
  std::string const rest = fmt::format(R"(],"run":{},"oldest":{},"newest":{}{}}})", birth_, dropped() + 1,
                                       newest_, passed ? fmt::format(R"(,"passed":{})", *passed) : "");
  lock.unlock();
  std::string json = R"({"alerts":[)";
  for (auto const& [alert, number, heard] : chosen) {
    if (number != chosen.front().number) json += ',';
    append_alert(alert, json);
    json.resize(json.rfind('}'));
    if (passed && heard > 0) fmt::format_to(std::back_inserter(json), R"(,"heard":{})", heard);
    fmt::format_to(std::back_inserter(json), R"(,"number":{}}})", number);
  }
  return json + rest;
}

}  // namespace freshet
