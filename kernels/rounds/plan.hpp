// `-a NAME:key=value,...` turned into one that is ready to run.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <freshet/kind.hpp>

#include "kernels/graph/selection.hpp"
#include "partition/name_set.hpp"
#include "partition/tape.hpp"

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
  std::string fact_in_history;
  bool finite = false;
  bool ignores_weights = false;  // and has not been told to
  Needs needs;
  std::vector<std::string> named;  // the vertices that its keys name
  std::uint64_t subject = 0;       // a digest of its kind and of those, for its alerts' ids
  Selection selection;
  NameSet ignored;
  std::vector<std::string> columns;    // of the rows that it gives as the run goes, if it does
  std::shared_ptr<Tape::Reader> tape;  // if it needs one, once it is admitted
  Facts facts;                         // the keys above that were given
  std::vector<std::string> keys;       // all that it has, given or not
  std::unique_ptr<Analysis> analysis;
  // Local. Another like it, for a store whose vertices are numbered anew or a graph that has got weights.
  std::function<std::unique_ptr<Analysis>(bool graph_has_weights)> make_again;
  // If others can follow its communities: lets one, from its next round on.
  std::function<void(AnalysisPlan& follower)> lead;

  [[nodiscard]] bool reads_log() const { return mode == Mode::track && !needs.only_tape; }
  // Whether it is to use weights, and does not only because the graph has had none.
  [[nodiscard]] bool awaits_weights() const { return needs.amounts && !needs.weights; }
  // Local. Makes such a one again, to use them.
  void use_weights() {
    analysis = make_again(true);
    needs.weights = true;
    facts.emplace_back("weighted", true);
  }
};

// Both throw UsageError.
std::string label_in(std::string_view text);
AnalysisPlan plan_analysis(std::string_view text, std::vector<Kind> const& kinds,
                           decltype(Setup::read_names) const& read_names,
                           decltype(Setup::spell) const& spell = std::identity(),
                           std::optional<Window> const& window = {});

}  // namespace freshet
