#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/verify.hpp>

#include "verify/reading.hpp"
#include "verify/run/alerts.hpp"
#include "verify/run/csv.hpp"
#include "verify/run/events.hpp"
#include "verify/run/feature_rows.hpp"
#include "verify/run/lineage.hpp"
#include "verify/run/replay.hpp"

namespace freshet::verify {
namespace {

void check_summary(Summary const& summary, bool is_resumed, Replay const& replay, Report& report) {
  Counters const& counters = replay.history.counters();
  std::map<std::string, std::uint64_t> truth{{"inserted", counters.inserted}, {"deleted", counters.deleted},
                                             {"expired", counters.expired},   {"repeated", counters.repeated},
                                             {"absent", counters.absent},     {"loops", counters.loops},
                                             {"vertices", counters.vertices}, {"edges", counters.edges}};
  if (replay.bad_lines) truth["bad_lines"] = *replay.bad_lines;
  if (summary.counts.contains("ticks")) truth["ticks"] = counters.ticks;
  // An older checkpoint has not counted them.
  if (summary.counts.contains("late") && !is_resumed) truth["late"] = replay.history.too_old();
  if (summary.clock.contradicts(replay.history.clock()))
    report.wrong.emplace_back("the summary's clock is wrong");
  for (auto const& [key, count] : truth) {
    auto const stated = summary.counts.find(key);
    if (stated == summary.counts.end()) {
      report.wrong.push_back(fmt::format("the summary does not state {}", key));
    } else if (stated->second != count) {
      report.wrong.push_back(fmt::format("the summary: {} should be {}, not {}", key, count, stated->second));
    }
  }
}

// LABEL.history.csv, which is read when it is first needed.
class KeptHistory {
 public:
  explicit KeptHistory(std::string path) : path_(std::move(path)) {}

  // Throws Error.
  Rows rows_of(Round const& round) {
    constexpr std::ptrdiff_t kPrefix = 4;
    if (all_.header.empty()) {
      all_ = read_csv(path_);
      if (std::ssize(all_.header) <= kPrefix) throw Error(path_ + " has too few columns");
      for (auto const& row : all_.cells) {
        if (row.size() != all_.header.size())
          throw Error(path_ + " has a row of another length than its header");
        rounds_[fmt::format("{},{},{}", row[0], row[1], row[2])].push_back(&row);
      }
    }
    std::ptrdiff_t const suffix = all_.header.back() == "alpha" ? 1 : 0;
    Rows rows{{all_.header.begin() + kPrefix, all_.header.end() - suffix}, {}};
    for (auto const* const row :
         rounds_[fmt::format("{},{},{}", round.number, round.claim.first, round.claim.last)]) {
      std::string const& clock = row->at(kPrefix - 1);
      if (round.clock.contradicts(clock.empty() ? std::nullopt
                                                : std::optional(std::strtod(clock.c_str(), nullptr))))
        throw Error(path_ + " has another clock than the result");
      auto const* const alpha = find_fact<double>(round.claim, "alpha");
      if (suffix > 0 && (alpha == nullptr || *alpha != std::strtod(row->back().c_str(), nullptr)))
        throw Error(path_ + " has another alpha than the result");
      rows.cells.emplace_back(row->begin() + kPrefix, row->end() - suffix);
    }
    return rows;
  }

