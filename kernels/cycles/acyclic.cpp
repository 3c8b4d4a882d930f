#include "kernels/cycles/acyclic.hpp"

#include <freshet/executor.hpp>

namespace freshet::cycles {

PerVertex<bool> find_acyclic(Round& round, ChangedEdges const& changed) {
  constexpr int kMostExchanges = 256;
  auto const for_neighbours = [&](Worker worker, Owned v, Side side, auto const& visit) {
    changed.for_row(round.readers().exact(worker).row(v, side), v, side, visit,
                    [&](ChangedEdge edge) { visit(edge.half().neighbour); });
  };
  Executor const exec(round.team());
  PerVertex<bool> is_acyclic({round.cover().owned, 0});
  PerVertex<std::uint32_t> edges_left({round.cover().owned, 0});
  for (Side const side : {Side::in, Side::out}) {
    exec.for_each("cycles::count", in_chunks(owned_in(round.cover())), [&](Owned v) {
      edges_left[v] = 0;
      for_neighbours(exec.worker(), v, side, [&](Vertex /*u*/) { ++edges_left[v]; });
    });
    std::vector<Owned> peeled =
        exec.select("cycles::ends", owned_in(round.cover()), [&](Owned v) { return edges_left[v] == 0; });
    auto const take_edge = [&](Owned v) {
      if (--edges_left[v] == 0) peeled.push_back(v);
    };
    Mail<Owned> mail(round.group().size());
    for (int exchanges = 0; exchanges < kMostExchanges; ++exchanges) {
      while (!peeled.empty()) {
        Owned const v = peeled.back();
        peeled.pop_back();
        is_acyclic[v] = true;
        for_neighbours(kLead, v, opposite(side), [&](Vertex u) {
          u.is_ghost() ? mail.post(round.id(u).owner, round.id(u).index) : take_edge(u.owned());
        });
      }
      if (round.group().exchange(mail) == 0) break;
      mail.read(take_edge);
    }
  }
  return is_acyclic;
}

}  // namespace freshet::cycles
