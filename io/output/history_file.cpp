#include "io/output/history_file.hpp"

#include <algorithm>
#include <fstream>

#include <fmt/format.h>

#include "io/output/csv.hpp"

namespace freshet {
namespace {

constexpr char const* kPrefixHeader = "round,first,last,clock,";

// If an earlier run's file lacks only the header's last columns, this gives it those, with empty cells.
// Returns the path.
std::string const& widened(std::string const& path, std::string const& header) {
  std::ifstream old(path);
  std::string line;
  if (!std::getline(old, line) || !header.starts_with(line + ',')) return path;
  std::string const end = std::string(std::ranges::count(header.substr(line.size()), ','), ',') + '\n';
  WholeFile wider(path);
  wider.write(header);
  for (bool in_quotes = false; std::getline(old, line) && !old.eof();) {
    in_quotes ^= std::ranges::count(line, '"') % 2 == 1;
    wider.write(line + (in_quotes ? "\n" : end));
  }
  wider.sync();
  wider.commit();
  return path;
}

}  // namespace

HistoryFile::HistoryFile(std::string const& path, std::string const& header, Position start)
    : RowFile(widened(path, kPrefixHeader + header), kPrefixHeader + header, {start, 2}) {}

std::string HistoryFile::prefix(std::uint64_t round, Position first, Position last,
                                std::optional<double> clock) {
  std::string text = fmt::format("{},{},{},", round, number(first), number(last));
  if (clock) append_cell(text, *clock);
  return text + ',';
}

}  // namespace freshet
