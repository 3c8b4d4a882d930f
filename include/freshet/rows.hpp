// How a worker reads rows. A kernel written on this runs alike on the live graph, on the graph of one
// position, and on a copy; which of them it is decides what the result may claim.
#pragma once

#include <array>
#include <span>
#include <vector>

#include <freshet/array.hpp>

namespace freshet {

// The other ends of the edges in a row. It is valid until the next call on the Rows that gave it.
using Neighbours = std::span<Vertex const>;

struct WeightedNeighbours {
  Neighbours vertices;
  std::span<double const> weights;  // empty if all weigh 1

  [[nodiscard]] constexpr double weight(std::size_t at) const { return weights.empty() ? 1 : weights[at]; }
};

struct RowSum {
  // However long the row, a total of values that are not negative is off by at most this many roundings.
  static constexpr int kRoundings = 20;

  double total = 0;
  std::uint32_t terms = 0;
};

// One worker's reader. A vertex has a row of the edges that leave it (Side::out) and a row of those that
// enter it (Side::in), which in an undirected graph are the same. A row holds only vertices of the round's
// cover, each at most once, in no order.
class Rows {
 public:
  explicit Rows(bool directed) : directed_(directed) {}
  virtual ~Rows() = default;

  virtual Neighbours row(Owned v, Side side) = 0;
  // The row's length. On the live graph that is only a hint, for guesses and choices of method.
  virtual std::uint32_t degree(Owned v, Side side) = 0;
  // The sum of the neighbours' values, which must span the round's cover. It is faster than a loop over
  // row().
  virtual RowSum sum(Owned v, Side side, VertexSpan<double> values);
  virtual bool contains(Owned v, Side side, Vertex neighbour);
  // The neighbours with direction ignored, so that u→v and v→u are one edge.
  Neighbours adjacent(Owned v);

  // For Freshet itself, when a round begins.
  void set_cover(Cover cover) { cover_ = cover; }

 protected:
  [[nodiscard]] Cover cover() const { return cover_; }
  [[nodiscard]] bool directed() const { return directed_; }
  // A flag for each vertex, to find repeats with. Whoever sets one clears it before returning.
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

// Rows that do not change, in compressed sparse row form.
struct Csr {
  Array<std::size_t> offsets;  // one for each owned vertex, and one more
  Array<Vertex> neighbours;
  Array<double> weights;  // empty in a run without weights

  // Where the neighbours of `v` lie, for the kernel that fills them in.
  [[nodiscard]] std::span<Vertex> slice(Owned v) const {
    return neighbours.slice(offsets[v.index], offsets[v.index + 1]);
  }
  [[nodiscard]] WeightedNeighbours row(Owned v) const {
    std::size_t const from = offsets[v.index];
    std::size_t const to = offsets[v.index + 1];
    return {neighbours.slice(from, to), weights.size() > 0 ? weights.slice(from, to) : std::span<double>()};
  }
};

// One rank's part of a subgraph that no longer changes. It keeps the store's indices, so the round's halo
// serves it too. Both halves of each edge are in it.
struct Copy {
  bool directed = false;
  PerVertex<bool> picked;     // the subgraph's vertices; the rows of the others are empty
  std::array<Csr, 2> sides;   // an undirected copy has only the first
  std::int64_t vertices = 0;  // over all ranks
  std::int64_t edges = 0;
  // Only if times were asked for: the edges once more, each on one rank.
  struct TimedEdge {
    Owned source;
    Vertex target;
    double weight;
    double time;
  };
  std::vector<TimedEdge> timed{};

  [[nodiscard]] Csr const& rows(Side side) const { return sides[directed && side == Side::in ? 1 : 0]; }
};

// Lets the validity lab and the tests act between a kernel's reads of the live graph.
class Probe {
 public:
  enum class Moment {
    before_row,  // nothing of the row has been read
    within_row,  // the reader holds the row's array, and has not scanned it
    after_row,   // it has, and has not yet looked at the log
    degree,      // before a row's count of halves is read
  };

  virtual ~Probe() = default;
  // Called on the reading thread.
  virtual void at(Moment moment, Owned v, Side side) = 0;
  // Before the round reads how far the writer has come, or whether it has met a weight.
  virtual void before_progress() {}
};

}  // namespace freshet
