// Answers many questions about one vertex's neighbours: by looking each up in its rows, or, where that
// would cost more, by marking them all first.
#pragma once

#include <freshet/round.hpp>

#include "partition/readers/exact_rows.hpp"

namespace freshet {

class RowLookup {
 public:
  // Turns to `v`. Its `degree` and the number of `questions` to come only choose the method.
  void open(Round const& round, ExactRows& rows, Owned v, std::size_t degree, std::size_t questions) {
    constexpr std::size_t kMarksPerLookup = 12;
    for (Vertex const u : marked_) sides_[u] = 0;
    marked_.clear();
    sides_.grow(round.cover());
    v_ = v;
    directed_ = round.directed();
    rows_ = &rows;
    if (questions * kMarksPerLookup * (1 + rows.backlog(v)) < degree) return;
    rows_ = nullptr;
    mark(rows.row(v, Side::out), Side::out);
    if (round.directed()) mark(rows.row(v, Side::in), Side::in);
  }

  // With direction ignored.
  [[nodiscard]] bool is_adjacent(Vertex u) const {
    return rows_ == nullptr ? sides_[u] != 0 : contains(Side::out, u) || (directed_ && contains(Side::in, u));
  }
  [[nodiscard]] bool contains(Side side, Vertex u) const {
    return rows_ != nullptr ? rows_->contains(v_, side, u) : (sides_[u] & bit(side)) != 0;
  }

 private:
  static std::uint8_t bit(Side side) { return side == Side::out ? 1 : 2; }

  void mark(Neighbours row, Side side) {
    marked_.insert(marked_.end(), row.begin(), row.end());
    std::uint8_t* const sides = &sides_[Vertex{0}];
    for (Vertex const u : row) sides[u.index] |= bit(side);
  }

  Owned v_{};
  bool directed_ = false;
  ExactRows* rows_ = nullptr;  // null if the neighbours are marked
  PerVertex<std::uint8_t> sides_;
  std::vector<Vertex> marked_;
};

}  // namespace freshet
