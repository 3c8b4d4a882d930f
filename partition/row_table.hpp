// The rows of a rank's vertices, on one side. Each has one writer, which changes it while any number of
// readers, each holding an Epochs::Pin, scan them. Every change costs O(1), amortised, at any degree.
#pragma once

#include <atomic>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/prefetch.hpp"
#include "base/stable_array.hpp"
#include "partition/change.hpp"
#include "partition/lanes.hpp"
#include "partition/row.hpp"
#include "partition/row_heap.hpp"
#include "partition/simd.hpp"

namespace freshet {

class RowTable {
 public:
  RowTable(Epochs& epochs, Lanes lanes);

  // ---- For readers.

  // Acquire pairs with the release in publish(): the array's contents are there.
  [[nodiscard]] Row row(Owned v) const { return headers_[v.index].row.load(std::memory_order_acquire); }
  // The number of live halves a moment ago. Exact only while no batch is being applied.
  [[nodiscard]] std::uint32_t degree_hint(Owned v) const {
    return headers_[v.index].live.load(std::memory_order_acquire);
  }

  // Calls `visit(v, row, later)` for each of these rows. `row()` gives it, and `later` is one that comes up
  // soon.
  template <class Visit>
  [[gnu::always_inline]] void for_rows(OwnedRange rows, Visit const& visit) const {
    constexpr std::size_t kAhead = 6;
    for (std::int32_t v = rows.from; v < rows.to;) {
      std::span<Header const> const some = headers_.from(v);
      for (std::size_t i = 0, end = std::min<std::size_t>(some.size(), rows.to - v); i < end; ++i, ++v) {
        visit(
            Owned{v}, [&] { return some[i].row.load(std::memory_order_acquire); },
            some[std::min(i + kAhead, some.size() - 1)].row.load(std::memory_order_relaxed));
      }
    }
  }

  // Asks for the row's first cache lines. Nothing is read from them, so this needs no pin.
  void prefetch_row(Owned v) const {
    Slot const* const slots = row(v).slots();
    prefetch_line(slots);
    prefetch_line(slots + kCacheLine / sizeof(Slot));
  }

  // ---- For the writer.

  // A neighbour's half in a row, or the lack of it.
  struct Cursor {
    Owned v;
    Row row;
    Row::Place place;

    [[nodiscard]] bool present() const { return place.found && is_live(*place.slot); }
    [[nodiscard]] std::size_t at() const { return place.slot - row.slots(); }
    [[nodiscard]] double weight() const { return row.weight(at()); }
    [[nodiscard]] double time() const { return row.time(at()); }
    [[nodiscard]] EdgeValues values() const { return row.values(at()); }
    [[nodiscard]] RepeatedHalf* repeated() const { return row.repeated(at()); }
  };

  void reserve(std::int32_t rows) { headers_.reserve(rows); }
  void prefetch_header(Owned v) const { prefetch_line(&headers_[v.index]); }
  [[gnu::always_inline]] void prefetch_bucket(Owned v, Vertex neighbour, bool with_times) const {
    Row const array = row(v);
    auto const [first, second] = array.homes(neighbour);
    prefetch_line(array.bucket(first));
    prefetch_line(array.bucket(second));
    if (with_times) prefetch_line(array.times() + first * kBucket);
  }

  [[nodiscard, gnu::always_inline]] Cursor seek(Owned v, Vertex neighbour) const {
    Row const array = row(v);
    return {v, array, array.find<simd::Best>(neighbour)};
  }

  // Makes the half live, with these values.
  [[gnu::always_inline]] void put(Cursor const& cursor, Slot half, EdgeValues values,
                                  RepeatedHalf* repeated = nullptr) {
    auto const [weight, time, first] = values;
    bool const fits =
        (cursor.place.found || headers_[cursor.v.index].used < most_used(cursor.row.buckets())) &&
        (weight == 1 || cursor.row.weighted()) && (time == kNoTime || cursor.row.timed()) &&
        (repeated == nullptr || cursor.row.spanned());
    if (!fits) return rebuild_and_write(cursor.v, half, {weight, time, first}, repeated);
    write(cursor, half, values, repeated);
    if (cursor.row.buckets() >= kHubBuckets) [[unlikely]] {
      follow_hub(cursor.v, cursor.at());
    }
  }

  class Aim;

  // Marks a half dead. It must be present.
  void erase(Owned v, Slot& half);

