#include "partition/short_rows.hpp"

#include <functional>

namespace freshet {
namespace {

constexpr std::size_t kHolesForSweep = 6;  // sweep when holes pass this fraction of the live bytes
constexpr std::ptrdiff_t kSweepPace = 24;  // bytes swept for each byte allocated or released
constexpr std::ptrdiff_t kRowCost = 16;

}  // namespace

void* ShortRows::allocate(Owned row, std::size_t bytes) {
  void* const array = take(young_, row, bytes);
  live_ += bytes;
  if (!doomed_.empty()) credit_ += kSweepPace * static_cast<std::ptrdiff_t>(bytes);
  return array;
}

void ShortRows::release(std::size_t bytes) {
  live_ -= bytes;
  if (!doomed_.empty()) {
    credit_ += kSweepPace * static_cast<std::ptrdiff_t>(bytes);
  } else if (held_ - live_ >
             live_ / kHolesForSweep + std::max(kLeastHoles, kRowCost * std::size_t(cursor_))) {
    start_sweep();
  }
}

void* ShortRows::relocate(std::size_t bytes) {
  credit_ -= static_cast<std::ptrdiff_t>(bytes);
  return take(ordered_, next_to_sweep(), bytes);
}

void ShortRows::start_sweep() {
  seal(young_);
  seal(ordered_);
  doomed_.swap(sealed_);
  std::ranges::sort(doomed_, std::greater{}, &Filled::highest_row);
  cursor_ = 0;
}

void ShortRows::sweep_on_to(Owned row) {
  credit_ -= kRowCost;
  cursor_ = row.index;
  while (!doomed_.empty() && doomed_.back().highest_row < cursor_) {
    held_ -= doomed_.back().extent.used;
    epochs_.retire(std::move(doomed_.back().extent.pages));
    doomed_.pop_back();
  }
  if (doomed_.empty()) credit_ = 0;
}

void* ShortRows::take(Filled& open, Owned row, std::size_t bytes) {
  if (!open.extent.fits(bytes)) {
    seal(open);
    open.extent = Extent::make(epochs_, bytes, live_);
  }
  open.highest_row = std::max(open.highest_row, row.index);
  held_ += bytes;
  return open.extent.take(bytes);
}

void ShortRows::seal(Filled& open) {
  if (open.extent.used > 0) sealed_.push_back(std::exchange(open, {}));
}

}  // namespace freshet
