#include "io/formats/fields.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <boost/locale/utf.hpp>
#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/io.hpp>
#include <freshet/text.hpp>

namespace freshet {
namespace {

bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_blank(char c) { return is_space(c) || c == ','; }
bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' && !is_space(c); }

bool is_utf8(std::string_view text) {
  namespace utf = boost::locale::utf;
  for (auto const* at = text.begin(); at != text.end();) {
    utf::code_point const code = utf::utf_traits<char>::decode(at, text.end());
    if (code == utf::illegal || code == utf::incomplete) return false;
  }
  return true;
}

template <class Number>
std::optional<Number> whole_field_as(std::string_view field) {
  Number value{};
  auto const [end, error] = std::from_chars(field.begin(), field.end(), value);
  if (error != std::errc{} || end != field.end()) return std::nullopt;
  return value;
}

}  // namespace

std::string_view take_word(std::string_view& line) {
  std::size_t begin = 0;
  while (begin < line.size() && is_blank(line[begin])) ++begin;
  std::size_t end = begin;
  while (end < line.size() && !is_blank(line[end])) ++end;
  std::string_view const word = line.substr(begin, end - begin);
  line.remove_prefix(end);
  return word;
}

// Takes a field, from its opening quote to its closing one, off `line`.
std::optional<std::string_view> Fields::take_quoted(std::string_view& line) {
  std::size_t const begin = unquoted_.size();
  while (true) {
    std::size_t const close = line.find('"', 1);
    if (close == std::string_view::npos) return std::nullopt;
    unquoted_ += line.substr(1, close - 1);
    line.remove_prefix(close + 1);
    if (!line.starts_with('"')) return std::string_view(unquoted_).substr(begin);
    unquoted_ += '"';
  }
}

bool Fields::split(std::string_view line, char separator, bool quoting) {
  all.clear();
  if (separator == kBlanks) {
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) all.push_back(word);
    return true;
  }
  unquoted_.clear();
  unquoted_.reserve(line.size());  // so that views of it stay valid
  if (separator == kQuotedBlanks) {
    for (auto word = take_word(line); !word.empty(); word = take_word(line)) {
      if (word.starts_with('"')) line = {word.begin(), line.end()};
      auto const field = word.starts_with('"') ? take_quoted(line) : word;
      if (!field) return false;
      all.push_back(*field);
    }
    return true;
  }
  for (;; line.remove_prefix(1)) {
    while (!line.empty() && line.front() != separator && is_space(line.front())) line.remove_prefix(1);
    std::string_view const from_start = line;
    std::optional<std::string_view> quoted;
    if (quoting && line.starts_with('"')) {
      quoted = take_quoted(line);
      if (!quoted) return false;
    }
    std::string_view bare = line.substr(0, line.find(separator));
    line.remove_prefix(bare.size());
    while (!bare.empty() && is_space(bare.back())) bare.remove_suffix(1);
    // With text after the closing quote, the quotes were part of the field.
    all.push_back(quoted && bare.empty() ? *quoted : std::string_view(from_start.begin(), bare.end()));
    if (line.empty()) return true;
  }
}

bool is_content(std::string_view line, std::string_view comments) {
  auto const* const first = std::ranges::find_if_not(line, is_space);
  return std::any_of(first, line.end(), [](char c) { return !is_blank(c) && c != ';'; }) &&
         std::ranges::find(comments, *first) == comments.end();
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::string shown(std::string_view text) {
  constexpr std::size_t longest = 60;
  return fmt::format("'{}{}'", printable(text.substr(0, longest)), text.size() > longest ? "..." : "");
}

std::optional<double> as_number(std::string_view field) {
  if (field.starts_with('+') && !field.starts_with("+-")) field.remove_prefix(1);
  auto const value = whole_field_as<double>(field);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::uint64_t> as_count(std::string_view field) { return whole_field_as<std::uint64_t>(field); }

std::optional<Op> as_op(std::string_view field) {
  std::string const lower = lower_case(field);
  std::string_view const word = lower;
  static constexpr std::array<std::string_view, 16> kInserts{
      "+",        "1",      "+1",      "a",      "add",     "added",  "ins",      "insert",
      "inserted", "create", "created", "update", "updated", "upsert", "addition", "insertion"};
  static constexpr std::array<std::string_view, 12> kRemoves{
      "-", "0", "-1", "d", "del", "delete", "deleted", "rm", "remove", "removed", "deletion", "removal"};
  if (std::ranges::find(kInserts, word) != kInserts.end()) return Op::insert;
  if (std::ranges::find(kRemoves, word) != kRemoves.end()) return Op::remove;
  return std::nullopt;
}

Name parse_name(std::string_view field) {
  Name const name = Name::of(field);
  if (!name.is_text()) return name;
  if (field.empty()) throw Error("a vertex's name is empty");
  if (field.size() > kLongestName) {
    throw Error(fmt::format("the name {} is longer than {} bytes", shown(field), kLongestName));
  }
  if (std::ranges::any_of(field, is_control)) {
    throw Error(fmt::format("the name {} is not text: it has a control character", shown(field)));
  }
  if (!is_utf8(field)) {
    throw Error(fmt::format("the name {} is not UTF-8 text; say what it is, as with --encoding windows-1252",
                            shown(field)));
  }
  return name;
}

void check_name(std::string_view name) { parse_name(name); }

double parse_weight(std::string_view field) {
  if (auto const weight = as_number(field)) return *weight;
  if (field.empty()) throw Error("the weight is missing");
  throw Error(fmt::format("the weight {} is not a finite number, written like 1234.5", shown(field)));
}

std::uint64_t parse_count(std::string_view field, std::string_view what) {
  if (auto const count = as_count(field)) return *count;
  if (field.empty()) throw Error(fmt::format("the {} is missing", what));
  throw Error(fmt::format("the {} {} is not a whole number from 0 to 2^64 - 1", what, shown(field)));
}

PackedName parse_vertex(std::string_view field, std::uint64_t vertices) {
  std::uint64_t const vertex = parse_count(field, "vertex");
  if (vertex >= 1 && vertex <= vertices) return PackedName::integer(vertex);
  throw Error(fmt::format("vertex {} is outside the header's range, 1 to {}", vertex, vertices));
}

}  // namespace freshet
