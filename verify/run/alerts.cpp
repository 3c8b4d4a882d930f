#include "verify/run/alerts.hpp"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "partition/name_set.hpp"
#include "verify/reach_set.hpp"
#include "verify/reading.hpp"
#include "verify/run/replayed_alerts.hpp"

namespace freshet::verify {
namespace {

// A run can have a round for every change. Of those that kept no file, only so many have their set
// compared with the graph that this many vertices and edges are looked at: some seconds.
constexpr double kMostWork = 3e8;

class Listener {
 public:
  explicit Listener(History const& history) : history_(history) {}

  void hear(std::span<Alert const> alerts, Round const& round) {
    for (Alert const& alert : alerts) {
      if (round.claim.first == round.claim.last) {
        if (alert.position != round.claim.last) refuse("no round has the position {}", alert.position);
        if (alert.clock.contradicts(history_.clock_at(alert.position)))
          refuse("the clock of the alert of {} is wrong", alert.vertex);
        if (alert.initial != (round.number == 0)) refuse("\"initial\" is wrong for {}", alert.vertex);
      }
      bool const changed = alert.reaches ? set_.insert(alert.vertex).second : set_.erase(alert.vertex) > 0;
      if (!changed) refuse("{} was {} the set already", alert.vertex, alert.reaches ? "in" : "outside");
    }
    check_steps(alerts, round.claim);
  }

  void compare_set(Claim claim) const {
    claim.facts.erase("top");
    claim.rows.header = {"vertex"};
    for (std::string_view const name : set_) claim.rows.cells.push_back({std::string(name)});
    if (Verdict const verdict = check(claim, history_); verdict.wrong()) {
      refuse("in the set that they give, {}", verdict.reason);
    }
  }

 private:
  // Each `via` must be an edge into the set, and following them must not lead back.
  void check_steps(std::span<Alert const> alerts, Claim const& claim) const {
    if (alerts.empty()) return;
    NameSet const targets(roots_of(claim));
    std::unordered_map<std::string_view, std::string_view> steps;
    for (Alert const& alert : alerts) {
      if (!alert.reaches || targets.contains(Name::of(alert.vertex))) continue;
      Vertex source = history_.find(alert.vertex);
      Vertex target = history_.find(alert.via);
      if (goes_forward(claim)) std::swap(source, target);
      if (!set_.contains(alert.via) || !history_.had_edge(source, target, claim.first, claim.last)) {
        refuse("'{}' is not a step from {} towards a target", alert.via, alert.vertex);
      }
      steps[alert.vertex] = alert.via;
    }
    std::unordered_map<std::string_view, Alert const*> passed_from;
    for (Alert const& alert : alerts) {
      std::string_view at = alert.vertex;
      while (steps.contains(at) && passed_from.emplace(at, &alert).second) at = steps[at];
      if (steps.contains(at) && passed_from[at] == &alert)
        refuse("the steps from {} go round in a circle", at);
    }
  }

