#include "kernels/graph/gathered.hpp"

#include <fmt/format.h>

#include "kernels/graph/graphs.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kDefaultGatherLimit = 100'000'000;
constexpr std::uint64_t kHighestGatherLimit = 2'000'000'000;  // so that 32 bits number the halves

std::vector<std::uint32_t> offsets_of(Executor const& exec, std::vector<std::uint32_t> const& degrees) {
  std::vector<std::uint32_t> offsets(degrees.size() + 1);
  exec.scan<std::uint32_t>("gathered::offsets", indices(degrees.size()),
                           [&](std::int64_t i, std::uint32_t& end, bool is_final) {
                             end += degrees[i];
                             if (is_final) offsets[i + 1] = end;
                           });
  return offsets;
}

void check_lengths(Round& round) {
  for (Owned const u : round.owned()) {
    auto const [targets, weights] = round.copy().rows(Side::out).row(u);
    auto const wrong = std::ranges::find_if(weights, [](double weight) { return weight <= 0; });
    if (wrong == weights.end()) continue;
    throw Error(fmt::format(
        "the edge from {} to {} has the weight {}, and weighted=true needs lengths above 0",
        round.name(u).spelling(), round.name(targets[wrong - weights.begin()]).spelling(), *wrong));
  }
}

}  // namespace

std::int64_t read_gather_limit(Keys& keys) {
  std::uint64_t const limit = keys.count("limit").value_or(kDefaultGatherLimit);
  if (limit > kHighestGatherLimit) keys.refuse(fmt::format("limit must be at most {}", kHighestGatherLimit));
  return static_cast<std::int64_t>(limit);
}

Gathered::Gathered(Round& round, Direction direction, std::int64_t limit, bool with_lengths) {
  Copy const& copy = round.copy();
  if (copy.vertices + copy.edges > limit) {
    throw Error(fmt::format(
        "the copy has {} vertices and {} edges, and at most {} in all are gathered on every rank; "
        "pick a part with vertices=, around= or community=, or raise limit=",
        copy.vertices, copy.edges, limit));
  }
  Group& group = round.group();
  Executor const exec(round.team());
  std::vector<Owned> const mine =
      exec.select("gathered::pick", owned_in(round.cover()), [&](Owned v) { return copy.picked[v]; });
  ids_.resize(mine.size());
  exec.for_each("gathered::ids", indices(mine.size()), [&](std::int64_t i) { ids_[i] = round.id(mine[i]); });
  ids_ = group.gather_everywhere(ids_);
  auto const is_earlier = [&](VertexId id) { return id.owner < group.rank(); };
  auto const first =
      static_cast<Node>(std::partition_point(ids_.begin(), ids_.end(), is_earlier) - ids_.begin());
  PerVertex<Node> node(round.cover());
  exec.for_each("gathered::number", indices(mine.size()),
                [&](std::int64_t i) { node[mine[i]] = first + static_cast<Node>(i); });
  round.halo().fill_ghosts(node);

  Csr const& rows = copy.rows(direction == Direction::reversed ? Side::in : Side::out);
  auto const for_each_row = [&](char const* label, auto const& visit) {
    if (direction == Direction::ignored)
      return for_each_adjacency(round, label, list_of(mine),
                                [&](Worker, Owned u, Neighbours row) { visit(node[u] - first, row); });
    exec.for_each(label, in_chunks(list_of(mine)),
                  [&](Owned u) { visit(node[u] - first, rows.row(u).vertices); });
  };
  std::vector<std::uint32_t> degrees(mine.size());
  for_each_row("gathered::degrees",
               [&](Node i, Neighbours row) { degrees[i] = static_cast<std::uint32_t>(row.size()); });
  offsets_ = offsets_of(exec, degrees);
  targets_.resize(offsets_.back());
  for_each_row("gathered::rows", [&](Node i, Neighbours row) {
    std::transform(row.begin(), row.end(), targets_.begin() + offsets_[i], [&](Vertex v) { return node[v]; });
  });
  if (with_lengths && group.any(rows.weights.size() > 0)) {
    check_lengths(round);
    lengths_.assign(rows.weights.data(), rows.weights.data() + rows.weights.size());
    if (group.size() > 1) lengths_ = group.gather_everywhere(lengths_);
  }
  if (group.size() > 1) {
    offsets_ = offsets_of(exec, group.gather_everywhere(degrees));
    targets_ = group.gather_everywhere(targets_);
  }
}

}  // namespace freshet
