// The fast paths of tables, which read eight bytes at a time and leave whatever is unusual to the parser.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/formats/columns.hpp"
#include "io/formats/times.hpp"
#include "io/speller.hpp"
#include "partition/change.hpp"

namespace freshet {

// Whether a line starts with `+` or `-` as a field of its own.
enum class Sign { never, optional, always };

// What a whole number after the two names is.
enum class Third { refused, ignored, weight, time };

// What both paths need to know of a time.
struct PlainTimes {
  TimeUnit unit{};
  double latest = std::numeric_limits<double>::max();
};

// The lines `[SIGN] NAME NAME [NUMBER]` of integers or IPv4 addresses, with one separator between fields.
struct PlainShape {
  char separator = ' ';
  Sign sign = Sign::optional;
  Third third = Third::refused;
  PlainTimes times{};
};

// Takes such lines off the front of `text`, up to the first that is anything else, such as one with
// `007` or a double space. Leaves the last few lines too.
void take_plain_lines(std::string_view& text, PlainShape shape, ChangeBlock& block);

// Rows in any order of columns, whose fields are ASCII without blanks or quotes.
struct PlainColumns {
  enum class Role : std::uint8_t { skipped, skipped_number, possible_op, op, source, target, weight, time };

  char separator = ' ';
  bool may_have_sign = false;
  std::vector<Role> roles{};
  std::string header{};
  std::string comments{};
  bool has_events = false;  // a row without a sign is one
  bool has_decimal_comma = false;
  PlainTimes times{};
  Speller speller{""};
  HeaderWords header_words{};
  TimeReader const* dates = nullptr;  // if a date is read without regard to the line before
};

// As take_plain_lines. It takes no name that deserves a notice.
void take_plain_rows(std::string_view& text, PlainColumns const& columns, ChangeBlock& block);

}  // namespace freshet
