#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/verify.hpp>

#include "verify/reading.hpp"
#include "verify/run/alerts.hpp"
#include "verify/run/csv.hpp"
#include "verify/run/events.hpp"
#include "verify/run/replay.hpp"

namespace freshet::verify {
namespace {

void check_summary(Summary const& summary, Replay const& replay, Report& report) {
  Counters const& counters = replay.history.counters();
  std::map<std::string, std::uint64_t> truth{{"inserted", counters.inserted}, {"deleted", counters.deleted},
                                             {"expired", counters.expired},   {"repeated", counters.repeated},
                                             {"absent", counters.absent},     {"loops", counters.loops},
                                             {"vertices", counters.vertices}, {"edges", counters.edges}};
  if (replay.bad_lines) truth["bad_lines"] = *replay.bad_lines;
  for (auto const& [key, count] : truth) {
    auto const stated = summary.counts.find(key);
    if (stated == summary.counts.end()) {
      report.wrong.push_back(fmt::format("the summary does not state {}", key));
    } else if (stated->second != count) {
      report.wrong.push_back(fmt::format("the summary: {} should be {}, not {}", key, count, stated->second));
    }
  }
}

// Reads the round's files, and notes in it whether there were any.
Verdict check_round(std::string const& stem, Round& round, History const& history) {
  Claim claim = round.claim;
  if (auto const* top = find_fact<std::int64_t>(claim, "top"); top && *top == 0) {
    return {Verdict::Kind::unchecked, "top=0 writes no file"};
  }
  std::string const numbered = fmt::format("{}.{}", stem, round.number);
  round.kept = claim.final || std::filesystem::exists(numbered + ".csv");
  if (!round.kept) return {Verdict::Kind::unchecked, "the rows were not kept; run with --keep-rounds"};
  try {
    claim.rows = read_csv((claim.final ? stem : numbered) + ".csv");
    if (std::filesystem::exists(numbered + ".edges.csv")) claim.witness = read_csv(numbered + ".edges.csv");
  } catch (Error const& error) {
    return {Verdict::Kind::wrong, error.what()};
  }
  return check(claim, history);
}

void check_rounds(std::string const& directory, Analysis& analysis, Replay const& replay, Report& report) {
  for (Round& round : analysis.rounds) {
    ++report.results;
    Verdict const verdict = replay.covers(round.claim.last)
                                ? check_round(directory + "/" + analysis.label, round, replay.history)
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
    check_summary(*events.summary, replay, report);
    report.has_checked = true;
  }

  for (Analysis& analysis : events.analyses) {
    check_rounds(directory, analysis, replay, report);
    check_alerts(analysis, events.brief, replay, report);
    check_ending(analysis, events.summary, report);
  }
  report.has_checked |= report.right + report.alerts > 0 && replay.history.counters().vertices > 0;
  return report;
}

}  // namespace freshet::verify
