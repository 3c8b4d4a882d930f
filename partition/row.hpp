// One vertex's halves: a hash table of slots in buckets, then their weights, times and spans if it has any.
//
// A half keeps its slot for the life of the array, so a scan meets it at most once.
#pragma once

#include <bit>
#include <cstdint>

#include "partition/revision.hpp"
#include "partition/slot.hpp"

namespace freshet {

struct RepeatedHalf;

// The array's address and shape in one word, so that one atomic store replaces a row.
class Row {
 public:
  // Of a half that has been inserted again.
  struct Span {
    double first;
    RepeatedHalf* repeated;  // for the writer alone; null if the half's values say all
  };

  struct Shape {
    std::uint32_t buckets = 0;  // at most eight significant bits
    bool weighted = false;
    bool timed = false;
    bool spanned = false;

    [[nodiscard]] std::size_t bytes() const {
      return std::size_t{buckets} * kBucket *
             (sizeof(Slot) + sizeof(double) * (weighted + timed) + sizeof(Span) * spanned);
    }
  };

  // Where a neighbour's half is, or else where it would go. `slot` is null if there is no room.
  struct Place {
    Slot* slot;
    bool found;
  };

  Row() = default;
  Row(void* array, Shape shape) {
    auto const shift = static_cast<std::uint64_t>(std::countr_zero(shape.buckets));
    word_ = reinterpret_cast<std::uint64_t>(array) | std::uint64_t{shape.buckets >> shift} << 48 |
            shift << 56 | (shape.weighted ? kWeighted : 0) | (shape.timed ? kTimed : 0) |
            (shape.spanned ? kSpanned : 0);
  }

  [[nodiscard]] Slot* slots() const { return std::bit_cast<Slot*>(word_ & kAddress); }
  [[nodiscard]] std::uint32_t buckets() const {
    return static_cast<std::uint32_t>((word_ >> 48 & 255) << (word_ >> 56));
  }
  [[nodiscard]] std::uint32_t size() const { return buckets() * kBucket; }
  [[nodiscard]] bool weighted() const { return (word_ & kWeighted) != 0; }
  [[nodiscard]] bool timed() const { return (word_ & kTimed) != 0; }
  [[nodiscard]] bool spanned() const { return (word_ & kSpanned) != 0; }
  [[nodiscard]] Shape shape() const { return {buckets(), weighted(), timed(), spanned()}; }

  [[nodiscard]] double* weights() const { return reinterpret_cast<double*>(slots() + size()); }
  [[nodiscard]] double* times() const { return weights() + (weighted() ? size() : 0); }
  [[nodiscard]] Span* spans() const { return reinterpret_cast<Span*>(times() + size()); }
  // After the slot was loaded as live.
  [[nodiscard]] double weight(std::size_t at) const {
    double value = 1;
    // Acquire, as for a slot: a reader that sees a new weight also sees that its batch has begun.
    if (weighted()) __atomic_load(weights() + at, &value, __ATOMIC_ACQUIRE);
    return value;
  }

  [[nodiscard]] double time(std::size_t at) const {
    double value = kNoTime;
    if (timed()) __atomic_load(times() + at, &value, __ATOMIC_ACQUIRE);
    return value;
  }

  [[nodiscard]] double first(std::size_t at) const {
    double value = time(at);
    if (spanned()) __atomic_load(&spans()[at].first, &value, __ATOMIC_ACQUIRE);
    return value;
  }

  [[nodiscard]] RepeatedHalf* repeated(std::size_t at) const {
    return spanned() ? spans()[at].repeated : nullptr;
  }
  [[nodiscard]] EdgeValues values(std::size_t at) const { return {weight(at), time(at), first(at)}; }

  [[nodiscard]] std::uint32_t home(Vertex neighbour) const {
    return scale(static_cast<std::uint32_t>(neighbour.index) * 0x9e3779b1U, buckets());
  }

  // Probes from the home bucket to the first with an empty slot.
  template <class Simd>
  [[nodiscard, gnu::always_inline]] Place find(Vertex neighbour) const {
    std::uint32_t const count = buckets();
    std::uint32_t at = home(neighbour);
    for (std::uint32_t tried = 0; tried < count; ++tried) {
      Slot* const bucket = slots() + std::size_t{at} * kBucket;
      auto const [found, empty] = Simd::match(bucket, slot_for(neighbour));
      // Buckets fill from the front, so a match comes before the first empty slot.
      if ((found | empty) != 0) return {bucket + std::countr_zero(found | empty), found != 0};
      at = at + 1 == count ? 0 : at + 1;
    }
    return {nullptr, false};
  }

 private:
  static constexpr std::uint64_t kWeighted = 1;
  static constexpr std::uint64_t kTimed = 2;
  static constexpr std::uint64_t kSpanned = 4;  // only with kTimed
  static constexpr std::uint64_t kAddress = (std::uint64_t{1} << 48) - 8;

  std::uint64_t word_;  // zero for a row with no array
};

}  // namespace freshet
