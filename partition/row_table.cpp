#include "partition/row_table.hpp"

#include <algorithm>
#include <cstring>

namespace freshet {
namespace {

// Room to grow by two fifths, rounded up to what a Row can say.
std::uint32_t buckets_for(std::uint32_t live) {
  std::uint64_t const wanted = std::max<std::uint64_t>(live + 1, std::uint64_t{live} * 7 / 5);
  auto const buckets = static_cast<std::uint32_t>(wanted <= 32 ? (wanted + 7) / 8 : (wanted + 6) / 7);
  int const shift = std::max(0, static_cast<int>(std::bit_width(buckets)) - 8);
  return (((buckets - 1) >> shift) + 1) << shift;
}

}  // namespace

void RowTable::erase(Owned v, Slot& half) {
  __atomic_store_n(&half, half | kDead, __ATOMIC_RELEASE);  // as in write()
  count(headers_[v.index], -1);
  if (row(v).buckets() > 1 && degree_hint(v) < row(v).size() / 4) rebuild(v, false, false);
}

void RowTable::rebuild_and_write(Owned v, Slot half, double weight, double time) {
  rebuild(v, weight != 1, time != kNoTime);
  write(seek(v, neighbour_in(half)), half, weight, time);
}

// Fills a new array with the live halves. A reader that is still in the old one sees the row as it was.
void RowTable::rebuild(Owned v, bool weighted, bool timed) {
  Row const old = row(v);
  std::uint32_t const live = degree_hint(v);
  Row::Shape const shape{buckets_for(live), weighted || old.weighted(), timed || old.timed()};
  Row const fresh(heap_.allocate(v, shape.bytes()), shape);

  filled_.assign(shape.buckets, 0);
  std::uint8_t* const filled = filled_.data();
  for (std::uint32_t from = 0, size = old.size(); from < size; ++from) {
    Slot const half = old.slots()[from];
    if (!is_live(half)) continue;
    std::uint32_t bucket = fresh.home(neighbour_in(half));
    while (filled[bucket] == kBucket) bucket = bucket + 1 == shape.buckets ? 0 : bucket + 1;
    std::size_t const to = std::size_t{bucket} * kBucket + filled[bucket]++;
    fresh.slots()[to] = half;
    if (shape.weighted) fresh.weights()[to] = old.weight(from);
    if (shape.timed) fresh.times()[to] = old.timed() ? old.times()[from] : kNoTime;
  }

  headers_[v.index].used = live;
  publish(v, fresh);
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
