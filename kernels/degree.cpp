// Each vertex's degree, or its in- and out-degree.
//
// Valid because it goes over edges, not vertices: each edge is decided once and both ends are credited,
// so they never see different graphs (Yin, Riedy and Bader, 2018).
#include <freshet/analysis.hpp>

#include "kernels/graph/graphs.hpp"

namespace freshet {
namespace {

class Degree final : public Analysis {
 public:
  Facts compute(Round& round) override {
    out_.reset(round.cover());
    Shares<std::uint32_t> in(round);
    Executor const exec(round.team());
    LiveGraph const graph(round);
    exec.for_each("degree::credit", in_chunks(owned_in(graph.cover)), [&](Owned u) {
      Neighbours const targets = graph.edges_from(u);
      out_[u] = static_cast<std::uint32_t>(targets.size());
      PerVertex<std::uint32_t> const& mine = in.of(exec.worker());
      for (Vertex const v : targets) ++mine[v];
    });
    round.close();
    in_ = std::move(in).total();
    return {};
  }

  Table table(Round& round) override {
    if (!round.directed()) {
      return {round.vertex_column(), round.column("degree", [&](Owned v) { return in_[v] + out_[v]; })};
    }
    return {round.vertex_column(), round.column("in", [&](Owned v) { return in_[v]; }),
            round.column("out", [&](Owned v) { return out_[v]; })};
  }

 private:
  PerVertex<std::uint32_t> in_;
  PerVertex<std::uint32_t> out_;
};

}  // namespace

std::unique_ptr<Analysis> make_degree(Setup& /*setup*/) { return std::make_unique<Degree>(); }

}  // namespace freshet
