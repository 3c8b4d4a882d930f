// One half of an edge, in 32 bits: [dead:1][neighbour + 2^29 : 30][primary:1]. Zero is an empty slot.
//
// Of an edge's two halves one is primary, and a pass that must decide each edge once reads only those.
#pragma once

#include <cstdint>

#include <freshet/types.hpp>

namespace freshet {

using Slot = std::uint32_t;

inline constexpr Slot kDead = Slot{1} << 31;
inline constexpr Slot kPrimary = 1;
inline constexpr Slot kNeighbourBits = ~(kDead | kPrimary);
inline constexpr std::uint32_t kBucket = 8;  // slots

constexpr Slot slot_for(Vertex neighbour, bool primary = false) {
  return static_cast<Slot>(neighbour.index + kMostVertices) << 1 | static_cast<Slot>(primary);
}
constexpr Vertex neighbour_in(Slot slot) {
  return {static_cast<std::int32_t>((slot & kNeighbourBits) >> 1) - kMostVertices};
}
constexpr bool is_live(Slot slot) { return static_cast<std::int32_t>(slot) > 0; }

// Picks the slots that are live and lead into a cover. Empty, dead and too new ones all lie outside
// one range of values, so a single comparison settles it.
struct SlotFilter {
  Slot lowest;
  Slot span;
  Slot required;  // bits that must be set

  SlotFilter(Cover cover, bool primary_only)
      : lowest(slot_for({-cover.ghosts})), span(2 * cover.size()), required(primary_only ? kPrimary : 0) {}

  [[nodiscard]] bool keeps(Slot slot) const {
    return static_cast<bool>(static_cast<int>(slot - lowest < span) &
                             static_cast<int>((slot & required) == required));
  }
};

}  // namespace freshet