  // Gives a vertex without a row the live halves of another table's, with `renumber(neighbour)` as
  // neighbours.
  template <class Renumber>
  void copy_row(Owned v, Row from, std::uint32_t live, Renumber const& renumber) {
    headers_[v.index].live.store(live, std::memory_order_relaxed);
    fill(v, from, {buckets_for(live), from.weighted(), from.timed(), from.spanned()},
         [&](Slot half) { return slot_for(renumber(neighbour_in(half)), (half & kPrimary) != 0); });
  }

  // Does the share of moving rows that recent changes have paid for. Cursors do not outlive it.
  void tidy(int lane) {
    RowHeap& heap = memories_[lane].heap;
    if (heap.short_rows.sweep_is_due()) sweep(lane);
    while (heap.long_rows.has_many_holes()) compact(heap.long_rows);
  }

  [[nodiscard]] std::size_t bytes_held() const;

 private:
  struct Header {
    std::atomic<Row> row;
    std::atomic<std::uint32_t> live;
    std::uint32_t used;  // live and dead slots
  };

  // A row this large is copied a little with each change, so that ingest does not pause. Its successor is
  // too large to be swept, however it shrinks.
  static constexpr std::uint32_t kHubBuckets = RowHeap::kLargeRow / sizeof(Slot) / kBucket * 4;
  struct Successor {
    Row row;  // which no reader has yet
    std::uint32_t used = 0;
    std::uint32_t copied = 0;                                                     // slots of the old array
    std::vector<std::uint8_t> filled = std::vector<std::uint8_t>(row.buckets());  // of each bucket
  };

  // Of one lane.
  struct alignas(kCacheLine) Memory {
    RowHeap heap;
    std::vector<std::uint8_t> filled{};  // of each bucket, during a rebuild
    std::vector<Slot> halves{};          // the live ones of a row without values, during a rebuild
    std::unordered_map<std::int32_t, Successor> successors{};  // by row
  };

  // Short rows may fill up, since probing all of them is cheap.
  static std::uint32_t most_used(std::uint32_t buckets) { return buckets * (buckets <= 4 ? 8 : 7); }
  static std::uint32_t fewest_live(std::uint32_t buckets) { return (buckets - 1) * kBucket / 4; }
  static std::uint32_t buckets_for(std::uint32_t live);
  static void count(Header& header, int change) {
    header.live.store(header.live.load(std::memory_order_relaxed) + change, std::memory_order_release);
  }

  [[gnu::always_inline]] void write(Cursor const& cursor, Slot half, EdgeValues values,
                                    RepeatedHalf* repeated) {
    auto [weight, time, first] = values;
    Header& header = headers_[cursor.v.index];
    header.used += static_cast<std::uint32_t>(!cursor.place.found);
    count(header, cursor.present() ? 0 : 1);
    // Releases, which pair with a reader's loads: who sees these also sees the log and the begun batch.
    if (cursor.row.weighted()) __atomic_store(cursor.row.weights() + cursor.at(), &weight, __ATOMIC_RELEASE);
    if (cursor.row.timed()) {
      __atomic_store(cursor.row.times() + cursor.at(), &time, __ATOMIC_RELEASE);
      if (cursor.row.spanned()) {
        Row::Span& span = cursor.row.spans()[cursor.at()];
        span.repeated = repeated;
        __atomic_store(&span.first, &first, __ATOMIC_RELEASE);
      }
    }
    __atomic_store_n(cursor.place.slot, half, __ATOMIC_RELEASE);
  }
  [[gnu::noinline]] void rebuild_and_write(Owned v, Slot half, EdgeValues const& values,
                                           RepeatedHalf* repeated);
  // Replaces the row by an array that suits its live halves, and can hold such values too.
  void rebuild(Owned v, EdgeValues const& values, bool spanned = false);
  [[gnu::noinline]] void follow_hub(Owned v, std::size_t changed);
  // The next free slot for a half that is not in an array which is being filled.
  [[gnu::always_inline]] static std::size_t claim_slot(Row fresh, std::uint8_t* filled, Slot half) {
    auto [first, second] = fresh.homes(neighbour_in(half));
    std::uint32_t bucket = filled[first] <= filled[second] ? first : second;
    while (filled[bucket] == kBucket) bucket = first = first + 1 == fresh.buckets() ? 0 : first + 1;
    return std::size_t{bucket} * kBucket + filled[bucket]++;
  }
  [[gnu::always_inline]] static void copy_values(Row old, std::size_t from, Row fresh, std::size_t to) {
    if (fresh.weighted()) fresh.weights()[to] = old.weight(from);
    if (!fresh.timed()) return;
    fresh.times()[to] = old.time(from);
    if (fresh.spanned()) fresh.spans()[to] = {old.first(from), old.repeated(from)};
  }
  template <class Convert>
  void fill(Owned v, Row old, Row::Shape shape, Convert const& convert);
  void publish(Owned v, Row array) { headers_[v.index].row.store(array, std::memory_order_release); }
  void move(Owned v, Row old, void* room);
  void compact(LongRows& heap);
  void sweep(int lane);

