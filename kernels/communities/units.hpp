// Weights as whole numbers, so that modularity's totals still do not drift.
//
// The unit is about 2^-56 of the total weight at a fresh start. An edge has at least one, and u→v and v→u add
// up.
#pragma once

#include "kernels/graph/graphs.hpp"

namespace freshet::communities {

// Of the edges of a row. Without weights, each has one.
struct RowUnits {
  std::span<std::int64_t const> units;

  std::int64_t operator[](std::size_t at) const { return units.empty() ? 1 : units[at]; }
};

class Units {
 public:
  struct Change {
    Owned row;
    Vertex neighbour;
    std::int64_t gain;
  };

  // Collective.
  explicit Units(Round& round);
  // Collective. Takes in the round's revisions. False if so much weight has changed that a fresh start is
  // due.
  bool update();

  [[nodiscard]] std::span<Change const> changes() const { return changes_; }
  [[nodiscard]] std::int64_t degree(Owned v) const { return degrees_[v]; }
  [[nodiscard]] std::int64_t halves() const { return halves_; }  // their units, over all ranks
  [[nodiscard]] bool are_all_zero() const { return are_all_zero_; }

  // With direction ignored. A neighbour may come twice.
  std::pair<Neighbours, RowUnits> row(Worker worker, Owned v) const;

 private:
  struct Buffer {
    std::vector<Vertex> neighbours;
    std::vector<std::int64_t> units;
  };

  [[nodiscard]] std::int64_t units_of(double weight) const;

  Round& round_;
  int shift_ = 0;
  double allowance_ = 0;  // the weight that may yet change
  bool are_all_zero_ = false;
  PerVertex<std::int64_t> degrees_;
  std::int64_t halves_ = 0;
  std::vector<Change> changes_;
  mutable PerWorker<Buffer> buffers_;
};

}  // namespace freshet::communities
