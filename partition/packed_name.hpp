// Names as they are sent between ranks, and staged.
#pragma once

#include <cstring>
#include <vector>

#include <freshet/name.hpp>

namespace freshet {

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
  // A name of another pool.
  PackedName repack(PackedName packed, TextPool const& from) {
    if (!packed.is_text()) return packed;
    std::string_view const text = from.unpack(packed).text;
    PackedName const here{kTextTag | bytes.size()};
    bytes.insert(bytes.end(), text.data() - kHeader, text.data() + text.size());
    return here;
  }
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
