// Vertex names. A name is any text; plain integers and IPv4 addresses fit in one word and never
// touch a string. Only their one canonical spelling does, so `007` and `7` stay two names.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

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

inline constexpr std::size_t kLongestName = 4096;  // bytes

// The top two bits of a name's word: 00 and 01 are integers.
inline constexpr std::uint64_t kAddressTag = std::uint64_t{2} << 62;
inline constexpr std::uint64_t kTextTag = std::uint64_t{3} << 62;

// A view of a name. Equal codes with different texts are different names.
struct Name {
  std::uint64_t code = 0;  // the integer, the tagged address, or the tagged hash of the text
  std::string_view text;   // empty unless is_text()

  static Name of(std::string_view spelling);

  [[nodiscard]] bool is_text() const { return code >= kTextTag; }
  [[nodiscard]] std::uint64_t hash() const { return mix(code + 0x9e3779b97f4a7c15); }
  void append_to(std::string& out) const;
  [[nodiscard]] std::string spelling() const;

  friend bool operator==(Name const& a, Name const& b) {
    return a.code == b.code && (!a.is_text() || a.text == b.text);
  }
};

}  // namespace freshet
