#include "kernels/graph/insertion_times.hpp"

#include <freshet/error.hpp>

#include "partition/repeats.hpp"

namespace freshet {
namespace {

// Returns whether it was there.
bool erase_time(TimedList<double>& list, double time) {
  std::size_t const place = list.place_of(time);
  return list.has(time, place) && (list.erase(place), true);
}

}  // namespace

void InsertionTimes::load(Round& round) {
  directed_ = round.directed();
  lists_ = {};
  withheld_.clear();
  ExactRows& rows = round.readers().exact(kLead);
  for (Owned const v : round.owned()) {
    load_row(rows, v, Side::out);
    if (directed_) load_row(rows, v, Side::in);
  }
  if (rows.live().store().is_replaced) throw Error("a tracker fell behind its store");
}

// As rows are read: first the store's lists as they are now, and then the log, to take back what came later.
void InsertionTimes::load_row(ExactRows& rows, Owned v, Side side) {
  std::vector<Key> listed;
  for (auto const& [neighbour, values] : rows.valued(v, side)) {
    if (values.first == values.time) continue;
    TimedList<double>& list = lists_[listed.emplace_back(key_of(v, side, neighbour))];
    list.add(values.time);
    Insertions const now = rows.live().insertions(v, side, neighbour);
    for (double const time : now.times()) list.add(time);
  }
  if (listed.empty()) return;
  std::ranges::sort(listed);
  for (Revision const& later : rows.later_revisions(v)) {
    auto const [kind, time] = later.time_change;
    if (kind == TimeChange::Kind::none || !std::ranges::binary_search(listed, key_of(later.half))) continue;
    TimedList<double>& list = lists_[key_of(later.half)];
    kind == TimeChange::Kind::came ? erase_time(list, time) : list.add(time);
  }
  for (Key const key : listed) {
    if (lists_[key].size() <= 1) lists_.erase(key);
  }
}

// Calls `visit(revision, key)`, when the list has been asked for.
template <class Visit>
void InsertionTimes::for_each_half(std::span<Revision const> revisions, Visit const& visit) {
  constexpr std::size_t kAhead = 8;
  for (std::size_t i = 0; i < revisions.size(); ++i) {
    if (i + 2 * kAhead < revisions.size()) {
      lists_.prefetch(key_of(revisions[i + 2 * kAhead].half));
      if (auto const* const soon = lists_.address_of(key_of(revisions[i + kAhead].half)))
        soon->prefetch_ends();
    }
    if (!revisions[i].is_birth()) visit(revisions[i], key_of(revisions[i].half));
  }
}

void InsertionTimes::open(std::span<Revision const> revisions) {
  for_each_half(revisions, [&](Revision const& revision, Key key) {
    if (lists_.address_of(key) != nullptr) return;
    TimedList<double>& list = lists_[key];
    if (revision.was_present()) list.add(revision.before.time);
  });
}

void InsertionTimes::withhold(std::span<Revision const> revisions) {
  for_each_half(revisions, [&](Revision const& revision, Key key) {
    auto const [kind, time] = revision.time_change;
    if (kind == TimeChange::Kind::left && erase_time(lists_[key], time)) withheld_.emplace_back(key, time);
  });
}

void InsertionTimes::restore() {
  for (; !withheld_.empty(); withheld_.pop_back())
    lists_[withheld_.back().first].add(withheld_.back().second);
}

void InsertionTimes::apply(std::span<Revision const> revisions) {
  withheld_.clear();
  for_each_half(revisions, [&](Revision const& revision, Key key) {
    auto const [kind, time] = revision.time_change;
    if (kind != TimeChange::Kind::none)
      kind == TimeChange::Kind::came ? lists_[key].add(time) : erase_time(lists_[key], time);
  });
}

void InsertionTimes::close(std::span<Revision const> revisions) {
  for_each_half(revisions, [&](Revision const& /*revision*/, Key key) {
    if (auto const* const list = lists_.address_of(key); list != nullptr && list->size() <= 1)
      lists_.erase(key);
  });
}

}  // namespace freshet
