#include <algorithm>
#include <array>
#include <set>

#include <freshet/lab.hpp>

#include "lab/play.hpp"
#include "lab/stepper.hpp"

namespace freshet::lab {
namespace {

constexpr double kLight = 0.5;
constexpr double kHeavy = 4;

// The ends of the graph's edges, and last a new vertex.
std::vector<std::string> names_for(Edits const& graph) {
  std::set<std::string> known;
  std::set<std::string> ends;
  for (Edit const& edit : graph) {
    known.insert({edit.source, edit.target});
    if (edit.op != Op::vertex) ends.insert({edit.source, edit.target});
  }
  std::vector<std::string> names(ends.begin(), ends.end());
  for (names.emplace_back("z"); known.contains(names.back());) names.back() += 'z';
  return names;
}

bool has_weights(Edits const& graph) {
  return std::ranges::any_of(graph, [](Edit const& edit) { return edit.weight != 1; });
}

bool is_disturbed(Trial const& trial) {
  return std::ranges::any_of(trial.landings, [&](Landing const& landing) {
    auto const of_a_row = [&](Read const& read) {
      return read.moment && read.point.round == landing.point.round;
    };
    auto const next = std::ranges::lower_bound(trial.reads, landing.point, {}, &Read::point);
    return std::any_of(trial.reads.begin(), next, of_a_row) && std::any_of(next, trial.reads.end(), of_a_row);
  });
}

int at_least_one(int ranks) {
  if (ranks < 1) throw UsageError("an experiment needs at least one rank");
  return ranks;
}

}  // namespace

Explorer::Explorer(Experiment experiment)
    : experiment_(std::move(experiment)),
      ranks_(std::make_unique<Lockstep>(at_least_one(experiment_.ranks))) {}

Explorer::~Explorer() = default;

Trial Explorer::play(Schedule schedule) { return lab::play(experiment_, std::move(schedule), *ranks_); }

Edits Explorer::single_changes() const {
  verify::History const history = experiment_.history();
  std::vector<std::string> const names = names_for(experiment_.graph);
  Edits changes;
  for (std::size_t i = 0; i + 1 < names.size(); ++i) {
    for (std::size_t j = experiment_.directed ? 0 : i + 1; j + 1 < names.size(); ++j) {
      if (i == j) continue;
      bool const present = history.had_edge(history.find(names[i]), history.find(names[j]), 0, 0);
      if (has_weights(experiment_.graph)) {
        for (double const weight : {kLight, kHeavy})
          changes.push_back({Op::insert, names[i], names[j], weight});
      } else if (!present) {
        changes.push_back({Op::insert, names[i], names[j]});
      }
      if (present) changes.push_back({Op::remove, names[i], names[j]});
    }
  }
  changes.push_back({Op::insert, names.front(), names.back()});
  return changes;
}

Findings Explorer::explore(Search const& search) {
  Findings findings;
  for (Edit const& change : search.changes.empty() ? single_changes() : search.changes) {
    Rank const of_source = owner_of(Name::of(change.source), experiment_.ranks);
    Rank const of_target = owner_of(Name::of(change.target), experiment_.ranks);
    explore_order(search, change, of_source, findings);
    // One writer applies the source's half first, but either end of an undirected edge can be the source.
    if (of_source != of_target) {
      explore_order(search, change, of_target, findings);
    } else if (!experiment_.directed && search.halves_apart) {
      explore_order(search, {change.op, change.target, change.source, change.weight, change.time}, of_source,
                    findings);
    }
  }
  return findings;
}

// Writers begin as late and finish as early as they may, which leaves first..last the least room.
// Where the reads fall depends on what has landed, so each half's points come from a trial without it.
void Explorer::explore_order(Search const& search, Edit const& change, Rank leader, Findings& findings) {
  int const ranks = experiment_.ranks;
  Schedule start = completed({.changes = search.earlier}, {0, Point::kAfterAll}, ranks);
  start.changes.push_back(change);
  int const round = search.earlier.empty() ? 0 : 1;
  Point const afterwards{round, Point::kAfterAll};
  Trial const quiet = attempt({start.changes, 1, start.steps, round + 1}, findings);
  // A tracker takes the change back in this round, and takes it in during the next.
  bool const tracked = !quiet.results.empty() && quiet.results.front().mode == name_of(Mode::track);
  start.rounds = round + (tracked ? 2 : 1);

  auto const points = [&](Trial const& trial, Point from, Rank rank, std::set<std::string> const& rows) {
    std::vector<Point> found;
    for (Read const& read : trial.reads) {
      bool const looks = read.moment != Probe::Moment::after_row || tracked;  // only at the log, by then
      bool const tells = read.rank == rank && looks && (!read.moment || rows.contains(read.row));
      if (from <= read.point && read.point < afterwards && (tells || !search.prune))
        found.push_back(read.point);
    }
    return found;
  };
  bool const source_leads = owner_of(Name::of(change.source), ranks) == leader;
  std::string const& last_row = source_leads ? change.target : change.source;
  Rank const follower = owner_of(Name::of(last_row), ranks);

  for (Point const early : points(quiet, {round, 0}, leader, {change.source, change.target})) {
    Schedule half_done = start;
    half_done.steps.insert(half_done.steps.end(), follower == leader ? 2 : 3, {early, leader});
    if (!search.halves_apart) {
      attempt(completed(half_done, early, ranks), findings);
      continue;
    }
    Trial const waiting = attempt(completed(half_done, afterwards, ranks), findings);
    for (Point const late : points(waiting, early, follower, {last_row})) {
      attempt(completed(half_done, late, ranks), findings);
    }
  }
}

Findings Explorer::sample(std::size_t trials, std::size_t length, unsigned seed) {
  std::mt19937 random(seed);
  Findings findings;
  std::size_t const reads = attempt({}, findings).reads.size();
  while (findings.trials < trials && !findings.counterexample) {
    attempt(random_schedule(random_changes(length, random), reads, random), findings);
  }
  return findings;
}

// Most changes flip an edge, and many go back to one that has changed before.
Edits Explorer::random_changes(std::size_t length, std::mt19937& random) const {
  std::vector<std::string> const names = names_for(experiment_.graph);
  verify::History history = experiment_.history();
  Edits edges = experiment_.graph;
  std::erase_if(edges, [](Edit const& edit) { return edit.op == Op::vertex; });
  auto const pick = [&](auto const& from) { return from[random() % from.size()]; };
  Edits changes;
  while (changes.size() < length) {
    Edit change{Op::insert, pick(names), pick(names)};
    auto const way = random() % 3;
    if (way == 0 && !changes.empty()) change = pick(changes);
    if (way == 1 && !edges.empty()) change = pick(edges);
    bool const present = history.had_edge(history.find(change.source), history.find(change.target),
                                          history.position(), history.position());
    change.op = present == (random() % 6 != 0) ? Op::remove : Op::insert;
    change.weight = has_weights(experiment_.graph) ? pick(std::array{kLight, 1.0, kHeavy}) : 1;
    if (!edges.empty() && edges.front().time != kNoTime)
      change.time = pick(edges).time + pick(std::array{-1.0, 0.0, 1.0});
    history.append(change);
    changes.push_back(change);
  }
  return changes;
}

Schedule Explorer::random_schedule(Edits changes, std::size_t most_reads, std::mt19937& random) const {
  Schedule schedule{.changes = std::move(changes), .batch = 1 + random() % 3};
  auto const busy_rounds = 1 + random() % 4;
  schedule.rounds = static_cast<int>(busy_rounds) + 1;

  // Later rounds may be far shorter than the first, so the steps crowd into spans of every scale.
  std::vector<std::size_t> spans(busy_rounds);
  for (std::size_t& span : spans) span = (most_reads >> random() % 4) + 4 * experiment_.ranks;
  for (Rank const rank : RankRange{experiment_.ranks}) {
    for (std::size_t left = steps_for(schedule, rank, experiment_.ranks); left > 0; --left) {
      auto const round = random() % busy_rounds;
      schedule.steps.push_back({{static_cast<int>(round), static_cast<int>(random() % spans[round])}, rank});
      if (experiment_.writers > 1)
        schedule.steps.back().writer = static_cast<int>(random() % experiment_.writers);
    }
  }
  std::ranges::stable_sort(schedule.steps, {}, &Step::point);
  return schedule;
}

Trial Explorer::attempt(Schedule schedule, Findings& findings) {
  if (findings.counterexample) return {};
  Trial trial = play(std::move(schedule));
  ++findings.trials;
  findings.disturbed += static_cast<std::size_t>(is_disturbed(trial));
  if (!trial.verdict.right()) findings.counterexample = trial;
  return trial;
}

}  // namespace freshet::lab
