// Recounts around a round's changes. For each changed edge, the lower end's row is looked up in the upper
// end's, at a cost near the lesser degree.
//
// Let x, y, z be 1 or 0 for the three edges of a triple as they are now, and dx, dy, dz their changes. The
// triple gained xyz - (x - dx)(y - dy)(z - dz) triangles. That is the sum, over its three edges in turn, of
//
//     dx · (y · (6z - 3dz) + dy · (2dz - 3z)) / 6.
//
// So each changed edge adds its term wherever it is owned, in any order, however many others changed.
#include <freshet/executor.hpp>

#include "kernels/graph/readers.hpp"
#include "kernels/triangles/counting.hpp"

namespace freshet::triangles {
namespace {

// Calls `visit(neighbour, sign)`.
template <class Row, class Visit>
void for_each_change(Row const& row, Visit const& visit) {
  for (Vertex const v : row.gained) visit(v, 1);
  for (Vertex const v : row.lost) visit(v, -1);
}

}  // namespace

void Recount::run(std::span<ChangedRow const> changed) {
  Round& round = counting_.round;
  changed_ = changed;
  counting_.credits.grow();
  scratch_.for_each([&](Scratch& scratch) { scratch.signs.grow(round.cover()); });
  measure_rows();

  std::vector<SentRow> own;
  own.reserve(changed.size());
  for (ChangedRow const& row : changed) own.push_back({row.vertex, {}, row.gained, row.lost});
  take(own);

  auto const pack = [&](std::size_t index) {
    SentRow sent = own[index];
    for_each_change(sent, [&](Vertex u, int /*sign*/) {
      if (!u.is_ghost() || !is_below(round, sizes_, sent.vertex, u)) return;
      if (sent.row.empty()) sent.row = round.rows().adjacent(sent.vertex.owned());
      counting_.exchange.send(sent, u);
    });
  };
  counting_.exchange.run(own.size(), pack, [&](std::span<SentRow const> arrivals) { take(arrivals); });
}

void Recount::measure_rows() {
  std::vector<Vertex> ghosts;
  std::vector<VertexId> ids;
  sizes_.grow(counting_.round.cover());
  for (ChangedRow const& row : changed_) {
    sizes_[row.vertex] = counting_.graph.degrees()[row.vertex] + static_cast<std::uint32_t>(row.lost.size());
    for_each_change(row, [&](Vertex v, int /*sign*/) {
      if (!v.is_ghost()) return;
      ghosts.push_back(v);
      ids.push_back(counting_.round.id(v));
    });
  }
  auto const sizes = ask_owners(counting_.round.group(), ids, [&](Owned v) { return sizes_[v]; });
  for (std::size_t i = 0; i < ghosts.size(); ++i) sizes_[ghosts[i]] = sizes[i];
}

// Settles the changed edges that lead from these vertices up to one that is owned here.
void Recount::take(std::span<SentRow const> lower_ends) {
  std::vector<Edge> edges;
  for (SentRow const& lower : lower_ends) {
    for_each_change(lower, [&](Vertex u, int sign) {
      if (!u.is_ghost() && is_below(counting_.round, sizes_, lower.vertex, u))
        edges.push_back({u.owned(), sign, &lower});
    });
  }
  std::ranges::sort(edges, {}, &Edge::upper);
  std::vector<Owned> uppers;
  for (Edge const& edge : edges) {
    if (uppers.empty() || uppers.back() != edge.upper) uppers.push_back(edge.upper);
  }
  Executor const exec(counting_.round.team());
  exec.for_each("triangles::recount", in_chunks(list_of(uppers)), [&](Owned u) {
    close_at(exec.worker(), {std::ranges::lower_bound(edges, u, {}, &Edge::upper),
                             std::ranges::upper_bound(edges, u, {}, &Edge::upper)});
  });
}

// For edges with one upper end u. In the formula x is u-v, y is v-w and z is u-w.
void Recount::close_at(Worker worker, std::span<Edge const> edges) {
  ExactRows& rows = counting_.round.readers().exact(worker);
  Scratch& scratch = scratch_[worker];
  Credits::Part& part = counting_.credits.of(worker);
  Owned const u = edges.front().upper;
  ChangedRow const& at_u = *std::ranges::lower_bound(changed_, u, {}, &ChangedRow::vertex);
  std::size_t questions = 0;
  for (Edge const& edge : edges) questions += sizes_[edge.lower->vertex];
  scratch.lookup.open(counting_.round, rows, u, sizes_[u], questions);
  for_each_change(at_u, [&](Vertex w, int sign) { scratch.signs[w] = static_cast<std::int8_t>(sign); });

  auto const z = [&](Vertex w) { return static_cast<int>(scratch.lookup.is_adjacent(w)); };
  PerVertex<std::int8_t> const& dz = scratch.signs;
  for (Edge const& edge : edges) {
    SentRow v = *edge.lower;
    if (!v.vertex.is_ghost()) {
      Neighbours const row = rows.adjacent(v.vertex.owned());
      scratch.row.assign(row.begin(), row.end());  // a lookup is another call on `rows`
      v.row = scratch.row;
    }
    std::int64_t total = 0;
    auto const credit = [&](Vertex w, std::int64_t sixths) {
      if (sixths == 0) return;
      part.add(w, edge.sign * sixths);
      total += edge.sign * sixths;
    };
    for (Vertex const w : v.row) credit(w, 6 * z(w) - 3 * dz[w]);
    for_each_change(v, [&](Vertex w, std::int64_t dy) { credit(w, dy * (2 * dz[w] - 3 * z(w))); });
    part.add(u, total);
    part.add(v.vertex, total);
  }
  for_each_change(at_u, [&](Vertex w, int /*sign*/) { scratch.signs[w] = 0; });
}

}  // namespace freshet::triangles
