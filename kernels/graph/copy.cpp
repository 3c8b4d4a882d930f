// Valid because each edge is decided once, at its primary half, and the other half is made from that.
//
// The other halves reach their rows by a counting sort. Each part of the edges has counts of its own, and
// so a stretch of its own in every row, which lets the workers fill the rows without atomics.
#include "kernels/graph/copy.hpp"

#include <freshet/executor.hpp>
#include <freshet/round.hpp>

#include "base/prefetch.hpp"
#include "kernels/graph/readers.hpp"

namespace freshet {
namespace {

// Memory for rows whose total length is not known beforehand. Nothing in it moves.
template <class T>
class Arena {
 public:
  T* reserve(std::size_t most) {
    if (blocks_.empty() || used_ + most > blocks_.back().size()) {
      blocks_.emplace_back(std::max(most, std::size_t{256} << std::min<std::size_t>(blocks_.size(), 16)));
      used_ = 0;
    }
    return blocks_.back().data() + used_;
  }
  // Keeps so many items at the start of what reserve() last gave, and frees the rest for the next row.
  void keep(std::size_t count) { used_ += count; }

 private:
  std::vector<Array<T>> blocks_;
  std::size_t used_ = 0;
};

struct DecidedRow {
  Owned vertex;
  std::uint32_t size;
  Vertex const* targets;
};

// The edges that one worker decided.
struct Part {
  Array<DecidedRow> rows;
  Array<double const*> row_weights;  // beside them, or none
  std::size_t row_count = 0;
  Arena<Vertex> targets;
  Arena<double> weights;
  std::vector<std::int32_t> last_mirrored;  // by rank: the latest row whose vertex is a ghost there
  PerVertex<std::size_t> others;  // by row: how many other halves it gives, then where the next goes
  std::vector<Copy::TimedEdge> timed;
  // Of the latest row, if times are wanted.
  std::vector<Vertex> row_targets;
  std::array<std::vector<double>, 2> row_values;

  // As LiveRows::primary, and leaves the times in `row_values[1]`.
  WeightedNeighbours read_with_times(LiveRows& live, Owned u) {
    row_targets.clear();
    for (std::vector<double>& values : row_values) values.clear();
    for (auto const& [v, values] : live.valued(u, Side::out, true))
      row_targets.push_back(v), row_values[0].push_back(values.weight), row_values[1].push_back(values.time);
    return {row_targets, row_values[0]};
  }

