// Louvain's upper levels. The graph of the communities can have as many edges as the graph itself, so it is
// worked out from the rows for one slice of the communities at a time, and kept only if it is small.
#include "comm/ask.hpp"
#include "kernels/communities/louvain.hpp"
#include "kernels/communities/steps.hpp"
#include "kernels/primitives/runs.hpp"

namespace freshet::communities {
namespace {

// The edges between two communities.
struct Link {
  VertexId from;
  VertexId to;
  std::int64_t edges;
  std::int64_t to_volume;
};

// A community that is owned here, and the one that its members go to.
struct Union {
  Owned community;
  VertexId into;
};

// One of `count` random parts of the communities.
struct Slice {
  std::uint32_t count;
  std::uint64_t seed = 0;
  std::uint32_t index = 0;

  [[nodiscard]] bool has(VertexId community) const {
    return scale(static_cast<std::uint32_t>(mix(hash_of(community) + seed)), count) == index;
  }
};

// So many that a slice's links take memory by vertices.
std::uint32_t slices_needed(Partition const& partition) {
  constexpr std::int64_t kLeastLinks = 1 << 16;
  Round& round = partition.round();
  std::int64_t const links = kLeastLinks + round.cover().size() / 2;
  return round.group().max(static_cast<std::uint32_t>(1 + partition.halves() / round.group().size() / links));
}

// The owned vertices that have edges and are in the slice, community by community.
std::vector<Owned> members_of(Partition const& partition, Slice slice) {
  std::vector<Owned> members;
  for (Owned const v : partition.round().owned()) {
    if (slice.has(partition.id(partition.of(v))) && partition.degree(v) > 0) members.push_back(v);
  }
  std::ranges::stable_sort(members, {}, [&](Owned v) { return partition.of(v); });
  return members;
}

// Sorts them, and adds up those between the same two communities.
void combine(std::vector<Link>& links) {
  auto const ends = [](Link const& link) {
    return std::pair(std::bit_cast<std::uint64_t>(link.from), std::bit_cast<std::uint64_t>(link.to));
  };
  std::ranges::sort(links, {}, ends);
  std::size_t count = 0;
  for (Link const& link : links) {
    if (count > 0 && ends(links[count - 1]) == ends(link)) {
      links[count - 1].edges += link.edges;
    } else {
      links[count++] = link;
    }
  }
  links.resize(count);
}

class LinkFinder {
 public:
  explicit LinkFinder(Partition const& partition)
      : partition_(partition), scratch_(partition.round().team().size()) {}

  // Collective. The links from the members' communities, each at the owner of its `from`.
  std::vector<Link> find(std::span<Owned const> members) {
    Round& round = partition_.round();
    scratch_.for_each([&](Scratch& scratch) { scratch.edges.make_room(partition_.known()); });
    round.for_rows("communities::link", members, [&](Worker worker, Rows& rows, Owned u) {
      Scratch& scratch = scratch_[worker];
      if (scratch.from != partition_.of(u)) flush(scratch);
      scratch.from = partition_.of(u);
      for (Vertex const v : rows.adjacent(u)) scratch.edges.add(partition_.of(v), 1);
    });
    Mail<Link> mail(round.group().size());
    scratch_.for_each([&](Scratch& scratch) {
      flush(scratch);
      for (Link const& link : scratch.links) mail.post(link.from.owner, link);
      scratch.links.clear();
    });
    round.group().exchange(mail);
    std::vector<Link> links;
    for (auto const& some : mail.in) links.insert(links.end(), some.begin(), some.end());
    combine(links);
    return links;
  }

 private:
  struct Scratch {
    Community from;
    Tally<Community> edges;
    std::vector<Link> links;
  };

  void flush(Scratch& scratch) const {
    scratch.edges.drain([&](Community to, std::int64_t edges) {
      if (to == scratch.from) return;
      scratch.links.push_back({partition_.id(scratch.from), partition_.id(to), edges, partition_.volume(to)});
    });
  }

