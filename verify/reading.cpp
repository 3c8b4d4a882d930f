#include "verify/reading.hpp"

#include <cerrno>
#include <charconv>
#include <cmath>
#include <cstring>
#include <fstream>
#include <sstream>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <freshet/error.hpp>

namespace freshet::verify {

double number_fact(Claim const& claim, std::string const& key) {
  if (auto const* whole = find_fact<std::int64_t>(claim, key)) return static_cast<double>(*whole);
  return fact<double>(claim, key);
}

void require_columns(Rows const& rows, std::string_view header) {
  std::string const given = fmt::format("{}", fmt::join(rows.header, ","));
  if (given != header) refuse("the columns are '{}', but should be '{}'", given, header);
  for (auto const& row : rows.cells) {
    if (row.size() != rows.header.size())
      refuse("the row '{}' does not fit '{}'", fmt::join(row, ","), header);
  }
}

double finite_number(std::string const& cell) {
  double value = 0;
  auto const [end, error] = std::from_chars(cell.data(), cell.data() + cell.size(), value);
  if (error != std::errc{} || end != cell.data() + cell.size() || !std::isfinite(value)) {
    refuse("'{}' is not a finite number", cell);
  }
  return value;
}

std::ifstream open_file(std::string const& path) {
  std::ifstream file(path);
  if (!file) throw Error(fmt::format("cannot open {}: {}", path, std::strerror(errno)));
  return file;
}

std::vector<std::string> read_names(std::string const& path) {
  std::ifstream file = open_file(path);
  std::vector<std::string> names;
  for (std::string line; std::getline(file, line);) {
    if (names.empty() && line.starts_with("\xEF\xBB\xBF")) line.erase(0, 3);
    std::istringstream parts(line);
    for (std::string name; std::getline(parts, name, '\r');) names.push_back(name);
  }
  return names;
}

}  // namespace freshet::verify