 private:
  std::string path_;
  Rows all_;
  std::map<std::string, std::vector<std::vector<std::string> const*>> rounds_;
};

// Reads the round's files, and notes in it whether there were any.
Verdict check_round(std::string const& stem, Round& round, KeptHistory& kept, Lineage& lineage,
                    History const& history) {
  Claim claim = round.claim;
  if (claim.first <= history.position() && round.clock.contradicts(history.clock_at(claim.first)))
    return {Verdict::Kind::wrong, "its clock is wrong"};
  if (auto const* top = find_fact<std::int64_t>(claim, "top"); top && *top == 0) {
    return {Verdict::Kind::unchecked, "top=0 writes no file"};
  }
  std::string const numbered = fmt::format("{}.{}", stem, round.number);
  bool const has_file = claim.final || std::filesystem::exists(numbered + ".csv");
  round.kept = has_file || is_set(claim, "history");
  if (!round.kept) return {Verdict::Kind::unchecked, "the rows were not kept; run with --keep-rounds"};
  try {
    claim.rows = has_file ? read_csv((claim.final ? stem : numbered) + ".csv") : kept.rows_of(round);
    if (has_file && is_set(claim, "history") && kept.rows_of(round).cells != claim.rows.cells)
      return {Verdict::Kind::wrong, "its rows in the history are not those of its file"};
    if (std::filesystem::exists(numbered + ".edges.csv")) claim.witness = read_csv(numbered + ".edges.csv");
  } catch (Error const& error) {
    return {Verdict::Kind::wrong, error.what()};
  }
  Verdict verdict = check(claim, history);
  if (claim.kind == "communities" && !verdict.wrong() && claim.rows.header.back() == "id" &&
      !claim.facts.contains("top")) {
    if (Verdict of_ids = lineage.follow(round.number, claim); of_ids.wrong()) return of_ids;
  }
  if ((claim.kind == "cycles" || claim.kind == "bursts") && verdict.right())
    round.claim.rows = std::move(claim.rows);
  return verdict;
}

void check_rounds(std::string const& directory, Analysis& analysis, Replay const& replay, Report& report) {
  KeptHistory kept(directory + "/" + analysis.label + ".history.csv");
  Lineage lineage;
  for (Round& round : analysis.rounds) {
    ++report.results;
    Verdict const verdict =
        replay.covers(round.claim.last)
            ? check_round(directory + "/" + analysis.label, round, kept, lineage, replay.history)
            : Verdict{Verdict::Kind::unchecked, replay.obstacle};
    if (verdict.unchecked()) {
      report.add_gap(analysis.label, verdict.reason, 1);
    } else if (verdict.wrong()) {
      report.wrong.push_back(fmt::format("{}, {}: {}", analysis.label, round.spell(), verdict.reason));
    } else {
      ++report.right;
      if (round.claim.first < round.claim.last) ++report.amid_changes;
    }
  }
}

void check_analysis(std::string const& directory, Analysis& analysis, bool brief, Replay const& replay,
                    Report& report) {
  Claim const keys = analysis.rounds.empty() ? Claim{} : analysis.rounds.front().claim;
  if (keys.kind == "features")
    return check_feature_rows(directory + "/" + analysis.label + ".csv", analysis, replay, report);
  std::optional<Replay> narrowed;
  if (auto const* const ignored = ignored_by(keys))
    narrowed = Replay{replay.history.without(*ignored), replay.has_graph, replay.obstacle};
  check_rounds(directory, analysis, narrowed ? *narrowed : replay, report);
  check_alerts(analysis, brief, narrowed ? *narrowed : replay, report);
}

void check_ending(Analysis const& analysis, std::optional<Summary> const& summary, Report& report) {
  if (analysis.failure) {
    report.add_gap(analysis.label, "it failed: " + *analysis.failure);
  } else if (summary && !summary->stopped && !analysis.removed &&
             !(analysis.ended() && analysis.rounds.back().claim.last == summary->changes)) {
    report.wrong.push_back(
        fmt::format("{}: there is no final result at position {}", analysis.label, summary->changes));
  }
}

}  // namespace

void Report::add_gap(std::string const& subject, std::string const& reason, std::uint64_t rounds) {
  auto const known = std::ranges::find_if(
      unchecked, [&](Gap const& gap) { return gap.subject == subject && gap.reason == reason; });
  if (known == unchecked.end()) {
    unchecked.push_back({subject, reason, rounds});
  } else {
    known->rounds += rounds;
  }
}

Report verify_run(std::string const& directory) {
  Events events = read_events(directory + "/events.jsonl");
  Replay const replay = replay_inputs(events);
  Report report{.changes = replay.history.position()};

  if (events.earlier_results > 0) {
    report.add_gap("the run before it resumed", "its files may have been overwritten",
                   events.earlier_results);
  }
  if (events.replaced_results > 0)
    report.add_gap("an analysis that was removed", "another took its label and its files",
                   events.replaced_results);
  if (!events.summary) {
    report.add_gap("the summary", "the run did not finish");
  } else if (!replay.obstacle.empty()) {
    report.add_gap("the summary", replay.obstacle);
  } else if (events.summary->changes != report.changes) {
    report.wrong.push_back(
        fmt::format("the summary counts {} changes, but the inputs hold {}; have they changed since the run?",
                    events.summary->changes, report.changes));
  } else {
    check_summary(*events.summary, events.inputs.options.resume, replay, report);
    report.has_checked = true;
  }

  for (Analysis& analysis : events.analyses) {
    check_analysis(directory, analysis, events.brief, replay, report);
    check_ending(analysis, events.summary, report);
  }
  for (Analysis const& analysis : events.cut_short) check_cut_short(analysis, replay, report);
  if (std::uint64_t const lines = report.changes - replay.history.counters().ticks;
      2 * replay.history.too_old() > lines) {
    report.uncovered.push_back(fmt::format(
        "{} of the {} lines, which were too old for the window when they came; --order time sorts files",
        replay.history.too_old(), lines));
  }
  report.has_checked |= report.right + report.alerts > 0 && replay.history.counters().vertices > 0;
  return report;
}

}  // namespace freshet::verify
