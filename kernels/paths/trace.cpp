#include "kernels/paths/trace.hpp"

namespace freshet {

std::vector<std::vector<PathStep>> trace_paths(Round& round, std::span<TraceStart const> starts,
                                               ParentAt parent_at) {
  struct Place {
    Rank asker;
    std::uint32_t path;
    std::uint32_t step;
  };
  struct Walker {
    Place place;
    TraceStart at;
  };
  struct Found {
    Place place;
    PathStep step;
  };
  Group& group = round.group();
  if (!group.any(!starts.empty())) return {};
  Mail<Walker> walkers(group.size());
  Mail<Found> found(group.size());
  auto const walk = [&](Walker walker) {
    for (auto& [place, at] = walker;;) {
      VertexId const here = round.id(at.vertex);
      PathStep const next = parent_at(at.vertex, at.position);
      found.post(place.asker, {place, {here, next.time}});
      if (next.vertex == here) return;
      ++place.step;
      at.vertex = next.vertex.index;
      if (next.vertex.owner != group.rank()) return walkers.post(next.vertex.owner, walker);
    }
  };
  for (std::uint32_t path = 0; path < starts.size(); ++path) walk({{group.rank(), path, 0}, starts[path]});
  while (group.exchange(walkers) > 0) walkers.read(walk);

  group.exchange(found);
  std::vector<std::vector<PathStep>> paths(starts.size());
  found.read([&](Found const& item) {
    std::vector<PathStep>& path = paths[item.place.path];
    path.resize(std::max<std::size_t>(path.size(), item.place.step + 1));
    path[item.place.step] = item.step;
  });
  return paths;
}

}  // namespace freshet
