// A shortest path between two vertices, by a breadth-first search that stops when it meets the target.
//
// Valid because it decides each edge once, from the end that it expands first: when it comes to the other
// end, the first is visited, and nothing that it sees of the edge matters (Yin, Riedy and Bader, 2018).
#include "kernels/paths/live_distance.hpp"

#include <freshet/executor.hpp>
#include <freshet/round.hpp>

#include "kernels/graph/readers.hpp"
#include "kernels/paths/trace.hpp"
#include "kernels/rounds/round_options.hpp"
#include "partition/store.hpp"

namespace freshet {

LiveDistance::LiveDistance(Store const& store, Group& group, std::atomic<bool> const& cancelled)
    : store_(store), round_(std::make_unique<Round>(store, group, RoundOptions{.cancelled = &cancelled})) {}

LiveDistance::~LiveDistance() = default;

// The next question may be days away, and the writer must be free to reuse rows until then.
void LiveDistance::close() {
  round_->readers().unpin();
  round_->close();
}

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

LiveDistance::Answer LiveDistance::shortest_path(std::string_view from, std::string_view to,
                                                 bool wants_values) {
  std::vector<VertexId> path;
  if (auto const target = locate(to))
    path = from == to ? std::vector{*target} : search(round_->find_owned(from), *target);
  auto edges = wants_values ? edges_of(path) : std::vector<std::optional<EdgeValues>>();
  bool const has_weights = wants_values && round_->has_weights();
  close();
  return {path, std::move(edges), has_weights, round_->first(), round_->last()};
}

std::vector<std::optional<EdgeValues>> LiveDistance::edges_of(std::vector<VertexId> const& path) {
  struct Hop {
    std::size_t at;
    EdgeValues values;
  };
  std::vector<Hop> hops;
  for (std::size_t at = 0; at + 1 < path.size(); ++at) {
    if (path[at].owner != round_->group().rank()) continue;
    for (auto const& [next, values] : round_->readers().valued(kLead, path[at].index, Side::out)) {
      if (round_->id(next) == path[at + 1]) hops.push_back({at, values});
    }
  }
  std::vector<std::optional<EdgeValues>> edges(path.empty() ? 0 : path.size() - 1);
  for (auto const& [at, values] : round_->group().gather_everywhere(hops)) edges[at] = values;
  return edges;
}

// Valid because each of the vertex's edges is in one of its rows, which are read once.
LiveDistance::Degrees LiveDistance::degrees(std::string_view name) {
  round_->advance();
  Group& group = round_->group();
  auto const v = round_->find_owned(name);
  auto const count = [&](Side side) { return group.sum(v ? round_->rows().row(*v, side).size() : 0); };
  std::uint64_t const out = count(Side::out);
  std::uint64_t const in = round_->directed() ? count(Side::in) : out;
  bool const exists = store_.options.drop_isolated ? in + out > 0 : group.any(v.has_value());
  close();
  return {exists, in, out, round_->first(), round_->last()};
}

// The round has one worker, so its visits do not race.
std::vector<VertexId> LiveDistance::search(std::optional<Owned> source, VertexId target) {
  Round& round = *round_;
  PerVertex<bool> visited(round.cover());
  std::vector<Owned> frontier;
  std::vector<Owned> next;
  PerVertex<VertexId> const parents({round.cover().owned, 0});
  struct Visit {
    Owned vertex;
    VertexId parent;
  };
  auto const visit = [&](Visit const& by) {
    if (std::exchange(visited[by.vertex], true)) return;
    parents[by.vertex] = by.parent;
    next.push_back(by.vertex);
  };
  if (source) visit({*source, round.id(*source)});

  Mail<Visit> reached(round.group().size());
  while (round.group().any(!next.empty())) {
    frontier = std::exchange(next, {});
    bool met = false;
    Rows& rows = round.rows();
    Executor(round.team()).for_each("search::expand", in_chunks(list_of(frontier)), [&](Owned u) {
      if (met) return;
      for (Vertex const v : rows.row(u, Side::out)) {
        if (visited[v]) continue;
        VertexId const id = round.id(v);
        met |= id == target;
        if (v.is_ghost()) {
          visited[v] = true;
          reached.post(id.owner, {id.index, round.id(u)});
        } else {
          visit({v.owned(), round.id(u)});
        }
      }
    });
    bool const is_over = round.group().exchange(reached, int{met}) > 0;
    reached.read(visit);
    if (!is_over) continue;
    std::vector<TraceStart> ends;
    if (round.group().is_root()) ends.push_back({target});
    auto const step_at = [&](Owned v, Position /*position*/) { return PathStep{parents[v], kNoTime}; };
    Paths const traced = trace_paths(round, ends, step_at).value();
    std::vector<VertexId> path;
    for (auto const& back : traced)
      std::transform(back.rbegin(), back.rend(), std::back_inserter(path),
                     [](PathStep const& step) { return step.vertex; });
    return round.group().gather_everywhere(path);
  }
  return {};
}

}  // namespace freshet
