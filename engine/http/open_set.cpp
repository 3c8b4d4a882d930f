#include "engine/http/open_set.hpp"

#include <algorithm>
#include <bit>
#include <ctime>

#include <boost/range/adaptor/reversed.hpp>
#include <nlohmann/json.hpp>

#include "base/prefetch.hpp"

namespace freshet {
namespace {

// In either case of ASCII's letters.
bool holds(std::string_view name, std::string_view text) {
  auto const lower = [](char c) { return c >= 'A' && c <= 'Z' ? c | ' ' : c; };
  auto const same = [&](char a, char b) { return lower(a) == lower(b); };
  return text.empty() || std::search(name.begin(), name.end(), text.begin(), text.end(), same) != name.end();
}

std::uint32_t hash_of(std::string_view vertex) {
  return static_cast<std::uint32_t>(std::hash<std::string_view>()(vertex));
}

}  // namespace

// Before round 0 has ended, any but an `initial` alert is one that the run before a resume had owed.
void OpenSet::note(AlertEvent const& alert) {
  Member change{alert.vertex,       alert.position,        alert.clock.value_or(kNoClock),
                std::time(nullptr), hash_of(alert.vertex), Traffic::none,
                alert.initial,      alert.reaches,         alert.is_about_target};
  if (alert.details.fields.front().first == std::string_view("bursting")) {
    for (auto const& [key, fact] : alert.details.fields) {
      if (auto const* const side = std::get_if<std::string>(&fact); side != nullptr && key == "side")
        change.traffic = *side == "in" ? Traffic::in : Traffic::out;
      if (auto const* const since = std::get_if<double>(&fact); since != nullptr && key == "since")
        change.clock = *since;
    }
  }
  std::unique_lock lock(handing_over_);
  if (!span_ && !alert.initial) return;
  if (span_ && alert.position > latest_) {
    settled_ = changes_.size();
    span_->last = std::max(span_->last, latest_);
  }
  is_set_ = true;
  latest_ = alert.position;
  changes_.push_back(std::move(change));
  take_in_if_due(std::move(lock));
}

// Under --brief a result can come after the alerts of a later round.
void OpenSet::note(ResultEvent const& result) {
  std::unique_lock lock(handing_over_);
  if (span_ && result.last < latest_) return;
  if (!span_) {
    is_set_ |=
        result.kind == "reach" || result.kind == "bursts" ||
        (result.kind == "degree" && std::ranges::count(result.facts, "above", &Facts::value_type::first) > 0);
  }
  settled_ = changes_.size();
  span_ = {result.first, result.last};
  take_in_if_due(std::move(lock));
}

bool OpenSet::is_ready() const {
  std::lock_guard const lock(handing_over_);
  return is_set_ && span_;
}

void OpenSet::take_in_if_due(std::unique_lock<std::mutex> handing_over) {
  constexpr std::size_t kAtOnce = 1024;
  if (settled_ < kAtOnce) return;
  handing_over.unlock();
  if (std::unique_lock const lock(mutex_, std::try_to_lock); lock) take_in();
}

std::optional<OpenSet::Span> OpenSet::take_in() {
  std::unique_lock lock(handing_over_);
  std::optional<Span> const span = span_;
  if (settled_ == 0) return span;
  std::vector<Member> settled = std::exchange(changes_, {});
  auto const rest = settled.begin() + static_cast<std::ptrdiff_t>(std::exchange(settled_, 0));
  changes_.assign(std::make_move_iterator(rest), std::make_move_iterator(settled.end()));
  lock.unlock();
  std::span const changes(settled.begin(), rest);
  for (std::size_t at = 0; at < changes.size(); ++at) {
    prefetch_place(changes, at);
    apply(std::move(changes[at]));
  }
  if (members_.size() > 2 * count_ + 1024) pack();
  return span;
}

void OpenSet::apply(Member change) {
  if (change.is_target)
    return change.is_in ? void(targets_.insert(std::move(change.vertex)))
                        : void(targets_.erase(change.vertex));
  if (4 * members_.size() + 4 > 3 * places_.size()) pack();
  Place& place = place_of(change.hash, change.vertex, change.traffic);
  if (place.entry != 0 && std::exchange(members_[place.entry - 1].is_in, false)) --count_;
  if (!change.is_in) return;
  members_.push_back(std::move(change));
  place = {members_.back().hash, static_cast<std::uint32_t>(members_.size())};
  ++count_;
}

// That of its latest entry, or a free one.
OpenSet::Place& OpenSet::place_of(std::uint32_t hash, std::string_view vertex, Traffic traffic) {
  for (std::size_t at = hash;; ++at) {
    Place& place = places_[at & (places_.size() - 1)];
    if (place.entry == 0) return place;
    Member const& member = members_[place.entry - 1];
    if (place.hash == hash && member.vertex == vertex && member.traffic == traffic) return place;
  }
}

// That of a member a little further on than `at`.
void OpenSet::prefetch_place(std::span<Member const> members, std::size_t at) const {
  constexpr std::size_t kAhead = 16;
  if (at + kAhead < members.size()) prefetch_line(&places_[members[at + kAhead].hash & (places_.size() - 1)]);
}

void OpenSet::pack() {
  std::erase_if(members_, [](Member const& member) { return !member.is_in; });
  if (members_.capacity() > 4 * count_) members_.shrink_to_fit();
  places_ = std::vector<Place>(std::bit_ceil(2 * count_ + 1024));
  for (std::uint32_t entry = 0; Member const& member : members_) {
    prefetch_place(members_, entry);
    place_of(member.hash, member.vertex, member.traffic) = {member.hash, ++entry};
  }
}

// Without a text, only as many as are wanted.
std::vector<OpenSet::Member const*> OpenSet::search(Choice const& choice) {
  std::vector<Member const*> found;
  for (Traffic const traffic : {Traffic::none, Traffic::in, Traffic::out}) {
    std::uint32_t const entry = place_of(hash_of(choice.text), choice.text, traffic).entry;
    if (entry != 0 && members_[entry - 1].is_in) found.push_back(&members_[entry - 1]);
  }
  if (choice.is_whole_name) return found;
  for (Member const& member : boost::adaptors::reverse(members_)) {
    if (choice.text.empty() && found.size() >= std::min(choice.skip, count_) + choice.count) break;
    if (member.is_in && holds(member.vertex, choice.text) && member.vertex != choice.text)
      found.push_back(&member);
  }
  return found;
}

nlohmann::ordered_json OpenSet::list(Choice const& choice) {
  using Json = nlohmann::ordered_json;
  std::lock_guard const lock(mutex_);
  Span const span = take_in().value_or(Span{});
  std::vector<Member const*> const found = search(choice);
  Json members = Json::array();
  for (std::size_t at = choice.skip; at < found.size() && members.size() < choice.count; ++at) {
    Member const& member = *found[at];
    Json& json = members.emplace_back(Json::object());
    json["vertex"] = member.vertex;
    if (member.traffic != Traffic::none) json["side"] = member.traffic == Traffic::in ? "in" : "out";
    json["initial"] = member.is_initial;
    json["position"] = number(member.position);
    json["clock"] = member.clock == kNoClock ? Json() : Json(member.clock);
    json["heard"] = member.heard;
  }
  return {{"first", number(span.first)},
          {"last", number(span.last)},
          {"count", count_},
          {"targets", choice.is_whole_name ? targets_.count(choice.text) : targets_.size()},
          {"matches", choice.text.empty() && !choice.is_whole_name ? count_ : found.size()},
          {"members", std::move(members)}};
}

}  // namespace freshet
