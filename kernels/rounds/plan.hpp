// `-a NAME:key=value,...` turned into one that is ready to run.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/kind.hpp>

#include "kernels/graph/selection.hpp"

namespace freshet {

struct AnalysisPlan {
  std::string text;  // as after -a
  std::string kind;
  std::string label;
  Mode mode = Mode::live;
  double every = 0;  // seconds
  std::optional<std::uint64_t> top;
  bool witness = false;
  bool history = false;
  bool finite = false;
  bool ignores_weights = false;  // and has not been told to
  Needs needs;
  std::vector<std::string> named;  // the vertices that its keys name
  Selection selection;
  Facts facts;                    // the keys above that were given
  std::vector<std::string> keys;  // all that it has, given or not
  std::unique_ptr<Analysis> analysis;
  // Local. Another like it, for a store whose vertices are numbered anew.
  std::function<std::unique_ptr<Analysis>()> make_again;
  // If others can follow its communities: lets one, from its next round on.
  std::function<void(AnalysisPlan& follower)> lead;
};

// Both throw UsageError.
std::string label_in(std::string_view text);
AnalysisPlan plan_analysis(std::string_view text, std::vector<Kind> const& kinds,
                           decltype(Setup::read_names) const& read_names);

}  // namespace freshet
