#include "partition/row_heap.hpp"

#include <algorithm>
#include <cstring>
#include <functional>

namespace freshet {
namespace {

constexpr std::size_t kHolesShare = 8;  // sweep when holes pass this fraction of the live bytes
constexpr std::size_t kLeastHoles = std::size_t{64} << 10;
constexpr std::ptrdiff_t kSweepPace = 24;  // bytes swept for each byte allocated or released
constexpr std::ptrdiff_t kRowCost = 16;

}  // namespace

void* RowHeap::allocate(Owned row, std::size_t bytes) {
  if (bytes >= kLargeRow) {
    Pages pages(bytes);
    void* const array = pages.as<void>();
    large_.emplace(array, std::move(pages));
    large_bytes_ += bytes;
    return array;
  }
  void* const array = take(young_, row, bytes);
  live_ += bytes;
  if (!doomed_.empty()) credit_ += kSweepPace * static_cast<std::ptrdiff_t>(bytes);
  return std::memset(array, 0, bytes);
}

void RowHeap::release(void* array, std::size_t bytes) {
  if (bytes >= kLargeRow) {
    epochs_.retire(std::move(large_.extract(array).mapped()));
    large_bytes_ -= bytes;
    return;
  }
  live_ -= bytes;
  if (!doomed_.empty()) {
    credit_ += kSweepPace * static_cast<std::ptrdiff_t>(bytes);
  } else if (held_ - live_ > live_ / kHolesShare + std::max(kLeastHoles, kRowCost * std::size_t(cursor_))) {
    start_sweep();
  }
}

void RowHeap::start_sweep() {
  seal(young_);
  seal(ordered_);
  doomed_.swap(sealed_);
  std::ranges::sort(doomed_, std::greater{}, &Extent::highest_row);
  cursor_ = 0;
}

void RowHeap::sweep_on_to(Owned row) {
  credit_ -= kRowCost;
  cursor_ = row.index;
  while (!doomed_.empty() && doomed_.back().highest_row < cursor_) {
    held_ -= doomed_.back().used;
    epochs_.retire(std::move(doomed_.back().pages));
    doomed_.pop_back();
  }
  if (doomed_.empty()) credit_ = 0;
}

void* RowHeap::take(Extent& extent, Owned row, std::size_t bytes) {
  if (extent.used + bytes > extent.pages.bytes()) {
    seal(extent);
    // A small graph takes small extents.
    std::size_t const wanted = std::max({live_ / 4, 4 * bytes, std::size_t{1024}});
    extent.pages = wanted >= kHugePage / 2 ? epochs_.huge_page() : Pages(wanted);
  }
  void* const array = extent.pages.as<char>() + extent.used;
  extent.used += bytes;
  extent.highest_row = std::max(extent.highest_row, row.index);
  held_ += bytes;
  if (&extent == &ordered_) credit_ -= static_cast<std::ptrdiff_t>(bytes);
  return array;
}

void RowHeap::seal(Extent& extent) {
  if (extent.used > 0) sealed_.push_back(std::exchange(extent, {}));
}

}  // namespace freshet
