#include "io/output/history_file.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include <fmt/format.h>

#include "io/formats/fields.hpp"
#include "io/output/csv.hpp"

namespace freshet {
namespace {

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

}  // namespace

HistoryFile::HistoryFile(std::string const& path, std::string const& header, Position start)
    : file_(path, OutputFile::Existing::append) {
  std::string const whole_header = "round,first,last,clock," + header;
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
