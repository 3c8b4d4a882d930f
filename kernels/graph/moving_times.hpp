// The times of each edge's insertions, at any position of a tracker's round.
#pragma once

#include "kernels/graph/insertion_times.hpp"

namespace freshet {

// No method is collective.
class MovingTimes {
 public:
  // The earliest time from `bound` on, or else the latest up to it.
  struct Wish {
    double bound;
    bool is_earliest;
  };

  // Reads them as they are at the round's position.
  void load(Round& round) { lasting_.load(round); }
  // Before and after a later round.
  void open(std::span<Revision const> revisions);
  void close(std::span<Revision const> revisions);

  // ---- For any worker. An edge without a time meets any wish, with kNoTime.

  // Of a half that the round has not changed.
  [[nodiscard]] std::optional<double> pick(Owned v, Side side, ValuedHalf const& half, Wish wish) const {
    return half.values.time == kNoTime ? kNoTime : pick(lasting_.of(v, side, half), wish);
  }
  // Of one that it has, and whose latest time at `position` is `latest`.
  [[nodiscard]] std::optional<double> pick(ChangedEdge edge, Position position, double latest,
                                           Wish wish) const;

 private:
  using Key = std::tuple<Owned, Side, Vertex, double>;
  // A time that comes or leaves within the round is there from one position, and until another.
  struct Stay {
    Key key;
    Position from;
    Position until;
  };

  static Key key_of(LoggedHalf const& half, double time) {
    return {half.row, half.side, half.neighbour, time};
  }
  static std::optional<double> pick(InsertionTimes::Times times, Wish wish);

  InsertionTimes lasting_;   // through the round
  std::vector<Stay> stays_;  // by key
};

}  // namespace freshet
