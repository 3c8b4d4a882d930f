// Decides whether a result is right for some graph that its positions first..last allow.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <freshet/history.hpp>

namespace freshet::verify {

// A CSV file, as text.
struct Rows {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> cells;
};

// The other fields of a result event. `vertices` is a file's path, or the list of names itself.
using Fact = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>,
                          std::vector<std::int64_t>>;
using Facts = std::map<std::string, Fact>;

struct Claim {
  std::string kind;
  std::string mode;
  std::uint64_t first = 0;
  std::uint64_t last = 0;
  bool final = false;
  Facts facts;
  Rows rows;
  std::optional<Rows> witness;
};

struct Verdict {
  enum class Kind { right, wrong, unchecked };

  Kind kind = Kind::right;
  std::string reason;  // one sentence without its full stop; empty if right

  [[nodiscard]] bool right() const { return kind == Kind::right; }
  [[nodiscard]] bool wrong() const { return kind == Kind::wrong; }
  [[nodiscard]] bool unchecked() const { return kind == Kind::unchecked; }
};

// A claim with a missing fact or a malformed row is wrong. Throws Error if its `vertices` file is unreadable.
Verdict check(Claim const& claim, History const& history);

// What a check of the folder that a run wrote, against the run's inputs, has found.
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
  // What the run itself left out: alerts that it missed, or most of its lines. It has not passed then.
  std::vector<std::string> uncovered;
  bool has_checked = false;  // the summary, an alert, or a result about more than an empty graph
  std::uint64_t rows = 0;    // of `features`, that are right

  void add_gap(std::string const& subject, std::string const& reason, std::uint64_t rounds = 0);
};

// Throws Error if the events or an input file cannot be read. A missing or damaged result is wrong.
Report verify_run(std::string const& directory);

}  // namespace freshet::verify
