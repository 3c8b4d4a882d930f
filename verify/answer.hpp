// A claim in numbers, together with the graphs that it may be about.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <freshet/verify.hpp>

#include "verify/graph.hpp"

namespace freshet::verify {

// What the rows of an analysis stand for.
enum class RowsAre {
  all_vertices,
  some_vertices,  // those that the others have no bearing on: the reached ones
  edges,
  one_pair,
};

// Where a row is a vertex, row i is vertex i; the vertices without a row follow.
class Answer {
 public:
  // Refuses malformed rows, rows for the wrong vertices, and a witness that first..last does not allow.
  Answer(Claim const& claim, RowsAre rows_are, History const& history);

  [[nodiscard]] Claim const& claim() const { return claim_; }
  [[nodiscard]] History const& history() const { return history_; }
  // Only the witness, if there is one.
  [[nodiscard]] Allowed const& allowed() const { return allowed_; }
  [[nodiscard]] Vertex rows() const { return static_cast<Vertex>(claim_.rows.cells.size()); }
  // Whether top= may have left rows out.
  [[nodiscard]] bool cut() const { return cut_; }

  // Whether its graph can have no isolated vertex.
  [[nodiscard]] bool needs_edges() const { return needs_edges_; }

  [[nodiscard]] std::string_view name(Vertex v) const { return allowed_.steady.names[v]; }
  [[nodiscard]] Vertex find(std::string const& name) const;  // or kNobody
  // Those of its graph that have these names, or are in these subnets.
  [[nodiscard]] std::vector<Vertex> find_all(std::vector<std::string> const& names) const;
  [[nodiscard]] std::string const& text(Vertex row, int column) const {
    return claim_.rows.cells[row][column];
  }
  [[nodiscard]] double number(Vertex row, int column) const;
  // The first two columns as edges, and the third as their weights.
  [[nodiscard]] std::vector<Edge> edges_in(Rows const& rows) const;

 private:
  Claim const& claim_;
  History const& history_;
  Allowed allowed_;
  std::vector<Vertex> numbers_;  // by the history's numbers
  bool cut_ = false;
  bool needs_edges_ = false;
};

// Whether a list of edges has a column of weights. Refuses any other columns.
bool has_weights(Rows const& edges);

}  // namespace freshet::verify
