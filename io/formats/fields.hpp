// Splitting a line into fields, and the values in them. The parse_ functions throw Error with the cause.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/io.hpp>

#include "partition/change.hpp"

namespace freshet {

// As a separator: any run of white space and commas, without quoting.
inline constexpr char kBlanks = ' ';
// The same, but a field may stand in double quotes.
inline constexpr char kQuotedBlanks = '\v';

// Takes the first of the fields that kBlanks separates off `line`. Empty if there is none.
std::string_view take_word(std::string_view& line);

// The fields of one line. Any separator but kBlanks follows RFC 4180, and blanks around fields are dropped.
class Fields {
 public:
  Fields() = default;
  Fields(Fields const&) = delete;

  // False if a quote stays open. The fields last until the next call, and no longer than `line`.
  bool split(std::string_view line, char separator, bool quoting = true);

  std::vector<std::string_view> all;

 private:
  std::optional<std::string_view> take_quoted(std::string_view& line);

  std::string unquoted_;
};

// False for a line of blanks and separators, and for one that starts with one of `comments`.
bool is_content(std::string_view line, std::string_view comments = "#%");
std::string lower_case(std::string_view text);
// For a message: in quotes, shortened, and with unprintable bytes escaped.
std::string shown(std::string_view text);

std::optional<double> as_number(std::string_view field);  // finite
std::optional<std::uint64_t> as_count(std::string_view field);
std::optional<Op> as_op(std::string_view field);

Name parse_name(std::string_view field);
double parse_weight(std::string_view field);
std::uint64_t parse_count(std::string_view field, std::string_view what);
// One of the vertices 1 to `vertices`.
PackedName parse_vertex(std::string_view field, std::uint64_t vertices);

}  // namespace freshet
