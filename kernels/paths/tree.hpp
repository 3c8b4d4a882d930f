// A forest of search trees, and the direction in which it grows.
#pragma once

#include <limits>

#include <freshet/round.hpp>

namespace freshet {

inline constexpr std::int32_t kUnreached = std::numeric_limits<std::int32_t>::max();

enum class Heading { forward, backward, either };

struct Trees {
  explicit Trees(Heading given) : heading(given) {}

  // The vertices that `v` could be the parent of, and those that could be its parent.
  Neighbours ahead(Rows& rows, Owned v) const {
    return heading == Heading::either ? rows.adjacent(v) : rows.row(v, onward());
  }
  Neighbours behind(Rows& rows, Owned v) const {
    return heading == Heading::either ? rows.adjacent(v) : rows.row(v, opposite(onward()));
  }
  [[nodiscard]] Side onward() const { return heading == Heading::backward ? Side::in : Side::out; }

  Heading heading;
  PerVertex<std::int32_t> depth;
  PerVertex<Vertex> parent;  // of the reached owned vertices; a root is its own
  double arcs = 0;           // of the whole graph, roughly
};

// What one owned vertex is called on the ranks that have it as a ghost.
class Aliases {
 public:
  // Nothing if that rank did not know `v` at the round's `first`.
  std::optional<Vertex> at(Round& round, Owned v, Rank rank) {
    if (loaded_ != v) {
      known_.resize(round.group().size(), {Owned{-1}, {}});
      round.halo().for_each_mirror(v, [&](Halo::Mirror mirror) {
        known_[number(mirror.rank)] = {v, mirror.ghost};
      });
      loaded_ = v;
    }
    auto const [of, alias] = known_[number(rank)];
    return of == v ? std::optional(alias) : std::nullopt;
  }

 private:
  Owned loaded_{-1};
  std::vector<std::pair<Owned, Vertex>> known_;
};

// Collective. Grows `trees` anew from the owned vertices `roots`, breadth first, so that depths are
// distances. On the graph of a tracker, the ghosts' depths are filled in too.
void search(Round& round, Trees& trees, std::vector<Owned> roots);

}  // namespace freshet