  History const& history_;
  std::unordered_set<std::string_view> set_;
};

// Hears the alerts of the rounds without an event, which read the graph from `previous` on and came before
// `next`. Returns the others.
std::span<Alert const> hear_unreported(std::span<Alert const> alerts, Round const& next,
                                       std::uint64_t previous, Listener& listener) {
  while (!alerts.empty() && alerts.front().position < next.claim.last && next.number > 0) {
    Round round{.number = 1, .claim = {.first = previous, .last = alerts.front().position}};
    round.claim.facts[goes_forward(next.claim) ? "from" : "to"] = roots_of(next.claim);
    auto const is_later = [&](Alert const& alert) { return alert.position != round.claim.last; };
    auto const count = static_cast<std::size_t>(std::ranges::find_if(alerts, is_later) - alerts.begin());
    listener.hear(alerts.first(count), round);
    alerts = alerts.subspan(count);
  }
  return alerts;
}

std::size_t sampling_stride(std::size_t rounds, History const& history) {
  Counters const& counters = history.counters();
  auto const size = static_cast<double>(history.position() + counters.edges + 20 * counters.vertices);
  return 1 + static_cast<std::size_t>(static_cast<double>(rounds) * size / kMostWork);
}

}  // namespace

void check_cut_short(Analysis const& analysis, Replay const& replay, Report& report) {
  std::uint64_t const last = analysis.rounds.back().claim.last;
  std::string const subject =
      fmt::format("the alerts of {} from position {} to {}", analysis.label, last + 1, analysis.resumed_at);
  if (!replay.covers(analysis.resumed_at)) return report.add_gap(subject, replay.obstacle);
  std::uint64_t heard = 0;
  Verdict const verdict = replay_alerts(analysis, replay.history, heard);
  if (verdict.wrong())
    report.uncovered.push_back(fmt::format("{}, where a crash cut it short: {}", subject, verdict.reason));
  if (verdict.unchecked()) report.add_gap(subject, verdict.reason);
}

void check_alerts(Analysis const& analysis, bool brief, Replay const& replay, Report& report) {
  std::string const subject = "the alerts of " + analysis.label;
  if (!analysis.rounds.empty() && analysis.failure &&
      (analysis.rounds.front().claim.kind == "reach" || needs_replay(analysis.rounds.front().claim)))
    report.uncovered.push_back(
        fmt::format("{} past position {}, where it failed", subject, analysis.rounds.back().claim.last));
  if (!analysis.missed.empty() && (analysis.rounds.empty() || is_exact(analysis.rounds.front().claim))) {
    std::uint64_t positions = 0;
    for (auto const [first, last] : analysis.missed) positions += last + 1 - first;
    report.uncovered.push_back(
        fmt::format("{} for {} of the positions from {} to {}, which it missed when it fell off the log",
                    subject, positions, analysis.missed.front().first, analysis.missed.back().last));
  }
  if (!analysis.rounds.empty() && needs_replay(analysis.rounds.front().claim)) {
    if (!replay.covers(analysis.rounds.back().claim.last)) return report.add_gap(subject, replay.obstacle);
    Verdict const verdict = replay_alerts(analysis, replay.history, report.alerts);
    if (verdict.wrong()) report.wrong.push_back(fmt::format("{}, {}", subject, verdict.reason));
    if (verdict.unchecked()) report.add_gap(subject, verdict.reason);
    return;
  }
  if (!analysis.alerts.empty() && !analysis.rounds.empty() && analysis.rounds.front().claim.kind != "reach")
    return report.add_gap(subject, "there is no checker for them");
  std::size_t const stride = sampling_stride(analysis.rounds.size(), replay.history);
  std::span<Alert const> unheard = analysis.alerts;
  Listener listener(replay.history);
  std::uint64_t previous = 0;
  for (Round const& round : analysis.rounds) {
    if (round.claim.kind != "reach") break;
    if (!replay.covers(round.claim.last)) return report.add_gap(subject, replay.obstacle);
    auto own = unheard.first(round.alerts_so_far - (analysis.alerts.size() - unheard.size()));
    while (brief && !own.empty() && own.back().position > round.claim.last) own = own.first(own.size() - 1);
    unheard = unheard.subspan(own.size());
    try {
      listener.hear(brief ? hear_unreported(own, round, previous, listener) : own, round);
      previous = round.claim.first;
      if (round.kept || round.number % stride == 0 || &round == &analysis.rounds.back()) {
        listener.compare_set(round.claim);
      } else {
        report.add_gap(subject, "only a sample of so many rounds has its whole set compared", 1);
      }
    } catch (Settled const& settled) {
      return report.wrong.push_back(
          fmt::format("{}, {}: {}", subject, round.spell(), settled.verdict.reason));
    }
    report.alerts += own.size();
  }
  if (unheard.empty()) return;
  if (analysis.ended()) {
    report.wrong.push_back(
        fmt::format("{}: no round has the position {}", subject, unheard.front().position));
  } else {
    report.add_gap(subject, "the last of them belong to a round that did not finish");
  }
}

}  // namespace freshet::verify
