// What one owned vertex is called on the ranks that have it as a ghost.
#pragma once

#include <optional>

#include <freshet/round.hpp>

namespace freshet {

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
  // After the halo has grown.
  void forget() { loaded_ = {-1}; }

 private:
  Owned loaded_{-1};
  std::vector<std::pair<Owned, Vertex>> known_;
};

}  // namespace freshet
