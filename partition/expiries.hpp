// The halves that have a time, the oldest first.
//
// Each has an entry that is no later than its time. A half that is refreshed gets no other: its entry goes
// back into the queue when it comes up. A half that is deleted leaves its entry behind.
#pragma once

#include <algorithm>
#include <deque>
#include <vector>

#include "partition/store.hpp"

namespace freshet {

class Expiries {
 public:
  struct Entry {
    double time;
    Owned row;
    Vertex neighbour;
    Side side;
    bool operator<(Entry const& other) const { return time > other.time; }  // the oldest on top
  };

  [[nodiscard]] std::size_t size() const { return in_order_.size() + heap_.size(); }
  [[nodiscard]] bool has_due(double horizon) const {
    return (!in_order_.empty() && in_order_.front().time <= horizon) ||
           (!heap_.empty() && heap_.front().time <= horizon);
  }

  void reserve(std::size_t entries) { heap_.reserve(entries); }
  void push(Entry const& entry) {
    if (in_order_.empty() || in_order_.back().time <= entry.time) return in_order_.push_back(entry);
    heap_.push_back(entry);
    std::push_heap(heap_.begin(), heap_.end());
  }
  // Asks for the cache lines of the halves that come up next.
  Entry pop(Store const& store) {
    constexpr std::size_t kAhead = 4;
    auto const ask_for_header = [&](Entry const& soon) { store.rows(soon.side).prefetch_header(soon.row); };
    auto const ask_for_bucket = [&](Entry const& soon) {
      store.rows(soon.side).prefetch_bucket(soon.row, soon.neighbour, true);
    };
    if (heap_.empty() || (!in_order_.empty() && in_order_.front().time <= heap_.front().time)) {
      Entry const oldest = in_order_.front();
      in_order_.pop_front();
      if (in_order_.size() > 2 * kAhead)
        ask_for_header(in_order_[2 * kAhead]), ask_for_bucket(in_order_[kAhead]);
      return oldest;
    }
    std::pop_heap(heap_.begin(), heap_.end());
    Entry const oldest = heap_.back();
    heap_.pop_back();
    if (heap_.size() > 2) ask_for_header(heap_[1]), ask_for_header(heap_[2]), ask_for_bucket(heap_[0]);
    return oldest;
  }

  // An entry for each half of that row that has a time.
  void push_row(Store const& store, Owned v, Side side) {
    Row const row = store.rows(side).row(v);
    for (std::uint32_t at = 0; row.timed() && at < row.size(); ++at) {
      Slot const half = row.slots()[at];
      if (is_live(half) && row.time(at) != kNoTime) push({row.time(at), v, neighbour_in(half), side});
    }
  }
  // Leaves one entry for each in that lane.
  void rebuild(Store const& store, int lane) {
    in_order_.clear();
    heap_.clear();
    for (Owned const v : store.names.size().all_owned()) {
      if (store.options.lanes.of(v) != lane) continue;
      push_row(store, v, Side::out);
      if (store.options.directed) push_row(store, v, Side::in);
    }
  }

 private:
  std::deque<Entry> in_order_;  // most, since most feeds are
  std::vector<Entry> heap_;     // the others
};

}  // namespace freshet
