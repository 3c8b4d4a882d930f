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
// It goes on while it reaches this share of the vertices at a level.
constexpr double kShareToGoOn = 1.0 / 18;
// A frontier this small is not worth a collective to weigh it, which halves the cost of a long path.
constexpr std::uint64_t kTinyFrontier = 8;
constexpr std::int64_t kRowsInChunk = 1024;

struct Visit {
  Vertex vertex;
  Vertex parent;  // as the vertex's rank knows it
};

// The tags of the kernels.
struct CountArcs {};
struct TopDown {};
struct Arrive {};
struct MarkFrontier {};
struct BottomUp {};
struct ListFrontier {};

// The kernels that reach the vertices of one level.
template <class Exec, class Graph>
struct Level {
  Graph graph;
  VertexView<std::int32_t, typename Exec::Memory> depth;
  VertexView<Vertex, typename Exec::Memory> parent;
  typename Worklist<Owned, Exec>::Sink next;
  typename Worklist<Visit, Exec>::Sink crossings;  // to ghosts, whose owners are to be told
  typename Exec::Atomics atomics;
  Side onward;
  int sides;  // 2 if the direction of edges is ignored
  std::int32_t level;
  VertexView<bool, typename Exec::Memory> in_frontier{};  // only in a bottom-up step

  KOKKOS_FORCEINLINE_FUNCTION void operator()(CountArcs /*tag*/, Owned v, std::uint64_t& arcs) const {
    arcs += graph.rough_degree(v, onward);
  }

  // Workers race for a vertex, and any winner is a right parent. A ghost's depth only says that its owner is
  // told.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(TopDown /*tag*/, Owned u, std::uint64_t& count) const {
    for (int side = 0; side < sides; ++side) {
      for (Vertex const v : graph.row(u, side == 0 ? onward : opposite(onward))) {
        if (atomics.load(depth[v]) != kUnreached) continue;
        std::optional<Vertex> const alias = graph.alias(u, v);
        if (!alias || !atomics.replace(depth[v], kUnreached, level)) continue;
        v.is_ghost() ? crossings.push({v, *alias}) : (parent[v] = u, next.push(v.owned()));
        ++count;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(Arrive /*tag*/, Visit visit) const {
    if (!atomics.replace(depth[visit.vertex], kUnreached, level)) return;
    parent[visit.vertex] = visit.parent;
    next.push(visit.vertex.owned());
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(MarkFrontier /*tag*/, OwnedRange run) const {
    std::int32_t const* const depths = &depth[{0}];
    bool* const marks = &in_frontier[{0}];
    std::int32_t const wanted = level - 1;
#pragma omp simd
    for (std::int32_t v = run.from; v < run.to; ++v) marks[v] = depths[v] == wanted;
  }

  // Without a branch on who is reached, which would be a coin toss.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(BottomUp /*tag*/, OwnedRange run, std::uint64_t& count) const {
    Kokkos::Array<Owned, Graph::kRun> unreached;
    Kokkos::Array<Vertex, Graph::kRun> found;
    for (int side = 0; side < sides; ++side) {
      std::size_t size = 0;
      for (Owned v{run.from}; v.index != run.to; ++v.index)
        unreached[size] = v, size += depth[v] == kUnreached;
      graph.first_marked({unreached.data(), size}, side == 0 ? opposite(onward) : onward, in_frontier,
                         found.data());
      for (std::size_t i = 0; i < size; ++i) {
        bool const is_reached = found[i] != Vertex(unreached[i]);
        depth[unreached[i]] = is_reached ? level : kUnreached;
        parent[unreached[i]] = found[i];
        count += is_reached;
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(ListFrontier /*tag*/, OwnedRange run) const {
    for (Owned v{run.from}; v.index != run.to; ++v.index) {
      if (depth[v] == level) next.push(v);
    }
  }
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
      if (arcs <= std::max(kShareOfArcs * unseen, kShareOfVertices * vertices)) {
        size = top_down(in_chunks(frontier));
        continue;
      }
      while (static_cast<double>(size = bottom_up()) > kShareToGoOn * vertices)
        unseen -= unseen * static_cast<double>(size) / vertices;
      exec_.for_each("bfs::frontier", runs_in(graph_), tagged(ListFrontier{}, kernels(runs_in(graph_))));
    }
    depth_.download();
    parent_.download();
  }

 private:
  // For a launch over this range.
  template <class Range>
  Level<Exec, Graph> kernels(Range const& range) {
    return {
        graph_,          depth_.view(), parent_.view(), next_.sink(), crossings_.sink(), exec_.atomics(range),
        trees_.onward(), sides_,        level_};
  }

  template <class Range>
  double count_arcs(Range const& vertices) {
    return static_cast<double>(round_.group().sum(
        exec_.template reduce<std::uint64_t>("bfs::arcs", vertices, tagged(CountArcs{}, kernels(vertices)))));
  }

  // Both kinds of step reach the vertices of the next level, and return a bound on their number, over all
  // ranks.
  std::uint64_t top_down(ItemList<Owned> frontier) {
    ++level_;
    auto const found =
        exec_.template reduce<std::uint64_t>("bfs::top_down", frontier, tagged(TopDown{}, kernels(frontier)));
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
    exec_.for_each("bfs::arrive", arrivals.list(), tagged(Arrive{}, kernels(arrivals.list())));
    arrivals_.clear();
  }

  std::uint64_t bottom_up() {
    ++level_;
    marks_.grow(graph_.cover);
    VertexMirror const marks(exec_, marks_);
    Runs<Graph> const runs = runs_in(graph_, kRowsInChunk);
    Level<Exec, Graph> level = kernels(runs);
    level.in_frontier = marks.view();
    exec_.for_each("bfs::mark", runs_in(graph_), tagged(MarkFrontier{}, level));
    marks.fill_ghosts(round_.halo());
    return round_.group().sum(
        exec_.template reduce<std::uint64_t>("bfs::bottom_up", runs, tagged(BottomUp{}, level)));
  }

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
  if (round.mode() == Mode::live) return;
  round.halo().fill_ghosts(trees.depth);
  trees.filled = round.halo().extent();
}

}  // namespace freshet
