// The vector instructions and their portable form, each against the plain meaning of a slot.
#include "partition/simd.hpp"

#include <random>

#include <gtest/gtest.h>

#include <freshet/array.hpp>

namespace freshet {
namespace {

template <class Simd>
void check_buckets() {
  constexpr std::uint32_t kSlots = 3 * kBucket;
  Cover const cover{20, 10};
  std::vector<double> values(cover.size() + 1);
  for (std::size_t i = 0; i < cover.size(); ++i) values[i] = static_cast<double>(1 << i);
  std::mt19937 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    alignas(kCacheLine) std::array<Slot, kSlots> slots{};
    std::vector<Vertex> all;
    std::vector<Vertex> primary;
    double total = 0;
    for (Slot& slot : slots) {
      if (random() % 4 == 0) continue;
      Vertex const v{static_cast<std::int32_t>(random() % 36) - 13};
      slot = slot_for(v, random() % 2 == 0) | (random() % 4 == 0 ? kDead : 0);
      if ((slot & kDead) != 0 || v.index < -cover.ghosts || v.index >= cover.owned) continue;
      all.push_back(v);
      total += values[v.index + cover.ghosts];
      if ((slot & kPrimary) != 0) primary.push_back(v);
    }
    for (bool const primary_only : {false, true}) {
      std::vector<Vertex> kept(kSlots);
      kept.resize(Simd::select(slots.data(), kSlots, {cover, primary_only}, kept.data()));
      ASSERT_EQ(kept, primary_only ? primary : all);
    }
    simd::Sum const sum = Simd::sum(slots.data(), kSlots, {cover, false}, values.data());
    ASSERT_EQ(sum.total, total);
    ASSERT_EQ(sum.terms, all.size());
    std::vector<float> const coarse(values.begin(), values.end());
    ASSERT_EQ(Simd::sum(slots.data(), kSlots, {cover, false}, coarse.data()).total, total);

    std::vector<Slot> live(kSlots);
    std::vector<Slot> expected;
    live.resize(Simd::pack_live(slots.data(), kSlots, live.data()));
    std::ranges::copy_if(slots, std::back_inserter(expected),
                         [](Slot slot) { return slot != 0 && slot < kDead; });
    ASSERT_EQ(live, expected);

    PerVertex<bool> const marks(cover);
    for (bool& mark : marks.all()) mark = random() % 12 == 0;
    auto const marked = std::ranges::find_if(all, [&](Vertex v) { return marks[v]; });
    Slot const first = Simd::first_marked(slots.data(), kSlots, {cover, false}, marks.all().data());
    ASSERT_EQ(first & kNeighbourBits, marked == all.end() ? 0 : slot_for(*marked));

    simd::Matches const matches = Simd::match(slots.data(), slot_for({3}));
    for (unsigned i = 0; i < kBucket; ++i) {
      ASSERT_EQ((matches.found >> i & 1) != 0, slots[i] != 0 && neighbour_in(slots[i]) == Vertex{3});
      ASSERT_EQ((matches.empty >> i & 1) != 0, slots[i] == 0);
    }
  }
}

// One large value, and very many that a plain sum would lose one by one.
template <class Simd>
void check_rounding() {
  constexpr std::uint32_t kSlots = 1 << 16;
  Pages const row(kSlots * sizeof(Slot));
  std::fill_n(row.as<Slot>(), kSlots, slot_for({1}));
  *row.as<Slot>() = slot_for({0});
  std::array values{0x1p56, 1.0, 0.0};
  auto const sum = [&] { return Simd::sum(row.as<Slot>(), kSlots, {{2, 0}, false}, values.data()).total; };
  EXPECT_NEAR(sum(), 0x1p56 + kSlots, 9 * 0x1p56 * kRoundoff);
  values[0] = std::numeric_limits<double>::infinity();
  EXPECT_EQ(sum(), values[0]);
}

TEST(Simd, Portable) {
  check_buckets<simd::Portable>();
  check_rounding<simd::Portable>();
}
TEST(Simd, BestForThisBuild) {
  check_buckets<simd::Best>();
  check_rounding<simd::Best>();
}

}  // namespace
}  // namespace freshet
