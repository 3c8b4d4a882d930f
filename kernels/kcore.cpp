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

constexpr std::int32_t kStanding = std::numeric_limits<std::int32_t>::max();

struct Standing {
  std::int32_t least_degree = kStanding;
  std::int32_t count = 0;
  constexpr Standing operator+(Standing other) const {
    return {std::min(least_degree, other.least_degree), count + other.count};
  }
};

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
    start();
    while (start_level()) {
      do {
        for (ItemList<Owned> falling{}; (falling = falling_.take()).size > 0;) remove(in_chunks(falling, 64));
      } while (exchange_losses());
    }
    core_.download();
  }

  // The steps are public, since nvcc allows no kernel in a private method.

  void start() {
    auto const rows = rows_.view();
    auto const left = left_.view();
    auto const standing = standing_.sink();
    exec_.for_each(
        "kcore::degrees", owned_in(round_.cover()), KOKKOS_LAMBDA(Owned v) {
          left[v] = static_cast<std::int32_t>(rows[v].size());
          standing.push(v);
        });
    listed_ = standing_.take();
  }

  // Collective. Goes to the least degree that is left, if any is.
  bool start_level() {
    auto const left = left_.view();
    auto const core = core_.view();
    auto const standing = standing_.sink();
    auto const falling = falling_.sink();
    auto const mine = exec_.reduce<Standing>(
        "kcore::level", listed_, KOKKOS_LAMBDA(Owned v, Standing & part) {
          bool const stands = core[v] == kStanding;
          part = part + Standing{stands ? left[v] : std::int32_t{kStanding}, stands ? 1 : 0};
        });
    std::int32_t const level = level_ = round_.group().min(mine.least_degree);
    bool const shortens = mine.count < listed_.size / 4 * 3;
    exec_.for_each(
        "kcore::sort_out", listed_, KOKKOS_LAMBDA(Owned v) {
          if (left[v] == level && core[v] == kStanding) falling.push(v);
          if (shortens && left[v] > level) standing.push(v);
        });
    if (shortens) listed_ = standing_.take();
    return level != kStanding;
  }

  // Counts only fall, so one worker alone sees a vertex come down to the level, or a ghost's first loss.
  // It goes on with the first such vertex at once, or a path would take a launch for each.
  void remove(ItemList<Owned> vertices) {
    auto const rows = rows_.view();
    auto const left = left_.view();
    auto const core = core_.view();
    auto const falling = falling_.sink();
    auto const losers = losers_.sink();
    auto const atomics = exec_.atomics(vertices);
    std::int32_t const level = level_;
    exec_.for_each(
        "kcore::remove", vertices, KOKKOS_LAMBDA(Owned first) {
          for (Owned u = first, before{-1}; std::exchange(before, u) != u;) {
            core[u] = level;
            for (Vertex const v : rows[before]) {
              if (atomics.fetch_add(left[v], -1) != (v.is_ghost() ? 0 : level + 1)) continue;
              v.is_ghost() ? losers.push(v) : u == before ? void(u = v.owned()) : falling.push(v.owned());
            }
          }
        });
  }

  // Collective. Returns whether there were any.
  bool exchange_losses() {
    auto const left = left_.view();
    auto const losses = losses_.sink();
    exec_.for_each(
        "kcore::list_losses", losers_.take(), KOKKOS_LAMBDA(Vertex v) {
          losses.push({v, -std::exchange(left[v], 0)});
        });
    for (auto const [v, neighbours] : losses_.take_to_host())
      mail_.post(round_.id(v).owner, {round_.id(v).index, neighbours});
    if (round_.group().exchange(mail_) == 0) return false;

    std::vector<Loss> on_host = mail_.take_all();
    Mirror const arrived(exec_, std::span(on_host));
    auto const falling = falling_.sink();
    auto const atomics = exec_.atomics(arrived.list());
    std::int32_t const level = level_;
    exec_.for_each(
        "kcore::take_losses", arrived.list(), KOKKOS_LAMBDA(Loss loss) {
          std::int32_t const had = atomics.fetch_add(left[loss.vertex], -loss.neighbours);
          if (had > level && had - loss.neighbours <= level) falling.push(loss.vertex.owned());
        });
    return true;
  }

 private:
  Round& round_;
  CopyExecutor exec_;
  CsrMirror<CopyExecutor> rows_;
  VertexMirror<std::int32_t, CopyExecutor> core_;
  Mail<Loss> mail_;
  Cover cover_ = round_.cover();
  std::int32_t level_ = 0;
  PerVertex<std::int32_t> left_on_host_{cover_};
  // Neighbours not yet removed; of a ghost, minus the losses not yet sent.
  VertexMirror<std::int32_t, CopyExecutor> left_{exec_, left_on_host_};
  ItemList<Owned> listed_{};  // those that stand, and some that have been removed
  Worklist<Owned, CopyExecutor> standing_{exec_, cover_.size()};
  Worklist<Owned, CopyExecutor> falling_{exec_, cover_.size()};  // at or below the level, and not yet removed
  Worklist<Vertex, CopyExecutor> losers_{exec_, cover_.size()};  // ghosts with losses to send
  Worklist<Loss, CopyExecutor> losses_{exec_, cover_.size()};
};

class Cores final : public Analysis {
 public:
  Facts compute(Round& round) override {
    core_.reset({round.cover().owned, 0}, kStanding);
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
