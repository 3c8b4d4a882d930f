// Checks the ids of `communities` from one round to the next.
#pragma once

#include <set>
#include <unordered_map>

#include <freshet/verify.hpp>

namespace freshet::verify {

class Lineage {
 public:
  // For each round that has all its rows, and is right by itself. Rounds may be left out.
  Verdict follow(std::uint64_t round, Claim const& claim);

 private:
  std::optional<std::uint64_t> round_;
  std::unordered_map<std::string, std::int64_t> ids_;  // by vertex, in that round
  std::set<std::int64_t> used_;
};

}  // namespace freshet::verify
