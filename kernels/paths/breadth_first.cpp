// Direction-optimising breadth-first search (Beamer, Asanović and Patterson, 2012).
//
// Valid because an edge matters at one level only, that of its nearer end, and is decided there once.
// All ranks take the same direction at a level, so only one of its halves is read then. A bottom-up
// step asks whether a neighbour is in this frontier, not whether it was visited, so an edge that comes
// later cannot give a vertex a parent from an earlier level.
#include "kernels/exec/worklist.hpp"
#include "kernels/graph/graphs.hpp"
#include "kernels/paths/tree.hpp"

namespace freshet {
namespace {

// Bottom-up pays when the frontier has these shares of the arcs not yet seen, and of the vertices.
constexpr double kShareOfArcs = 1.0 / 15;
constexpr double kShareOfVertices = 1.0 / 4;
// A frontier this small is not worth a collective to weigh it, which halves the cost of a long path.
constexpr std::uint64_t kTinyFrontier = 8;

struct Visit {
  Vertex vertex;
  Vertex parent;  // as the vertex's rank knows it
};

template <class Exec, class Graph>
class BreadthFirst {
 public:
  BreadthFirst(Round& round, Exec const& exec, Graph const& graph, Trees& trees)
      : round_(round), exec_(exec), graph_(graph), trees_(trees), mail_(round.group().size()) {}

  void run(std::vector<Owned> const& roots) {
    for (Owned const root : roots) arrivals_.push_back({root, root});
    take_arrivals();
    ItemList<Owned> frontier = next_.take();
    double const vertices = round_.group().template sum<double>(graph_.cover.owned);
    double unseen = trees_.arcs = count_arcs(owned_in(graph_.cover));
    for (std::uint64_t size = round_.group().sum(roots.size()); size > 0; frontier = next_.take()) {
      bool const is_tiny =
          size <= kTinyFrontier && size * kTinyFrontier < static_cast<std::uint64_t>(vertices);
      double const arcs = is_tiny ? 0 : count_arcs(frontier);
      unseen -= arcs;
      ++level_;
      size = arcs > std::max(kShareOfArcs * unseen, kShareOfVertices * vertices)
                 ? bottom_up()
                 : top_down(in_chunks(frontier));
    }
    depth_.download();
    parent_.download();
  }

  // The steps are public, since nvcc allows no kernel in a private method.

  template <class Range>
  double count_arcs(Range const& vertices) {
    Graph const graph = graph_;
    Side const onward = trees_.onward();
    return static_cast<double>(round_.group().sum(exec_.template reduce<std::uint64_t>(
        "bfs::arcs", vertices,
        KOKKOS_LAMBDA(Owned v, std::uint64_t & arcs) { arcs += graph.rough_degree(v, onward); })));
  }

  // Each step reaches the vertices of `level_`, and returns a bound on their number, over all ranks.
  // Workers race for a vertex, and any winner is a right parent. A ghost's depth only says that its owner is
  // told.
  std::uint64_t top_down(ItemList<Owned> frontier) {
    Graph const graph = graph_;
    auto const depth = depth_.view();
    auto const parent = parent_.view();
    auto const next = next_.sink();
    auto const crossings = crossings_.sink();
    auto const atomics = exec_.atomics(frontier);
    Side const onward = trees_.onward();
    int const sides = sides_;
    std::int32_t const level = level_;
    auto const found = exec_.template reduce<std::uint64_t>(
        "bfs::top_down", frontier, KOKKOS_LAMBDA(Owned u, std::uint64_t & count) {
          for (int side = 0; side < sides; ++side) {
            for (Vertex const v : graph.row(u, side == 0 ? onward : opposite(onward))) {
              if (atomics.load(depth[v]) != kUnreached) continue;
              std::optional<Vertex> const alias = graph.alias(u, v);
              if (!alias || !atomics.replace(depth[v], kUnreached, level)) continue;
              v.is_ghost() ? crossings.push({v, *alias}) : (parent[v] = u, next.push(v.owned()));
              ++count;
            }
          }
        });
    for (auto const [v, u] : crossings_.take_to_host()) {
      VertexId const id = round_.id(v);
      mail_.post(id.owner,
                 {id.index, Graph::kKnowsAliases ? u : aliases_.at(round_, u.owned(), id.owner).value()});
    }
    std::uint64_t const all = round_.group().exchange(mail_, found);
    mail_.read([&](Visit const& visit) { arrivals_.push_back(visit); });
    take_arrivals();
    return all;
  }

  void take_arrivals() {
    if (arrivals_.empty()) return;
    Mirror const arrivals(exec_, std::span(arrivals_));
    auto const depth = depth_.view();
    auto const parent = parent_.view();
    auto const next = next_.sink();
    auto const atomics = exec_.atomics(arrivals.list());
    std::int32_t const level = level_;
    exec_.for_each(
        "bfs::arrive", arrivals.list(), KOKKOS_LAMBDA(Visit visit) {
          if (!atomics.replace(depth[visit.vertex], kUnreached, level)) return;
          parent[visit.vertex] = visit.parent;
          next.push(visit.vertex.owned());
        });
    arrivals_.clear();
  }

  std::uint64_t bottom_up() {
    constexpr std::int32_t kAhead = 8;
    marks_.grow(graph_.cover);
    VertexMirror const marks(exec_, marks_);
    Graph const graph = graph_;
    auto const in_frontier = marks.view();
    auto const depth = depth_.view();
    auto const parent = parent_.view();
    auto const next = next_.sink();
    Side const back = opposite(trees_.onward());
    int const sides = sides_;
    std::int32_t const level = level_;
    exec_.for_each(
        "bfs::mark", owned_in(graph.cover),
        KOKKOS_LAMBDA(Owned v) { in_frontier[v] = depth[v] == level - 1; });
    marks.fill_ghosts(round_.halo());
    return round_.group().sum(exec_.template reduce<std::uint64_t>(
        "bfs::bottom_up", in_chunks(owned_in(graph.cover)), KOKKOS_LAMBDA(Owned v, std::uint64_t & count) {
          if (depth[v] != kUnreached) return;
          graph.prefetch(v, kAhead, back);
          for (int side = 0; side < sides; ++side) {
            std::optional<Vertex> const found =
                graph.first_marked(v, side == 0 ? back : opposite(back), in_frontier);
            if (!found) continue;
            depth[v] = level;
            parent[v] = *found;
            next.push(v);
            ++count;
            return;
          }
        }));
  }

 private:
  Round& round_;
  Exec exec_;
  Graph graph_;
  Trees& trees_;
  Mail<Visit> mail_;
  int sides_ = trees_.heading == Heading::either && graph_.directed ? 2 : 1;
  VertexMirror<std::int32_t, Exec> depth_{exec_, trees_.depth};
  VertexMirror<Vertex, Exec> parent_{exec_, trees_.parent};
  Worklist<Owned, Exec> next_{exec_, graph_.cover.size()};
  Worklist<Visit, Exec> crossings_{exec_, graph_.cover.size()};
  std::vector<Visit> arrivals_;
  Aliases aliases_;
  PerVertex<bool> marks_;
  std::int32_t level_ = 0;
};

}  // namespace

void search(Round& round, Trees& trees, std::vector<Owned> const& roots) {
  trees.depth.reset(round.cover(), kUnreached);
  trees.parent.grow({round.cover().owned, 0});
  with_graph(round, [&](auto const& exec, auto const& graph) {
    BreadthFirst(round, exec, graph, trees).run(roots);
  });
  if (round.mode() != Mode::live) round.halo().fill_ghosts(trees.depth);
}

}  // namespace freshet
