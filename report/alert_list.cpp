#include "report/alert_list.hpp"

#include <algorithm>

#include "report/json.hpp"

namespace freshet::report {
namespace {

using event_log::field;
using event_log::Json;

constexpr std::size_t kMostUndone = 100'000;
constexpr std::size_t kMostMembers = 1'000'000;

std::pair<std::string, std::string> member_in(Json const& alert) {
  return {field<std::string>(alert, "vertex"),
          alert.contains("bursting") ? field<std::string>(alert, "side") : ""};
}

std::string as_former(std::string const& alert) { return joined(alert, "former", "true"); }

Json listed(std::set<std::pair<std::string, std::string>> const& names) {
  Json json{{"count", names.size()}, {"names", Json::array()}};
  for (auto name = names.begin(); name != names.end() && json["names"].size() < kMostMembers; ++name)
    json["names"].push_back(name->first);
  return json;
}

}  // namespace

void AlertList::start(std::uint64_t position) {
  auto const is_undone = [&](Kept const& alert) { return !at_start_ || alert.position > position; };
  for (; !kept_.empty() && is_undone(kept_.back()); kept_.pop_back()) {
    Kept const& last = kept_.back();
    Json alert = Json::parse(last.json);
    if (alert.contains("initial") && at_start_) break;  // nothing is known of the time before
    Member const vertex = member_in(alert);
    bytes_ -= last.json.size();
    if (last.change != Change::none) apply(vertex, last.change == Change::gain ? Change::loss : Change::gain);
    if (alert.contains("initial")) continue;
    alert["undone"] = true;
    undone_.size() < kMostUndone ? void(undone_.emplace(std::pair(vertex, last.change), alert.dump()))
                                 : void(++left_out_);
  }
  former_ = std::min(former_, kept_.size());
  if (at_start_) unconfirmed_ = members_;
}

void AlertList::replace() {
  former_ = kept_.size();
  for (auto& [about, alert] : undone_)
    if (!alert.ends_with(R"("former":true})")) alert = as_former(alert);
  members_.clear();
  targets_.clear();
  at_start_ = unconfirmed_ = std::nullopt;
  state_.clear();
}

// A target's `via` is itself, but its loss looks like any other.
bool AlertList::is_about_target(Json const& alert) {
  auto const vertex = field<std::string>(alert, "vertex");
  if (auto const via = event_log::optional_field<std::string>(alert, "via"); via && alert.contains("reaches"))
    via == vertex ? void(targets_.insert(vertex)) : void(targets_.erase(vertex));
  return targets_.contains(vertex);
}

// Round 0 of a resume lists all members again. Only those that are new are news.
void AlertList::add(Json event) {
  if (is_about_target(event)) return;
  Change change = Change::none;
  if (std::string state = event_log::membership_field(event); !state.empty()) {
    change = field<bool>(event, state.c_str()) ? Change::gain : Change::loss;
    state_ = std::move(state);
  }
  bool const initial = field<bool>(event, "initial");
  if (initial && unconfirmed_ && unconfirmed_->erase(member_in(event)) > 0) return;
  if (!initial && unconfirmed_ && change != Change::none) {  // one that the run before had owed
    Member const vertex = member_in(event);
    change == Change::gain ? void(unconfirmed_->insert(vertex)) : void(unconfirmed_->erase(vertex));
  }
  if (!initial || at_start_) event.erase("initial");
  keep(std::move(event), change);
}

void AlertList::end_round(Json const& result) {
  if (!at_start_) at_start_ = members_;
  for (auto const& [vertex, side] : std::exchange(unconfirmed_, std::nullopt).value_or(Names{})) {
    Json loss{{"vertex", vertex},
              {state_, false},
              {"position", field<std::uint64_t>(result, "last")},
              {"clock", result.value("clock", Json())}};
    if (!side.empty()) loss["side"] = side;
    keep(std::move(loss), Change::loss);
  }
}

void AlertList::keep(Json alert, Change change) {
  Member const vertex = member_in(alert);
  apply(vertex, change);
  if (auto const earlier = undone_.find({vertex, change}); earlier != undone_.end()) undone_.erase(earlier);
  for (char const* const needless : {"event", "analysis", "latency", "id", "date"}) alert.erase(needless);
  for (char const* const optional : {"via", "clock"}) {
    if (alert[optional].is_null()) alert.erase(optional);
  }
  kept_.push_back({field<std::uint64_t>(alert, "position"), change, alert.dump()});
  kept_.back().json.shrink_to_fit();
  bytes_ += kept_.back().json.size();
}

void AlertList::apply(Member const& member, Change change) {
  if (change == Change::gain) members_.insert(member);
  if (change == Change::loss) members_.erase(member);
}

void AlertList::drop_oldest() {
  bytes_ -= kept_.front().json.size();
  kept_.pop_front();
  if (former_ > 0) --former_;
  ++left_out_;
}

void AlertList::describe(Json& analysis) const {
  analysis["alerts_left_out"] = left_out_;
  if (state_ == "bursting") return;  // the page lists incidents
  if (!at_start_ || !(!state_.empty() || analysis["latest"].value("kind", "") == "reach")) return;
  analysis["at_start"] = listed(*at_start_);
  analysis["at_end"] = listed(members_);
}

std::string AlertList::as_json() const {
  std::string json = "[";
  json.reserve(bytes_ + kept_.size() + 2);
  auto const append = [&](std::string const& alert) { (json += json.size() > 1 ? "," : "") += alert; };
  for (std::size_t at = 0; Kept const& alert : kept_)
    at++ < former_ ? append(as_former(alert.json)) : append(alert.json);
  for (auto const& [about, alert] : undone_) append(alert);
  json += ']';
  return json;
}

}  // namespace freshet::report
