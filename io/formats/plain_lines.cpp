#include "io/formats/plain_lines.hpp"

#include <array>
#include <bit>
#include <cstring>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

static_assert(std::endian::native == std::endian::little, "the first byte of a word must be its lowest");

constexpr std::ptrdiff_t kReach = 48;  // no load goes this far past the start of a line
constexpr std::uint64_t kEachByte = 0x0101010101010101;

// Eight characters, in which the digits have become the bytes 0 to 9.
std::uint64_t load(char const* at) {
  std::uint64_t word = 0;
  std::memcpy(&word, at, sizeof word);
  return word ^ kEachByte * '0';
}

// The top bit of each byte that is no digit. A carry can mark a digit too, but only behind a byte that
// is not ASCII, and no plain name gets past such a byte.
std::uint64_t non_digits(std::uint64_t word) { return ((word + kEachByte * 0x76) | word) & kEachByte * 0x80; }

int leading_digits(std::uint64_t word) { return std::countr_zero(non_digits(word)) / 8; }

// The number that the first 1 to 8 bytes spell: neighbours are joined into 2, 4 and then 8 digits.
std::uint64_t value_of(std::uint64_t word, int digits) {
  word <<= 64 - 8 * digits;
  word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
  return (word * (std::uint64_t{10000} << 32 | 1)) >> 32;
}

// Each of these returns the end of the name that starts at `at`, or null.

char const* take_address(char const* at, PackedName& name) {
  auto const as_bits = [](std::uint64_t word) { return (non_digits(word) * 0x0002040810204081) >> 56; };
  // The least value of an octet by its number of digits, which rules out leading zeros.
  static constexpr std::array<std::uint32_t, 4> least{256, 0, 10, 100};
  std::uint64_t ends = as_bits(load(at)) | as_bits(load(at + 8)) << 8;
  std::uint32_t address = 0;
  int begin = 0;
#pragma GCC unroll 4
  for (int part = 0; part < 4; ++part, ends &= ends - 1) {
    int const end = std::countr_zero(ends);
    int const digits = end - begin;
    if (digits < 1 || digits > 3 || (part < 3 && at[end] != '.')) return nullptr;
    std::uint64_t const padded = static_cast<std::uint32_t>(load(at + begin) << (32 - 8 * digits));
    auto const octet =
        static_cast<std::uint32_t>((padded >> 8 & 255) * 100 + (padded >> 16 & 255) * 10 + (padded >> 24));
    if (octet > 255 || octet < least[digits]) return nullptr;
    address = address << 8 | octet;
    begin = end + 1;
  }
  name = PackedName::address(address);
  return at + begin - 1;
}

[[gnu::always_inline]] inline char const* take_name(char const* at, PackedName& name) {
  static constexpr std::array<std::uint64_t, 9> tens{1,      10,      100,      1000,     10000,
                                                     100000, 1000000, 10000000, 100000000};
  std::uint64_t const word = load(at);
  int digits = leading_digits(word);
  if (digits == 0 || (*at == '0' && digits > 1)) return nullptr;
  if (at[digits] == '.') return take_address(at, name);
  std::uint64_t value = value_of(word, digits);
  if (digits == 8) {
    std::uint64_t const next = load(at + 8);
    int const more = leading_digits(next);
    if (more > 0) value = value * tens[more] + value_of(next, more);
    digits += more;
  }
  name = PackedName::integer(value);
  return at + digits;
}

}  // namespace

void take_plain_lines(std::string_view& text, char separator, Sign sign, std::vector<Change>& changes) {
  auto const separates = [=](char c) {
    return c == separator || (separator == kBlanks && (c == '\t' || c == ','));
  };
  char const* line = text.begin();
  for (char const* const end = text.end(); end - line >= kReach;) {
    char const* at = line;
    Op const op = *at == '-' ? Op::remove : Op::insert;
    if (((*at - '+') & ~2) == 0) {  // `+` or `-`, in one branch that can be predicted
      if (sign == Sign::never || !separates(at[1])) break;
      at += 2;
    } else if (sign == Sign::always) {
      break;
    }
    PackedName source;
    PackedName target;
    at = take_name(at, source);
    if (at == nullptr || !separates(*at)) break;
    at = take_name(at + 1, target);
    if (at == nullptr || (*at != '\n' && *at != '\r')) break;
    if (*at == '\r' && at[1] == '\n') ++at;
    line = at + 1;
    Change& change = changes.emplace_back();
    change.source = source;
    change.target = target;
    change.op = op;
  }
  text.remove_prefix(line - text.begin());
}

}  // namespace freshet
