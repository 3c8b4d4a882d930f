#include "io/formats/plain_lines.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "io/formats/fields.hpp"
#include "io/formats/format.hpp"
#include "io/formats/row_reader.hpp"

namespace freshet {
namespace {

static_assert(std::endian::native == std::endian::little, "the first byte of a word must be its lowest");

constexpr std::ptrdiff_t kReach = 64;  // no load goes this far past the start of a line
constexpr std::uint64_t kEachByte = 0x0101010101010101;

constexpr std::array<std::uint64_t, 9> kTens{1, 10, 100, 1000, 10000, 100000, 1000000, 10000000, 100000000};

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
[[gnu::always_inline]] inline std::uint64_t value_of(std::uint64_t word, int digits) {
  word <<= 64 - 8 * digits;
  word = (word * (10 << 8 | 1)) >> 8 & 0x00ff00ff00ff00ff;
  word = (word * (100 << 16 | 1)) >> 16 & 0x0000ffff0000ffff;
  return (word * (std::uint64_t{10000} << 32 | 1)) >> 32;
}

// What was read, and where it ends: nowhere if the text was something else.
struct Taken {
  char const* end = nullptr;
  std::uint64_t value = 0;
};

// Up to 16 digits.
[[gnu::always_inline]] inline Taken take_integer(char const* at) {
  std::uint64_t const word = load(at);
  int const digits = leading_digits(word);
  if (digits == 0 || (*at == '0' && digits > 1)) return {};
  std::uint64_t const value = value_of(word, digits);
  if (digits < 8) return {at + digits, value};
  std::uint64_t const next = load(at + 8);
  int const more = leading_digits(next);
  return {at + 8 + more, more == 0 ? value : value * kTens[more] + value_of(next, more)};
}

[[gnu::always_inline]] inline Taken take_address(char const* at) {
  auto const as_bits = [](std::uint64_t word) { return (non_digits(word) * 0x0002040810204081) >> 56; };
  // The least octet for each number of digits, a digit to a byte. This rules out leading zeros.
  static constexpr std::array<std::uint32_t, 3> least{0, 0x100, 0x10000};
  std::uint64_t ends = as_bits(load(at)) | as_bits(load(at + 8)) << 8;
  std::uint32_t address = 0;
  std::size_t begin = 0;
#pragma GCC unroll 4
  for (int part = 0; part < 4; ++part, ends &= ends - 1) {
    std::size_t const end = std::countr_zero(ends);
    std::size_t const extra = end - begin - 1;  // digits after the first
    if (extra > 2 || (part < 3 && at[end] != '.')) return {};
    std::uint32_t const digits = static_cast<std::uint32_t>(load(at + begin)) << (24 - 8 * extra);
    if (__builtin_bswap32(digits) > 0x020505 || __builtin_bswap32(digits) < least[extra]) return {};
    address = address << 8 | (digits * (100 << 16 | 10 << 8 | 1)) >> 24;
    begin = end + 1;
  }
  return {at + begin - 1, PackedName::address(address).word};
}

[[gnu::always_inline]] inline Taken take_name(char const* at) {
  return at[leading_digits(load(at))] == '.' ? take_address(at) : take_integer(at);
}

bool separates(char const* at, char separator) {
  return at != nullptr && (*at == separator || (separator == kBlanks && (*at == '\t' || *at == ',')));
}

// `+` and `-` differ in one bit, and only a test that takes them together can be predicted.
bool is_sign(char c) { return (static_cast<unsigned>(c - '+') & ~2U) == 0; }
Op op_of(char sign) {
  static_assert(static_cast<int>(Op::insert) == 0 && static_cast<int>(Op::remove) == 1);
  return static_cast<Op>(static_cast<unsigned>(sign - '+') / 2);
}

bool ends_line(char const* at) { return at != nullptr && (*at == '\n' || *at == '\r'); }

// Up to 16 digits, or 11 and 8 decimals. A quotient of two exact numbers is rounded as the text would be.
[[gnu::always_inline]] inline char const* take_number(char const* at, bool allows_point, double& number) {
  auto [end, value] = take_integer(at);
  number = static_cast<double>(value);
  if (end == nullptr || *end != '.' || !allows_point) return end;
  if (end - at > 11) return nullptr;
  int const decimals = leading_digits(load(end + 1));
  if (decimals == 0) return nullptr;
  value = value * kTens[decimals] + value_of(load(end + 1), decimals);
  number = static_cast<double>(value) / static_cast<double>(kTens[decimals]);
  return value >> 53 == 0 ? end + 1 + decimals : nullptr;
}

// The first separator, quote, blank or byte that is not printable ASCII; or nowhere, if none is before
// `last`.
[[gnu::always_inline]] inline char const* end_of_text(char const* at, char const* last, char separator) {
  auto const below = [](std::uint64_t word, std::uint64_t byte) { return (word - kEachByte * byte) & ~word; };
  std::uint64_t const separators =
      kEachByte * static_cast<unsigned char>(separator == kBlanks ? ',' : separator);
  for (; at < last; at += 8) {
    std::uint64_t const word = load(at) ^ kEachByte * '0';
    std::uint64_t const ends = (below(word, ' ' + 1) | below(word ^ kEachByte * '"', 1) |
                                below(word ^ separators, 1) | (word + kEachByte) | word) &
                               kEachByte * 0x80;
    if (ends != 0) return at + std::countr_zero(ends) / 8;
  }
  return nullptr;
}

[[gnu::noinline]] Name respelled(std::string_view word, Speller const& speller, std::string& room) {
  return Name::of(speller.spell(word, room));
}

[[gnu::always_inline]] inline char const* take_any_name(char const* at, char const* last,
                                                        PlainColumns const& columns, std::string& room,
                                                        Name& name) {
  if (auto const [end, code] = take_name(at); separates(end, columns.separator) || ends_line(end))
    return name = {code, {}}, end;
  char const* const end = end_of_text(at, last, columns.separator);
  if (end == nullptr || end == at) return nullptr;
  std::string_view const word(at, end);
  if (!is_ordinary_name(word) || columns.header_words.may_have(word)) return nullptr;
  name = columns.speller.keeps_word(word) ? Name::of(word) : respelled(word, columns.speller, room);
  return end;
}

// What one row leaves for the next.
struct Scratch {
  std::array<std::string, 2> names;  // if they are spelled anew
  std::string_view date{};           // the latest, since a log has many lines in a second
  std::optional<double> seconds{};   // of that
};

[[gnu::noinline]] char const* take_date(char const* at, char const* last, PlainColumns const& columns,
                                        Scratch& scratch, double& time) {
  if (columns.dates == nullptr) return nullptr;
  char const* end = at;
  bool const blanks_separate = columns.separator == kBlanks;
  while ((end = end_of_text(end, last, columns.separator)) != nullptr && *end == ' ' && !blanks_separate)
    ++end;
  if (end == nullptr) return nullptr;
  if (std::string_view const date(at, end); date != scratch.date) {
    scratch.date = date;
    bool const may_go_on = blanks_separate && date.find(':') == std::string_view::npos;  // in the next field
    scratch.seconds = may_go_on ? std::nullopt : columns.dates->read(date);
  }
  time = scratch.seconds.value_or(kNoTime);
  return scratch.seconds ? end : nullptr;
}

struct PlainRow {
  Op op = Op::insert;
  bool has_sign = false;
  Name source{};
  Name target{};
  double weight = 1;
  double time = kNoTime;
};

// Returns the line's end, if it is plain. No field starts at `last` or later.
[[gnu::always_inline]] inline char const* take_row(char const* at, char const* last,
                                                   PlainColumns const& columns, Scratch& scratch,
                                                   PlainRow& row) {
  using enum PlainColumns::Role;
  char const separator = columns.separator;
  auto const take_sign = [&] { row.op = op_of(*at++), row.has_sign = true; };
  if (*at <= ' ' || std::ranges::count(columns.comments, *at) > 0) return nullptr;
  if (columns.may_have_sign && is_sign(*at) && separates(at + 1, separator)) take_sign(), ++at;
  for (PlainColumns::Role const& role : columns.roles) {
    if (at >= last) return nullptr;
    if (role == source || role == target) {
      at = take_any_name(at, last, columns, scratch.names[role == source ? 0 : 1],
                         role == source ? row.source : row.target);
    } else if (role == skipped || role == possible_op) {
      if (role == possible_op && ((*at | ' ') == 'd' || (*at | ' ') == 'r'))
        return nullptr;  // as in `delete` and `remove`
      char const* const end = end_of_text(at, last, separator);
      at = end == at && separator == kBlanks ? nullptr : end;
    } else if (role == op) {
      is_sign(*at) ? take_sign() : void(at = nullptr);
    } else if (role == time) {
      char const* const end = take_number(at, true, row.time);
      row.time = columns.times.unit.seconds_in(row.time);
      at =
          separates(end, separator) || ends_line(end) ? end : take_date(at, last, columns, scratch, row.time);
      if (row.time > columns.times.latest) return nullptr;
    } else {
      double unread = 0;
      at =
          take_number(at, role != weight || !columns.has_decimal_comma, role == weight ? row.weight : unread);
    }
    if (&role == &columns.roles.back()) break;
    if (!separates(at, separator)) return nullptr;
    ++at;
  }
  return ends_line(at) ? at : nullptr;
}

}  // namespace

[[gnu::flatten]] void take_plain_rows(std::string_view& text, PlainColumns const& columns,
                                      ChangeBlock& block) {
  constexpr std::ptrdiff_t kLongestPlain = 1000;  // and so no name is too long
  static_assert(kLongestPlain + kReach <= kLongestName);
  char const* line = text.begin();
  Scratch scratch;
  while (text.end() - line > kReach) {
    PlainRow row;
    char const* const end =
        take_row(line, line + std::min(text.end() - line - kReach, kLongestPlain), columns, scratch, row);
    if (end == nullptr || std::string_view(line, end) == columns.header) break;
    line = end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1);
    add_change(block,
               {block.texts.pack(row.source), block.texts.pack(row.target), row.op,
                columns.has_events && !row.has_sign},
               row.weight, row.time);
  }
  text.remove_prefix(line - text.begin());
}

