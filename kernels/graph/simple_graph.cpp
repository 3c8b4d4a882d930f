#include "kernels/graph/simple_graph.hpp"

#include "base/runs.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet {

SimpleGraph::SimpleGraph(Round& round) : round_(round), degrees_(round.cover()), parts_(round.team().size()) {
  if (round.directed()) {
    for_each_adjacency(
        round, "simple_graph::degrees", owned_in(round.cover()),
        [&](Worker, Owned v, Neighbours row) { degrees_[v] = static_cast<std::uint32_t>(row.size()); });
  }
  halves_ = round.group().sum(with_graph<Executor>(round, [&](Executor const& exec, auto const& graph) {
    return exec.reduce<std::int64_t>(
        "simple_graph::halves", owned_in(graph.cover), [&](Owned v, std::int64_t& halves) {
          halves += graph.directed ? degrees_[v] : degrees_[v] = graph.degree(v, Side::out);
        });
  }));
}

std::span<ChangedRow const> SimpleGraph::update() {
  degrees_.grow(round_.cover());
  Executor const exec(round_.team());
  std::vector<std::int32_t> const starts = divide_rows();
  exec.for_each("simple_graph::update", in_chunks(indices(starts.size() - 1), 1), [&](std::int64_t i) {
    take_rows(parts_[static_cast<Worker>(i)], round_.readers().exact(exec.worker()),
              {starts[i], starts[i + 1]});
  });
  rows_.clear();
  std::int64_t growth = 0;
  for (std::size_t i = 0; i + 1 < starts.size(); ++i) {
    Part const& part = parts_[static_cast<Worker>(i)];
    rows_.insert(rows_.end(), part.rows.begin(), part.rows.end());
    growth += std::ssize(part.gained) - std::ssize(part.lost);
  }
  halves_ += round_.group().sum(growth);
  return rows_;
}

// Where each part starts, and the last ends. By a sample, they have about as many changes each.
std::vector<std::int32_t> SimpleGraph::divide_rows() const {
  constexpr std::size_t kLeastInPart = 2048;
  constexpr std::size_t kSampled = 64;  // for a part
  std::span<LoggedHalf const> const changes = round_.changes();
  std::size_t const parts = std::clamp<std::size_t>(changes.size() / kLeastInPart, 1, round_.team().size());
  std::vector<std::int32_t> sample(parts > 1 ? parts * kSampled : 0);
  for (std::size_t i = 0; i < sample.size(); ++i)
    sample[i] = changes[i * changes.size() / sample.size()].row.index;
  std::ranges::sort(sample);
  std::vector<std::int32_t> starts{0};
  for (std::size_t part = 1; part < parts; ++part) starts.push_back(sample[part * kSampled]);
  starts.push_back(round_.cover().owned);
  return starts;
}

void SimpleGraph::take_rows(Part& part, ExactRows& rows, OwnedRange stretch) const {
  part.halves.clear();
  std::ranges::copy_if(round_.changes(), std::back_inserter(part.halves), [&](LoggedHalf const& half) {
    return half.row.index >= stretch.from && half.row.index < stretch.to;
  });
  std::ranges::sort(part.halves, {}, [](LoggedHalf const& half) {
    return std::int64_t{half.row.index} * 2 * kMostVertices + half.neighbour.index;
  });
  part.rows.clear();
  for (std::vector<Vertex>* const ends : {&part.gained, &part.lost}) {
    ends->clear();
    ends->reserve(part.halves.size());  // so that the rows' spans stay valid
  }
  for_each_run(part.halves, &LoggedHalf::row, [&](auto row) { take_row(part, rows, row); });
}

void SimpleGraph::take_row(Part& part, ExactRows& rows, std::span<LoggedHalf const> halves) const {
  Owned const v = halves.front().row;
  if (round_.directed()) part.lookup.open(round_, rows, v, degrees_[v], halves.size());
  std::size_t const gained_before = part.gained.size();
  std::size_t const lost_before = part.lost.size();
  for_each_run(halves, &LoggedHalf::neighbour, [&](auto edge) {
    if (int const effect = net_effect(part.lookup, edge); effect != 0)
      (effect > 0 ? part.gained : part.lost).push_back(edge.front().neighbour);
  });
  ChangedRow const row{v, Neighbours(part.gained).subspan(gained_before),
                       Neighbours(part.lost).subspan(lost_before)};
  if (row.gained.empty() && row.lost.empty()) return;
  degrees_[v] += static_cast<std::uint32_t>(row.gained.size() - row.lost.size());
  part.rows.push_back(row);
}

// The log holds only changes that had an effect, so those to one half alternate, and their sum is the net.
int SimpleGraph::net_effect(RowLookup const& lookup, std::span<LoggedHalf const> halves) const {
  int out = 0;
  int in = 0;
  for (LoggedHalf const& half : halves) (half.side == Side::out ? out : in) += half.inserted ? 1 : -1;
  if (!round_.directed() || out == in) return out;
  if (out != 0 && in != 0) return 0;  // the edge turned round
  return lookup.contains(out == 0 ? Side::out : Side::in, halves.front().neighbour) ? 0 : out + in;
}

}  // namespace freshet
