// The analyses that there are, and `-a NAME:key=value,...` turned into one that is ready to run.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/analysis.hpp"

namespace freshet {

struct Kind {
  std::string name;
  std::vector<Mode> modes;  // the first is the default
  std::function<MakeAnalysis> make;
  std::string summary;       // for --help
  std::string why_not_live;  // where reading the live graph would be invalid
  bool finite = false;       // a number that is not finite is an error, and no result
};

std::vector<Kind> const& built_in_kinds();

// The vertices that a copy covers. All of them, unless one of the first three is set.
struct Selection {
  std::optional<std::vector<std::string>> names;
  std::optional<std::string> around;
  std::optional<std::string> community;
  std::uint64_t hops = 1;

  [[nodiscard]] bool is_whole() const { return !names && !around && !community; }
};

struct AnalysisPlan {
  std::string kind;
  std::string label;
  Mode mode = Mode::live;
  double every = 0;  // seconds
  std::optional<std::uint64_t> top;
  bool witness = false;
  bool finite = false;
  std::vector<std::string> named;  // the vertices that its keys name
  Selection selection;
  bool followed = false;  // others pick their vertices from its communities
  Facts facts;            // the keys above that were given
  std::unique_ptr<Analysis> analysis;
};

// Throws UsageError.
AnalysisPlan plan_analysis(std::string_view text, std::vector<Kind> const& kinds,
                           decltype(Setup::read_names) const& read_names);

}  // namespace freshet
