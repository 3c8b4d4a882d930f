// Valid because it goes over edges, not vertices: each edge is decided once and both ends are credited,
// so they never see different graphs (Yin, Riedy and Bader, 2018).
#include <freshet/analysis.hpp>

#include "kernels/degree/degree.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet {
namespace {

template <bool Weighted>
class LiveDegree final : public Analysis {
 public:
  explicit LiveDegree(DegreeKeys const& keys) : keys_(keys) {}

  Facts compute(Round& round) override {
    out_.reset(round.cover());
    Shares<Sum> in(round);
    Executor const exec(round.team());
    exec.for_each("degree::credit", in_chunks(owned_in(round.cover())), [&](Owned u) {
      WeightedNeighbours const edges = round.readers().decide(exec.worker(), u, Weighted);
      auto const mine = in.part(exec.worker());
      if constexpr (Weighted) {
        for (std::size_t i = 0; i < edges.vertices.size(); ++i)
          out_[u] += edges.weight(i), mine.add(edges.vertices[i], Sum{edges.weight(i)});
      } else {
        out_[u] = static_cast<std::uint32_t>(edges.vertices.size());
        for (Vertex const v : edges.vertices) mine.add(v, 1);
      }
    });
    round.close();
    in_ = std::move(in).total();
    return degree_facts(round, keys_);
  }

  Table table(Round& round) override {
    return degree_table(round, keys_.side, [&](Owned v, Side side) {
      Sum const sum = !round.directed() ? in_[v] + out_[v] : side == Side::in ? in_[v] : out_[v];
      if constexpr (Weighted) {
        return sum.value();
      } else {
        return sum;
      }
    });
  }

 private:
  using Sum = std::conditional_t<Weighted, CompensatedSum, std::uint32_t>;

  DegreeKeys keys_;
  PerVertex<Sum> in_;
  PerVertex<Sum> out_;
};

}  // namespace

std::unique_ptr<Analysis> make_live_degree(DegreeKeys const& keys) {
  if (keys.weighted) return std::make_unique<LiveDegree<true>>(keys);
  return std::make_unique<LiveDegree<false>>(keys);
}

}  // namespace freshet
