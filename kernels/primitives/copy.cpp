// Valid because each edge is decided once, at its primary half, and the other half is made from that.
#include "kernels/primitives/copy.hpp"

#include <numeric>

#include "kernels/primitives/round.hpp"

namespace freshet {
namespace {

// Edges as they were decided, or the other halves that they give.
struct Halves {
  struct Ends {
    Owned row;
    Vertex neighbour;
  };
  std::vector<Ends> ends;
  std::vector<double> weights;  // empty, or one for each

  [[nodiscard]] double weight(std::size_t at) const { return weights.empty() ? 1 : weights[at]; }
};

// An edge to a ghost is kept only if the ghost's owner knows this end too. If it does not, the edge
// came after `first`, and may be left out.
std::vector<Halves> decide_edges(Round& round, PerVertex<bool> const& picked, bool weighted) {
  Halo const& halo = round.halo();
  PerWorker<Halves> kept(round.team().size());
  PerWorker<std::vector<std::int32_t>> mirrored(round.team().size());  // by rank: the last row mirrored there
  mirrored.for_each([&](auto& rows) { rows.assign(round.group().size(), -1); });
  round.for_rows("copy::decide", [&](Worker worker, Rows& /*rows*/, Owned u) {
    if (!picked[u]) return;
    std::vector<std::int32_t>& known = mirrored[worker];
    halo.for_each_mirror(u, [&](Halo::Mirror mirror) { known[number(mirror.rank)] = u.index; });
    WeightedNeighbours const row = round.live_rows(worker).primary(u, weighted);
    for (std::size_t i = 0; i < row.vertices.size(); ++i) {
      Vertex const v = row.vertices[i];
      if (!picked[v] || (v.is_ghost() && known[number(halo.id(v).owner)] != u.index)) continue;
      kept[worker].ends.push_back({u, v});
      if (weighted) kept[worker].weights.push_back(row.weight(i));
    }
  });
  std::vector<Halves> all;
  kept.for_each([&](Halves& halves) { all.push_back(std::move(halves)); });
  return all;
}

// Returns the other halves that belong to this rank, of the edges that other ranks decided.
std::vector<Halves> send_other_halves(Round& round, std::vector<Halves> const& edges, bool weighted) {
  Group& group = round.group();
  Mail<Halves::Ends> ends(group.size());
  Mail<double> weights(group.size());
  PerRank<Vertex> known_as(group.size());
  for (Halves const& some : edges) {
    for (std::size_t i = 0; i < some.ends.size() && group.size() > 1; ++i) {
      auto const [u, v] = some.ends[i];
      if (i == 0 || some.ends[i - 1].row != u) {
        round.halo().for_each_mirror(u, [&](Halo::Mirror mirror) { known_as[mirror.rank] = mirror.ghost; });
      }
      if (!v.is_ghost()) continue;
      VertexId const other = round.id(v);
      ends.post(other.owner, {other.index, known_as[other.owner]});
      if (weighted) weights.post(other.owner, some.weights[i]);
    }
  }
  group.exchange(ends);
  group.exchange(weights);
  std::vector<Halves> received;
  for (Rank const from : group.ranks()) received.push_back({std::move(ends.in[from]), std::move(weights.in[from])});
  return received;
}

// `for_each_half` is called twice, and gives each half to its argument as (row, neighbour, weight).
template <class ForEachHalf>
Csr build_csr(std::int32_t rows, bool weighted, ForEachHalf const& for_each_half) {
  Csr csr{Array<std::size_t>(rows + 2)};
  std::size_t* const offsets = csr.offsets.data();
  for_each_half([&](Owned row, Vertex /*neighbour*/, double /*weight*/) { ++offsets[row.index + 2]; });
  std::partial_sum(offsets, offsets + rows + 2, offsets);
  csr.neighbours = Array<Vertex>(offsets[rows + 1]);
  if (weighted) csr.weights = Array<double>(offsets[rows + 1]);
  for_each_half([&](Owned row, Vertex neighbour, double weight) {
    std::size_t const at = offsets[row.index + 1]++;
    csr.neighbours[at] = neighbour;
    if (weighted) csr.weights[at] = weight;
  });
  return csr;
}

template <class Visit>
void visit_all(std::vector<Halves> const& lists, Visit const& visit) {
  for (Halves const& some : lists) {
    for (std::size_t i = 0; i < some.ends.size(); ++i) visit(some.ends[i].row, some.ends[i].neighbour, some.weight(i));
  }
}

}  // namespace

Copy take_copy(Round& round, PerVertex<bool> picked) {
  Group& group = round.group();
  round.halo().fill_ghosts(picked);
  bool weighted = false;
  std::vector<Halves> edges;
  // The run's first weight may come in mid-pass, and then what was read as 1 may never have been.
  for (bool read = false; weighted != round.has_weights() || !read; read = true) {
    weighted = round.has_weights();
    edges = decide_edges(round, picked, weighted);
  }
  round.close();
  std::vector<Halves> const received = send_other_halves(round, edges, weighted);

  auto const decided_halves = [&](auto const& visit) { visit_all(edges, visit); };
  auto const other_halves = [&](auto const& visit) {
    visit_all(edges, [&](Owned u, Vertex v, double weight) {
      if (!v.is_ghost()) visit(v.owned(), u, weight);
    });
    visit_all(received, visit);
  };
  Copy copy{round.directed(), std::move(picked)};
  std::int32_t const rows = round.cover().owned;
  if (copy.directed) {
    copy.sides = {build_csr(rows, weighted, decided_halves), build_csr(rows, weighted, other_halves)};
  } else {
    copy.sides[0] = build_csr(rows, weighted, [&](auto const& visit) {
      decided_halves(visit);
      other_halves(visit);
    });
  }

  for (Owned const v : round.owned()) copy.vertices += static_cast<int>(copy.picked[v]);
  for (Halves const& some : edges) copy.edges += std::ssize(some.ends);
  copy.vertices = group.sum(copy.vertices);
  copy.edges = group.sum(copy.edges);
  return copy;
}

}  // namespace freshet
