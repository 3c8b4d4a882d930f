#include "kernels/communities/forest.hpp"

#include "kernels/exec/worklist.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet::communities {

Forest::Forest(Partition& partition, PerVertex<VertexId> const& leaders)
    : partition_(partition),
      round_(partition.round()),
      depths_(round_.cover(), kLost),
      nodes_({round_.cover().owned, 0}),
      news_(round_.group().size()) {
  auto const leads = [&](Owned v) { return leaders[v] == round_.id(v); };
  for (Owned const v : Executor(round_.team()).select("communities::roots", owned_in(round_.cover()), leads))
    take({v, {}, 0});
  grow();
  round_.halo().fill_ghosts(depths_);
}

void Forest::mend(std::span<ChangedRow const> changed, std::span<Owned const> moved) {
  admit_new_vertices();
  lost_.clear();
  for (ChangedRow const& row : changed) {
    for (Vertex const u : row.lost) {
      if (nodes_[row.vertex].parent == round_.id(u)) queue_.push_back(row.vertex);
    }
  }
  for (Owned const v : moved) lose(v);
  find_lost();
  if (!round_.group().any(!lost_.empty())) return;

  for (Owned const v : lost_) {
    if (auto const parent = shallower_neighbour(v)) take({v, {round_.id(*parent)}, depths_[*parent] + 1});
  }
  grow();
  std::vector<Owned> apart;
  std::ranges::copy_if(lost_, std::back_inserter(apart), [&](Owned v) { return depths_[v] == kLost; });
  if (round_.group().any(!apart.empty())) split_off(apart);
  for (Owned const v : lost_) tell_mirrors(v);
  exchange_news();
}

// A new vertex is the root of its own community. A new ghost may be an old vertex.
void Forest::admit_new_vertices() {
  Cover const cover = round_.cover();
  std::vector<VertexId> ghosts;
  std::int32_t next = depths_.cover().ghosts;
  for (std::int32_t ordinal = next; ordinal < cover.ghosts; ++ordinal)
    ghosts.push_back(round_.id(ghost(ordinal)));
  depths_.grow(cover, 0);
  nodes_.grow({cover.owned, 0});
  for (Depth const depth : ask_owners(round_.group(), ghosts, [&](Owned v) { return depths_[v]; }))
    depths_[ghost(next++)] = depth;
}

void Forest::lose(Owned v) {
  Depth const depth = std::exchange(depths_[v], kLost);
  if (depth == kLost) return;
  lost_.push_back(v);
  tell_mirrors(v);
  for (Vertex const u : round_.rows().adjacent(v)) {
    if (depths_[u] <= depth || depths_[u] == kLost) continue;
    if (u.is_ghost()) {
      news_.post(round_.id(u).owner, {round_.id(u).index, std::nullopt, round_.id(v)});
    } else if (nodes_[u].parent == round_.id(v)) {
      queue_.push_back(u.owned());
    }
  }
}

// The queue holds those that need another parent.
void Forest::find_lost() {
  do {
    for (std::size_t i = 0; i < queue_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      Owned const v = queue_[i];
      if (depths_[v] == kLost) continue;
      auto const parent = shallower_neighbour(v);
      parent ? void(nodes_[v].parent = round_.id(*parent)) : lose(v);
    }
    queue_.clear();
  } while (exchange_news());
}

std::optional<Vertex> Forest::shallower_neighbour(Owned v) {
  for (Vertex const u : round_.rows().adjacent(v)) {
    if (partition_.of(u) == partition_.of(v) && depths_[u] < depths_[v]) return u;
  }
  return std::nullopt;
}

// Within a piece, the root with the least hash wins.
void Forest::take(Offer const& offer) {
  Node& node = nodes_[offer.vertex];
  bool const better = node.piece != kNobody && hash_of(offer.node.piece) < hash_of(node.piece);
  if (depths_[offer.vertex] != kLost && !better) return;
  node = offer.node;
  depths_[offer.vertex] = offer.depth;
  queue_.push_back(offer.vertex);
}

