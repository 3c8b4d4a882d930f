// A community can come apart when a vertex that held it together moves. Each rank joins the ends of its edges
// within communities by union-find. Then the sets pass their leaders on through their ghosts, and the leader
// with the highest degree wins, since it is the least likely to move. Ties go by a hash, so that even along a
// path a set changes its leader only a few times.
#include "kernels/communities/pieces.hpp"

namespace freshet::communities {
namespace {

struct Leader {
  VertexId id{};
  std::int64_t degree = -1;

  [[nodiscard]] bool beats(Leader const& other) const {
    return std::pair(degree, hash_of(id)) > std::pair(other.degree, hash_of(other.id));
  }
};

class Sets {
 public:
  explicit Sets(Cover cover) : parents_(cover), rings_(cover) {
    for (Vertex v{-cover.ghosts}; v.index < cover.owned; ++v.index) parents_[v] = rings_[v] = v;
  }

  Vertex root(Vertex v) {
    while (parents_[v] != v) v = parents_[v] = parents_[parents_[v]];
    return v;
  }

  void join(Vertex u, Vertex v) {
    u = root(u);
    v = root(v);
    if (u == v) return;
    parents_[std::min(u, v)] = std::max(u, v);
    std::swap(rings_[u], rings_[v]);
  }

  template <class Visit>
  void for_each_member(Vertex first, Visit const& visit) const {
    visit(first);
    for (Vertex v = rings_[first]; v != first; v = rings_[v]) visit(v);
  }

 private:
  PerVertex<Vertex> parents_;
  PerVertex<Vertex> rings_;  // the members of a set form a cycle
};

}  // namespace

Pieces find_pieces(Partition const& partition) {
  Round& round = partition.round();
  Pieces pieces{PerVertex<VertexId>(round.cover())};
  Sets sets(round.cover());
  for (Owned const u : round.owned()) {
    round.check_cancelled();
    for (Vertex const v : round.rows().adjacent(u)) {
      if (partition.of(v) != partition.of(u)) continue;
      ++pieces.inside;
      if (v.index < u.index) sets.join(u, v);
    }
  }

  PerVertex<Leader> const best({round.cover().owned, 0});  // at the roots, which are all owned
  std::vector<Vertex> changed;
  auto const propose = [&](Owned member, Leader const& leader) {
    Vertex const root = sets.root(member);
    if (!leader.beats(best[root])) return;
    best[root] = leader;
    changed.push_back(root);
  };
  for (Owned const v : round.owned()) propose(v, {round.id(v), partition.degree(v)});
  struct Offer {
    Owned vertex;
    Leader leader;
  };
  Mail<Offer> offers(round.group().size());
  do {
    offers.read([&](Offer const& offer) { propose(offer.vertex, offer.leader); });
    std::ranges::sort(changed);
    changed.erase(std::unique(changed.begin(), changed.end()), changed.end());
    for (Vertex const root : std::exchange(changed, {})) {
      sets.for_each_member(root, [&](Vertex v) {
        pieces.leaders[v] = best[root].id;
        if (v.is_ghost()) offers.post(round.id(v).owner, {round.id(v).index, best[root]});
      });
    }
  } while (round.group().exchange(offers) > 0);
  round.halo().fill_ghosts(pieces.leaders);
  return pieces;
}

}  // namespace freshet::communities
