// One source, read by all ranks together: its changes numbered, and delivered to their owners.
#pragma once

#include <set>
#include <string>

#include "comm/router.hpp"
#include "engine/publisher.hpp"
#include "engine/shared_source.hpp"

namespace freshet {

// What carries over from one source to the next.
struct FeedState {
  Position position{};  // of the last change delivered
  double clock = kNoClock;
  std::uint64_t bad_lines = 0;
  double parse_seconds = 0;
  double route_seconds = 0;
};

class Feed {
 public:
  struct Rules {
    bool skip_bad_lines = false;
    bool timed = false;  // keeps the clock
    Position limit{~std::uint64_t{0}};
  };
  // Some changes for this rank. Their positions are `base` + index + 1.
  using Take = FunctionRef<void(ChangeBlock const& block, Position base)>;

  Feed(Group& group, SharedSource const& source, Rules const& rules, FeedState& state, Publisher& publisher);

  [[nodiscard]] bool is_over() const { return over_; }

  // Reads a piece on every rank, and hands on what is for this one, in stream order. A fault that ends
  // the run throws Error, with the file, line and cause, in the call after the changes before it.
  void next(Take take);

  // The clock at a position that the last next() delivered.
  double clock_at(Position position);

 private:
  struct Report;

  void cut_at_fault();
  void cut(std::uint64_t changes);
  [[nodiscard]] Report report_on_piece() const;
  [[nodiscard]] std::string describe(Fault const& fault, std::uint64_t lines_before) const;
  void share_notices(std::uint64_t lines_before);
  void stamp_clocks(double clock);

  Group& group_;
  SharedSource const& source_;
  Rules rules_;
  FeedState& state_;
  Publisher& publisher_;
  Router router_;
  Piece piece_;
  std::optional<Fault> stop_;  // the fault in this rank's piece that ends the run
  std::string failure_;        // its message, if no other fault and no limit comes before it
  bool failing_ = false;
  bool over_ = false;
  std::uint64_t lines_ = 0;
  std::uint64_t records_ = 0;
  std::uint64_t skipped_ = 0;
  std::set<std::string> noticed_;
  Position base_{};                 // of this rank's piece
  std::vector<double> clocks_;      // after each of its changes
  double clock_before_ = kNoClock;  // before all ranks' pieces
};

}  // namespace freshet
