#include "kernels/graph/gathered.hpp"

#include <numeric>

#include <fmt/format.h>

namespace freshet {
namespace {

constexpr std::uint64_t kDefaultGatherLimit = 100'000'000;
constexpr std::uint64_t kHighestGatherLimit = 2'000'000'000;  // so that 32 bits number the halves

}  // namespace

std::int64_t read_gather_limit(Keys& keys) {
  std::uint64_t const limit = keys.count("limit").value_or(kDefaultGatherLimit);
  if (limit > kHighestGatherLimit) keys.refuse(fmt::format("limit must be at most {}", kHighestGatherLimit));
  return static_cast<std::int64_t>(limit);
}

Gathered::Gathered(Round& round, Direction direction, std::int64_t limit) {
  Copy const& copy = round.copy();
  if (copy.vertices + copy.edges > limit) {
    throw Error(fmt::format(
        "the copy has {} vertices and {} edges, and at most {} in all are gathered on every rank; "
        "pick a part with vertices=, around= or community=, or raise limit=",
        copy.vertices, copy.edges, limit));
  }
  Group& group = round.group();
  ids_ = group.gather_everywhere(std::get<std::vector<VertexId>>(round.vertex_column().cells));
  PerVertex<Node> node(round.cover());
  for (Node v = 0; v < size(); ++v) {
    if (ids_[v].owner == group.rank()) node[ids_[v].index] = v;
  }
  round.halo().fill_ghosts(node);

  if (group.is_root()) offsets_.push_back(0);
  targets_.reserve(copy.sides[0].neighbours.size() + copy.sides[1].neighbours.size());
  Rows& rows = round.rows();
  for (Owned const u : round.owned()) {
    if (!round.includes(u)) continue;
    Neighbours const row = direction == Direction::ignored ? rows.adjacent(u) : rows.row(u, Side::out);
    offsets_.push_back(static_cast<std::uint32_t>(row.size()));
    targets_.resize(targets_.size() + row.size());
    std::ranges::transform(row, targets_.end() - std::ssize(row), [&](Vertex v) { return node[v]; });
  }
  if (group.size() > 1) {
    offsets_ = group.gather_everywhere(offsets_);
    targets_ = group.gather_everywhere(targets_);
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
}

}  // namespace freshet
