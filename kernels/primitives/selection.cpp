#include "kernels/primitives/selection.hpp"

namespace freshet {
namespace {

// A search of at most `hops` levels, with direction ignored.
void pick_around(Round& round, std::string const& centre, std::uint64_t hops, PerVertex<bool>& picked) {
  std::vector<Owned> frontier;
  auto const reach = [&](Owned v) {
    if (!std::exchange(picked[v], true)) frontier.push_back(v);
  };
  if (auto const v = round.find_owned(centre)) reach(*v);

  Mail<Owned> reached(round.group().size());
  for (std::uint64_t hop = 0; hop < hops; ++hop) {
    for (Owned const u : frontier) {
      for (Vertex const v : round.rows().adjacent(u)) {
        if (picked[v]) continue;
        picked[v] = v.is_ghost();  // so that it is sent once
        reached.post(round.id(v).owner, round.id(v).index);
      }
    }
    if (round.group().exchange(reached) == 0) return;
    frontier.clear();
    reached.read(reach);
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
  }
  return picked;
}

}  // namespace freshet
