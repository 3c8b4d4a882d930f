// Checks the folder that a run wrote against the run's inputs.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace freshet::verify {

struct Report {
  // Something that could not be checked. All the rounds of an analysis that share a reason are one gap.
  struct Gap {
    std::string subject;  // an analysis's label, "the summary", ...
    std::string reason;
    std::uint64_t rounds = 0;  // 0 if it is not about rounds
  };

  std::uint64_t changes = 0;       // replayed
  std::uint64_t results = 0;       // that the run published
  std::uint64_t right = 0;         // of those
  std::uint64_t amid_changes = 0;  // of the right ones, those with first < last
  std::uint64_t alerts = 0;        // replayed without fault
  std::vector<Gap> unchecked;
  std::vector<std::string> wrong;  // each names its subject and says why
  bool has_checked = false;        // the summary, an alert, or a result about more than an empty graph

  void add_gap(std::string const& subject, std::string const& reason, std::uint64_t rounds = 0);
};

// Throws Error if the events or an input file cannot be read. A missing or damaged result is wrong.
Report verify_run(std::string const& directory);

}  // namespace freshet::verify
