// Direction-optimising breadth-first search (Beamer, Asanović and Patterson, 2012).
//
// Valid because an edge matters at one level only, that of its nearer end, and is decided there once.
// All ranks take the same direction at a level, so only one of its halves is read then. A bottom-up
// step asks whether a neighbour is in this frontier, not whether it was visited, so an edge that comes
// later cannot give a vertex a parent from an earlier level.
#include <atomic>

#include "kernels/paths/tree.hpp"

namespace freshet {
namespace {

// Bottom-up pays when the frontier has these shares of the arcs not yet seen, and of the vertices.
constexpr double kShareOfArcs = 1.0 / 15;
constexpr double kShareOfVertices = 1.0 / 4;
// A frontier this small is not worth a collective to weigh it, which halves the cost of a long path.
constexpr std::uint64_t kTinyFrontier = 8;

class Search {
 public:
  Search(Round& round, Trees& trees, std::vector<Owned> roots)
      : round_(round),
        trees_(trees),
        frontier_(std::move(roots)),
        finds_(round.team().size()),
        mail_(round.group().size()) {
    trees.depth.reset(round.cover(), kUnreached);
    trees.parent.grow(round.cover());
    for (Owned const root : frontier_) reach(root, root, 0);
  }

  void run() {
    Group& group = round_.group();
    double const vertices = group.sum<double>(round_.cover().owned);
    double unseen = trees_.arcs = count_arcs([&](auto const& add) { round_.for_rows("bfs::arcs", add); });
    for (std::uint64_t size = group.sum(frontier_.size()); size > 0; ++level_) {
      double const arcs =
          size <= kTinyFrontier && size * kTinyFrontier < static_cast<std::uint64_t>(vertices)
              ? 0
              : count_arcs([&](auto const& add) { round_.for_rows("bfs::weigh", frontier_, add); });
      unseen -= arcs;
      size = arcs > std::max(kShareOfArcs * unseen, kShareOfVertices * vertices) ? bottom_up() : top_down();
    }
  }

 private:
  struct Visit {
    Owned vertex;
    Vertex parent;  // as the vertex's owner knows it
  };
  struct Finds {
    std::vector<Owned> here;
    std::vector<std::pair<Rank, Visit>> elsewhere;
    Aliases aliases;
  };

  template <class ForRows>
  double count_arcs(ForRows const& for_rows) {
    PerWorker<std::uint64_t> parts(round_.team().size());
    for_rows(
        [&](Worker worker, Rows& rows, Owned v) { parts[worker] += rows.rough_degree(v, trees_.onward()); });
    std::uint64_t arcs = 0;
    parts.for_each([&](std::uint64_t part) { arcs += part; });
    return static_cast<double>(round_.group().sum(arcs));
  }

  void reach(Owned v, Vertex parent, std::int32_t depth) {
    trees_.depth[v] = depth;
    trees_.parent[v] = parent;
  }

  // Each step returns a bound on the size of the next frontier, over all ranks.
  std::uint64_t top_down() {
    round_.for_rows("bfs::top_down", frontier_, [&](Worker worker, Rows& rows, Owned u) {
      for (Vertex const v : trees_.ahead(rows, u)) {
        // Workers race for a vertex, and any winner is a right parent.
        if (std::atomic_ref(trees_.depth[v]).load(std::memory_order_relaxed) == kUnreached)
          claim(finds_[worker], u, v);
      }
    });
    std::uint64_t const found = round_.group().exchange(mail_, collect());
    mail_.read([&](Visit const& visit) {
      if (trees_.depth[visit.vertex] != kUnreached) return;
      reach(visit.vertex, visit.parent, level_ + 1);
      frontier_.push_back(visit.vertex);
    });
    return found;
  }

  // A ghost's depth only says that its owner has been told.
  void claim(Finds& finds, Owned u, Vertex v) {
    VertexId const id = round_.id(v);
    // If v's owner does not know u, the edge came after `first`, and may be left out.
    auto const parent = v.is_ghost() ? finds.aliases.at(round_, u, id.owner) : Vertex(u);
    std::int32_t expected = kUnreached;
    if (!parent || !std::atomic_ref(trees_.depth[v]).compare_exchange_strong(expected, level_ + 1)) return;
    if (v.is_ghost()) {
      finds.elsewhere.push_back({id.owner, {id.index, *parent}});
    } else {
      trees_.parent[v] = u;
      finds.here.push_back(id.index);
    }
  }

  std::uint64_t bottom_up() {
    constexpr std::int32_t kAhead = 8;
    in_frontier_.reset(round_.cover());
    for (Owned const v : frontier_) in_frontier_[v] = true;
    round_.halo().fill_ghosts(in_frontier_);
    Side const back = opposite(trees_.onward());
    bool const both = trees_.heading == Heading::either && round_.directed();
    std::int32_t const owned = round_.cover().owned;
    round_.for_rows("bfs::bottom_up", [&](Worker worker, Rows& rows, Owned v) {
      if (trees_.depth[v] != kUnreached) return;
      if (v.index + kAhead < owned) rows.prefetch({v.index + kAhead}, back);
      auto parent = rows.first_marked(v, back, in_frontier_);
      if (!parent && both) parent = rows.first_marked(v, opposite(back), in_frontier_);
      if (!parent) return;
      reach(v, *parent, level_ + 1);
      finds_[worker].here.push_back(v);
    });
    return round_.group().sum(collect());
  }

  // Makes the workers' finds the frontier and the mail.
  std::uint64_t collect() {
    frontier_.clear();
    std::uint64_t posted = 0;
    finds_.for_each([&](Finds& finds) {
      frontier_.insert(frontier_.end(), finds.here.begin(), finds.here.end());
      for (auto const& [owner, visit] : finds.elsewhere) mail_.post(owner, visit);
      posted += finds.elsewhere.size();
      finds.here.clear();
      finds.elsewhere.clear();
    });
    return frontier_.size() + posted;
  }

  Round& round_;
  Trees& trees_;
  std::vector<Owned> frontier_;
  PerVertex<bool> in_frontier_;
  PerWorker<Finds> finds_;
  Mail<Visit> mail_;
  std::int32_t level_ = 0;
};

}  // namespace

void search(Round& round, Trees& trees, std::vector<Owned> roots) {
  Search(round, trees, std::move(roots)).run();
  if (round.mode() != Mode::live) round.halo().fill_ghosts(trees.depth);
}

}  // namespace freshet
