#include "io/output/csv.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>

#include <fmt/compile.h>

namespace freshet {

namespace {

// Also if it has marks before it already.
bool looks_like_formula(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of('\''), text.size()));
  if (text.empty() || std::string_view("=+-@\t\r").find(text.front()) == std::string_view::npos) return false;
  double number = 0;  // which may be too large to hold, and must not be spelt as inf or nan
  return text.front() != '-' || text.find_first_of("nN") != std::string_view::npos ||
         std::from_chars(text.begin(), text.end(), number).ptr != text.end();
}

}  // namespace

std::string_view unmarked(std::string_view cell) {
  return cell.starts_with('\'') && looks_like_formula(cell) ? cell.substr(1) : cell;
}

void append_cell(std::string& line, std::string_view text) {
  bool const is_marked = looks_like_formula(text);
  auto const special = [](char c) { return c <= '%' ? c >= 0 : c == ',' || c == ';'; };
  if (std::ranges::none_of(text, special)) {
    line.append(is_marked ? 1 : 0, '\'') += text;
    return;
  }
  line += is_marked ? "\"'" : "\"";
  for (char const c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

void append_cell(std::string& line, std::int64_t value) {
  fmt::format_int const digits(value);
  line.append(digits.data(), digits.size());
}

void append_cell(std::string& line, double value) {
  if (std::isnan(value)) return;
  std::array<char, 32> digits{};
  line.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

}  // namespace freshet
