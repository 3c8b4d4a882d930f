// Weak components by hooking and shortcutting (Shiloach and Vishkin, 1982).
//
// Valid because the graph is read in one pass, which decides each edge once and joins its ends in a
// union-find of the rank's own. Merging the ranks' forests then reads no row. Only roots hook, so a
// label always stands for edges that the pass saw.
#include "kernels/paths/labels.hpp"

#include <atomic>

namespace freshet {
namespace {

// Over owned vertices and ghosts. A root hooks under one that appeared earlier, and a ghost under any
// owned vertex, so there are no cycles. Every value that a racing worker reads is some ancestor.
class UnionFind {
 public:
  explicit UnionFind(Cover cover) : up_(cover) {
    for (Vertex v{-cover.ghosts}; v.index < cover.owned; ++v.index) up_[v] = v.index;
  }

  Vertex find(Vertex v) const {
    for (Vertex above = up(v); above != v; above = up(v)) {
      Vertex const further = up(above);
      if (further != above) std::atomic_ref(up_[v]).store(further.index, std::memory_order_relaxed);
      v = further;
    }
    return v;
  }

  void join(Owned u, Neighbours others) const {
    Vertex root = find(u);
    for (Vertex const v : others) {
      if (up(v) != root) root = hook(root, v);
    }
  }

 private:
  [[nodiscard]] Vertex up(Vertex v) const {
    return {std::atomic_ref(up_[v]).load(std::memory_order_relaxed)};
  }

  [[nodiscard]] Vertex hook(Vertex a, Vertex b) const {
    for (;;) {
      a = find(a);
      b = find(b);
      if (static_cast<std::uint32_t>(a.index) > static_cast<std::uint32_t>(b.index)) std::swap(a, b);
      if (a == b || std::atomic_ref(up_[b]).compare_exchange_weak(b.index, a.index)) return a;
    }
  }

  PerVertex<std::int32_t> up_;
};

using Link = std::pair<VertexId, VertexId>;

template <class T>
void sort_unique(std::vector<T>& items) {
  std::ranges::sort(items);
  items.erase(std::unique(items.begin(), items.end()), items.end());
}

// Replaces each vertex by its label. Asks once for each, since most are the same few.
void look_up(Group& group, Labels const& labels, std::vector<VertexId*> const& vertices) {
  std::vector<VertexId> asked;
  for (VertexId const* const v : vertices) {
    if (asked.empty() || asked.back() != *v) asked.push_back(*v);
  }
  sort_unique(asked);
  auto const answers = ask_owners(group, asked, [&](Owned v) { return labels.of[v]; });
  for (VertexId* const v : vertices) *v = answers[std::ranges::lower_bound(asked, *v) - asked.begin()];
}

// `links` join the leaders of sets on different ranks, and `leaders` are those of this one.
void merge_across_ranks(Group& group, Labels& labels, std::vector<Link> links,
                        std::vector<Owned> const& leaders) {
  struct Hook {
    Owned root;
    VertexId under;
  };
  Mail<Hook> hooks(group.size());
  for (;;) {
    std::erase_if(links, [](Link const& link) { return link.first == link.second; });
    sort_unique(links);
    for (auto [high, low] : links) {
      if (labels.precedes(high, low)) std::swap(high, low);
      hooks.post(high.owner, {high.index, low});
    }
    if (group.exchange(hooks) == 0) return;
    hooks.read([&](Hook const& hook) {
      if (labels.precedes(hook.under, labels.of[hook.root])) labels.of[hook.root] = hook.under;
    });

    // Shortcuts, until each leader points at a root.
    std::vector<Owned> climbing;
    std::ranges::copy_if(leaders, std::back_inserter(climbing), [&](Owned v) {
      return labels.of[v] != VertexId{v, group.rank()};
    });
    std::vector<VertexId*> places;
    while (group.any(!climbing.empty())) {
      std::vector<VertexId> above(climbing.size());
      places.clear();
      for (std::size_t i = 0; i < climbing.size(); ++i)
        places.push_back(&(above[i] = labels.of[climbing[i]]));
      look_up(group, labels, places);
      std::size_t moved = 0;
      for (std::size_t i = 0; i < climbing.size(); ++i) {
        if (std::exchange(labels.of[climbing[i]], above[i]) != above[i]) climbing[moved++] = climbing[i];
      }
      climbing.resize(moved);
    }

    places.clear();
    for (Link& link : links) places.insert(places.end(), {&link.first, &link.second});
    look_up(group, labels, places);
  }
}

}  // namespace

void label_components(Round& round, Labels& labels) {
  UnionFind const sets(round.cover());
  if (round.mode() == Mode::live) {
    round.for_each_edge("components::join",
                        [&](Worker, Owned u, Neighbours targets) { sets.join(u, targets); });
    round.close();
  } else {
    round.for_rows("components::join",
                   [&](Worker, Rows& rows, Owned u) { sets.join(u, rows.row(u, Side::out)); });
  }

  // A set's leader is its first owned vertex. Its root is owned and comes before its other members.
  PerVertex<VertexId> leader(round.cover());
  for (Owned const v : round.owned()) {
    Vertex const root = sets.find(v);
    if (root == v || labels.precedes(round.id(v), leader[root])) leader[root] = round.id(v);
  }
  labels.of.grow(round.cover());
  std::vector<Owned> leaders;
  for (Owned const v : round.owned()) {
    labels.of[v] = leader[sets.find(v)];
    if (labels.of[v].index == v) leaders.push_back(v);
  }
  if (round.group().size() == 1) return;

  round.halo().fill_ghosts(labels.of);
  std::vector<Link> links;
  for (Vertex v{-round.cover().ghosts}; v.is_ghost(); ++v.index) {
    Vertex const root = sets.find(v);
    if (root.is_ghost()) continue;
    Link const link{leader[root], labels.of[v]};
    if (links.empty() || links.back() != link) links.push_back(link);
  }
  merge_across_ranks(round.group(), labels, std::move(links), leaders);
  for (Owned const v : round.owned()) labels.of[v] = labels.of[leader[sets.find(v)].index];
}

}  // namespace freshet
