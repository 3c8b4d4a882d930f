#include "io/output/csv.hpp"

#include <algorithm>
#include <array>

#include <fmt/compile.h>

namespace freshet {

void append_cell(std::string& line, std::string_view text) {
  auto const special = [](char c) { return c <= '%' ? c >= 0 : c == ',' || c == ';'; };
  if (std::ranges::none_of(text, special)) {
    line += text;
    return;
  }
  line += '"';
  for (char const c : text) line.append(c == '"' ? 2 : 1, c);
  line += '"';
}

void append_cell(std::string& line, std::int64_t value) {
  fmt::format_int const digits(value);
  line.append(digits.data(), digits.size());
}

void append_cell(std::string& line, double value) {
  std::array<char, 32> digits{};
  line.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value));
}

}  // namespace freshet
