// A copy is its own witness.
#include <algorithm>
#include <map>

#include "verify/checkers/checkers.hpp"
#include "verify/scope.hpp"

namespace freshet::verify {
namespace {

// Each must be the edge's latest at some position of first..last. An empty cell stands for none.
void require_times(Answer const& answer) {
  Claim const& claim = answer.claim();
  History const& history = answer.history();
  std::map<Ends, std::vector<double>> had;
  for (Transition const& next : history.transitions()) {
    if (next.position > claim.last) break;
    std::vector<double>& times = had[ends_of(next.edge.source, next.edge.target, history.directed())];
    if (next.position <= claim.first) times.clear();
    if (next.present) times.push_back(next.latest);
  }
  for (auto const& row : claim.rows.cells) {
    double const time = row.back().empty() ? kNoTime : finite_number(row.back());
    auto const& times = had[ends_of(history.find(row[0]), history.find(row[1]), history.directed())];
    // A run that does not keep times has none to give.
    if (time != kNoTime && std::ranges::count(times, time) == 0)
      refuse("the edge from {} to {} did not have the time {}", row[0], row[1], row.back());
  }
}

}  // namespace

Objection check_subgraph(Answer const& answer) {
  Rows const& rows = answer.claim().rows;
  require_allowed(answer.edges_in(rows), std::ranges::count(rows.header, "weight") > 0, answer.allowed(),
                  "the subgraph");
  if (rows.header.back() == "time") require_times(answer);
  if (!answer.claim().facts.contains("copy_edges")) return {};
  return compare_fact(answer, "copy_edges", "copy_edges", answer.rows());
}

}  // namespace freshet::verify