[[gnu::flatten]] void take_plain_lines(std::string_view& text, PlainShape shape, ChangeBlock& block) {
  char const* line = text.begin();
  for (char const* const stop = text.end(); stop - line >= kReach;) {
    bool const has_sign = is_sign(*line);
    if (has_sign ? shape.sign == Sign::never || !separates(line + 1, shape.separator)
                 : shape.sign == Sign::always)
      break;
    Op const op = has_sign ? op_of(*line) : Op::insert;

    Taken const source = take_name(has_sign ? line + 2 : line);
    if (!separates(source.end, shape.separator)) break;
    Taken const target = take_name(source.end + 1);
    Taken last = target;
    if (shape.third != Third::refused) {
      if (!separates(target.end, shape.separator)) break;
      last = take_integer(target.end + 1);
    }
    if (!ends_line(last.end)) break;
    double time = kNoTime;
    if (shape.third == Third::time &&
        (time = shape.times.unit.seconds_in(static_cast<double>(last.value))) > shape.times.latest)
      break;
    line = last.end + 1;
    if (*last.end == '\r' && *line == '\n') ++line;

    if (shape.third == Third::weight) add_value(block, block.weights, static_cast<double>(last.value), 1);
    if (shape.third == Third::time) add_value(block, block.times, time, kNoTime);
    Change& change = block.changes.emplace_back();
    change.source = {source.value};
    change.target = {target.value};
    change.op = op;
    change.is_event = shape.third == Third::time && !has_sign;
  }
  text.remove_prefix(line - text.begin());
}

}  // namespace freshet
