#include "kernels/graph/simple_graph.hpp"

#include "base/runs.hpp"

namespace freshet {

SimpleGraph::SimpleGraph(Round& round) : round_(round), degrees_(round.cover()) {
  round.for_rows("simple_graph::degrees", [&](Worker /*worker*/, Rows& rows, Owned v) {
    degrees_[v] =
        round.directed() ? static_cast<std::uint32_t>(rows.adjacent(v).size()) : rows.degree(v, Side::out);
  });
  for (Owned const v : round.owned()) halves_ += degrees_[v];
  halves_ = round.group().sum(halves_);
}

std::span<ChangedRow const> SimpleGraph::update() {
  std::vector<LoggedHalf> halves(round_.changes().begin(), round_.changes().end());
  std::ranges::sort(halves, {}, [](LoggedHalf const& half) {
    return std::int64_t{half.row.index} * 2 * kMostVertices + half.neighbour.index;
  });
  degrees_.grow(round_.cover());
  rows_.clear();
  for (std::vector<Vertex>* const ends : {&gained_, &lost_}) {
    ends->clear();
    ends->reserve(halves.size());  // so that the spans in rows_ stay valid
  }
  for_each_run(halves, &LoggedHalf::row, [&](auto row) { take_row(row); });

  halves_ += round_.group().sum(std::ssize(gained_) - std::ssize(lost_));
  return rows_;
}

void SimpleGraph::take_row(std::span<LoggedHalf const> halves) {
  Owned const v = halves.front().row;
  if (round_.directed()) lookup_.open(round_, round_.rows(), v, degrees_[v], halves.size());
  std::size_t const gained_before = gained_.size();
  std::size_t const lost_before = lost_.size();
  for_each_run(halves, &LoggedHalf::neighbour, [&](auto edge) {
    if (int const effect = net_effect(edge); effect != 0)
      (effect > 0 ? gained_ : lost_).push_back(edge.front().neighbour);
  });
  ChangedRow const row{v, Neighbours(gained_).subspan(gained_before), Neighbours(lost_).subspan(lost_before)};
  if (row.gained.empty() && row.lost.empty()) return;
  degrees_[v] += static_cast<std::uint32_t>(row.gained.size() - row.lost.size());
  rows_.push_back(row);
}

// The log holds only changes that had an effect, so those to one half alternate, and their sum is the net.
int SimpleGraph::net_effect(std::span<LoggedHalf const> halves) const {
  int out = 0;
  int in = 0;
  for (LoggedHalf const& half : halves) (half.side == Side::out ? out : in) += half.inserted ? 1 : -1;
  if (!round_.directed() || out == in) return out;
  if (out != 0 && in != 0) return 0;  // the edge turned round
  return lookup_.contains(out == 0 ? Side::out : Side::in, halves.front().neighbour) ? 0 : out + in;
}

}  // namespace freshet
