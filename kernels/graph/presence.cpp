#include "kernels/graph/presence.hpp"

#include "base/runs.hpp"
#include "kernels/graph/graphs.hpp"

namespace freshet {
namespace {

template <class Graph>
std::uint32_t halves_at(Graph const& graph, Owned v) {
  return graph.degree(v, Side::out) + (graph.directed ? graph.degree(v, Side::in) : 0);
}

}  // namespace

void Presence::forget(Cover cover) {
  known_ = false;
  halves_.grow({cover.owned, 0});
  decided_.grow(cover);
}

void Presence::set(Round& round, FunctionRef<bool(Owned)> has_edge) {
  Executor(round.team()).for_each("presence::set", owned_in(round.cover()), [&](Owned v) {
    halves_[v] = has_edge(v) ? 1 : 0;
  });
  known_ = true;
}

void Presence::unmark() {
  if (has_decided_.exchange(false)) std::ranges::fill(decided_.all(), 0);
}

void Presence::settle(Round& round) {
  if (round.group().any(has_decided_)) {
    round.halo().add_to_owners(decided_);
    set(round, [&](Owned v) { return decided_[v] > 0; });
    has_decided_ = true;  // another rank's marks may be here
    unmark();
  } else if (!known_) {
    set(round, [graph = LiveGraph(round)](Owned v) { return halves_at(graph, v) > 0; });
  }
}

void Presence::count(Round& round) {
  ExactGraph const graph(round);
  connected_ = Executor(round.team())
                   .reduce<std::int64_t>("presence::count", in_chunks(owned_in(graph.cover)),
                                         [&](Owned v, std::int64_t& part) {
                                           halves_[v] = halves_at(graph, v);
                                           part += halves_[v] > 0 ? 1 : 0;
                                         });
  came_.clear();
  went_.clear();
  known_ = true;
}

void Presence::follow(Round& round) {
  came_.clear();
  went_.clear();
  for (LoggedHalf const& half : round.changes()) {
    if (std::exchange(decided_[half.row], 1) == 0 && halves_[half.row] == 0) came_.push_back(half.row);
    halves_[half.row] += half.inserted ? 1 : -1;
  }
  for (LoggedHalf const& half : round.changes()) {
    if (std::exchange(decided_[half.row], 0) == 1 && halves_[half.row] == 0) went_.push_back(half.row);
  }
  connected_ += std::ssize(came_) - std::ssize(went_);
  known_ = true;
}

void Presence::replay(Round& round, FunctionRef<bool(Owned)> wanted,
                      FunctionRef<void(Owned, Instant, bool)> visit) const {
  struct Event {
    Owned row;
    Instant at;
    int gain;
  };
  std::vector<Event> events;
  for (Revision const& revision : round.readers().revisions()) {
    if (!revision.lasts && !revision.is_birth() && wanted(revision.half.row))
      events.push_back({revision.half.row, revision.at, revision.half.inserted ? 1 : -1});
  }
  std::ranges::stable_sort(events, {}, &Event::row);
  for_each_run(events, &Event::row, [&](auto of_row) {
    std::int64_t halves = halves_[of_row.front().row];
    for (Event const& event : of_row) halves -= event.gain;
    for_each_run(
        of_row, [](Event const& event) { return event.at.position; },
        [&](auto at_once) {
          bool const was_there = halves > 0;
          for (Event const& event : at_once) halves += event.gain;
          if (was_there != (halves > 0)) visit(at_once.front().row, at_once.front().at, !was_there);
        });
  });
}

}  // namespace freshet
