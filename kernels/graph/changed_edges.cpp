#include "kernels/graph/changed_edges.hpp"

namespace freshet {

std::optional<EdgeValues> ChangedEdge::at(Position position) const {
  auto const later = std::partition_point(revisions.begin(), revisions.end(), [&](Revision const& revision) {
    return revision.at.position <= position;
  });
  if (later == revisions.begin()) return later->if_present_before();
  return std::prev(later)->is_present() ? std::optional(std::prev(later)->after) : std::nullopt;
}

void ChangedEdges::load(Round& round) {
  for (Revision const& old : sorted_) rows_[old.half.row] = {};
  directed_ = round.directed();
  rows_.grow({round.cover().owned, 0});
  std::span<Revision const> const all = round.readers().revisions();
  order_.clear();
  for (std::uint32_t i = 0; i < all.size(); ++i) {
    if (!all[i].is_birth()) order_.emplace_back(key_of(all[i]), i);
  }
  std::ranges::sort(order_);
  sorted_.resize(order_.size());
  for (std::uint32_t i = 0; i < order_.size(); ++i) {
    Stretch& row = rows_[(sorted_[i] = all[order_[i].second]).half.row];
    if (row.to == 0) row.from = row.ins = i;
    row.to = i + 1;
    if (sorted_[i].half.side == Side::out) row.ins = row.to;
  }
}

std::optional<ChangedEdge> ChangedEdges::find(std::span<Revision const> row, Vertex neighbour) {
  auto const from = std::partition_point(
      row.begin(), row.end(), [&](Revision const& revision) { return revision.half.neighbour < neighbour; });
  if (from == row.end() || from->half.neighbour != neighbour) return std::nullopt;
  auto const to = std::partition_point(
      from, row.end(), [&](Revision const& revision) { return revision.half.neighbour == neighbour; });
  return ChangedEdge({from, to});
}

}  // namespace freshet
