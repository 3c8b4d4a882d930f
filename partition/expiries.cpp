#include "partition/expiries.hpp"

#include <algorithm>

#include "partition/look_ahead.hpp"

namespace freshet {
namespace {

constexpr std::size_t kRunLength = 1024;
constexpr std::size_t kExpiriesAhead = 12;

void ask_for_bucket(Store const& store, Expiries::Entry const& soon) {
  store.rows(soon.side).prefetch_bucket(soon.row, soon.neighbour, true);
}

// `ahead(n)` gives the entry that comes up n later, of more than kExpiriesAhead that wait.
template <class Ahead>
void look_ahead(Store const& store, Ahead const& ahead) {
  store.rows(ahead(kExpiriesAhead).side).prefetch_header(ahead(kExpiriesAhead).row);
  ask_for_bucket(store, ahead(kExpiriesAhead * 2 / 3));
  if (store.repeats) prefetch_insertions(store, [&](std::size_t step) { return ahead(2 * step); });
}

}  // namespace

void Expiries::push_late(Entry const& entry) {
  late_.push_back(entry);
  std::push_heap(late_.begin(), late_.end());
  if (late_.size() < kRunLength) return;
  std::sort(late_.begin(), late_.end());
  runs_.push_back({late_.back().time, late_});
  std::ranges::push_heap(runs_, std::greater(), &Run::time);
  late_.clear();
}

Expiries::Entry Expiries::pop(Store const& store) {
  auto const first_of = [](auto const& queue) { return queue.empty() ? kNoTime : queue.front().time; };
  Entry const entry = first_of(in_order_) == oldest_ ? pop_in_order(store)
                      : first_of(runs_) == oldest_   ? pop_from_run(store)
                                                     : pop_late(store);
  --size_;
  oldest_ = std::min({first_of(in_order_), first_of(runs_), first_of(late_)});
  return entry;
}

inline Expiries::Entry Expiries::pop_in_order(Store const& store) {
  Entry const entry = in_order_.front();
  in_order_.pop_front();
  if (in_order_.size() > kExpiriesAhead) look_ahead(store, [&](std::size_t n) { return in_order_[n]; });
  return entry;
}

inline Expiries::Entry Expiries::pop_late(Store const& store) {
  std::pop_heap(late_.begin(), late_.end());
  Entry const entry = late_.back();
  late_.pop_back();
  if (!late_.empty()) ask_for_bucket(store, late_.front());
  return entry;
}

inline Expiries::Entry Expiries::pop_from_run(Store const& store) {
  Run& run = runs_.front();
  Entry const entry = run.entries.back();
  run.entries.pop_back();
  if (run.entries.size() > kExpiriesAhead)
    look_ahead(store, [&](std::size_t n) { return run.entries[run.entries.size() - n]; });
  double const next = run.entries.empty() ? kNoTime : run.entries.back().time;
  // In a stream that is nearly in order, the same run mostly stays on top.
  auto const is_older = [&](std::size_t child) { return child < runs_.size() && runs_[child].time < next; };
  if (next != kNoTime && !is_older(1) && !is_older(2)) {
    run.time = next;
    return entry;
  }
  std::ranges::pop_heap(runs_, std::greater(), &Run::time);
  runs_.back().time = next;
  next == kNoTime ? runs_.pop_back() : void(std::ranges::push_heap(runs_, std::greater(), &Run::time));
  return entry;
}

void Expiries::push_row(Store const& store, Owned v, Side side) {
  Row const row = store.rows(side).row(v);
  for (std::uint32_t at = 0; row.timed() && at < row.size(); ++at) {
    Slot const half = row.slots()[at];
    if (is_live(half) && row.time(at) != kNoTime) push({row.first(at), v, neighbour_in(half), side});
  }
}

void Expiries::rebuild(Store const& store, int lane) {
  *this = {};
  for (Owned const v : store.names.size().all_owned()) {
    if (store.options.lanes.of(v) != lane) continue;
    push_row(store, v, Side::out);
    if (store.options.directed) push_row(store, v, Side::in);
  }
}

}  // namespace freshet
