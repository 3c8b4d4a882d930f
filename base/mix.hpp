// Integer hashing.
#pragma once

#include <cstdint>

namespace freshet {

// A bijection in which every bit of the result depends on every bit of x (SplitMix64's constants).
// Ownership and generated graphs depend on its exact values.
constexpr std::uint64_t mix(std::uint64_t x) {
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

// Maps a uniform hash to 0..bound-1 without dividing.
constexpr std::uint32_t scale(std::uint32_t hash, std::uint32_t bound) {
  return static_cast<std::uint32_t>((std::uint64_t{hash} * bound) >> 32);
}

}  // namespace freshet