// The queue holds those that have just joined a tree. Workers race for a lost vertex, and any winner will do.
// A ghost's depth then only says that its owner has been told.
void Forest::grow() {
  Executor const exec(round_.team());
  Worklist<Owned> joined(exec);
  Worklist<std::pair<Rank, Offer>> crossings(exec);
  Mail<Offer> offers(round_.group().size());
  do {
    offers.read([&](Offer const& offer) { take(offer); });
    while (!queue_.empty()) {
      HostAtomics const atomics = exec.atomics(in_chunks(list_of(queue_)));
      for_each_adjacency(round_, "communities::grow", list_of(queue_), [&](Worker, Owned v, Neighbours row) {
        Depth const depth = atomics.load(depths_[v]) + 1;
        for (Vertex const u : row) {
          if (atomics.load(depths_[u]) != kLost || partition_.of(u) != partition_.of(v)) continue;
          if (!atomics.replace(depths_[u], kLost, depth)) continue;
          if (u.is_ghost()) {
            crossings.push({round_.id(u).owner, {round_.id(u).index, {round_.id(v)}, depth}});
          } else {
            nodes_[u] = {round_.id(v)};
            joined.push(u.owned());
          }
        }
      });
      std::span<Owned const> const next = joined.take_to_host();
      queue_.assign(next.begin(), next.end());
    }
    for (auto const& [owner, offer] : crossings.take_to_host()) offers.post(owner, offer);
  } while (round_.group().exchange(offers) > 0);
}

// The same for vertices that have come apart, which change trees until each piece has one.
void Forest::spread_pieces() {
  Mail<Offer> offers(round_.group().size());
  do {
    round_.check_cancelled();
    offers.read([&](Offer const& offer) { take(offer); });
    for (std::size_t i = 0; i < queue_.size(); ++i) {  // NOLINT(modernize-loop-convert): it grows
      Owned const v = queue_[i];
      for (Vertex const u : round_.rows().adjacent(v)) {
        if (partition_.of(u) != partition_.of(v)) continue;
        Offer const offer{round_.id(u).index, {round_.id(v), nodes_[v].piece}, depths_[v] + 1};
        u.is_ghost() ? offers.post(round_.id(u).owner, offer) : take(offer);
      }
    }
    queue_.clear();
  } while (round_.group().exchange(offers) > 0);
}

void Forest::split_off(std::span<Owned const> apart) {
  for (Owned const v : apart) take({v, {kNobody, round_.id(v)}, 0});
  spread_pieces();
  IdMap<Community> founded;
  std::vector<VertexId> roots;
  for (Owned const v : apart) {
    if (depths_[v] == 0) founded.add(round_.id(v), partition_.found());
    roots.push_back(std::exchange(nodes_[v].piece, kNobody));
  }
  auto const homes = ask_owners(round_.group(), roots, [&](Owned root) {
    return partition_.id(founded.find(round_.id(root)).value());
  });
  std::vector<Move> moves;
  for (std::size_t i = 0; i < apart.size(); ++i) moves.push_back({apart[i], partition_.find(homes[i])});
  partition_.apply(moves);
}

void Forest::tell_mirrors(Owned v) {
  round_.halo().for_each_mirror(v, [&](Halo::Mirror mirror) {
    news_.post(mirror.rank, {mirror.ghost, depths_[v], {}});
  });
}

// Returns whether any rank had some.
bool Forest::exchange_news() {
  if (round_.group().exchange(news_) == 0) return false;
  news_.read([&](News const& news) {
    if (news.depth) {
      depths_[news.vertex] = *news.depth;
    } else if (nodes_[news.vertex].parent == news.lost) {
      queue_.push_back(news.vertex.owned());
    }
  });
  return true;
}

}  // namespace freshet::communities
