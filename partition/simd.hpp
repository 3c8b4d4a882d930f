// The work on a bucket of slots: the only vector instructions in Freshet, beside their portable form.
//
// Readers call these while the writer stores to the slots. The portable form loads each slot with
// acquire, which pairs with the writer's release. On x86 an aligned vector load reads each lane whole
// and is ordered like any load, so there it is enough to keep the compiler from moving it.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>

#include "base/compensated_sum.hpp"
#include "base/prefetch.hpp"
#include "partition/slot.hpp"

#ifdef __AVX2__
#include <immintrin.h>
#endif

namespace freshet::simd {

inline Slot load(Slot const& slot) { return __atomic_load_n(&slot, __ATOMIC_ACQUIRE); }

// Floats are gathered where the cache is short, so a sum of them keeps the slots out of it. Its caller asks
// for so many at the row's start, and it asks for the rest.
inline constexpr std::uint32_t kStreamedAhead = 128;

struct Matches {
  unsigned found;  // a bit for the slot of that neighbour, live or dead
  unsigned empty;  // a bit for each empty slot
};

struct Sum {
  double total = 0;
  std::uint32_t terms = 0;
};

struct Portable {
  static Matches match(Slot const* bucket, Slot wanted) {
    Matches matches{0, 0};
    for (unsigned i = 0; i < kBucket; ++i) {
      Slot const slot = load(bucket[i]);
      matches.found |= static_cast<unsigned>((slot & kNeighbourBits) == wanted) << i;
      matches.empty |= static_cast<unsigned>(slot == 0) << i;
    }
    return matches;
  }

  // Writes the kept slots' neighbours to `out`, which has room for all the slots. Returns their number.
  static std::uint32_t select(Slot const* slots, std::uint32_t count, SlotFilter filter, Vertex* out) {
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < count; ++i) {
      Slot const slot = load(slots[i]);
      out[kept] = neighbour_in(slot);
      kept += static_cast<std::uint32_t>(filter.keeps(slot));
    }
    return kept;
  }

  // Writes the live slots to `out`, which has room for all. Returns their number.
  static std::uint32_t pack_live(Slot const* slots, std::uint32_t count, Slot* out) {
    return static_cast<std::uint32_t>(std::copy_if(slots, slots + count, out, is_live) - out);
  }

  // The first slot whose neighbour is marked, or else an empty one. `marks` is laid out like the values of
  // sum().
  static Slot first_marked(Slot const* slots, std::uint32_t count, SlotFilter filter, bool const* marks) {
    for (std::uint32_t i = 0; i < count; ++i) {
      Slot const slot = load(slots[i]);
      if (marks[std::min(slot - filter.lowest, filter.span) >> 1]) return slot;
    }
    return 0;
  }

  // Adds up the neighbours' values. `values` starts at the cover's lowest vertex, and ends with a zero
  // past its highest, which stands in for the slots that are not kept. However long the row, a sum of
  // values that are not negative is off by at most nine roundings, and one more if each is
  // multiplied by its slot's weight.
  template <bool Weighted = false, class Value>
  static Sum sum(Slot const* slots, std::uint32_t count, SlotFilter filter, Value const* values,
                 double const* weights = nullptr) {
    CompensatedSum total;
    std::uint32_t terms = 0;
    for (std::uint32_t from = 0; from < count; from += kBucket) {
      double bucket = 0;
      for (std::uint32_t i = from; i < from + kBucket; ++i) {
        Slot const place = std::min(load(slots[i]) - filter.lowest, filter.span);
        double weight = 1;
        if constexpr (Weighted) __atomic_load(weights + i, &weight, __ATOMIC_ACQUIRE);
        bucket += weight * values[place >> 1];
        terms += static_cast<std::uint32_t>(place < filter.span);
      }
      total += bucket;
    }
    return {total.value(), terms};
  }
};

#ifdef __AVX2__
struct Avx2 {
  static Matches match(Slot const* bucket, Slot wanted) {
    __m256i const slots = load_bucket(bucket);
    return {equal(_mm256_and_si256(slots, all(kNeighbourBits)), all(wanted)), equal(slots, all(0))};
  }

