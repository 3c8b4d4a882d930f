#include "partition/row_table.hpp"

#include <algorithm>
#include <cstring>

namespace freshet {

RowTable::RowTable(Epochs& epochs, Lanes lanes) : lanes_(lanes) {
  memories_.reserve(lanes.count);
  for (int lane = 0; lane < lanes.count; ++lane) memories_.push_back({RowHeap(epochs)});
}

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
  Row const array = row(v);
  if (degree_hint(v) < fewest_live(array.buckets())) return rebuild(v, {});
  if (array.buckets() >= kHubBuckets) follow_hub(v, &half - array.slots());
}

// After a change. The copy begins just early enough to end before the row is too full or too empty.
void RowTable::follow_hub(Owned v, std::size_t changed) {
  constexpr std::uint32_t kSlotsForChange = 16;
  Memory& memory = memories_[lanes_.of(v)];
  Row const old = row(v);
  auto found = memory.successors.find(v.index);
  if (found == memory.successors.end()) {
    std::uint32_t const changes = old.size() / kSlotsForChange + 2;
    if (headers_[v.index].used + changes < most_used(old.buckets()) &&
        degree_hint(v) > fewest_live(old.buckets()) + changes)
      return;
    Row::Shape shape = old.shape();
    shape.buckets = buckets_for(degree_hint(v));
    found = memory.successors.emplace(v.index, Successor{Row(memory.heap.allocate(v, shape.bytes()), shape)})
                .first;
  }
  Successor& next = found->second;
  Row const fresh = next.row;
  auto const copy = [&](std::size_t from, std::size_t to) {
    fresh.slots()[to] = old.slots()[from];
    copy_values(old, from, fresh, to);
  };
  auto const add = [&](std::size_t from) {
    ++next.used;
    copy(from, claim_slot(fresh, next.filled.data(), old.slots()[from]));
  };
  if (changed < next.copied) {
    Row::Place const place = fresh.find<simd::Best>(neighbour_in(old.slots()[changed]));
    place.found ? copy(changed, place.slot - fresh.slots()) : add(changed);
  }
  std::uint32_t const end = std::min(old.size(), next.copied + kSlotsForChange);
  for (std::uint32_t from = std::exchange(next.copied, end); from < end; ++from) {
    if (is_live(old.slots()[from])) add(from);
  }
  if (next.copied < old.size()) return;
  headers_[v.index].used = next.used;
  publish(v, next.row);
  memory.heap.release(old.slots(), old.shape().bytes());
  memory.successors.erase(found);
}

void RowTable::rebuild_and_write(Owned v, Slot half, EdgeValues const& values, RepeatedHalf* repeated) {
  rebuild(v, values, repeated != nullptr);
  write(seek(v, neighbour_in(half)), half, values, repeated);
}

// A reader that is still in the old array sees the row as it was.
void RowTable::rebuild(Owned v, EdgeValues const& values, bool spanned) {
  Row const old = row(v);
  Memory& memory = memories_[lanes_.of(v)];
  if (old.buckets() >= kHubBuckets) {
    if (auto const begun = memory.successors.extract(v.index))
      memory.heap.release(begun.mapped().row.slots(), begun.mapped().row.shape().bytes());
  }
  fill(v, old,
       {buckets_for(degree_hint(v)), values.weight != 1 || old.weighted(),
        values.time != kNoTime || old.timed(), spanned || old.spanned()},
       [](Slot half) { return half; });
  memory.heap.release(old.slots(), old.shape().bytes());
}

void RowTable::move(Owned v, Row old, void* room) {
  publish(v, Row(std::memcpy(room, old.slots(), old.shape().bytes()), old.shape()));
}

void RowTable::compact(LongRows& heap) {
  heap.compact([&](Owned v, void const* array) {
    if (Row const old = row(v); old.slots() == array) move(v, old, heap.relocate(v, old.shape().bytes()));
  });
}

void RowTable::sweep(int lane) {
  for (ShortRows& heap = memories_[lane].heap.short_rows; heap.sweep_is_due();) {
    Owned const v = heap.next_to_sweep();
    if (lanes_.of(v) != lane) {
      heap.sweep_on_to(lanes_.next_block(v));
      continue;
    }
    Row const old = row(v);
    if (std::size_t const bytes = old.shape().bytes(); bytes > 0 && bytes < RowHeap::kLongRow)
      move(v, old, heap.relocate(bytes));
    heap.sweep_on_to({v.index + 1});
  }
}

std::size_t RowTable::bytes_held() const {
  std::size_t bytes = 0;
  for (Memory const& memory : memories_) bytes += memory.heap.bytes_held();
  return bytes;
}

}  // namespace freshet
