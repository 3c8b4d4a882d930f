#include "io/output/history_file.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "io/formats/fields.hpp"
#include "io/output/csv.hpp"

namespace freshet {
namespace {

constexpr char const* kPrefixHeader = "round,first,last,clock,";

std::uint64_t history_bytes_before(std::string const& path, std::string const& header, Position start) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line) || line + '\n' != header || file.eof()) return 0;
  std::uint64_t kept = header.size();
  std::uint64_t read = kept;
  for (bool in_quotes = false; std::getline(file, line) && !file.eof();) {
    std::string_view rest = line;
    take_word(rest);
    take_word(rest);
    if (!in_quotes && Position{as_count(take_word(rest)).value_or(number(start))} >= start) break;
    in_quotes ^= std::ranges::count(line, '"') % 2 == 1;
    read += line.size() + 1;
    if (!in_quotes) kept = read;
  }
  return kept;
}

// If an earlier run's file lacks only the header's last column, this gives it that, with empty cells.
// Returns the path.
std::string const& widened(std::string const& path, std::string const& header) {
  std::ifstream old(path);
  std::string line;
  if (!std::getline(old, line) || line != header.substr(0, header.rfind(','))) return path;
  WholeFile wider(path);
  wider.write(header);
  for (bool in_quotes = false; std::getline(old, line) && !old.eof();) {
    in_quotes ^= std::ranges::count(line, '"') % 2 == 1;
    wider.write(line + (in_quotes ? "\n" : ",\n"));
  }
  wider.sync();
  wider.commit();
  return path;
}

}  // namespace

HistoryFile::HistoryFile(std::string const& path, std::string const& header, Position start)
    : file_(widened(path, kPrefixHeader + header), OutputFile::Existing::append) {
  std::string const whole_header = kPrefixHeader + header;
  std::uint64_t const kept = history_bytes_before(path, whole_header, start);
  std::filesystem::resize_file(path, kept);
  if (kept == 0) file_.write(whole_header);
}

std::string HistoryFile::prefix(std::uint64_t round, Position first, Position last,
                                std::optional<double> clock) {
  std::string text = fmt::format("{},{},{},", round, number(first), number(last));
  if (clock) append_cell(text, *clock);
  return text + ',';
}

}  // namespace freshet
