// Louvain's local moving, on all ranks and workers at once. The vertices of a sweep take turns in random
// groups, so that two neighbours seldom decide together. Where they do, and undo each other's gain, both are
// active in the next sweep. The number of sweeps is bounded, so it always ends.
#include "kernels/communities/mover.hpp"

#include "kernels/graph/graphs.hpp"

namespace freshet::communities {
namespace {

constexpr Community kAlone{-1};  // stands for a community that is yet to be created

}  // namespace

std::vector<Owned> Mover::settle(std::vector<Owned> active) {
  constexpr int kMostSweeps = 16;
  constexpr std::size_t kFewestTurns = 4;
  constexpr std::size_t kMostTurns = 64;
  constexpr std::size_t kVerticesInTurn = 256;
  Round& round = partition_.round();
  std::vector<Owned> moved;
  for (int sweep = 1;; ++sweep) {
    std::size_t const most = round.group().max(active.size());
    if (most == 0) return moved;
    std::vector<std::vector<Owned>> turns(std::clamp(most / kVerticesInTurn, kFewestTurns, kMostTurns));
    ++sweeps_;
    for (Owned const v : active) turns[mix(hash_of(round.id(v)) + sweeps_) % turns.size()].push_back(v);
    for (std::vector<Owned> const& turn : turns) take_turn(turn, moved);
    active = partition_.take_active();
    if (sweep == kMostSweeps) return moved;
  }
}

void Mover::take_turn(std::span<Owned const> vertices, std::vector<Owned>& moved) {
  scratch_.for_each([&](Scratch& scratch) { scratch.edges.resize(partition_.known()); });
  partition_.for_rows("communities::consider", list_of(vertices),
                      [&](Worker worker, Owned v, Neighbours row, RowUnits units) {
                        consider(scratch_[worker], v, row, units);
                      });
  std::vector<Move> moves;
  scratch_.for_each([&](Scratch& scratch) {
    moves.insert(moves.end(), scratch.moves.begin(), scratch.moves.end());
    scratch.moves.clear();
  });
  std::ranges::sort(moves, {}, &Move::vertex);  // so that the workers' timing decides nothing
  for (Move& move : moves) {
    if (move.to == kAlone) move.to = partition_.create();
    moved.push_back(move.vertex);
  }
  partition_.apply(moves);
}

// A vertex moves only for a strict gain, or because it has lost its last edge.
void Mover::consider(Scratch& scratch, Owned v, Neighbours row, RowUnits units) const {
  Partition const& partition = partition_;
  for (std::size_t i = 0; i < row.size(); ++i) scratch.edges.add(partition.of(row[i]), units[i]);
  Community const own = partition.of(v);
  std::int64_t const degree = partition.degree(v);
  Wide const staying = gain(scratch.edges[own], degree, partition.volume(own) - degree, partition.halves());

  Community best = kAlone;
  Wide most = 0;
  scratch.edges.drain([&](Community other, std::int64_t edges) {
    Wide const joining = gain(edges, degree, partition.volume(other), partition.halves());
    if (other == own || joining < most) return;
    if (joining == most && (best == kAlone || hash_of(partition.id(other)) < hash_of(partition.id(best))))
      return;
    best = other;
    most = joining;
  });
  if (most > staying || degree == 0) scratch.moves.push_back({v, best});
}

}  // namespace freshet::communities
