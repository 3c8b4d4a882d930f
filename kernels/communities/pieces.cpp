// A community can come apart when a vertex that held it together moves. Each rank joins the ends of its edges
// within communities by union-find. Then the sets pass their leaders on through their ghosts, and the leader
// with the highest degree wins, since it is the least likely to move. Ties go by a hash, so that even along a
// path a set changes its leader only a few times.
#include "kernels/communities/pieces.hpp"

#include "base/runs.hpp"
#include "kernels/graph/graphs.hpp"
#include "kernels/graph/union_find.hpp"

namespace freshet::communities {
namespace {

struct Leader {
  VertexId id{};
  std::int64_t degree = -1;

  [[nodiscard]] bool beats(Leader const& other) const {
    return std::pair(degree, hash_of(id)) > std::pair(other.degree, hash_of(other.id));
  }
};

}  // namespace

Pieces find_pieces(Partition const& partition) {
  Round& round = partition.round();
  Pieces pieces{PerVertex<VertexId>(round.cover())};
  Executor const exec(round.team());
  IndexRange<Owned> const owned = owned_in(round.cover());
  UnionFind const union_find(exec, round.cover());
  auto const sets = union_find.view();
  PerWorker<std::int64_t> inside(exec.workers());
  partition.for_rows("communities::pieces", owned,
                     [&](Worker worker, Owned u, Neighbours row, RowUnits units) {
                       Vertex root = sets.find(u);
                       for (std::size_t i = 0; i < row.size(); ++i) {
                         Vertex const v = row[i];
                         if (partition.of(v) != partition.of(u)) continue;
                         inside[worker] += units[i];
                         if (v.index < u.index && sets.parent(v) != root) root = sets.join(root, v);
                       }
                     });
  inside.for_each([&](std::int64_t halves) { pieces.inside += halves; });

  auto const as_leader = [&](Owned v) { return Leader{round.id(v), partition.degree(v)}; };
  auto const root_of = [&](Vertex v) { return sets.find(v); };
  PerVertex<Leader> const best({round.cover().owned, 0});  // at the roots
  exec.for_each("communities::elect", owned, [&](Owned v) {
    sets.propose(v, [&](Owned a, Owned b) { return as_leader(a).beats(as_leader(b)); });
  });
  exec.for_each("communities::leaders", owned, [&](Owned v) { best[v] = as_leader(sets.leader(v)); });
  std::vector<Vertex> ghosts = exec.select("communities::ghosts", ghosts_in(round.cover()),
                                           [&](Vertex v) { return !root_of(v).is_ghost(); });
  std::ranges::sort(ghosts, {}, root_of);
  std::vector<Vertex> changed;  // roots
  std::ranges::transform(ghosts, std::back_inserter(changed), root_of);

  struct Offer {
    Owned vertex;
    Leader leader;
  };
  Mail<Offer> offers(round.group().size());
  do {
    offers.read([&](Offer const& offer) {
      Vertex const root = root_of(offer.vertex);
      if (!offer.leader.beats(best[root])) return;
      best[root] = offer.leader;
      changed.push_back(root);
    });
    sort_unique(changed);
    for (Vertex const root : std::exchange(changed, {})) {
      auto v =
          std::partition_point(ghosts.begin(), ghosts.end(), [&](Vertex u) { return root_of(u) < root; });
      for (; v != ghosts.end() && root_of(*v) == root; ++v)
        offers.post(round.id(*v).owner, {round.id(*v).index, best[root]});
    }
  } while (round.group().exchange(offers) > 0);
  exec.for_each("communities::label", owned, [&](Owned v) { pieces.leaders[v] = best[root_of(v)].id; });
  round.halo().fill_ghosts(pieces.leaders);
  return pieces;
}

}  // namespace freshet::communities
