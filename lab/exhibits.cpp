#include <fmt/format.h>
#include <fmt/ranges.h>

#include <freshet/lab.hpp>

#include "lab/stepper.hpp"

namespace freshet::lab {
namespace {

// Objects only to a valid result, and only if every single position refutes it.
verify::Verdict object_if_never_true(verify::Claim const& claim, verify::History const& history) {
  if (!verify::check(claim, history).right()) return {};
  verify::Claim exact = claim;
  exact.facts.erase("copy_edges");  // so that a reason names an edge, and not just their number
  std::vector<std::string> reasons;
  for (std::uint64_t position = claim.first; position <= claim.last; ++position) {
    exact.first = exact.last = position;
    verify::Verdict const verdict = verify::check(exact, history);
    if (!verdict.wrong()) return {};
    reasons.push_back(fmt::format("at position {} alone, {}", position, verdict.reason));
  }
  return {verify::Verdict::Kind::wrong, fmt::to_string(fmt::join(reasons, "; "))};
}

}  // namespace

std::optional<Exhibit> expose(Invalid const& algorithm) {
  std::size_t trials = 0;
  for (char const* const graph : {"a b", "a b; b c", "a b; b c; c d", "a b; b c; c a; c d"}) {
    Experiment experiment{algorithm.kind.name, edits(graph), algorithm.weighted};
    experiment.kinds = {algorithm.kind};
    if (algorithm.weighted) experiment.graph.front().weight = 3;
    Findings const findings = Explorer(experiment).explore({.halves_apart = false});
    trials += findings.trials;
    if (findings.counterexample) return Exhibit{experiment, *findings.counterexample, trials};
  }
  return std::nullopt;
}

std::optional<Exhibit> find_valid_but_never_true(std::string const& analysis) {
  Experiment const experiment{
      .analysis = analysis, .graph = edits("a b; b c; c d"), .check = object_if_never_true};
  Explorer explorer(experiment);
  Edits const changes = explorer.single_changes();
  std::vector<Read> const reads = explorer.play({}).reads;
  std::size_t trials = 0;
  for (Edit const& deletion : changes) {
    for (Edit const& insertion : changes) {
      if (deletion.op != Op::remove || insertion.op != Op::insert) continue;
      for (Read const& read : reads) {
        Trial const trial = explorer.play(completed({.changes = {deletion, insertion}}, read.point, 1));
        ++trials;
        if (!trial.verdict.right()) return Exhibit{experiment, trial, trials};
      }
    }
  }
  return std::nullopt;
}

}  // namespace freshet::lab
