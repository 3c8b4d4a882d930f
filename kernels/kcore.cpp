// Each vertex's core number: the greatest k for which it lies in a subgraph whose degrees are all at least
// k. Direction is ignored.
//
// Peeling, level by level, on the partitioned copy. At level k, vertices with at most k neighbours left are
// removed until there are none. A rank follows the removals through its own vertices as far as they go, and
// only then tells the owners of ghosts how many neighbours those have lost.
//
// Valid because it reads only the copy. On the live graph an edge could be counted in a degree, and be gone
// when its other end is removed.
#include <limits>

#include "kernels/exec/worklist.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet {
namespace {

// In place of the core number of a vertex that has not been removed.
constexpr std::int32_t kRemaining = std::numeric_limits<std::int32_t>::max();

struct Remaining {
  std::int32_t least_degree = kRemaining;
  std::int32_t count = 0;
  constexpr Remaining operator+(Remaining other) const {
    return {std::min(least_degree, other.least_degree), count + other.count};
  }
};

// A vertex has lost so many neighbours.
struct Loss {
  Vertex vertex;
  std::int32_t neighbours;
};

// The rows of a directed copy, with u→v and v→u as one edge.
Csr ignore_direction(Round& round) {
  IndexRange<Owned> const owned = owned_in(round.cover());
  PerVertex<std::size_t> const lengths({round.cover().owned, 0});
  for_each_adjacency(round, "kcore::measure", owned,
                     [&](Worker, Owned v, Neighbours row) { lengths[v] = row.size(); });
  Csr csr = allocate_csr(Executor(round.team()), owned, [&](Owned v) { return lengths[v]; });
  for_each_adjacency(round, "kcore::merge", owned,
                     [&](Worker, Owned v, Neighbours row) { std::ranges::copy(row, csr.slice(v).begin()); });
  return csr;
}

// The tags of the kernels.
struct CountDegree {};
struct FindLevel {};
struct StartLevel {
  bool lists_remaining;
};
struct Remove {};
struct ListLoss {};
struct TakeLoss {};

struct PeelingKernels {
  using Memory = CopyExecutor::Memory;
  template <class T>
  using Sink = typename Worklist<T, CopyExecutor>::Sink;

  CsrView<Memory> rows;
  VertexView<std::int32_t, Memory> core;
  VertexView<std::int32_t, Memory> degree;  // neighbours left; of a ghost, minus the losses not yet sent
  Sink<Owned> remaining;
  Sink<Owned> frontier;  // at or below the level, and not yet removed
  Sink<Vertex> ghosts;   // with losses to send
  Sink<Loss> losses;
  CopyExecutor::Atomics atomics;
  std::int32_t level;

