// Communities of high modularity, with direction ignored. Each is labelled by one of its vertices.
//
// From scratch it is Louvain's method across the ranks: vertices move, and then whole communities, until
// their graph is small enough to finish on one rank. Vertices move once more, and each community is split
// into its connected pieces. A tracker then moves only the vertices near the changes, and splits what comes
// apart. Such moves seldom merge or split communities, so it starts afresh when a share of the edges has
// changed.
//
// It reads a row many times, which would be invalid live. The modularity is exact because the rows are those
// of one graph that does not change, a copy or the tracker's position, and its totals are whole numbers.
#include "kernels/communities/forest.hpp"
#include "kernels/communities/level.hpp"
#include "kernels/communities/lineage.hpp"
#include "kernels/communities/mover.hpp"
#include "kernels/communities/pieces.hpp"
#include "kernels/graph/weights.hpp"

namespace freshet::communities {
namespace {

class Communities final : public Analysis {
 public:
  Communities(bool tracks, std::uint64_t most_gathered, bool weighted)
      : tracks_(tracks), weighted_(weighted), most_gathered_(most_gathered) {}

  Facts compute(Round& round) override {
    graph_.emplace(round);
    if (weighted_) units_.emplace(round);
    start(
        round, [&](Vertex v) { return round.id(v); }, 0);
    cluster();
    Pieces const pieces = find_pieces(*partition_);
    start(
        round, [&](Vertex v) { return pieces.leaders[v]; }, pieces.inside);
    if (tracks_) forest_.emplace(*partition_, pieces.leaders);

    // Isolated vertices do not change the result, but a fresh start has to pay for them too.
    constexpr std::int64_t kEdgesPerChange = 16;
    constexpr std::int64_t kVerticesPerEdge = 16;
    std::int64_t const vertices = round.group().sum(std::int64_t{round.cover().owned});
    allowance_ = std::max(graph_->halves(), 2 * vertices / kVerticesPerEdge) / kEdgesPerChange;
    return facts(true, lineage_.follow_all(*partition_));
  }

  Facts update(Round& round) override {
    allowance_ -= round.group().sum(std::ssize(round.changes()));
    if (allowance_ < 0 || (units_ && !units_->update())) return compute(round);
    partition_->follow(graph_->update());
    if (!forest_->mend(mover_->settle(partition_->take_active()))) return compute(round);
    std::vector<Owned> suspects = partition_->take_moved();
    if (round.drops_isolated()) {
      for (LoggedHalf const& half : round.changes()) suspects.push_back(half.row);
    }
    return facts(false, lineage_.follow(*partition_, suspects));
  }

  Table table(Round& round) override {
    std::vector<VertexId> const labels = partition_->least_members();
    auto const label = [&](Owned v) { return labels[static_cast<std::size_t>(partition_->of(v))]; };
    Table rows{round.vertex_column(), round.column("community", label),
               round.column("id", [&](Owned v) { return lineage_.id(v); })};
    rows.back().is_label = true;
    return rows;
  }

  void go_on_from(Analysis& earlier) override { lineage_.recall(earlier.learnt(), kRoot, 1); }
  [[nodiscard]] std::string learnt() const override { return lineage_.learnt(); }
  void recall(std::string_view learnt, Rank rank, int ranks) override {
    lineage_.recall(learnt, rank, ranks);
  }
  void allow_for_lost_rounds() override { lineage_.allow_for_lost_rounds(); }

 private:
  void start(Round& round, FunctionRef<VertexId(Vertex)> leader, std::int64_t inside) {
    mover_.emplace(partition_.emplace(round, *graph_, units_ ? &*units_ : nullptr, leader, inside));
  }

  void cluster() {
    // On a tiny graph, moves that are made at the same time cost more modularity than they save time.
    constexpr std::int64_t kTiny = 8192;  // halves
    if (graph_->halves() <= kTiny && Level(*partition_).cluster_gathered(most_gathered_)) return;
    mover_->settle(partition_->vertices_with_edges());
    for (bool goes_on = true; goes_on;) {
      Level level(*partition_);
      goes_on = !level.cluster_gathered(most_gathered_) && level.move_nodes();
    }
    mover_->settle(partition_->vertices_with_edges());
  }

  Facts facts(bool fresh, Facts of_ids) {
    of_ids.insert(of_ids.begin(), {{"modularity", partition_->modularity()}, {"fresh", fresh}});
    return of_ids;
  }

  bool tracks_;
  bool weighted_;
  std::uint64_t most_gathered_;  // edges
  std::optional<SimpleGraph> graph_;
  std::optional<Units> units_;
  std::optional<Partition> partition_;
  std::optional<Mover> mover_;
  std::optional<Forest> forest_;
  Lineage lineage_;
  std::int64_t allowance_ = 0;  // the halves that may yet change before a fresh start
};

}  // namespace
}  // namespace freshet::communities

namespace freshet {

std::unique_ptr<Analysis> make_communities(Setup& setup) {
  constexpr std::uint64_t kMostGathered = 1 << 17;
  std::uint64_t const most_gathered = setup.keys.count("gather").value_or(kMostGathered);
  setup.needs.remembers = true;
  return std::make_unique<communities::Communities>(setup.mode == Mode::track, most_gathered,
                                                    read_weighted(setup, true));
}

}  // namespace freshet
