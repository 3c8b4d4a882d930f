#include "io/output/rejected_lines.hpp"

#include <filesystem>

#include <fmt/format.h>

namespace freshet {

// The file is opened each time, so a user who has moved it away gets a new one.
std::optional<std::string> RejectedLines::add(std::string_view lines) {
  if (lines.empty()) return std::nullopt;
  if (path_.empty()) path_ = claim_();
  OutputFile file(path_, OutputFile::Existing::append, Access::owner);
  std::error_code moved_away;
  std::uint64_t const size = std::filesystem::file_size(path_, moved_away);
  std::uint64_t const room = kMostBytes - std::min(kMostBytes, moved_away ? 0 : size);
  bool const fits = lines.size() <= room;
  file.write(fits ? lines : lines.substr(0, lines.substr(0, room).rfind('\n') + 1));
  file.close();
  if (fits || std::exchange(has_told_, true)) return std::nullopt;
  return fmt::format(
      "{} is full, at {} MiB, so further bad lines are only counted; move it away to get another", path_,
      kMostBytes >> 20);
}

}  // namespace freshet
