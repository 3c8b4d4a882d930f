#include "kernels/graph/selection.hpp"

#include <freshet/round.hpp>

#include "kernels/graph/named_vertices.hpp"
#include "kernels/graph/readers.hpp"

namespace freshet {
namespace {

// A search of at most `hops` levels, with direction ignored.
void pick_around(Round& round, std::string const& centre, std::uint64_t hops, PerVertex<bool>& picked) {
  std::vector<Owned> frontier;
  Mail<Owned> reached(round.group().size());
  auto const reach = [&](Vertex v) {
    if (!std::exchange(picked[v], true)) reached.post(round.id(v).owner, round.id(v).index);
  };
  for (Owned const v : NamedVertices({centre}).find(round)) reach(v);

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
    round.readers().unpin();
  }
}

}  // namespace

PerVertex<bool> pick_vertices(Round& round, Selection const& selection) {
  PerVertex<bool> picked(round.cover(), selection.is_whole());
  if (selection.names) {
    for (Owned const v : NamedVertices(*selection.names).find(round)) picked[v] = true;
  } else if (selection.around) {
    pick_around(round, *selection.around, selection.hops, picked);
  } else if (selection.community) {
    if (!selection.pick_community) throw Error("community= needs the communities of a run");
    selection.pick_community(round, picked);
  }
  return picked;
}

}  // namespace freshet
