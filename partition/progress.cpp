#include "partition/progress.hpp"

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

void Progress::finish(Position end, Cover cover) {
  if (cover != newest_) {
    std::size_t const count = mark_count_.load(std::memory_order_relaxed);
    marks_.reserve(count + 1);
    marks_[count] = {end, cover};
    mark_count_.store(count + 1, std::memory_order_release);  // pairs with cover_at()
    newest_ = cover;
  }
  finished_.store(end, std::memory_order_release);
}

}  // namespace freshet