  // Calls `visit(vertex, edges)`.
  template <class Visit>
  void for_rows(Visit const& visit) const {
    bool const weighted = row_weights.size() > 0;
    for (std::size_t at = 0; auto const& [u, size, first] : rows.slice(0, row_count)) {
      visit(u, WeightedNeighbours{{first, size},
                                  weighted ? std::span(row_weights[at++], size) : std::span<double const>()});
    }
  }
};
using Parts = PerWorker<Part>;

// The other halves of edges that were decided on another rank than theirs.
struct ForeignHalves {
  struct Ends {
    Owned row;
    Vertex neighbour;
  };
  Mail<Ends> ends;
  Mail<double> weights;
};

// An edge to a ghost is kept only if the ghost's owner knows this end too. If it does not, the edge
// came after `first`, and may be left out.
Parts decide_edges(Round& round, PerVertex<bool> const& picked, bool weighted, bool timed) {
  constexpr std::int32_t kAhead = 4;
  Halo const& halo = round.halo();
  Parts parts(round.team().size());
  parts.for_each([&](Part& part) {
    part.rows = Array<DecidedRow>(round.cover().owned);
    if (weighted) part.row_weights = Array<double const*>(round.cover().owned);
    part.last_mirrored.assign(round.group().size(), -1);
  });
  Executor const exec(round.team());
  exec.for_each("copy::decide", in_chunks(owned_in(round.cover())), [&](Owned u) {
    if (!picked[u]) return;
    Worker const worker = exec.worker();
    LiveRows& rows = round.readers().live(worker);
    if (u.index + kAhead < round.cover().owned) rows.prefetch({u.index + kAhead}, Side::out);
    Part& part = parts[worker];
    halo.for_each_mirror(u, [&](Halo::Mirror mirror) { part.last_mirrored[number(mirror.rank)] = u.index; });
    WeightedNeighbours const row = timed ? part.read_with_times(rows, u) : rows.primary(u, weighted);
    Vertex* const targets = part.targets.reserve(row.vertices.size());
    double* const weights = weighted ? part.weights.reserve(row.weights.size()) : nullptr;
    std::size_t kept = 0;
    for (std::size_t i = 0; i < row.vertices.size(); ++i) {
      Vertex const v = row.vertices[i];
      if (!picked[v] || (v.is_ghost() && part.last_mirrored[number(halo.id(v).owner)] != u.index)) continue;
      if (weighted) weights[kept] = row.weights[i];
      if (timed) part.timed.push_back({u, v, row.weights[i], part.row_values[1][i]});
      targets[kept++] = v;
    }
    if (kept == 0) return;
    part.targets.keep(kept);
    if (weighted) part.weights.keep(kept), part.row_weights[part.row_count] = weights;
    part.rows[part.row_count++] = {u, static_cast<std::uint32_t>(kept), targets};
  });
  return parts;
}

ForeignHalves exchange_other_halves(Round& round, Parts& parts, bool weighted) {
  Group& group = round.group();
  ForeignHalves foreign{Mail<ForeignHalves::Ends>(group.size()), Mail<double>(group.size())};
  if (group.size() == 1) return foreign;
  PerRank<Vertex> known_as(group.size());
  parts.for_each([&](Part const& part) {
    part.for_rows([&](Owned u, WeightedNeighbours row) {
      round.halo().for_each_mirror(u, [&](Halo::Mirror mirror) { known_as[mirror.rank] = mirror.ghost; });
      for (std::size_t i = 0; i < row.vertices.size(); ++i) {
        if (!row.vertices[i].is_ghost()) continue;
        VertexId const other = round.id(row.vertices[i]);
        foreign.ends.post(other.owner, {other.index, known_as[other.owner]});
        if (weighted) foreign.weights.post(other.owner, row.weights[i]);
      }
    });
  });
  group.exchange(foreign.ends);
  group.exchange(foreign.weights);
  return foreign;
}

class CsrBuilder {
 public:
  CsrBuilder(Round& round, Parts& parts, ForeignHalves const& foreign, bool weighted)
      : round_(round), parts_(parts), foreign_(foreign), weighted_(weighted) {}

  // A row holds its primary halves if `primaries`, and then its other halves if `others`.
  [[nodiscard]] Csr build(bool primaries, bool others) const {
    Csr csr{Array<std::size_t>(round_.cover().owned + 1)};
    for_parts("copy::count", [&](Part& part, int ordinal) {
      part.others.reset({round_.cover().owned, 0});
      if (primaries)
        part.for_rows(
            [&](Owned u, WeightedNeighbours row) { csr.offsets[u.index + 1] = row.vertices.size(); });
      if (others) for_other_halves(ordinal, [&](Owned row, Vertex, double) { ++part.others[row]; });
    });
    Executor(round_.team())
        .scan<std::size_t>(
            "copy::offsets", owned_in(round_.cover()), [&](Owned v, std::size_t& end, bool is_final) {
              end += csr.offsets[v.index + 1];
              parts_.for_each(
                  [&](Part& part) { end += is_final ? std::exchange(part.others[v], end) : part.others[v]; });
              if (is_final) csr.offsets[v.index + 1] = end;
            });
    csr.neighbours = Array<Vertex>(csr.offsets[round_.cover().owned]);
    if (weighted_) csr.weights = Array<double>(csr.neighbours.size());
    for_parts("copy::fill", [&](Part& part, int ordinal) {
      if (primaries) fill_primaries(part, csr);
      if (others) fill_others(part, ordinal, csr);
    });
    return csr;
  }

 private:
  void for_parts(char const* label, FunctionRef<void(Part&, int ordinal)> visit) const {
    Executor(round_.team())
        .for_each(label, in_chunks(indices(round_.team().size()), 1),
                  [&](std::int64_t at) { visit(parts_[static_cast<Worker>(at)], static_cast<int>(at)); });
  }

