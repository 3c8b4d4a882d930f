#include "kernels/primitives/selection.hpp"

#include "kernels/primitives/board.hpp"

namespace freshet {
namespace {

// A search of at most `hops` levels, with direction ignored.
void pick_around(Round& round, std::string const& centre, std::uint64_t hops, PerVertex<bool>& picked) {
  std::vector<Owned> frontier;
  Mail<Owned> reached(round.group().size());
  auto const reach = [&](Vertex v) {
    if (!std::exchange(picked[v], true)) reached.post(round.id(v).owner, round.id(v).index);
  };
  if (auto const v = round.find_owned(centre)) reach(*v);

  PerVertex<bool> entered({round.cover().owned, 0});  // several ranks may reach a vertex
  for (std::uint64_t hop = 0; round.group().exchange(reached) > 0; ++hop) {
    round.check_cancelled();
    frontier.clear();
    reached.read([&](Owned v) {
      picked[v] = true;
      if (!std::exchange(entered[v], true)) frontier.push_back(v);
    });
    if (hop == hops) return;
    for (Owned const u : frontier) std::ranges::for_each(round.rows().adjacent(u), reach);
    round.live_rows(kLead).rest();
  }
}

void pick_community(Round& round, std::string const& member, PerVertex<bool>& picked) {
  auto const labels = round.board()->read(round.group(), round.first());
  std::vector<VertexId> wanted;
  if (auto const v = round.find_owned(member)) {
    auto const row = std::ranges::find(labels->vertices, round.id(*v));
    if (row != labels->vertices.end()) wanted.push_back(labels->communities[row - labels->vertices.begin()]);
  }
  for (VertexId const community : round.group().gather_everywhere(wanted)) {
    for (std::size_t row = 0; row < labels->vertices.size(); ++row) {
      Owned const v = labels->vertices[row].index;  // may be newer than this round
      if (labels->communities[row] == community && round.cover().has(v)) picked[v] = true;
    }
  }
}

}  // namespace

PerVertex<bool> pick_vertices(Round& round, Selection const& selection) {
  PerVertex<bool> picked(round.cover(), selection.is_whole());
  if (selection.names) {
    for (std::string const& name : *selection.names) {
      if (auto const v = round.find_owned(name)) picked[*v] = true;
    }
  } else if (selection.around) {
    pick_around(round, *selection.around, selection.hops, picked);
  } else if (selection.community) {
    pick_community(round, *selection.community, picked);
  }
  return picked;
}

}  // namespace freshet
