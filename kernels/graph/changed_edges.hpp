// A round's revisions by edge, from which the edges at any of its positions follow.
//
// Those of a row are gathered when it is first read, since a long round may change many and read few.
#pragma once

#include <atomic>
#include <mutex>

#include "base/prefetch.hpp"
#include "kernels/graph/readers.hpp"

namespace freshet {

// The revisions of one half, in order.
class ChangedEdge {
 public:
  explicit ChangedEdge(std::span<Revision const> given) : revisions(given) {}

  [[nodiscard]] LoggedHalf const& half() const { return revisions.front().half; }
  // What the half held after the change at that position, if it was there.
  [[nodiscard]] std::optional<EdgeValues> at(Position position) const;
  // Its revisions past one position, up to another.
  [[nodiscard]] std::span<Revision const> between(Position after, Position until) const {
    return {first_past(after), first_past(until)};
  }
  [[nodiscard]] std::span<Revision const>::iterator first_past(Position position) const {
    return std::ranges::upper_bound(revisions, position, {},
                                    [](Revision const& each) { return each.at.position; });
  }

  std::span<Revision const> revisions;
};

// No method is collective.
class ChangedEdges {
 public:
  // Sorts out the revisions of a round. Without `values`, only halves that come and go count as changed.
  void load(Round& round, bool values = true);
  // Gathers all rows at once, after load(). That is faster for a round that will read most of them.
  void gather_all();
  // In place of load(), for a round in which nothing counts as changed.
  void clear(Round const& round);

  // The revisions of one row, by neighbour and then in order.
  [[nodiscard]] std::span<Revision const> in_row(Owned v, Side side) const {
    RowRange& row = rows_[v];
    if (row.from == row.to) return {};
    std::uint32_t const end = std::atomic_ref(row.gathered_end).load(std::memory_order_acquire);
    Revision const* const first = gathered_start_ + (end != 0 ? end : gather(row)) - (row.to - row.from);
    return {first + (is_in_row(side) ? row.outs : 0), count_in_row(v, side)};
  }
  [[nodiscard]] std::size_t count_in_row(Owned v, Side side) const {
    RowRange const& row = rows_[v];
    return is_in_row(side) ? row.to - row.from - row.outs : row.outs;
  }
  void prefetch_place(Owned v) const { prefetch_line(&rows_[v]); }
  void prefetch_row(Owned v, Side side) const {
    if (auto const row = in_row(v, side); !row.empty())
      prefetch_line(&row.front()), prefetch_line(&row.back().after);
  }
  [[nodiscard]] std::optional<ChangedEdge> find(Owned v, Side side, Vertex neighbour) const {
    return find(in_row(v, side), neighbour);
  }
  // A half as it was at any position of the round.
  std::optional<EdgeValues> at(Position position, ExactRows& rows, Owned v, Side side,
                               Vertex neighbour) const {
    auto const edge = find(v, side, neighbour);
    return edge ? edge->at(position) : rows.find(v, side, neighbour);
  }

  template <class Visit>
  void for_each(Owned v, Side side, Visit const& visit) const {
    for_each_in(in_row(v, side), visit);
  }
  // `row` is v's at the round's end. Calls `steady` for those of its items that the round has left alone, and
  // `changed(edge)` for the other halves.
  template <class Row, class Steady, class Changed>
  void for_row(Row const& row, Owned v, Side side, Steady const& steady, Changed const& changed) const {
    std::span<Revision const> const revisions = in_row(v, side);
    for (auto const& item : row) {
      if (revisions.empty() || !has(revisions, neighbour_of(item))) steady(item);
    }
    for_each_in(revisions, changed);
  }

 private:
  struct RowRange {
    std::uint32_t from;  // in order_
    std::uint32_t to;
    std::uint32_t outs;          // how many are of its out-row, which come first
    std::uint32_t gathered_end;  // or 0 as yet
  };

  [[nodiscard]] bool is_in_row(Side side) const { return directed_ && side == Side::in; }
  // Returns its gathered_end.
  std::uint32_t gather(RowRange& row) const;
  static constexpr auto kNeighbour = [](Revision const& revision) { return revision.half.neighbour; };

  static bool has(std::span<Revision const> row, Vertex neighbour) {
    return std::ranges::binary_search(row, neighbour, {}, kNeighbour);
  }
  static std::optional<ChangedEdge> find(std::span<Revision const> row, Vertex neighbour) {
    std::span const found(std::ranges::lower_bound(row, neighbour, {}, kNeighbour),
                          std::ranges::upper_bound(row, neighbour, {}, kNeighbour));
    return found.empty() ? std::nullopt : std::optional(ChangedEdge(found));
  }
  // One half may have very many revisions, which are not walked through.
  template <class Visit>
  static void for_each_in(std::span<Revision const> revisions, Visit const& visit) {
    while (!revisions.empty()) {
      auto const is_same = [&half = revisions.front().half](Revision const& other) {
        return other.half.neighbour == half.neighbour;
      };
      bool const is_alone = revisions.size() == 1 || !is_same(revisions[1]);
      std::size_t const count =
          is_alone ? 1 : std::ranges::partition_point(revisions, is_same) - revisions.begin();
      visit(ChangedEdge(revisions.first(count)));
      revisions = revisions.subspan(count);
    }
  }

  bool directed_ = false;
  std::vector<Owned> changed_rows_;
  std::span<Revision const> all_;
  mutable PerVertex<RowRange> rows_;
  mutable std::mutex gathering_;
  mutable std::vector<std::uint64_t>
      order_;  // within a row: the side, the neighbour, and the place in the round
  mutable std::vector<Revision> gathered_;  // has room for all, and so does not move
  Revision const* gathered_start_ = nullptr;
};

}  // namespace freshet
