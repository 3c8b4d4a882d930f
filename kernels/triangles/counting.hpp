// What counting from scratch and recounting around changes share.
#pragma once

#include "kernels/graph/simple_graph.hpp"
#include "kernels/graph/sparse_shares.hpp"
#include "kernels/triangles/row_exchange.hpp"

namespace freshet::triangles {

// Counts are in sixths, so that two or three changed edges can share a triangle.
inline constexpr int kWhole = 6;
using Credits = SparseShares<std::int64_t>;

// Orders vertices by the sizes of their rows, alike on every rank that knows both.
inline bool is_below(Round const& round, PerVertex<std::uint32_t> const& sizes, Vertex u, Vertex v) {
  if (sizes[u] == sizes[v]) [[unlikely]] {
    return round.id(u) < round.id(v);
  }
  return sizes[u] < sizes[v];
}

struct Counting {
  explicit Counting(Round& given) : round(given), graph(given), exchange(given), credits(given) {}

  Round& round;
  SimpleGraph graph;
  RowExchange exchange;
  Credits credits;  // the triangles found at each vertex, until they are collected
};

// Collective. The triangles at each owned vertex.
PerVertex<std::int64_t> count_all(Counting& counting);

// Credits the triangles that a round's changes made, and debits those that they broke.
class Recount {
 public:
  explicit Recount(Counting& counting) : counting_(counting), scratch_(counting.round.team().size()) {}

  // Collective.
  void run(std::span<ChangedRow const> changed);

 private:
  // A changed edge, at the owner of its upper end.
  struct Edge {
    Owned upper;
    int sign;
    SentRow const* lower;  // without its row, if it is owned here
  };
  struct Scratch {
    RowLookup lookup;
    PerVertex<std::int8_t> signs;  // of the upper end's changes; otherwise 0
    std::vector<Vertex> row;
  };

  void measure_rows();
  void take(std::span<SentRow const> lower_ends);
  void close_at(Worker worker, std::span<Edge const> edges);

  Counting& counting_;
  PerWorker<Scratch> scratch_;
  std::span<ChangedRow const> changed_;
  PerVertex<std::uint32_t> sizes_;  // at the ends of changed edges: the neighbours, lost ones included
};

}  // namespace freshet::triangles
