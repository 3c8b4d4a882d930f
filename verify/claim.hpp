// Decides whether a result is right for some graph that its positions first..last allow.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "verify/history.hpp"

namespace freshet::verify {

// A CSV file, as text.
struct Rows {
  std::vector<std::string> header;
  std::vector<std::vector<std::string>> cells;
};

// The other fields of a result event. `vertices` is a file's path, or the list of names itself.
using Fact = std::variant<bool, std::int64_t, double, std::string, std::vector<std::string>>;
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

}  // namespace freshet::verify
