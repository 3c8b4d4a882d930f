// Weak components by hooking and shortcutting (Shiloach and Vishkin, 1982), in a union-find of the rank's
// own. It first joins each vertex with two neighbours. If that gives a giant set, only the vertices outside
// it read their rows (Sutton, Ben-Nun and Barak, 2018). Otherwise one pass decides each edge.
//
// Valid for a graph of the edges that were seen, and of those that were there throughout. One of the latter
// that nobody saw has both ends in the giant set, and so joins nothing. Merging the ranks' forests reads no
// row. Only roots hook, so a label always stands for edges that were seen.
#include "kernels/paths/labels.hpp"

#include "base/runs.hpp"
#include "kernels/exec/worklist.hpp"
#include "kernels/graph/graphs.hpp"
#include "kernels/graph/union_find.hpp"

namespace freshet {
namespace {

struct Link {
  VertexId first;
  VertexId second;
  friend constexpr auto operator<=>(Link const&, Link const&) = default;
  friend constexpr bool operator==(Link const&, Link const&) = default;
};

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
                        std::span<Owned const> leaders) {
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

// For each rank, the first of its vertices that became a ghost here, if any did.
std::vector<Vertex> first_ghosts(Round const& round) {
  std::vector<Vertex> firsts(round.group().size());
  for (std::int32_t ordinal = round.cover().ghosts; ordinal-- > 0;)
    firsts[number(round.id(ghost(ordinal)).owner)] = ghost(ordinal);
  return firsts;
}

// The tags of the kernels, in the order of their launches.
struct JoinSome {};
struct JoinOutside {
  Vertex giant;
};
struct Join {};
struct Elect {};
struct TakeLabel {};
template <class Exec>
struct FindLinks {
  View<Vertex, typename Exec::Memory> first_ghost;  // by rank
  typename Worklist<Link, Exec>::Sink links;
  typename Worklist<Owned, Exec>::Sink leaders;
};
struct Relabel {};
struct CountLeaders {};

template <class Exec, class Graph>
struct Labelling {
  Graph graph;
  UnionFindView<Exec> sets;
  VertexView<VertexId, typename Exec::Memory> label;
  VertexOrder order;
  Rank rank;

  KOKKOS_FORCEINLINE_FUNCTION void join(Owned u, Neighbours others) const {
    Vertex root = sets.find(u);
    for (Vertex const v : others) {
      if (sets.parent(v) != root) root = sets.join(root, v);
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(JoinSome /*tag*/, Owned u) const {
    constexpr std::int32_t kAhead = 12;
    graph.prefetch(u, kAhead, Side::out);
    Neighbours const some = graph.some(u);
    join(u, some.first(some.size() < 2 ? some.size() : 2));
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(JoinOutside tag, Owned u) const {
    if (sets.find(u) == sets.find(tag.giant)) return;
    join(u, graph.row(u, Side::out));
    if (graph.directed) join(u, graph.row(u, Side::in));
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Join /*tag*/, Owned u) const { join(u, graph.edges_from(u)); }

  // A set's leader is its owned vertex that comes first.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Elect /*tag*/, Owned v) const {
    sets.propose(v, [&](Owned a, Owned b) { return order.precedes({a, rank}, {b, rank}); });
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(TakeLabel /*tag*/, Owned v) const {
    label[v] = {sets.leader(v), rank};
  }

  // Lists the leaders, and for each ghost the link between its set here and its set on its owner.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(FindLinks<Exec> const& found, Vertex v) const {
    Vertex const root = sets.find(v);
    if (root.is_ghost()) return;
    if (!v.is_ghost()) return label[v].index == v.owned() ? found.leaders.push(v.owned()) : void();
    // Most ghosts have the same link as an older one, so two of those are tried.
    auto const has_it = [&](Vertex u) {
      return u.is_ghost() && u != v && label[u] == label[v] && sets.find(u) == root;
    };
    if (!has_it(found.first_ghost(number(label[v].owner))) && !has_it({v.index + 1}))
      found.links.push({label[root], label[v]});
  }
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Relabel /*tag*/, Owned v) const {
    if (Owned const leader = sets.leader(v); leader != v) label[v] = label[leader];
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(CountLeaders /*tag*/, Owned v, std::int64_t& count) const {
    if (label[v] == VertexId{v, rank} && graph.includes(v)) ++count;
  }
};

// Collective. The root of a set that has about half of this rank's vertices or more. It is nothing on all
// ranks, unless each has such a set, and that of each is seen to touch that of a lower rank.
std::optional<Vertex> find_giant(Round& round, FunctionRef<Vertex(Vertex)> root_of) {
  constexpr std::int32_t kMostLooks = 256;
  Cover const cover = round.cover();
  std::vector<Vertex> roots;
  for (std::int32_t v = 0; v < cover.owned; v += cover.owned / kMostLooks + 1) roots.push_back(root_of({v}));
  std::ranges::sort(roots);
  Vertex const giant = roots.empty() ? Vertex{} : roots[roots.size() / 2];
  bool const is_large = !roots.empty() && 2 * std::ranges::count(roots, giant) >= std::ssize(roots);

  Group& group = round.group();
  std::vector<VertexId> touched;
  for (std::int32_t i = 0; is_large && i < cover.ghosts && touched.size() < kMostLooks / 8; ++i) {
    if (round.id(ghost(i)).owner < group.rank() && root_of(ghost(i)) == giant)
      touched.push_back(round.id(ghost(i)));
  }
  auto const answers = ask_owners(group, touched, [&](Owned v) { return int{root_of(v) == giant}; });
  bool const is_linked = group.is_root() || std::ranges::count(answers, 1) > 0;
  return group.all(is_large && is_linked) ? std::optional(giant) : std::nullopt;
}

// Gives the sets that have ghosts in common one label.
template <class Exec, class Graph>
void link_ranks(Round& round, Exec const& exec, Labelling<Exec, Graph> const& kernels, Labels& labels,
                VertexMirror<VertexId, Exec> const& mirror) {
  Cover const cover = round.cover();
  Worklist<Link, Exec> links(exec, cover.ghosts);
  Worklist<Owned, Exec> leaders(exec, cover.owned);
  std::vector<Vertex> firsts = first_ghosts(round);
  Mirror const firsts_mirror(exec, std::span(firsts));
  mirror.fill_ghosts(round.halo());
  exec.for_each("components::links", vertices_in(cover),
                tagged(FindLinks<Exec>{firsts_mirror.view(), links.sink(), leaders.sink()}, kernels));
  std::span<Link const> const found = links.take_to_host();
  merge_across_ranks(round.group(), labels, {found.begin(), found.end()}, leaders.take_to_host());
  mirror.upload();
  exec.for_each("components::relabel", owned_in(cover), tagged(Relabel{}, kernels));
}

template <class Exec, class Graph>
std::int64_t label_on(Round& round, Exec const& exec, Graph const& graph, Labels& labels) {
  UnionFind const sets(exec, graph.cover);
  VertexMirror const mirror(exec, labels.of);
  Labelling<Exec, Graph> const kernels{
      graph, sets.view(), mirror.view(), {labels.seed}, round.group().rank()};
  IndexRange<Owned> const owned = owned_in(graph.cover);
  // A witness needs every edge decided, and so does knowing who has one.
  std::optional<Vertex> giant;
  if (round.mode() != Mode::live || !(round.wants_witness() || round.drops_isolated())) {
    exec.for_each("components::some", in_chunks(owned, 1024), tagged(JoinSome{}, kernels));
    giant = find_giant(round, sets.roots_on_host());
  }
  giant ? exec.for_each("components::outside", in_chunks(owned), tagged(JoinOutside{*giant}, kernels))
        : exec.for_each("components::join", in_chunks(owned), tagged(Join{}, kernels));
  if (round.mode() == Mode::live) round.close();

  exec.for_each("components::elect", owned, tagged(Elect{}, kernels));
  exec.for_each("components::label", owned, tagged(TakeLabel{}, kernels));
  if (round.group().size() > 1) link_ranks(round, exec, kernels, labels, mirror);
  mirror.download();
  return exec.template reduce<std::int64_t>("components::count", owned, tagged(CountLeaders{}, kernels));
}

}  // namespace

std::int64_t label_components(Round& round, Labels& labels) {
  labels.of.grow(round.cover());
  return round.group().sum(with_graph(
      round, [&](auto const& exec, auto const& graph) { return label_on(round, exec, graph, labels); }));
}

}  // namespace freshet
