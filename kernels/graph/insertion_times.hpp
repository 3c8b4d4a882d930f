// A tracker's own copy of the times of each edge's insertions in the window, for edges that have several.
//
// A list is in order. An edge without a time has the one time kNoTime.
#pragma once

#include "base/timed_list.hpp"
#include "kernels/graph/changed_edges.hpp"
#include "kernels/graph/id_map.hpp"

namespace freshet {

// No method is collective.
class InsertionTimes {
 public:
  using Times = std::span<double const>;

  // Reads them as they are at the round's position.
  void load(Round& round);

  // ---- A later round, in this order. Its revisions may be taken a part at a time.

  // Gives each changed edge a list, however short.
  void open(std::span<Revision const> revisions);
  // Leaves out the times that these revisions take away, so that all others last through them.
  void withhold(std::span<Revision const> revisions);
  // After that, one of these two: goes back, or goes on to their end.
  void restore();
  void apply(std::span<Revision const> revisions);
  // Drops the lists that say no more than the rows.
  void close(std::span<Revision const> revisions);

  // ---- For any worker.

  // The times of a half that the round has not changed. They are valid no longer than `half`.
  [[nodiscard]] Times of(Owned v, Side side, ValuedHalf const& half) const {
    auto const* const list =
        half.values.first == half.values.time ? nullptr : lists_.address_of(key_of(v, side, half.neighbour));
    return list == nullptr ? Times(&half.values.time, 1) : list->all();
  }
  [[nodiscard]] Times of(ChangedEdge edge) const { return lists_.address_of(key_of(edge.half()))->all(); }

 private:
  using Key = std::uint64_t;

  [[nodiscard]] Key key_of(Owned v, Side side, Vertex neighbour) const {
    return Key{static_cast<std::uint64_t>(v.index) << 32 |
               std::uint64_t{directed_ && side == Side::in} << 31 | slot_for(neighbour)};
  }
  [[nodiscard]] Key key_of(LoggedHalf const& half) const {
    return key_of(half.row, half.side, half.neighbour);
  }
  template <class Visit>
  void for_each_half(std::span<Revision const> revisions, Visit const& visit);
  void load_row(ExactRows& rows, Owned v, Side side);

  bool directed_ = false;
  IdMap<TimedList<double>, Key> lists_;
  std::vector<std::pair<Key, double>> withheld_;
};

}  // namespace freshet
