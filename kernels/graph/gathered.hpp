// The whole copy on every rank, for analyses that share out searches rather than vertices.
#pragma once

#include <freshet/executor.hpp>
#include <freshet/round.hpp>

namespace freshet {

// The most vertices plus edges that an analysis gathers, from its key `limit=`.
std::int64_t read_gather_limit(Keys& keys);

class Gathered {
 public:
  // The copy's vertices, numbered from 0 by owner and then by index.
  using Node = std::uint32_t;
  enum class Direction { followed, reversed, ignored };

  // Collective. Throws Error, before it gathers anything, if the copy is larger than `limit`. Lengths are
  // the weights, which must be above 0, and need a direction.
  Gathered(Round& round, Direction direction, std::int64_t limit, bool with_lengths = false);

  [[nodiscard]] Node size() const { return static_cast<Node>(ids_.size()); }
  [[nodiscard]] std::size_t halves() const { return targets_.size(); }
  [[nodiscard]] VertexId id(Node v) const { return ids_[v]; }
  [[nodiscard]] std::uint32_t degree(Node v) const { return offsets_[v + 1] - offsets_[v]; }
  [[nodiscard]] std::span<Node const> row(Node v) const { return {targets_.data() + offsets_[v], degree(v)}; }
  // Those of all halves, or none if they were not asked for, or the graph has no weights.
  [[nodiscard]] std::span<double const> lengths() const { return lengths_; }
  [[nodiscard]] std::span<double const> lengths(Node v) const {
    return lengths().subspan(offsets_[v], degree(v));
  }

 private:
  std::vector<VertexId> ids_;
  std::vector<std::uint32_t> offsets_;
  std::vector<Node> targets_;
  std::vector<double> lengths_;
};

// Local. Of items that every rank has, calls `visit(worker, item)` for this rank's share, on the team.
template <class Items, class Visit>
void share_out(Round& round, char const* label, Items const& items, Visit const& visit) {
  std::int64_t const ranks = round.group().size();
  std::int64_t const rank = number(round.group().rank());
  std::int64_t const mine = (std::ssize(items) - rank + ranks - 1) / ranks;
  Executor const exec(round.team());
  exec.for_each(label, in_chunks(indices(mine), 1),
                [&](std::int64_t at) { visit(exec.worker(), items[at * ranks + rank]); });
}

}  // namespace freshet
