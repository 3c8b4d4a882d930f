// A round's revisions by edge, from which the edges at any of its positions follow.
#pragma once

#include "base/prefetch.hpp"
#include "base/runs.hpp"
#include "kernels/graph/readers.hpp"

namespace freshet {

// The revisions of one half, in order.
class ChangedEdge {
 public:
  static constexpr Instant kNever{Position{~std::uint64_t{0}}};

  explicit ChangedEdge(std::span<Revision const> given) : revisions(given) {}

  [[nodiscard]] LoggedHalf const& half() const { return revisions.front().half; }
  [[nodiscard]] std::optional<EdgeValues> at(Position position) const;
  [[nodiscard]] std::optional<EdgeValues> at_end() const { return at(kNever.position); }

  // Calls `visit(from, until, values)` for each stretch of positions in which it was there. One that began
  // before the round is from position 0.
  template <class Visit>
  void for_each_life(Visit const& visit) const {
    if (revisions.front().was_present()) visit(Instant{}, revisions.front().at, revisions.front().before);
    for (std::size_t i = 0; i < revisions.size(); ++i) {
      Instant const until = i + 1 < revisions.size() ? revisions[i + 1].at : kNever;
      if (revisions[i].is_present() && revisions[i].at.position < until.position)
        visit(revisions[i].at, until, revisions[i].after);
    }
  }

  std::span<Revision const> revisions;
};

// All of it is local.
class ChangedEdges {
 public:
  // For each round.
  void load(Round& round);

  [[nodiscard]] std::span<Revision const> in_row(Owned v, Side side) const {
    Stretch const row = rows_[v];
    bool const ins = directed_ && side == Side::in;
    return {sorted_.data() + (ins ? row.ins : row.from), sorted_.data() + (ins ? row.to : row.ins)};
  }
  void prefetch_place(Owned v) const { prefetch_line(&rows_[v]); }
  void prefetch_row(Owned v, Side side) const {
    if (auto const row = in_row(v, side); !row.empty())
      prefetch_line(&row.front()), prefetch_line(&row.back().after);
  }
  [[nodiscard]] std::optional<ChangedEdge> find(Owned v, Side side, Vertex neighbour) const {
    return find(in_row(v, side), neighbour);
  }

  template <class Visit>
  void for_each(Visit const& visit) const {
    for_each_in(sorted_, visit);
  }
  // Calls `steady(neighbour, values)` for the halves of a row that the round has left alone, and
  // `changed(edge)` for the others. Neither may read a row.
  template <class Steady, class Changed>
  void for_row(Round& round, Owned v, Side side, Steady const& steady, Changed const& changed) const {
    std::span<Revision const> const revisions = in_row(v, side);
    for (auto const& [neighbour, values] : round.readers().valued(kLead, v, side)) {
      if (revisions.empty() || !find(revisions, neighbour)) steady(neighbour, values);
    }
    for_each_in(revisions, changed);
  }

 private:
  struct Stretch {
    std::uint32_t from;
    std::uint32_t ins;  // where those of its in-row start
    std::uint32_t to;
  };

  static std::uint64_t key_of(Revision const& revision) {
    LoggedHalf const& half = revision.half;
    return static_cast<std::uint64_t>(half.row.index) << 32 | static_cast<std::uint64_t>(half.side) << 31 |
           slot_for(half.neighbour);
  }
  static std::optional<ChangedEdge> find(std::span<Revision const> row, Vertex neighbour);
  template <class Visit>
  static void for_each_in(std::span<Revision const> revisions, Visit const& visit) {
    for_each_run(revisions, key_of, [&](auto edge) { visit(ChangedEdge(edge)); });
  }

  bool directed_ = false;
  std::vector<std::pair<std::uint64_t, std::uint32_t>> order_;
  std::vector<Revision> sorted_;  // without births
  PerVertex<Stretch> rows_;       // of that
};

}  // namespace freshet
