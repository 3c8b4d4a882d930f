// The halves that have a time, the oldest first.
//
// Each has an entry that is no later than its first time. A half that is refreshed gets no other: its entry
// goes back into the queue when it comes up. A half that is deleted leaves its entry behind.
//
// Entries that come out of order gather in a small heap, which is sorted into a run when it is full. One heap
// of them all would miss the cache at most levels.
#pragma once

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

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool has_due(double horizon) const { return oldest_ <= horizon && size_ > 0; }

  void push(Entry const& entry) {
    ++size_;
    oldest_ = std::min(oldest_, entry.time);
    in_order_.empty() || in_order_.back().time <= entry.time ? in_order_.push_back(entry) : push_late(entry);
  }
  // Takes out the oldest entry, and asks for the cache lines of the halves that come up next.
  Entry pop(Store const& store);

  // Pushes an entry for each half of that row that has a time.
  void push_row(Store const& store, Owned v, Side side);
  // Drops all entries, and pushes those of that lane's rows afresh.
  void rebuild(Store const& store, int lane);

 private:
  struct Run {
    double time;                 // of the last
    std::vector<Entry> entries;  // the oldest last
  };

  void push_late(Entry const& entry);
  Entry pop_in_order(Store const& store);
  Entry pop_late(Store const& store);
  Entry pop_from_run(Store const& store);

  std::deque<Entry> in_order_;  // most entries, since most feeds are in order
  std::vector<Entry> late_;     // a heap
  std::vector<Run> runs_;       // a heap
  std::size_t size_ = 0;
  double oldest_ = kNoTime;
};

}  // namespace freshet
