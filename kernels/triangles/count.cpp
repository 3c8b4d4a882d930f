// Counts from scratch. With the vertices ordered by degree, a triangle v < u < w is found once, by u's
// owner: it intersects the neighbours above v with those above u.
//
// The host lists those above u in a CSR, for one slice of the vertices at a time. A tracker makes its slices
// so thin that this takes memory by vertices and not by edges. A copy is one slice.
#include <bit>

#include "kernels/graph/graphs.hpp"
#include "kernels/triangles/counting.hpp"
#include "kernels/triangles/intersection.hpp"

namespace freshet::triangles {
namespace {

struct Slice {
  std::uint32_t count;  // a power of two
  std::uint32_t index = 0;
  [[nodiscard]] constexpr bool has(Owned v) const { return (v.index & (count - 1)) == index; }
};

// The tags of the kernels: the lowest vertices are this rank's own, or those whose lists other ranks have
// sent.
struct FromHeld {};
template <class Memory>
struct FromArrivals {
  View<Vertex, Memory> vertices;
  CsrView<Memory> above;
};

// Counts the triangles whose middle vertex is in the slice that is held here.
template <class Exec, class Lists>
struct CountKernels {
  Slice slice;
  CsrView<typename Exec::Memory> held;
  Lists intersections;

  KOKKOS_FUNCTION void operator()(FromHeld /*tag*/, Owned v) const { count_from(v, held[v]); }
  KOKKOS_FUNCTION void operator()(FromArrivals<typename Exec::Memory> const& arrivals, Owned i) const {
    count_from(arrivals.vertices(i.index), arrivals.above[i]);
  }

  // Those whose lowest vertex is v.
  KOKKOS_FUNCTION void count_from(Vertex v, Neighbours above_v) const {
    if (above_v.size() < 2) return;
    auto const open = intersections.open(above_v);
    std::int64_t at_v = 0;
    for (Vertex const u : above_v) {
      std::int64_t const count = u.is_ghost() || !slice.has(u.owned()) ? 0 : open.meet(held[u.owned()]);
      if (count > 0) open.credit(u, count);
      at_v += count;
    }
    if (at_v > 0) open.credit(v, at_v);
    open.close();
  }
};

template <class Exec, class Kernels>
void count_from_arrivals(Round& round, Exec const& exec, std::span<SentRow const> arrivals,
                         Kernels const& kernels) {
  Executor const host(round.team());
  IndexRange<Owned> const numbers = in_chunks(IndexRange<Owned>{0, std::ssize(arrivals)}, 64);
  std::vector<Vertex> lowest(arrivals.size());
  Csr const lists = allocate_csr(host, numbers, [&](Owned i) { return arrivals[i.index].row.size(); });
  host.for_each("triangles::unpack", numbers, [&](Owned i) {
    lowest[i.index] = arrivals[i.index].vertex;
    std::ranges::copy(arrivals[i.index].row, lists.slice(i).begin());
    if (Intersections<Exec>::kNeedsOrder) std::ranges::sort(lists.slice(i));
  });
  Mirror const lowest_mirror(exec, std::span(lowest));
  CsrMirror const lists_mirror(exec, lists);
  FromArrivals<typename Exec::Memory> const from{lowest_mirror.view(), lists_mirror.view()};
  exec.for_each("triangles::count_arrivals", numbers, tagged(from, kernels));
}

template <class Exec>
class Count {
 public:
  explicit Count(Counting& counting) : counting_(counting), round_(counting.round) {}

  PerVertex<std::int64_t> run() && {
    round_.halo().fill_ghosts(counting_.graph.degrees());
    for_each_adjacency(round_, "triangles::measure", owned_, [&](Worker worker, Owned v, Neighbours row) {
      lengths_[v] = static_cast<std::uint32_t>(above(worker, v, row).size());
    });
    for (Slice slice{choose_slices()}; slice.index != slice.count; ++slice.index) {
      Csr const held = hold(slice);
      CsrMirror const mirror(exec_, held);
      CountKernels<Exec, decltype(intersections_.view())> const kernels{slice, mirror.view(),
                                                                        intersections_.view()};
      if (slice.count == 1) {
        exec_.for_each("triangles::count", in_chunks(owned_), tagged(FromHeld{}, kernels));
      } else if constexpr (!Exec::kIsDevice) {
        for_each_adjacency(round_, "triangles::count", owned_, [&](Worker worker, Owned v, Neighbours row) {
          if (lengths_[v] > 1) kernels.count_from(v, above(worker, v, row));
        });
      }
      counting_.exchange.run(
          owned_.size, [&](std::size_t index) { send(owned_[index], slice); },
          [&](std::span<SentRow const> arrivals) { count_from_arrivals(round_, exec_, arrivals, kernels); });
    }
    return std::move(intersections_).counts();
  }

 private:
  std::uint32_t choose_slices() {
    constexpr std::uint64_t kHeldPerVertex = 8;
    if (round_.mode() == Mode::copy) return 1;
    auto const total = host_.reduce<std::uint64_t>(
        "triangles::total", owned_, [&](Owned v, std::uint64_t& part) { part += lengths_[v]; });
    auto const needed = static_cast<std::uint32_t>(1 + total / (kHeldPerVertex * round_.cover().size() + 1));
    return std::bit_ceil(round_.group().max(needed));
  }

  // Valid until the worker's next call.
  Neighbours above(Worker worker, Owned v, Neighbours row) {
    std::vector<Vertex>& kept = above_[worker];
    if (kept.size() < row.size()) kept.resize(row.size());
    std::size_t count = 0;
    for (Vertex const u : row) {
      kept[count] = u;
      count += static_cast<std::size_t>(is_below(round_, counting_.graph.degrees(), v, u));
    }
    return {kept.data(), count};
  }

  Csr hold(Slice slice) {
    auto const is_held = [&](Owned v) { return slice.has(v) && lengths_[v] > 0; };
    Csr held = allocate_csr(host_, owned_, [&](Owned v) { return is_held(v) ? lengths_[v] : 0; });
    std::vector<Owned> const vertices = host_.select("triangles::slice", owned_, is_held);
    for_each_adjacency(round_, "triangles::hold", list_of(vertices),
                       [&](Worker worker, Owned v, Neighbours row) {
                         std::ranges::copy(above(worker, v, row), held.slice(v).begin());
                         if (Intersections<Exec>::kNeedsOrder) std::ranges::sort(held.slice(v));
                       });
    return held;
  }

  void send(Owned v, Slice slice) {
    if (lengths_[v] < 2) return;
    SentRow const sent{v, above(kLead, v, round_.rows().adjacent(v))};
    for (Vertex const u : sent.row) {
      if (slice.has(round_.id(u).index)) counting_.exchange.send(sent, u);
    }
  }

  Counting& counting_;
  Round& round_;
  Executor host_{round_.team()};
  Exec exec_{round_.team()};
  IndexRange<Owned> owned_ = owned_in(round_.cover());
  PerVertex<std::uint32_t> lengths_{{round_.cover().owned, 0}};  // of the lists above
  PerWorker<std::vector<Vertex>> above_{round_.team().size()};
  Intersections<Exec> intersections_{round_, exec_};
};

}  // namespace

PerVertex<std::int64_t> count_all(Counting& counting) {
  if (counting.round.mode() == Mode::copy) return Count<CopyExecutor>(counting).run();
  return Count<Executor>(counting).run();
}

}  // namespace freshet::triangles
