#include <array>
#include <optional>

#include <fmt/compile.h>
#include <xxhash.h>

#include "partition/packed_name.hpp"

namespace freshet {
namespace {

// Takes a number without leading zeros, of at most `most_digits`, off the front of `text`.
[[gnu::always_inline]] inline std::optional<std::uint64_t> take_number(std::string_view& text,
                                                                       std::size_t most_digits) {
  std::uint64_t value = 0;
  std::size_t digits = 0;
  for (; digits < text.size() && text[digits] >= '0' && text[digits] <= '9'; ++digits) {
    value = value * 10 + static_cast<std::uint64_t>(text[digits] - '0');
  }
  if (digits == 0 || digits > most_digits || (digits > 1 && text[0] == '0')) return std::nullopt;
  text.remove_prefix(digits);
  return value;
}

std::optional<std::uint64_t> one_word_code(std::string_view text) {
  auto code = take_number(text, 19);
  if (!code || *code >= kAddressTag) return std::nullopt;
  if (text.empty()) return code;
  if (*code > 255) return std::nullopt;
  for (int part = 1; part < 4; ++part) {
    if (!text.starts_with('.')) return std::nullopt;
    text.remove_prefix(1);
    auto const octet = take_number(text, 3);
    if (!octet || *octet > 255) return std::nullopt;
    code = *code << 8 | *octet;
  }
  if (!text.empty()) return std::nullopt;
  return kAddressTag | *code;
}

void write_header(Name name, char* record) {
  auto const length = static_cast<std::uint32_t>(name.text.size());
  std::memcpy(record, &name.code, sizeof name.code);
  std::memcpy(record + sizeof name.code, &length, sizeof length);
}

}  // namespace

Name Name::of(std::string_view spelling) {
  if (auto const code = one_word_code(spelling)) return {*code, {}};
  return {kTextTag | XXH3_64bits(spelling.data(), spelling.size()), spelling};
}

void Name::append_to(std::string& out) const {
  if (is_text()) {
    out += text;
  } else if (code >= kAddressTag) {
    std::array<char, 16> room{};
    out.append(room.data(), fmt::format_to(room.data(), FMT_COMPILE("{}.{}.{}.{}"), code >> 24 & 255,
                                           code >> 16 & 255, code >> 8 & 255, code & 255));
  } else {
    fmt::format_int const digits(code);
    out.append(digits.data(), digits.size());
  }
}

std::string Name::spelling() const {
  std::string out;
  append_to(out);
  return out;
}

void TextPool::write(Name name, char* record) {
  write_header(name, record);
  name.text.copy(record + kHeader, name.text.size());
}

[[gnu::flatten]] PackedName TextPool::pack_text(Name name) {
  std::size_t const at = bytes.size();
  std::array<char, kHeader> header{};
  write_header(name, header.data());
  bytes.insert(bytes.end(), header.begin(), header.end());
  bytes.insert(bytes.end(), name.text.begin(), name.text.end());
  return {kTextTag | at};
}

}  // namespace freshet
