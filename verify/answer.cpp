#include "verify/answer.hpp"

#include <algorithm>

#include "verify/reading.hpp"
#include "verify/scope.hpp"

namespace freshet::verify {
namespace {

// The vertices of a result's graph: those that it names, in order, then those that it must have.
// Any other can be left out, since it would only bring edges that the result does not show.
class Roll {
 public:
  Roll(Claim const& claim, History const& history, Scope const& scope)
      : claim_(claim), history_(history), scope_(scope), enrolled_(scope.may.size()) {}

  // False if it was there already.
  bool add(std::string const& name) {
    Vertex const v = history_.find(name);
    if (v >= scope_.may.size()) refuse("there is no vertex {} at position {}", name, claim_.last);
    if (!scope_.may[v]) refuse("{} is not among the vertices that were picked", name);
    return add(v);
  }

  void add_ends(Rows const& edges) {
    for (auto const& row : edges.cells) {
      add(row[0]);
      add(row[1]);
    }
  }

  void add_all(std::vector<bool> const& wanted) {
    for (Vertex v = 0; v < wanted.size(); ++v) {
      if (wanted[v]) add(v);
    }
  }

  [[nodiscard]] std::vector<Vertex> const& vertices() const { return vertices_; }

 private:
  bool add(Vertex v) {
    if (enrolled_[v]) return false;
    enrolled_[v] = true;
    vertices_.push_back(v);
    return true;
  }

  Claim const& claim_;
  History const& history_;
  Scope const& scope_;
  std::vector<bool> enrolled_;
  std::vector<Vertex> vertices_;
};

bool is_cut(Claim const& claim) {
  auto const* top = find_fact<std::int64_t>(claim, "top");
  if (!top) return false;
  auto const rows = std::ssize(claim.rows.cells);
  if (rows > *top) refuse("there are {} rows, in spite of top={}", rows, *top);
  return rows == *top;
}

}  // namespace

bool has_weights(Rows const& edges) {
  bool const weighted = edges.header.size() > 2;
  require_columns(edges, weighted ? "source,target,weight" : "source,target");
  return weighted;
}

Answer::Answer(Claim const& claim, RowsAre rows_are, History const& history)
    : claim_(claim), history_(history), allowed_(history.allowed(claim.first, claim.last)) {
  Scope const scope = scope_of(claim, history, allowed_);
  check_copy_size(claim, scope, allowed_);
  bool const weighted_witness = claim.witness && has_weights(*claim.witness);

  Roll roll(claim, history, scope);
  if (rows_are == RowsAre::edges || rows_are == RowsAre::one_pair) {
    roll.add_ends(claim.rows);
  } else {
    for (auto const& row : claim.rows.cells) {
      if (!roll.add(row[0])) refuse("{} has two rows", row[0]);
    }
  }
  if (claim.witness) roll.add_ends(*claim.witness);
  roll.add_all(scope.must);
  auto const* member = find_fact<std::string>(claim, "community");
  if (member && !roll.vertices().empty()) roll.add(*member);

  cut_ = is_cut(claim) && rows_are != RowsAre::one_pair;
  if (rows_are != RowsAre::edges && rows() == std::count(scope.may.begin(), scope.may.end(), true))
    cut_ = false;
  if (cut_ && scope.must != scope.may) give_up("top= left out rows, so the vertices are not known");
  if (rows_are == RowsAre::one_pair && !claim.witness) {
    if (scope.chosen_by_edges && scope.must != scope.may) {
      give_up("the vertices that were picked are not known without witness=true");
    }
    roll.add_all(scope.may);
  }

  needs_edges_ = history.drops_isolated() && scope.is_whole && rows_are != RowsAre::one_pair;
  numbers_ = induce(allowed_, roll.vertices());
  if (rows_are == RowsAre::all_vertices && !cut_ && rows() < allowed_.steady.size()) {
    refuse("{} has no row", name(rows()));
  }
  if (claim.witness) {
    std::vector<Edge> edges = edges_in(*claim.witness);
    require_allowed(edges, weighted_witness || claim.kind == "sssp", allowed_, "the witness");
    allowed_.steady.edges = std::move(edges);
    allowed_.doubts.clear();
  }
}

Vertex Answer::find(std::string const& name) const {
  Vertex const v = history_.find(name);
  return v < numbers_.size() ? numbers_[v] : kNobody;
}

std::vector<Vertex> Answer::find_all(std::vector<std::string> const& names) const {
  std::vector<Vertex> found;
  for (Vertex const v : history_.find_all(names)) {
    if (v < numbers_.size() && numbers_[v] != kNobody) found.push_back(numbers_[v]);
  }
  return found;
}

double Answer::number(Vertex row, int column) const { return finite_number(text(row, column)); }

std::vector<Edge> Answer::edges_in(Rows const& rows) const {
  std::vector<Edge> edges;
  edges.reserve(rows.cells.size());
  for (auto const& row : rows.cells) {
    edges.push_back(
        {find(row[0]), find(row[1]), row.size() > 2 && rows.header[2] != "time" ? finite_number(row[2]) : 1});
  }
  return edges;
}

}  // namespace freshet::verify
