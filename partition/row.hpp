// One vertex's halves: a hash table of slots in buckets, then their weights, times and spans if it has any.
//
// A half keeps its slot for the life of the array, so a scan meets it at most once. It takes the emptier of
// two buckets (Azar and others, 1994). So buckets fill evenly, and a search seldom needs a third cache line.
#pragma once

#include <algorithm>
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

  bool operator==(Row const&) const = default;

  [[nodiscard]] Slot* slots() const { return std::bit_cast<Slot*>(word_ & kAddress); }
  [[nodiscard]] std::uint32_t buckets() const {
    return static_cast<std::uint32_t>((word_ >> 48 & 255) << (word_ >> 56));
  }
  [[nodiscard]] bool has_one_bucket() const { return word_ >> 48 == 1; }
  [[nodiscard]] std::uint32_t size() const { return buckets() * kBucket; }
  [[nodiscard]] bool weighted() const { return (word_ & kWeighted) != 0; }
  [[nodiscard]] bool timed() const { return (word_ & kTimed) != 0; }
  [[nodiscard]] bool spanned() const { return (word_ & kSpanned) != 0; }
  [[nodiscard]] bool has_values() const { return (word_ & (kWeighted | kTimed)) != 0; }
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

  // The two buckets that a half may choose from. They lie close, so mostly on one page.
  struct Homes {
    std::uint32_t first;
    std::uint32_t second;
  };
  [[nodiscard, gnu::always_inline]] Homes homes(Vertex neighbour) const {
    constexpr std::uint32_t kFarthest = 16;
    std::uint32_t const count = buckets();
    std::uint64_t const scaled =
        std::uint64_t{static_cast<std::uint32_t>(neighbour.index) * 0x9e3779b1U} * count;
    auto const first = static_cast<std::uint32_t>(scaled >> 32);
    std::uint32_t const second =
        first + 1 + scale(static_cast<std::uint32_t>(scaled), std::min(count - 1, kFarthest));
    return {first, std::min(second, second - count)};
  }

  // Looks only in these, the neighbour's homes. `slot` is null if they are full of others.
  template <class Simd>
  [[nodiscard, gnu::always_inline]] static Place find_in(Slot* first, Slot* second, Slot wanted) {
    auto const one = Simd::match(first, wanted);
    auto const two = Simd::match(second, wanted);
    // Buckets fill from the front, so the emptier has the greater bits. A branch here would be a coin toss.
    unsigned const if_absent = static_cast<unsigned>((one.found | two.found) != 0) - 1;
    unsigned const here = one.found | (one.empty & if_absent);
    unsigned const there = two.found | (two.empty & if_absent);
    if ((here | there) == 0) [[unlikely]] {
      return {nullptr, false};
    }
    return {(here >= there ? first : second) + std::countr_zero(here | there), if_absent == 0};
  }

  // If both homes are full, the search goes on from the first to a bucket that is not.
  template <class Simd>
  [[nodiscard, gnu::always_inline]] Place find(Vertex neighbour) const {
    std::uint32_t const count = buckets();
    if (count == 0) return {nullptr, false};
    auto const [first, second] = homes(neighbour);
    if (Place const place = find_in<Simd>(bucket(first), bucket(second), slot_for(neighbour));
        place.slot != nullptr)
      return place;
    for (std::uint32_t at = first, tried = 1; tried < count; ++tried) {
      at = at + 1 == count ? 0 : at + 1;
      auto const [found, empty] = Simd::match(bucket(at), slot_for(neighbour));
      if ((found | empty) != 0) return {bucket(at) + std::countr_zero(found | empty), found != 0};
    }
    return {nullptr, false};
  }
  [[nodiscard]] Slot* bucket(std::uint32_t at) const { return slots() + std::size_t{at} * kBucket; }

 private:
  static constexpr std::uint64_t kWeighted = 1;
  static constexpr std::uint64_t kTimed = 2;
  static constexpr std::uint64_t kSpanned = 4;  // only with kTimed
  static constexpr std::uint64_t kAddress = (std::uint64_t{1} << 48) - 8;

  std::uint64_t word_;  // zero for a row with no array
};

}  // namespace freshet
