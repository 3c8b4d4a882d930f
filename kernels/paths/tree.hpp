// A forest of search trees, and the direction in which it grows.
#pragma once

#include <limits>
#include <vector>

#include <freshet/round.hpp>

namespace freshet {

inline constexpr std::int32_t kUnreached = std::numeric_limits<std::int32_t>::max();

// Whether a search follows edges, goes against them, or ignores their direction.
enum class Heading { forward, backward, either };

// From a vertex: to the neighbours that could be its children, or to those that could be its parent.
enum class Way { ahead, behind };

struct Trees {
  explicit Trees(Heading given) : heading(given) {}

  [[nodiscard]] Side onward() const { return heading == Heading::backward ? Side::in : Side::out; }
  [[nodiscard]] Side side(Way way) const { return way == Way::ahead ? onward() : opposite(onward()); }
  // Whether a half leads that way from its row.
  [[nodiscard]] bool leads(Round const& round, LoggedHalf const& half, Way way) const {
    return heading == Heading::either || !round.directed() || half.side == side(way);
  }

  Heading heading;
  PerVertex<std::int32_t> depth;
  PerVertex<Vertex> parent;  // of the reached owned vertices; a root is its own
  Halo::Extent filled;       // at least these ghosts have been given their owners' labels
  double arcs = 0;           // of the whole graph, roughly
};

// Collective. Grows `trees` anew from the owned vertices `roots`, breadth first, so that depths are
// distances. On the graph of a tracker, the ghosts' depths are filled in too.
void search(Round& round, Trees& trees, std::vector<Owned> const& roots);

}  // namespace freshet
