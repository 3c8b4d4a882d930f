#include "engine/sources/line_notices.hpp"

#include <fmt/format.h>

namespace freshet {
namespace {

constexpr std::uint64_t kSkipsShown = 5;

// On rank 0, those of all ranks.
std::vector<std::string> gather_texts(Group& group, std::vector<std::string> const& texts) {
  std::vector<char> joined;  // each ends with a zero
  for (std::string const& text : texts)
    joined.insert(joined.end(), text.c_str(), text.c_str() + std::strlen(text.c_str()) + 1);
  joined = group.gather_at_root(std::move(joined));
  std::vector<std::string> all;
  for (std::size_t at = 0; at < joined.size(); at += all.back().size() + 1) all.emplace_back(&joined[at]);
  return all;
}

}  // namespace

std::string LineNotices::describe(std::uint64_t line, std::string const& what) const {
  if (source_.empty()) return what;
  if (line == 0) return fmt::format("{}: {}", source_, what);
  return fmt::format("{}, line {}: {}", source_, lines_before_ + line, what);
}

void LineNotices::tell_of_lines(Piece const& piece, std::uint64_t skipped, RejectedLines* rejected) {
  std::vector<std::string> notices;
  for (std::string const& notice : piece.notices) notices.push_back(describe(0, notice));
  notices = gather_texts(group_, notices);

  std::vector<std::string> skips;
  std::vector<char> lines;
  for (Fault const& fault : piece.faults) {
    if (skipped_ + skips.size() <= kSkipsShown)
      skips.push_back("skipped " + describe(fault.line, fault.cause));
    lines.insert(lines.end(), fault.text.begin(), fault.text.end());
    lines.push_back('\n');
  }
  lines = group_.gather_at_root(std::move(lines));
  if (rejected != nullptr) {
    if (auto full = rejected->add({lines.data(), lines.size()})) notices.push_back(std::move(*full));
  }
  std::uint64_t shown = std::exchange(skipped_, skipped_ + skipped);
  for (std::string const& skip : gather_texts(group_, skips))
    notices.push_back(++shown <= kSkipsShown ? skip : describe(0, "further bad lines are only counted"));
  for (std::string const& notice : notices) {
    if (told_.insert(notice).second) publisher_.publish(NoticeEvent{notice});
  }
}

void LineNotices::tell_of_times(Piece const& piece, Position base) {
  std::vector<std::string> notices;
  for (LineNotice const& notice : piece.line_notices) notices.push_back(describe(notice.line, notice.text));
  auto const place = [&](std::size_t i) {
    return i < piece.change_lines.size() ? describe(piece.change_lines[i], "")
                                         : fmt::format("change {}: ", number(base) + i + 1);
  };
  if (clock_watch_) clock_watch_->look(piece.block, place, notices);
  for (std::string const& notice : gather_texts(group_, notices)) publisher_.offer(NoticeEvent{notice});
}

}  // namespace freshet
