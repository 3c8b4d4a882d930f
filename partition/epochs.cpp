#include "partition/epochs.hpp"

namespace freshet {

void Epochs::advance() {
  constexpr std::size_t kMostSpare =
      16;  // the end of a sweep frees many at once, and new rows soon need them
  int const other = 1 - current_.load(std::memory_order_relaxed);
  // An addition, not a load: a reader that counts itself after it then sees every earlier replacement.
  if (readers_[other].fetch_add(0, std::memory_order_acq_rel) != 0) return;
  for (Pages& pages : draining_) {
    if (pages.bytes() == kHugePage && spare_.size() < kMostSpare) spare_.push_back(std::move(pages));
  }
  draining_.clear();
  draining_.swap(retired_);
  current_.store(other, std::memory_order_relaxed);
}

Pages Epochs::huge_page() {
  std::lock_guard const lock(among_writers_);
  if (spare_.empty()) return Pages(kHugePage);
  Pages page = std::move(spare_.back());
  spare_.pop_back();
  return page;
}

}  // namespace freshet
