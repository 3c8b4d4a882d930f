// Tells the user what a source's lines have brought besides changes: bad lines, doubts, and times that look
// wrong.
#pragma once

#include <set>
#include <string>

#include <freshet/group.hpp>

#include "engine/output/publisher.hpp"
#include "engine/sources/clock_watch.hpp"
#include "io/output/rejected_lines.hpp"
#include "io/source.hpp"

namespace freshet {

class LineNotices {
 public:
  LineNotices(Group& group, std::string source, Publisher& publisher)
      : group_(group), source_(std::move(source)), publisher_(publisher) {}

  // Local. So many lines of the source come before this rank's piece.
  void start_piece(std::uint64_t lines_before) { lines_before_ = lines_before; }
  // Puts the source and the line before `what`. `line` is within this rank's piece, or 0 if none is to blame.
  [[nodiscard]] std::string describe(std::uint64_t line, std::string const& what) const;

  // Rank 0 tells of the first few skipped lines and of each notice once, and keeps all those lines in
  // `rejected`, if there is one. `skipped` is their number in all ranks' pieces.
  void tell_of_lines(Piece const& piece, std::uint64_t skipped, RejectedLines* rejected);
  // Local, once before tell_of_times: times are to be held against this window.
  void watch_clock(Window const& window, double clock) {
    clock_watch_.emplace(window, group_.is_root() ? clock : kNoClock);
  }
  [[nodiscard]] bool watches_clock() const { return clock_watch_.has_value(); }
  // About the piece's changes, which come after `base`.
  void tell_of_times(Piece const& piece, Position base);

 private:
  Group& group_;
  std::string source_;
  Publisher& publisher_;
  std::uint64_t lines_before_ = 0;
  std::uint64_t skipped_ = 0;  // so far, over all ranks
  std::set<std::string> told_;
  std::optional<ClockWatch> clock_watch_;
};

}  // namespace freshet
