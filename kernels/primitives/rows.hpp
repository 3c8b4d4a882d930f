// How a worker reads rows. A kernel written on this runs alike on the live graph, on the graph of one
// position, and on a copy; which of them it is decides what the result may claim.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/primitives/array.hpp"

namespace freshet {

// Valid until the next call on the same Rows.
using Neighbours = std::span<Vertex const>;

struct WeightedNeighbours {
  Neighbours vertices;
  std::span<double const> weights;  // empty if all weigh 1

  [[nodiscard]] double weight(std::size_t at) const { return weights.empty() ? 1 : weights[at]; }
};

struct RowSum {
  // However long the row, a total of values that are not negative is off by at most this many roundings.
  static constexpr int kRoundings = 20;

  double total = 0;
  std::uint32_t terms = 0;
};

// Rows hold only the vertices of the round's cover, each at most once, in no order.
class Rows {
 public:
  explicit Rows(bool directed) : directed_(directed) {}
  virtual ~Rows() = default;

  virtual Neighbours row(Owned v, Side side) = 0;
  // On the live graph only a hint, for guesses and choices of method. Elsewhere exact.
  virtual std::uint32_t degree(Owned v, Side side) = 0;
  // For choices of method, where an exact degree could cost a walk through the log.
  virtual std::uint32_t rough_degree(Owned v, Side side) { return degree(v, side); }
  // A hint that this row is next but a few.
  virtual void prefetch(Owned /*v*/, Side /*side*/) {}

  // Shortcuts for what could be done with row(). The arrays span the round's cover.
  virtual RowSum sum(Owned v, Side side, PerVertex<double> const& values);
  virtual std::optional<Vertex> first_marked(Owned v, Side side, PerVertex<bool> const& marked);
  virtual bool contains(Owned v, Side side, Vertex neighbour);
  // A hint: how many later changes each contains() on this vertex has to go through.
  virtual std::size_t backlog(Owned /*v*/) { return 0; }

  // With direction ignored: u→v and v→u are one edge.
  Neighbours adjacent(Owned v);
  bool is_adjacent(Owned v, Vertex neighbour) {
    return contains(v, Side::out, neighbour) || (directed_ && contains(v, Side::in, neighbour));
  }

  void set_cover(Cover cover) { cover_ = cover; }

 protected:
  [[nodiscard]] Cover cover() const { return cover_; }
  [[nodiscard]] bool directed() const { return directed_; }
  // All false between calls.
  PerVertex<bool>& marks() {
    marks_.grow(cover_);
    return marks_;
  }

 private:
  bool directed_;
  Cover cover_;
  PerVertex<bool> marks_;
  std::vector<Vertex> adjacent_;
};

}  // namespace freshet
