#include "partition/row_table.hpp"

#include <algorithm>
#include <cstring>

namespace freshet {

// Room to grow by two fifths, rounded up to what a Row can say.
std::uint32_t RowTable::buckets_for(std::uint32_t live) {
  std::uint64_t const wanted = std::max<std::uint64_t>(live + 1, std::uint64_t{live} * 7 / 5);
  auto const buckets = static_cast<std::uint32_t>(wanted <= 32 ? (wanted + 7) / 8 : (wanted + 6) / 7);
  int const shift = std::max(0, static_cast<int>(std::bit_width(buckets)) - 8);
  return (((buckets - 1) >> shift) + 1) << shift;
}

void RowTable::erase(Owned v, Slot& half) {
  __atomic_store_n(&half, half | kDead, __ATOMIC_RELEASE);  // as in write()
  count(headers_[v.index], -1);
  if (row(v).buckets() > 1 && degree_hint(v) < row(v).size() / 4) rebuild(v, {});
}

void RowTable::rebuild_and_write(Owned v, Slot half, EdgeValues const& values) {
  rebuild(v, values);
  write(seek(v, neighbour_in(half)), half, values);
}

// A reader that is still in the old array sees the row as it was.
void RowTable::rebuild(Owned v, EdgeValues const& values) {
  Row const old = row(v);
  fill(v, old,
       {buckets_for(degree_hint(v)), values.weight != 1 || old.weighted(),
        values.time != kNoTime || old.timed(), values.first != values.time || old.spanned()},
       [](Slot half) { return half; });
  heap_.release(old.slots(), old.shape().bytes());
}

void RowTable::sweep() {
  while (heap_.sweep_is_due()) {
    Owned const v = heap_.next_to_sweep();
    Row const old = row(v);
    if (std::size_t const bytes = old.shape().bytes(); bytes > 0 && bytes < RowHeap::kLargeRow) {
      publish(v, Row(std::memcpy(heap_.relocate(bytes), old.slots(), bytes), old.shape()));
    }
    heap_.step_sweep();
  }
}

}  // namespace freshet
