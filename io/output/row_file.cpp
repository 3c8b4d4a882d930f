#include "io/output/row_file.hpp"

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "io/formats/fields.hpp"

namespace freshet {
namespace {

// Of the header and the whole rows that stay.
std::uint64_t bytes_kept(std::string const& path, std::string const& header, RowFile::Kept const& wanted) {
  std::ifstream file(path);
  std::string line;
  if (!std::getline(file, line) || line + '\n' != header || file.eof()) return 0;
  auto const stays = [&] {
    std::string_view rest = line;
    for (int column = 0; column < wanted.column; ++column) take_word(rest);
    return Position{as_count(take_word(rest)).value_or(number(wanted.before))} < wanted.before;
  };
  if (wanted.bytes > header.size()) {
    bool const ends_row = file.seekg(static_cast<std::streamoff>(wanted.bytes - 1)).get() == '\n';
    if (ends_row && (!std::getline(file, line) || file.eof() || !stays())) return wanted.bytes;
    file.clear();
    file.seekg(std::ssize(header));
  }
  std::uint64_t kept = header.size();
  std::uint64_t read = kept;
  for (bool in_quotes = false; std::getline(file, line) && !file.eof() && (in_quotes || stays());) {
    in_quotes ^= std::ranges::count(line, '"') % 2 == 1;
    read += line.size() + 1;
    if (!in_quotes) kept = read;
  }
  return kept;
}

}  // namespace

RowFile::RowFile(std::string const& path, std::string const& header, Kept kept)
    : file_(path, OutputFile::Existing::append), size_(bytes_kept(path, header, kept)) {
  std::filesystem::resize_file(path, size_);
  if (size_ == 0) write(header);
}

RowFile::RowFile(std::string const& temporary) : file_(temporary), unnamed_(temporary) {
  std::filesystem::remove(temporary);
}

void RowFile::write(RowFile const& rows) {
  constexpr std::uint64_t kBytesAtOnce = 1 << 20;
  std::string some;
  for (std::uint64_t at = 0; at < rows.size_; at += some.size()) {
    some.resize(std::min(kBytesAtOnce, rows.size_ - at));
    rows.unnamed_.value().read_at(at, some);
    write(some);
  }
}

}  // namespace freshet