  Partition const& partition_;
  PerWorker<Scratch> scratch_;
};

// Collective. `unions` are in order, and `members` holds all the members of their communities.
void unite(Partition& partition, std::span<Owned const> members, std::span<Union const> unions) {
  Round& round = partition.round();
  auto const community_of = [&](Owned v) { return partition.id(partition.of(v)); };
  std::vector<VertexId> asked;
  for_each_run(members, community_of, [&](auto run) { asked.push_back(community_of(run.front())); });
  auto const answers = ask_owners(round.group(), asked, [&](Owned community) {
    auto const found = std::ranges::lower_bound(unions, community, {}, &Union::community);
    return found != unions.end() && found->community == community ? found->into : round.id(community);
  });
  std::vector<Move> moves;
  auto answer = answers.begin();
  for_each_run(members, community_of, [&](auto run) {
    Community const to = partition.find(*answer++);
    if (to == partition.of(run.front())) return;
    for (Owned const v : run) moves.push_back({v, to});
  });
  partition.apply(moves);
}

// On one rank. Posts to each community's owner what becomes of it.
void cluster(std::vector<Link> const& links, std::int64_t halves, Mail<Union>& unions) {
  std::vector<VertexId> ids;
  IdMap<Node> nodes;
  SmallGraph graph;
  for_each_run(links, &Link::from, [&](auto row) {
    nodes.add(row.front().from, static_cast<Node>(ids.size()));
    ids.push_back(row.front().from);
    graph.offsets.push_back(graph.offsets.back() + row.size());
  });
  graph.volumes.resize(ids.size());
  graph.halves.reserve(links.size());
  for (Link const& link : links) {
    graph.halves.push_back({nodes.find(link.to).value(), link.edges});
    graph.volumes[graph.halves.back().neighbour] = link.to_volume;
  }

  // A cluster goes on as its largest node, whose members then need not move.
  std::vector<Node> const labels = louvain(graph, halves);
  std::vector<std::optional<Node>> largest(graph.size());
  for (Node v = 0; v < graph.size(); ++v) {
    std::optional<Node>& so_far = largest[labels[v]];
    if (!so_far || graph.volumes[v] > graph.volumes[*so_far]) so_far = v;
  }
  for (Node v = 0; v < graph.size(); ++v)
    unions.post(ids[v].owner, {ids[v].index, ids[largest[labels[v]].value()]});
}

}  // namespace

bool cluster_gathered(Partition& partition, std::uint64_t most_edges) {
  Group& group = partition.round().group();
  LinkFinder finder(partition);
  std::vector<Link> links;
  for (Slice slice{slices_needed(partition)}; slice.index < slice.count; ++slice.index) {
    std::vector<Link> const more = finder.find(members_of(partition, slice));
    if (group.sum(links.size() + more.size()) / 2 > most_edges) return false;
    links.insert(links.end(), more.begin(), more.end());
  }
  Mail<Union> unions(group.size());
  cluster(group.gather_at_root(std::move(links)), partition.halves(), unions);
  group.exchange(unions);
  std::ranges::sort(unions.in[kRoot], {}, &Union::community);
  unite(partition, members_of(partition, Slice{1}), unions.in[kRoot]);
  return true;
}

// The slices take turns, and a community joins only one that is not about to move itself.
bool merge_communities(Partition& partition, std::uint64_t seed) {
  constexpr std::uint32_t kFewestSlices = 16;
  std::vector<std::int64_t> volumes(partition.known());
  for (std::size_t c = 0; c < volumes.size(); ++c) volumes[c] = partition.volume(static_cast<Community>(c));
  LinkFinder finder(partition);
  bool merged = false;
  for (Slice slice{std::max(kFewestSlices, slices_needed(partition)), seed}; slice.index < slice.count;
       ++slice.index) {
    std::vector<Owned> const members = members_of(partition, slice);
    std::vector<Union> unions;
    for_each_run(finder.find(members), &Link::from, [&](auto row) {
      VertexId const own = row.front().from;
      std::int64_t const volume = partition.volume(partition.find(own));
      if (volume != volumes[own.index.index]) return;  // another has joined it in this sweep
      auto const worth = [&](Link const& link) {
        return slice.has(link.to) ? 0 : gain(link.edges, volume, link.to_volume, partition.halves());
      };
      if (Link const best = std::ranges::max(row, {}, worth); worth(best) > 0)
        unions.push_back({own.index, best.to});
    });
    merged |= !unions.empty();
    unite(partition, members, unions);
  }
  return partition.round().group().any(merged);
}

}  // namespace freshet::communities
