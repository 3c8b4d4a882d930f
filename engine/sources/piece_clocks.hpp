// The stream's clock at the positions of the latest piece. Each rank knows those of the part that it read.
#pragma once

#include <freshet/group.hpp>

#include "partition/change.hpp"

namespace freshet {

class PieceClocks {
 public:
  PieceClocks(Group& group, Instant start) : group_(group) { this->start(start); }

  // Local. Before all ranks' parts.
  void start(Instant before);
  // Local. This rank's part has `size` changes after `base`, of which `times` are the last, unless there are
  // none. `clock` is that before those.
  void take(Position base, std::size_t size, std::vector<double> const& times, double clock);
  // Local. The clock before each of the last `count` changes.
  void list(std::size_t count, std::vector<double>& clocks) const;
  [[nodiscard]] Instant before() const { return before_; }

  // At a position within the piece, or just before it.
  double at(Position position);
  // The same. Further positions, `stride` apart, then cost no message.
  double at(Position position, std::uint64_t stride);
  // The piece's start, and each position at which the clock rose.
  std::vector<Instant> rises();

 private:
  [[nodiscard]] double after(std::size_t changes) const {
    return clocks_[std::min(changes, clocks_.size() - 1)];
  }

  Group& group_;
  Instant before_;
  Position base_{};
  std::size_t size_ = 0;
  std::vector<double> clocks_;   // after 0, 1, ... of this rank's changes; only the first if none has a time
  std::vector<Instant> shared_;  // in order
};

}  // namespace freshet
