#include "kernels/cycles/cycle_search.hpp"

#include <fmt/format.h>

#include "kernels/cycles/acyclic.hpp"

namespace freshet::cycles {

std::uint32_t CycleKeys::read_length(Keys& keys) {
  constexpr std::uint64_t kLongest = 64;
  std::uint64_t const length = keys.count("length").value_or(4);
  if (length < 2 || length > kLongest) keys.refuse(fmt::format("length must be from 2 to {}", kLongest));
  return static_cast<std::uint32_t>(length);
}

void CycleSearch::start(Round& round) {
  ExactRows& rows = round.readers().exact(kLead);
  arcs_ = 0;
  for (Owned const v : round.owned()) arcs_ += rows.rough_degree(v, Side::out);
  if (keys_.ordered) times_.load(round);
}

void CycleSearch::open(Round& round) {
  changed_.load(round);
  changed_.gather_all();
  if (keys_.ordered) times_.open(round.readers().revisions());
  for (LoggedHalf const& half : round.changes()) arcs_ += half.side != Side::out ? 0 : half.inserted ? 1 : -1;
  cost_ = 0;
  is_acyclic_.reset();
}

void CycleSearch::close(Round& round) {
  if (keys_.ordered) times_.close(round.readers().revisions());
}

// Where there are few cycles, each search may read much of the graph in vain. So once the searches have paid
// for it, the vertices that are on no cycle are found, and their edges are passed over.
void CycleSearch::run(Round& round, std::span<Edge const> edges, PathSearch::Found found) {
  constexpr double kPassesThatPay = 16;
  struct Progress {
    double cost;
    double size;  // of the graph
    bool goes_on;

    Progress operator+(Progress const& other) const {
      return {cost + other.cost, size + other.size, goes_on || other.goes_on};
    }
  };
  std::vector<std::size_t> places;
  std::vector<PathSearch::Query> queries;
  for (std::size_t next = 0;;) {
    places.clear();
    queries.clear();
    for (; next < edges.size() && queries.size() < PathSearch::queries_at_once(round); ++next) {
      Edge const& edge = edges[next];
      if (is_acyclic_ && (*is_acyclic_)[edge.source]) continue;
      places.push_back(next);
      queries.push_back({edge.position, round.id(edge.target), round.id(edge.source), keys_.length - 1,
                         edge.time, edge.weight});
    }
    cost_ += static_cast<double>(
        search_.run(round, changed_, Side::out, queries,
                    [&](std::size_t query, std::span<PathStep const> path) { found(places[query], path); }));
    Progress const all = round.group().sum(Progress{cost_, arcs_ + round.cover().owned, next < edges.size()});
    if (!all.goes_on) return;
    if (!is_acyclic_ && all.cost > kPassesThatPay * all.size) is_acyclic_ = find_acyclic(round, changed_);
  }
}

}  // namespace freshet::cycles
