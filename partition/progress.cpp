#include "partition/progress.hpp"

#include <thread>

namespace freshet {

Cover Progress::cover_at(Position position) const {
  std::size_t low = 0;
  std::size_t high = mark_count_.load(std::memory_order_acquire);
  while (low < high) {
    std::size_t const middle = (low + high) / 2;
    if (marks_[middle].position <= position) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low == 0 ? Cover{} : marks_[low - 1].cover;
}

Instant Progress::latest() const {
  for (;; std::this_thread::yield()) {
    Position const position = clock_position_.load(std::memory_order_acquire);
    double const clock = clock_.load(std::memory_order_acquire);  // who sees a new one also sees kChanging
    if (position != kChanging && position == clock_position_.load(std::memory_order_acquire))
      return {position, clock};
  }
}

void Progress::finish(Position end, Cover cover, double clock) {
  if (cover != newest_) {
    std::size_t const count = mark_count_.load(std::memory_order_relaxed);
    marks_.reserve(count + 1);
    marks_[count] = {end, cover};
    mark_count_.store(count + 1, std::memory_order_release);  // pairs with cover_at()
    newest_ = cover;
  }
  finished_.store(end, std::memory_order_release);
  if (clock != clock_.load(std::memory_order_relaxed)) {
    clock_position_.store(kChanging, std::memory_order_relaxed);
    clock_.store(clock, std::memory_order_release);
  }
  clock_position_.store(end, std::memory_order_release);
}

}  // namespace freshet
