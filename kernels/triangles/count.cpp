// Counts from scratch. With the vertices ordered by degree, a triangle v < u < w is found once, by u's
// owner: it marks the neighbours above v, and scans those above u.
//
// The lists that are scanned are held in a CSR, for one slice of the vertices at a time. A tracker makes
// its slices so thin that this takes memory by vertices and not by edges.
#include <bit>

#include "kernels/triangles/counting.hpp"

namespace freshet::triangles {
namespace {

class Count {
 public:
  explicit Count(Counting& counting)
      : counting_(counting), round_(counting.round), scratch_(round_.team().size()) {
    scratch_.for_each([&](Scratch& scratch) { scratch.marked.grow(round_.cover()); });
  }

  void run() {
    round_.halo().fill_ghosts(counting_.graph.degrees());
    PerVertex<std::uint32_t> const lengths(round_.cover());
    round_.for_rows("triangles::measure", [&](Worker worker, Rows& rows, Owned v) {
      lengths[v] = static_cast<std::uint32_t>(above(worker, rows, v).size());
    });
    slices_ = choose_slices(lengths);
    for (slice_ = 0; slice_ < slices_; ++slice_) {
      hold_slice(lengths);
      round_.for_rows("triangles::count", [&](Worker worker, Rows& rows, Owned v) {
        if (lengths[v] > 1) close_from(worker, v, above(worker, rows, v));
      });
      count_across_ranks(lengths);
    }
  }

 private:
  struct Scratch {
    PerVertex<bool> marked;
    std::vector<Vertex> above;
    std::vector<Vertex> shared;
  };

  // A power of two.
  std::uint32_t choose_slices(PerVertex<std::uint32_t> const& lengths) {
    constexpr std::uint64_t kHeldPerVertex = 8;
    if (round_.mode() == Mode::copy) return 1;
    std::uint64_t total = 0;
    for (Owned const v : round_.owned()) total += lengths[v];
    auto const needed = static_cast<std::uint32_t>(1 + total / (kHeldPerVertex * round_.cover().size() + 1));
    return std::bit_ceil(round_.group().max(needed));
  }

  [[nodiscard]] bool in_slice(Owned v) const { return (v.index & (slices_ - 1)) == slice_; }

  // Valid until the worker's next call.
  Neighbours above(Worker worker, Rows& rows, Owned v) {
    Neighbours const row = rows.adjacent(v);
    std::vector<Vertex>& kept = scratch_[worker].above;
    if (kept.size() < row.size()) kept.resize(row.size());
    std::size_t count = 0;
    for (Vertex const u : row) {
      kept[count] = u;
      count += static_cast<std::size_t>(is_below(round_, counting_.graph.degrees(), v, u));
    }
    return {kept.data(), count};
  }

  void hold_slice(PerVertex<std::uint32_t> const& lengths) {
    held_ = {Array<std::size_t>(round_.cover().owned + 1)};
    Array<std::size_t> const& offsets = held_.offsets;
    for (Owned const v : round_.owned())
      offsets[v.index + 1] = offsets[v.index] + (in_slice(v) ? lengths[v] : 0);
    held_.neighbours = Array<Vertex>(offsets[round_.cover().owned]);
    round_.for_rows("triangles::hold", [&](Worker worker, Rows& rows, Owned v) {
      if (in_slice(v)) std::ranges::copy(above(worker, rows, v), held_.neighbours.data() + offsets[v.index]);
    });
  }

  void count_across_ranks(PerVertex<std::uint32_t> const& lengths) {
    constexpr std::int64_t kRowsInChunk = 64;
    auto const pack = [&](std::size_t index) {
      Owned const v{static_cast<std::int32_t>(index)};
      if (lengths[v] < 2) return;
      SentRow const sent{v, above(kLead, round_.rows(), v)};
      for (Vertex const u : sent.row) {
        if (in_slice(round_.id(u).index)) counting_.exchange.send(sent, u);
      }
    };
    counting_.exchange.run(round_.cover().owned, pack, [&](std::span<SentRow const> arrivals) {
      round_.team().for_chunks("triangles::count_arrivals", std::ssize(arrivals), kRowsInChunk,
                               [&](Worker worker, std::int64_t from, std::int64_t to) {
                                 for (auto i = from; i < to; ++i)
                                   close_from(worker, arrivals[i].vertex, arrivals[i].row);
                               });
    });
  }

  // Finds the triangles whose lowest vertex is v, and whose middle one is held here.
  void close_from(Worker worker, Vertex v, Neighbours above_v) {
    Credits::Part& part = counting_.credits.of(worker);
    Scratch& scratch = scratch_[worker];
    if (scratch.shared.size() <= above_v.size()) scratch.shared.resize(above_v.size() + 1);
    Vertex* const shared = scratch.shared.data();
    for (Vertex const u : above_v) scratch.marked[u] = true;
    for (Vertex const u : above_v) {
      if (u.is_ghost() || !in_slice(u.owned())) continue;
      std::int64_t count = 0;
      for (Vertex const w : held_.row(u.owned()).vertices) {
        shared[count] = w;
        count += static_cast<std::int64_t>(scratch.marked[w]);
      }
      if (count == 0) continue;
      for (Vertex const w : std::span(shared, count)) part.add(w, kWhole);
      part.add(u, kWhole * count);
      part.add(v, kWhole * count);
    }
    for (Vertex const u : above_v) scratch.marked[u] = false;
  }

  Counting& counting_;
  Round& round_;
  PerWorker<Scratch> scratch_;
  std::uint32_t slices_ = 1;
  std::uint32_t slice_ = 0;
  Csr held_;
};

}  // namespace

void count_all(Counting& counting) { Count(counting).run(); }

}  // namespace freshet::triangles