  static std::uint32_t select(Slot const* slots, std::uint32_t count, SlotFilter filter, Vertex* out) {
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < count; i += kBucket) {
      __m256i const bucket = load_bucket(slots + i);
      unsigned const lanes = ~equal(places(bucket, filter), all(filter.span)) &
                             equal(_mm256_and_si256(bucket, all(filter.required)), all(filter.required));
      kept += pack(_mm256_sub_epi32(_mm256_srli_epi32(bucket, 1), all(kMostVertices)), lanes, out + kept);
    }
    return kept;
  }

  static std::uint32_t pack_live(Slot const* slots, std::uint32_t count, Slot* out) {
    std::uint32_t kept = 0;
    for (std::uint32_t i = 0; i < count; i += kBucket) {
      __m256i const bucket = load_bucket(slots + i);
      kept += pack(bucket, bits(_mm256_cmpgt_epi32(bucket, all(0))), out + kept);
    }
    return kept;
  }

  static Slot first_marked(Slot const* slots, std::uint32_t count, SlotFilter filter, bool const* marks) {
    for (std::uint32_t i = 0; i < count; i += kBucket) {
      auto const place = std::bit_cast<std::array<Slot, kBucket>>(places(load_bucket(slots + i), filter));
      auto const mark = [&](unsigned lane) { return unsigned{marks[place[lane] >> 1]} << lane; };
      unsigned const lanes = mark(0) | mark(1) | mark(2) | mark(3) | mark(4) | mark(5) | mark(6) | mark(7);
      if (lanes != 0) return place[std::countr_zero(lanes)] + filter.lowest;
    }
    return 0;
  }

  template <bool Weighted = false, class Value>
  [[gnu::always_inline]] static Sum sum(Slot const* slots, std::uint32_t count, SlotFilter filter,
                                        Value const* values, double const* weights = nullptr) {
    if (!Weighted && count == kBucket) return sum_bucket(slots, filter, values);
    __m256d total = _mm256_setzero_pd();
    __m256d lost = total;  // to rounding; exact for terms that are not negative (Dekker, 1971)
    std::uint32_t terms = count;
    for (std::uint32_t i = 0; i < count; i += kBucket) {
      if (std::is_same_v<Value, float> && i + kStreamedAhead < count)
        prefetch_once(slots + i + kStreamedAhead);
      __m256i const place = places(load_bucket(slots + i), filter);
      terms -= std::popcount(equal(place, all(filter.span)));
      __m256i const index = _mm256_srli_epi32(place, 1);
      __m256d low = gather(values, _mm256_castsi256_si128(index));
      __m256d high = gather(values, _mm256_extracti128_si256(index, 1));
      if constexpr (Weighted) {
        low *= load_weights(weights + i);
        high *= load_weights(weights + i + kBucket / 2);
      }
      __m256d const bucket = low + high;
      __m256d const sum = total + bucket;
      lost += _mm256_min_pd(total, bucket) - (sum - _mm256_max_pd(total, bucket));
      total = sum;
    }
    total += _mm256_and_pd(lost, _mm256_cmp_pd(lost, lost, _CMP_ORD_Q));  // an infinite sum has lost nothing
    return {(total[0] + total[1]) + (total[2] + total[3]), terms};
  }

 private:
  // Most rows have one bucket. It fills from the front, so often its back half adds nothing.
  template <class Value>
  [[gnu::always_inline]] static Sum sum_bucket(Slot const* slots, SlotFilter filter, Value const* values) {
    __m256i const place = places(load_bucket(slots), filter);
    unsigned const kept = equal(place, all(filter.span)) ^ 255;
    __m256i const index = _mm256_srli_epi32(place, 1);
    double total = add_up(values, _mm256_castsi256_si128(index));
    if (kept >> kBucket / 2 != 0) total += add_up(values, _mm256_extracti128_si256(index, 1));
    return {total, static_cast<std::uint32_t>(std::popcount(kept))};
  }
  template <class Value>
  static double add_up(Value const* values, __m128i index) {
    auto const low = static_cast<std::uint64_t>(_mm_cvtsi128_si64(index));
    auto const high = static_cast<std::uint64_t>(_mm_extract_epi64(index, 1));
    return (double{values[low & 0xffffffff]} + values[low >> 32]) +
           (double{values[high & 0xffffffff]} + values[high >> 32]);
  }

  // For each set of lanes, their numbers, a byte each from the lowest.
  static constexpr auto kPackings = [] {
    std::array<long long, 256> table{};
    for (int lanes = 0; lanes < 256; ++lanes) {
      for (int lane = 7; lane >= 0; --lane) {
        if ((lanes >> lane & 1) != 0) table[lanes] = table[lanes] << 8 | lane;
      }
    }
    return table;
  }();

  static __m256i all(Slot value) { return _mm256_set1_epi32(static_cast<int>(value)); }
  static __m256i load_bucket(Slot const* bucket) {
    // Volatile, so that it is read once and in order with the atomic accesses around it.
    return *reinterpret_cast<__m256i const volatile*>(bucket);
  }
  static __m256d load_weights(double const* four) { return *reinterpret_cast<__m256d const volatile*>(four); }
  static unsigned bits(__m256i lanes) { return _mm256_movemask_ps(_mm256_castsi256_ps(lanes)); }
  static unsigned equal(__m256i a, __m256i b) { return bits(_mm256_cmpeq_epi32(a, b)); }
  // Writes a whole bucket, with these lanes of the values at its front. Returns their number.
  static int pack(__m256i values, unsigned lanes, void* out) {
    __m256i const order = _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(kPackings[lanes]));
    _mm256_storeu_si256(static_cast<__m256i*>(out), _mm256_permutevar8x32_epi32(values, order));
    return std::popcount(lanes);
  }
  static __m256i places(__m256i bucket, SlotFilter filter) {
    return _mm256_min_epu32(_mm256_sub_epi32(bucket, all(filter.lowest)), all(filter.span));
  }
  // Plain loads: the gather instruction is slower on many processors.
  template <class Value>
  static __m256d gather(Value const* values, __m128i index) {
    auto const low = static_cast<std::uint64_t>(_mm_cvtsi128_si64(index));
    auto const high = static_cast<std::uint64_t>(_mm_extract_epi64(index, 1));
    if constexpr (std::is_same_v<Value, float>) {
      return _mm256_cvtps_pd(_mm_set_ps(values[high >> 32], values[high & 0xffffffff], values[low >> 32],
                                        values[low & 0xffffffff]));
    }
    return _mm256_set_pd(values[high >> 32], values[high & 0xffffffff], values[low >> 32],
                         values[low & 0xffffffff]);
  }
};
using Best = Avx2;
#else
using Best = Portable;
#endif

}  // namespace freshet::simd
