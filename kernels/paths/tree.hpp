// A forest of search trees, and the direction in which it grows.
#pragma once

#include <limits>

#include <freshet/round.hpp>

#include "kernels/graph/exact_rows.hpp"

namespace freshet {

inline constexpr std::int32_t kUnreached = std::numeric_limits<std::int32_t>::max();

enum class Heading { forward, backward, either };

struct Trees {
  explicit Trees(Heading given) : heading(given) {}

  // The vertices that `v` could be the parent of, and those that could be its parent.
  Neighbours ahead(ExactRows& rows, Owned v) const {
    return heading == Heading::either ? rows.adjacent(v) : rows.row(v, onward());
  }
  Neighbours behind(ExactRows& rows, Owned v) const {
    return heading == Heading::either ? rows.adjacent(v) : rows.row(v, opposite(onward()));
  }
  [[nodiscard]] Side onward() const { return heading == Heading::backward ? Side::in : Side::out; }

  Heading heading;
  PerVertex<std::int32_t> depth;
  PerVertex<Vertex> parent;  // of the reached owned vertices; a root is its own
  double arcs = 0;           // of the whole graph, roughly
};

// Collective. Grows `trees` anew from the owned vertices `roots`, breadth first, so that depths are
// distances. On the graph of a tracker, the ghosts' depths are filled in too.
void search(Round& round, Trees& trees, std::vector<Owned> const& roots);

}  // namespace freshet
