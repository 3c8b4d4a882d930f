#include "verify/run/feature_rows.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include <freshet/error.hpp>

#include "verify/burst_scores.hpp"
#include "verify/reading.hpp"
#include "verify/run/csv.hpp"
#include "verify/ways_back.hpp"

namespace freshet::verify {
namespace {

class TrueFeatures {
 public:
  TrueFeatures(Claim const& claim, History const& history)
      : history_(history), graph_(history), scores_(claim, history), ways_back_(claim, graph_) {
    for (MovingGraph::Change const& edge : graph_.advance(scores_.position())) {
      if (edge.after) times_[ends_of(edge.source, edge.target, true)] = {edge.after->latest};
    }
  }

  [[nodiscard]] std::uint64_t position() const { return scores_.position(); }

  // The next position's row without its score, and that score. The row is empty if it is to have none.
  std::pair<std::vector<std::string>, double> next() {
    BurstScores::Scored const scored = scores_.next();
    for (MovingGraph::Change const& edge : graph_.advance(position())) {
      if (!edge.after) times_.erase(ends_of(edge.source, edge.target, true));
    }
    if (scored.line == nullptr) return {};
    auto const [at, u, v, time, counts] = *scored.line;
    std::vector row{fmt::to_string(at), history_.name(u), history_.name(v)};
    std::array<std::size_t, 6> numbers{};
    if (counts) {
      std::multiset<double>& times = times_[ends_of(u, v, true)];
      times.insert(time);
      if (auto const clock = history_.clock_at(at); clock && history_.window())
        times.erase(times.begin(), times.upper_bound(history_.window().value().horizon(*clock)));
      std::size_t const hops = ways_back_.hops(u, v);
      numbers = {times.size(),        graph_.in(u).size(),  graph_.out(u).size(),
                 graph_.in(v).size(), graph_.out(v).size(), hops == 0 ? 0 : hops + 1};
    }
    for (std::size_t const each : numbers) row.push_back(fmt::to_string(each));
    return {std::move(row), scored.score()};
  }

 private:
  History const& history_;
  MovingGraph graph_;
  BurstScores scores_;
  WaysBack ways_back_;
  std::unordered_map<Ends, std::multiset<double>> times_;  // of each edge's insertions
};

// Returns how many it has compared.
std::uint64_t compare_rows(Rows const& rows, Analysis const& analysis, History const& history) {
  require_columns(rows,
                  "position,source,target,repeats,source_in,source_out,target_in,target_out,cycle,burst");
  TrueFeatures truth(analysis.rounds.front().claim, history);
  auto const first = std::ranges::find_if(rows.cells, [&](auto const& row) {
    return finite_number(row[0]) > static_cast<double>(truth.position());
  });
  auto row = first;
  while (truth.position() < analysis.rounds.back().claim.last) {
    auto const [cells, score] = truth.next();
    if (cells.empty()) continue;
    if (row == rows.cells.end() || !std::equal(cells.begin(), cells.end(), row->begin()) ||
        !is_about(finite_number(row->back()), score))
      refuse("the next row should be {},{}", fmt::join(cells, ","), score);
    ++row;
  }
  if (row != rows.cells.end() && analysis.ended()) refuse("the row {} is one too many", fmt::join(*row, ","));
  return row - first;
}

}  // namespace

void check_feature_rows(std::string const& path, Analysis const& analysis, Replay const& replay,
                        Report& report) {
  report.results += analysis.rounds.size();
  if (!analysis.missed.empty() || analysis.failure) {
    report.uncovered.push_back(fmt::format(
        "some rows of {} past position {}", analysis.label,
        analysis.missed.empty() ? analysis.rounds.back().claim.last : analysis.missed.front().first - 1));
  }
  try {
    if (!analysis.missed.empty()) give_up(kUnknownPast);
    if (!replay.covers(analysis.rounds.back().claim.last)) give_up(replay.obstacle);
    report.rows += compare_rows(read_csv(path), analysis, replay.history);
    report.right += analysis.rounds.size();
  } catch (Settled const& settled) {
    if (settled.verdict.unchecked())
      return report.add_gap(analysis.label, settled.verdict.reason, analysis.rounds.size());
    report.wrong.push_back(fmt::format("{}: {}", analysis.label, settled.verdict.reason));
  } catch (Error const& error) {
    report.wrong.push_back(fmt::format("{}: {}", analysis.label, error.what()));
  }
}

}  // namespace freshet::verify