  // A part gives the other halves of its own edges, and an even share of the foreign ones.
  template <class Visit>
  void for_other_halves(int ordinal, Visit const& visit) const {
    parts_[Worker{ordinal}].for_rows([&](Owned u, WeightedNeighbours row) {
      for (std::size_t i = 0; i < row.vertices.size(); ++i) {
        if (!row.vertices[i].is_ghost()) visit(row.vertices[i].owned(), u, row.weight(i));
      }
    });
    for (Rank const from : round_.group().ranks()) {
      auto const& ends = foreign_.ends.in[from];
      std::size_t const stop = ends.size() * (ordinal + 1) / round_.team().size();
      for (std::size_t i = ends.size() * ordinal / round_.team().size(); i < stop; ++i) {
        visit(ends[i].row, ends[i].neighbour, weighted_ ? foreign_.weights.in[from][i] : 1);
      }
    }
  }

  void fill_primaries(Part const& part, Csr const& csr) const {
    part.for_rows([&](Owned u, WeightedNeighbours row) {
      std::ranges::copy(row.vertices, csr.neighbours.data() + csr.offsets[u.index]);
      if (weighted_) std::ranges::copy(row.weights, csr.weights.data() + csr.offsets[u.index]);
    });
  }

  // These writes land all over the rows, so a batch of places is found and fetched before any is written.
  void fill_others(Part const& part, int ordinal, Csr const& csr) const {
    struct Write {
      std::size_t at;
      Vertex neighbour;
      double weight;
    };
    std::array<Write, 128> batch{};
    std::size_t size = 0;
    auto const flush = [&] {
      for (Write const& write : std::span(batch).first(std::exchange(size, 0))) {
        csr.neighbours[write.at] = write.neighbour;
        if (weighted_) csr.weights[write.at] = write.weight;
      }
    };
    for_other_halves(ordinal, [&](Owned row, Vertex neighbour, double weight) {
      std::size_t const at = part.others[row]++;
      prefetch_line(&csr.neighbours[at]);
      if (weighted_) prefetch_line(&csr.weights[at]);
      batch[size++] = {at, neighbour, weight};
      if (size == batch.size()) flush();
    });
    flush();
  }

  Round& round_;
  Parts& parts_;
  ForeignHalves const& foreign_;
  bool weighted_;
};

void unpick_isolated(Round& round, Copy& copy) {
  Executor(round.team()).for_each("copy::isolated", owned_in(round.cover()), [&](Owned v) {
    if (copy.rows(Side::out).slice(v).empty() && copy.rows(Side::in).slice(v).empty() && !round.includes(v))
      copy.picked[v] = false;
  });
  round.halo().fill_ghosts(copy.picked);
}

}  // namespace

Copy take_copy(Round& round, PerVertex<bool> picked, bool is_whole, bool with_times) {
  round.halo().fill_ghosts(picked);
  bool weighted = round.has_weights();
  Parts parts = decide_edges(round, picked, weighted, with_times);
  // The run's first weight may come in mid-pass, and then what was read as 1 may never have been.
  if (!weighted && round.has_weights()) {
    weighted = true;
    parts = decide_edges(round, picked, weighted, with_times);
  }
  if (is_whole) round.include_only([](Owned /*v*/) { return false; });
  round.close();

  ForeignHalves const foreign = exchange_other_halves(round, parts, weighted);
  CsrBuilder const builder(round, parts, foreign, weighted);
  Copy copy{round.directed(), std::move(picked)};
  copy.sides[0] = builder.build(true, !copy.directed);
  if (copy.directed) copy.sides[1] = builder.build(false, true);
  parts.for_each(
      [&](Part& part) { std::ranges::copy(std::exchange(part.timed, {}), std::back_inserter(copy.timed)); });
  if (round.drops_isolated()) unpick_isolated(round, copy);

  auto const count = [&](Owned v, std::int64_t& vertices) { vertices += static_cast<int>(copy.picked[v]); };
  copy.vertices = round.group().sum(
      Executor(round.team()).reduce<std::int64_t>("copy::vertices", owned_in(round.cover()), count));
  copy.edges = round.group().sum(std::ssize(copy.sides[0].neighbours)) / (copy.directed ? 1 : 2);
  return copy;
}

}  // namespace freshet
