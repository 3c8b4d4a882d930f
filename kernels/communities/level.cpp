#include "kernels/communities/level.hpp"

#include "base/runs.hpp"
#include "kernels/communities/louvain.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet::communities {
namespace {

// Sorts them, and adds up those with the same ends.
void combine(std::vector<Link>& links) {
  auto const ends = [](Link const& link) {
    return std::pair(std::bit_cast<std::uint64_t>(link.node), std::bit_cast<std::uint64_t>(link.community));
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

struct Home {
  Owned node;
  VertexId community;
};

// On one rank, from all links between nodes that are each alone. Posts each node's home to its owner.
void cluster(std::vector<Link> const& links, std::int64_t halves, Mail<Home>& homes) {
  std::vector<VertexId> ids;
  IdMap<Node> nodes;
  SmallGraph graph;
  for_each_run(links, &Link::node, [&](auto row) {
    nodes.add(row.front().node, static_cast<Node>(ids.size()));
    ids.push_back(row.front().node);
    graph.offsets.push_back(graph.offsets.back() + row.size());
  });
  graph.volumes.resize(ids.size());
  graph.halves.reserve(links.size());
  for (Link const& link : links) {
    graph.halves.push_back({nodes.find(link.community).value(), link.edges});
    graph.volumes[graph.halves.back().neighbour] = link.volume;
  }

  // A cluster goes on as its largest node, whose members then need not move.
  std::vector<Node> const labels = louvain(graph, halves);
  std::vector<std::optional<Node>> largest(graph.size());
  for (Node v = 0; v < graph.size(); ++v) {
    std::optional<Node>& so_far = largest[labels[v]];
    if (!so_far || graph.volumes[v] > graph.volumes[*so_far]) so_far = v;
  }
  for (Node v = 0; v < graph.size(); ++v)
    homes.post(ids[v].owner, {ids[v].index, ids[largest[labels[v]].value()]});
}

std::uint32_t slices_needed(Partition const& partition) {
  constexpr std::int64_t kLeastLinks = 1 << 15;
  Group& group = partition.round().group();
  std::int64_t const links = kLeastLinks + partition.round().cover().size() / 2;
  return group.max(static_cast<std::uint32_t>(1 + partition.graph().halves() / group.size() / links));
}

}  // namespace

Level::Level(Partition& partition)
    : partition_(partition),
      round_(partition.round()),
      nodes_(round_.cover()),
      slices_(slices_needed(partition)),
      scratch_(round_.team().size()) {
  Executor const exec(round_.team());
  exec.for_each("communities::nodes", vertices_in(round_.cover()),
                [&](Vertex v) { nodes_[v] = partition.of(v); });
  members_ = partition.vertices_with_edges();
  std::ranges::stable_sort(members_, {}, [&](Owned v) { return nodes_[v]; });
  volumes_.resize(partition.known());
  homes_.resize(partition.known());
  exec.for_each("communities::homes", indices(partition.known()), [&](std::int64_t node) {
    volumes_[node] = partition.volume(static_cast<Community>(node));
    homes_[node] = partition.id(static_cast<Community>(node));
  });
}

bool Level::cluster_gathered(std::uint64_t most_edges) {
  Group& group = round_.group();
  std::vector<Link> links;
  for (Slice slice{slices_}; slice.index != slice.count; ++slice.index) {
    for (Link const& link : links_from(members_of(slice))) {
      if (link.edges > 0) links.push_back(link);
    }
    if (group.sum(links.size()) / 2 > most_edges) return false;
  }
  Mail<Home> homes(group.size());
  cluster(group.gather_at_root(std::move(links)), partition_.halves(), homes);
  group.exchange(homes);
  homes.read([&](Home const& home) { homes_[home.node.index] = home.community; });
  move_home(members_);
  return true;
}

// The slices take turns, until a sweep gains little beside those before it. The first may gain nothing
// only because two nodes of one slice changed places.
bool Level::move_nodes() {
  constexpr std::uint64_t kMostSweeps = 8;
  constexpr std::uint32_t kFewestSlices = 16;
  constexpr double kLittle = 1.0 / 16;
  double const start = partition_.modularity();
  double now = start;
  for (std::uint64_t sweep = 0; sweep < kMostSweeps; ++sweep) {
    for (Slice slice{std::max(kFewestSlices, slices_), sweep}; slice.index != slice.count; ++slice.index) {
      std::vector<Owned> const members = members_of(slice);
      for_each_run(links_from(members), &Link::node, [&](auto links) { choose_home(links); });
      move_home(members);
    }
    double const before = std::exchange(now, partition_.modularity());
    if (sweep > 0 && now - before <= kLittle * (before - start)) break;
  }
  return now > start;
}

std::vector<Owned> Level::members_of(Slice slice) const {
  return Executor(round_.team()).select("communities::slice", list_of(members_), [&](Owned v) {
    auto const hash = static_cast<std::uint32_t>(mix(hash_of(partition_.id(nodes_[v])) + slice.seed));
    return scale(hash, slice.count) == slice.index;
  });
}

// Each arrives at its node's owner. A node always has one to its own community.
std::vector<Link> Level::links_from(std::span<Owned const> members) {
  auto const flush = [&](Scratch& scratch) {
    scratch.edges.drain([&](Community to, std::int64_t edges) {
      scratch.links.push_back({partition_.id(scratch.node), partition_.id(to), edges, partition_.volume(to)});
    });
  };
  scratch_.for_each([&](Scratch& scratch) { scratch.edges.resize(partition_.known()); });
  partition_.for_rows("communities::link", list_of(members),
                      [&](Worker worker, Owned u, Neighbours row, RowUnits units) {
                        Scratch& scratch = scratch_[worker];
                        if (scratch.node != nodes_[u]) flush(scratch);
                        scratch.node = nodes_[u];
                        scratch.edges.add(partition_.of(u), 0);
                        for (std::size_t i = 0; i < row.size(); ++i) {
                          if (nodes_[row[i]] != scratch.node)
                            scratch.edges.add(partition_.of(row[i]), units[i]);
                        }
                      });
  Mail<Link> mail(round_.group().size());
  scratch_.for_each([&](Scratch& scratch) {
    flush(scratch);
    for (Link const& link : scratch.links) mail.post(link.node.owner, link);
    scratch.links.clear();
  });
  round_.group().exchange(mail);
  std::vector<Link> links = mail.take_all();
  combine(links);
  return links;
}

// From one node's links. It stays unless another community is strictly better.
void Level::choose_home(std::span<Link const> links) {
  std::int32_t const node = links.front().node.index.index;
  auto const worth = [&](Link const& link) {
    bool const is_home = link.community == homes_[node];
    std::int64_t const others = link.volume - (is_home ? volumes_[node] : 0);
    return std::pair(gain(link.edges, volumes_[node], others, partition_.halves()), is_home);
  };
  homes_[node] = std::ranges::max(links, {}, worth).community;
}

// The members follow their nodes.
void Level::move_home(std::span<Owned const> members) {
  auto const node_of = [&](Owned v) { return nodes_[v]; };
  std::vector<VertexId> asked;
  for_each_run(members, node_of, [&](auto run) { asked.push_back(partition_.id(nodes_[run.front()])); });
  auto const homes = ask_owners(round_.group(), asked, [&](Owned node) { return homes_[node.index]; });
  auto home = homes.begin();
  std::vector<Move> moves;
  for_each_run(members, node_of, [&](auto run) {
    Community const to = partition_.find(*home++);
    if (to == partition_.of(run.front())) return;
    for (Owned const v : run) moves.push_back({v, to});
  });
  partition_.apply(moves);
}

}  // namespace freshet::communities