  StableArray<Header> headers_;
  Lanes lanes_;
  std::vector<Memory> memories_;
};

// A short cut for put() and erase(). The writer takes a half through its three steps at some distance, so
// that the cache lines which each asks for are there by the next.
class RowTable::Aim {
 public:
  [[gnu::always_inline]] void at_row(RowTable& table, Owned v) {
    header_ = &table.headers_[v.index];
    prefetch_line(header_);
  }

  [[gnu::always_inline]] void at_homes(Vertex neighbour, bool with_times) {
    row_ = header_->row.load(std::memory_order_relaxed);
    auto const [first, second] = row_.homes(neighbour);
    prefetch_line(first_ = row_.bucket(first));
    prefetch_line(second_ = row_.bucket(second));
    if (!with_times) return;
    prefetch_line(row_.times() + std::size_t{first} * kBucket);
    prefetch_line(row_.times() + std::size_t{second} * kBucket);
  }

  // Gives a half that has a time a later one, if that is all that an insertion of weight 1 changes.
  [[nodiscard, gnu::always_inline]] bool refresh(Vertex neighbour, double time) const {
    if (has_moved() || !row_.timed() || row_.weighted() || row_.spanned() || row_.buckets() >= kHubBuckets)
      return false;
    auto const [slot, found] = Row::find_in<simd::Best>(first_, second_, slot_for(neighbour));
    if (!found || !is_live(*slot)) return false;
    double* const held = row_.times() + (slot - row_.slots());
    double later = std::max(*held, time);
    if (later == kNoTime) return false;
    __atomic_store(held, &later, __ATOMIC_RELEASE);  // as in write()
    return true;
  }

  // `half` has the dead bit if it is to go. Calls `before(was_live)` first. Returns false, and does nothing,
  // unless the row has no values, has stayed where it was, and need not be rebuilt.
  template <class Before>
  [[gnu::always_inline]] bool set(Slot half, Before const& before) const {
    std::uint32_t const buckets = row_.buckets();
    std::uint32_t const used = header_->used;
    std::uint32_t const live = header_->live.load(std::memory_order_relaxed);
    if (has_moved() || row_.has_values() || buckets >= kHubBuckets || used >= most_used(buckets) ||
        live < fewest_live(buckets) + (half >> 31))
      return false;
    auto const [slot, found] = Row::find_in<simd::Best>(first_, second_, half & kNeighbourBits);
    if (slot == nullptr || (half & kDead) * !found != 0) return false;
    bool const was_live = is_live(*slot);
    before(was_live);
    header_->used = used + !found;
    header_->live.store(live + is_live(half) - was_live, std::memory_order_release);
    __atomic_store_n(slot, half, __ATOMIC_RELEASE);  // as in write()
    return true;
  }

 private:
  [[nodiscard]] bool has_moved() const { return header_->row.load(std::memory_order_relaxed) != row_; }

  Header* header_;
  Row row_;
  Slot* first_;
  Slot* second_;
};

// Publishes a new array with the live halves of `old`.
template <class Convert>
void RowTable::fill(Owned v, Row old, Row::Shape shape, Convert const& convert) {
  Memory& memory = memories_[lanes_.of(v)];
  Row const fresh(memory.heap.allocate(v, shape.bytes()), shape);
  memory.filled.assign(shape.buckets, 0);
  std::uint8_t* const filled = memory.filled.data();
  if (fresh.has_values()) {
    for (std::uint32_t from = 0, size = old.size(); from < size; ++from) {
      if (!is_live(old.slots()[from])) continue;
      Slot const half = convert(old.slots()[from]);
      std::size_t const to = claim_slot(fresh, filled, half);
      fresh.slots()[to] = half;
      copy_values(old, from, fresh, to);
    }
  } else {
    if (memory.halves.size() < old.size()) memory.halves.resize(old.size());
    std::span const live(memory.halves.data(),
                         simd::Best::pack_live(old.slots(), old.size(), memory.halves.data()));
    for (Slot const each : live) {
      Slot const half = convert(each);
      fresh.slots()[claim_slot(fresh, filled, half)] = half;
    }
  }
  headers_[v.index].used = degree_hint(v);
  publish(v, fresh);
}

}  // namespace freshet