  KOKKOS_FORCEINLINE_FUNCTION void operator()(CountDegree /*tag*/, Owned v) const {
    degree[v] = static_cast<std::int32_t>(rows[v].size());
    remaining.push(v);
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(FindLevel /*tag*/, Owned v, Remaining& part) const {
    bool const remains = core[v] == kRemaining;
    part = part + Remaining{remains ? degree[v] : std::int32_t{kRemaining}, remains ? 1 : 0};
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(StartLevel start, Owned v) const {
    if (degree[v] == level && core[v] == kRemaining) frontier.push(v);
    if (start.lists_remaining && degree[v] > level) remaining.push(v);
  }

  // Degrees only fall, so one worker alone sees a vertex come down to the level, or a ghost's first loss.
  // It goes on with the first such vertex at once, or a path would take a launch for each.
  KOKKOS_FORCEINLINE_FUNCTION void operator()(Remove /*tag*/, Owned first) const {
    for (Owned u = first, before{-1}; std::exchange(before, u) != u;) {
      core[u] = level;
      for (Vertex const v : rows[before]) {
        if (atomics.fetch_add(degree[v], -1) != (v.is_ghost() ? 0 : level + 1)) continue;
        v.is_ghost() ? ghosts.push(v) : u == before ? void(u = v.owned()) : frontier.push(v.owned());
      }
    }
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(ListLoss /*tag*/, Vertex ghost) const {
    losses.push({ghost, -std::exchange(degree[ghost], 0)});
  }

  KOKKOS_FORCEINLINE_FUNCTION void operator()(TakeLoss /*tag*/, Loss loss) const {
    std::int32_t const had = atomics.fetch_add(degree[loss.vertex], -loss.neighbours);
    if (had > level && had - loss.neighbours <= level) frontier.push(loss.vertex.owned());
  }
};

class Peeling {
 public:
  Peeling(Round& round, Csr const& rows, PerVertex<std::int32_t> const& cores)
      : round_(round),
        exec_(round.team()),
        rows_(exec_, rows),
        core_(exec_, cores),
        mail_(round.group().size()) {}

  // Collective.
  void run() {
    for_each("kcore::degrees", owned_in(cover_), CountDegree{});
    listed_ = remaining_.take();
    while (start_level()) {
      do {
        for (ItemList<Owned> frontier{}; (frontier = frontier_.take()).size > 0;)
          for_each("kcore::remove", in_chunks(frontier, 64), Remove{});
      } while (exchange_losses());
    }
    core_.download();
  }

 private:
  // For a launch over this range.
  template <class Range>
  PeelingKernels kernels(Range const& range) {
    return {rows_.view(),      core_.view(),         degree_.view(),
            remaining_.sink(), frontier_.sink(),     ghosts_.sink(),
            losses_.sink(),    exec_.atomics(range), level_};
  }
  template <class Range, class Tag>
  void for_each(char const* label, Range const& range, Tag tag) {
    exec_.for_each(label, range, tagged(tag, kernels(range)));
  }

  // Collective. Goes to the least degree that is left, and returns whether any is.
  bool start_level() {
    auto const mine = exec_.reduce<Remaining>("kcore::level", listed_, tagged(FindLevel{}, kernels(listed_)));
    level_ = round_.group().min(mine.least_degree);
    bool const lists_anew = mine.count < listed_.size / 4 * 3;
    for_each("kcore::start_level", listed_, StartLevel{lists_anew});
    if (lists_anew) listed_ = remaining_.take();
    return level_ != kRemaining;
  }

  // Collective. Returns whether there were any.
  bool exchange_losses() {
    for_each("kcore::list_losses", ghosts_.take(), ListLoss{});
    for (auto const [v, neighbours] : losses_.take_to_host())
      mail_.post(round_.id(v).owner, {round_.id(v).index, neighbours});
    if (round_.group().exchange(mail_) == 0) return false;

    std::vector<Loss> on_host = mail_.take_all();
    Mirror const arrived(exec_, std::span(on_host));
    for_each("kcore::take_losses", arrived.list(), TakeLoss{});
    return true;
  }

  Round& round_;
  CopyExecutor exec_;
  CsrMirror<CopyExecutor> rows_;
  VertexMirror<std::int32_t, CopyExecutor> core_;
  Mail<Loss> mail_;
  Cover cover_ = round_.cover();
  std::int32_t level_ = 0;
  PerVertex<std::int32_t> degree_on_host_{cover_};
  VertexMirror<std::int32_t, CopyExecutor> degree_{exec_, degree_on_host_};
  ItemList<Owned> listed_{};  // the vertices that remain, and some that have been removed
  Worklist<Owned, CopyExecutor> remaining_{exec_, cover_.size()};
  Worklist<Owned, CopyExecutor> frontier_{exec_, cover_.size()};
  Worklist<Vertex, CopyExecutor> ghosts_{exec_, cover_.size()};
  Worklist<Loss, CopyExecutor> losses_{exec_, cover_.size()};
};

class Cores final : public Analysis {
 public:
  Facts compute(Round& round) override {
    core_.reset({round.cover().owned, 0}, kRemaining);
    Csr const merged = round.directed() ? ignore_direction(round) : Csr();
    Peeling(round, round.directed() ? merged : round.copy().rows(Side::out), core_).run();
    return {};
  }

  Table table(Round& round) override {
    return {round.vertex_column(), round.column("core", [&](Owned v) { return core_[v]; })};
  }

 private:
  PerVertex<std::int32_t> core_;
};

}  // namespace

std::unique_ptr<Analysis> make_kcore(Setup& /*setup*/) { return std::make_unique<Cores>(); }

}  // namespace freshet
