// The distance between two vertices, by a breadth-first search that stops when it meets the target.
//
// Valid because it decides each edge once, from the end that it expands first: when it comes to the other
// end, the first is visited, and nothing that it sees of the edge matters (Yin, Riedy and Bader, 2018).
#include "kernels/paths/live_distance.hpp"

#include <freshet/round.hpp>

#include "kernels/rounds/round_options.hpp"
#include "partition/store.hpp"

namespace freshet {

LiveDistance::LiveDistance(Store const& store, Group& group, std::atomic<bool> const& cancelled)
    : store_(store), round_(std::make_unique<Round>(store, group, RoundOptions{.cancelled = &cancelled})) {}

LiveDistance::~LiveDistance() = default;

// The vertex of that name, if it exists now.
std::optional<VertexId> LiveDistance::locate(std::string_view name) {
  round_->advance();
  std::vector<VertexId> found;
  auto const exists = [&](Owned v) {
    return !store_.options.drop_isolated ||
           round_->rows().degree(v, Side::out) + round_->rows().degree(v, Side::in) > 0;
  };
  if (auto const v = round_->find_owned(name); v && exists(*v)) found.push_back(round_->id(*v));
  found = round_->group().gather_everywhere(found);
  return found.empty() ? std::nullopt : std::optional(found.front());
}

LiveDistance::Answer LiveDistance::distance(std::string_view from, std::string_view to) {
  std::optional<std::uint64_t> hops;
  if (auto const target = locate(to)) hops = from == to ? 0 : search(round_->find_owned(from), *target);
  round_->close();
  return {hops, round_->first(), round_->last()};
}

// The round has one worker, so its visits do not race.
std::optional<std::uint64_t> LiveDistance::search(std::optional<Owned> source, VertexId target) {
  Round& round = *round_;
  PerVertex<bool> visited(round.cover());
  std::vector<Owned> frontier;
  std::vector<Owned> next;
  auto const visit = [&](Owned v) {
    if (!std::exchange(visited[v], true)) next.push_back(v);
  };
  if (source) visit(*source);

  Mail<Owned> reached(round.group().size());
  for (std::uint64_t hops = 1; round.group().any(!next.empty()); ++hops) {
    frontier = std::exchange(next, {});
    bool met = false;
    round.for_rows("search::expand", frontier, [&](Worker /*worker*/, Rows& rows, Owned u) {
      if (met) return;
      for (Vertex const v : rows.row(u, Side::out)) {
        if (visited[v]) continue;
        VertexId const id = round.id(v);
        met |= id == target;
        if (v.is_ghost()) {
          visited[v] = true;
          reached.post(id.owner, id.index);
        } else {
          visit(v.owned());
        }
      }
    });
    if (round.group().any(met)) return hops;
    round.group().exchange(reached);
    reached.read(visit);
  }
  return std::nullopt;
}

}  // namespace freshet
