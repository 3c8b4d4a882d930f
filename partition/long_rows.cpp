#include "partition/long_rows.hpp"

namespace freshet {

void* LongRows::take(Filled*& open, Owned row, std::size_t bytes) {
  if (open == nullptr || !open->extent.fits(bytes)) {
    Extent extent = Extent::make(epochs_, bytes, held_ - holes_);
    void const* const address = extent.pages.as<void>();
    open = &extents_.emplace(address, Filled{std::move(extent)}).first->second;
  }
  open->rows.push_back({row, static_cast<std::uint32_t>(open->extent.used)});
  held_ += bytes;
  return open->extent.take(bytes);
}

void LongRows::release(void const* array, std::size_t bytes) {
  extents_.lower_bound(array)->second.holes += bytes;
  holes_ += bytes;
}

// The emptiest of the next few, so that the choice costs the same however many there are.
LongRows::Extents::iterator LongRows::pick() {
  constexpr std::size_t kLooks = 64;
  auto next = extents_.lower_bound(hand_);
  auto emptiest = extents_.begin();
  for (std::size_t looks = std::min(kLooks, extents_.size()); looks > 0; --looks, ++next) {
    if (next == extents_.end()) next = extents_.begin();
    if (next->second.share_of_holes() > emptiest->second.share_of_holes()) emptiest = next;
    hand_ = next->first;
  }
  return emptiest;
}

void LongRows::compact(FunctionRef<void(Owned, void const*)> move) {
  auto const picked = pick();
  if (picked->second.holes < picked->second.extent.used / kHolesShare) return;
  for (Filled** const open : {&young_, &moved_}) {
    if (*open == &picked->second) *open = nullptr;
  }
  Filled old = std::move(extents_.extract(picked).mapped());
  held_ -= old.extent.used;
  holes_ -= old.holes;
  for (auto const [row, offset] : old.rows) move(row, old.extent.pages.as<char>() + offset);
  epochs_.retire(std::move(old.extent.pages));
}

}  // namespace freshet
