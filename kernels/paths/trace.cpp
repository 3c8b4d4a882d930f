#include "kernels/paths/trace.hpp"

namespace freshet {

std::optional<Paths> trace_paths(Round& round, std::span<TraceStart const> starts, StepAt step_at,
                                 std::size_t most_steps) {
  struct Place {
    std::uint32_t path;
    std::uint32_t step;
  };
  struct Walker {
    Place place;
    Owned vertex;
    Position position;
  };
  struct Found {
    Place place;
    PathStep step;
  };
  struct Tally {
    std::size_t walkers;
    std::size_t steps;
    Tally operator+(Tally other) const { return {walkers + other.walkers, steps + other.steps}; }
  };
  Group& group = round.group();
  Mail<Walker> walkers(group.size());
  Mail<Found> found(group.size());
  std::size_t posted = 0;
  auto const walk = [&](Walker walker) {
    for (auto& [place, vertex, position] = walker; found.out[kRoot].size() <= most_steps;) {
      VertexId const here = round.id(vertex);
      PathStep const next = step_at(vertex, position);
      found.post(kRoot, {place, {here, next.time, next.weight}});
      if (next.vertex == here) return;
      ++place.step;
      vertex = next.vertex.index;
      if (next.vertex.owner != group.rank()) return ++posted, walkers.post(next.vertex.owner, walker);
    }
  };
  for (std::uint32_t path = 0; path < starts.size(); ++path) {
    if (auto const& [vertex, position] = starts[path]; vertex)
      ++posted, walkers.post(vertex->owner, {{path, 0}, vertex->index, position});
  }
  for (;; walkers.read(walk)) {
    Tally const all = group.exchange(walkers, Tally{std::exchange(posted, 0), found.out[kRoot].size()});
    if (all.steps > most_steps) return std::nullopt;
    if (all.walkers == 0) break;
  }
  group.exchange(found);
  Paths paths(starts.size());
  found.read([&](Found const& item) {
    std::vector<PathStep>& path = paths[item.place.path];
    path.resize(std::max<std::size_t>(path.size(), item.place.step + 1));
    path[item.place.step] = item.step;
  });
  return paths;
}

}  // namespace freshet
