// Vertex names. A name is any text; plain integers and IPv4 addresses fit in one word and never
// touch a string. Only their one canonical spelling does, so `007` and `7` stay two names.
#pragma once

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "base/mix.hpp"

namespace freshet {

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

// A name in one word: its code, or for text its tagged place in a TextPool.
struct PackedName {
  std::uint64_t word = 0;

  // For a value below 2^63.
  static constexpr PackedName integer(std::uint64_t value) { return {value}; }
  static constexpr PackedName address(std::uint32_t value) { return {kAddressTag | value}; }
  [[nodiscard]] bool is_text() const { return word >= kTextTag; }
};

// The texts of packed names, as flat bytes that can be sent: code, length, text.
struct TextPool {
  static constexpr std::size_t kHeader = sizeof(std::uint64_t) + sizeof(std::uint32_t);
  std::vector<char> bytes;

  PackedName pack(Name name) { return name.is_text() ? pack_text(name) : PackedName{name.code}; }
  PackedName pack(std::string_view spelling) { return pack(Name::of(spelling)); }
  [[nodiscard]] Name unpack(PackedName packed) const { return unpack(packed, bytes.data()); }
  static Name unpack(PackedName packed, char const* pool) {
    return packed.is_text() ? read(pool + (packed.word - kTextTag)) : Name{packed.word, {}};
  }

  // One record: `write` needs room for kHeader and the text.
  static void write(Name name, char* record);
  static Name read(char const* record) {
    std::uint64_t code = 0;
    std::uint32_t length = 0;
    std::memcpy(&code, record, sizeof code);
    std::memcpy(&length, record + sizeof code, sizeof length);
    return {code, {record + kHeader, length}};
  }

 private:
  PackedName pack_text(Name name);
};

}  // namespace freshet
