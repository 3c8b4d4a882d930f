#include "kernels/rounds/plan.hpp"

#include <algorithm>
#include <cctype>
#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <freshet/error.hpp>

#include "kernels/graph/named_vertices.hpp"

namespace freshet {
namespace {

std::string_view kind_in(std::string_view text) { return text.substr(0, text.find(':')); }

Keys keys_in(std::string_view text) {
  return {std::string(kind_in(text)), text.substr(std::min(kind_in(text).size() + 1, text.size()))};
}

Kind const& find_kind(std::string_view name, std::vector<Kind> const& kinds) {
  auto const found = std::ranges::find(kinds, name, &Kind::name);
  if (found != kinds.end()) return *found;
  std::vector<std::string_view> names;
  names.reserve(kinds.size());
  for (Kind const& kind : kinds) names.push_back(kind.name);
  throw UsageError(fmt::format("there is no analysis '{}'; there are {}", name, fmt::join(names, ", ")));
}

Mode read_mode(Keys& keys, Kind const& kind) {
  auto const wanted = keys.text("mode");
  if (!wanted && !kind.tracking_key.empty() && Keys(keys).text(kind.tracking_key)) return Mode::track;
  std::vector<std::string_view> offered;
  for (Mode const mode : kind.modes) {
    if (!wanted || *wanted == name_of(mode)) return mode;
    offered.emplace_back(name_of(mode));
  }
  if (wanted == "live" && !kind.why_not_live.empty()) {
    keys.refuse(fmt::format("mode=live would be invalid: {}. Use mode={}", kind.why_not_live,
                            fmt::join(offered, " or ")));
  }
  keys.refuse(fmt::format("there is no mode={}; use mode={}", *wanted, fmt::join(offered, " or ")));
}

// A label names files, in which a dot sets off the round.
std::string read_label(Keys& keys, Kind const& kind) {
  constexpr std::size_t kLongestLabel = 100;
  std::string label = keys.text("as").value_or(kind.name);
  auto const allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-'; };
  if (label.size() > kLongestLabel || !std::all_of(label.begin(), label.end(), allowed)) {
    keys.refuse(
        fmt::format("as={} is not a label; use at most {} letters, digits, _ and -", label, kLongestLabel));
  }
  return label;
}

void read_selection(Setup& setup, AnalysisPlan& plan) {
  Keys& keys = setup.keys;
  Selection& selection = plan.selection;
  auto const file = keys.text("vertices");
  auto const hops = keys.count("hops");
  if (auto const name = keys.text("around")) selection.around = setup.spell(*name);
  if (auto const name = keys.text("community")) selection.community = setup.spell(*name);
  int const given =
      int{file.has_value()} + int{selection.around.has_value()} + int{selection.community.has_value()};
  if (given > 1) keys.refuse("vertices=, around= and community= each pick the vertices; give only one");
  if (given > 0 && plan.mode != Mode::copy) keys.refuse("only mode=copy can cover a part of the graph");
  if (hops && !selection.around) keys.refuse("hops= goes with around=NAME");

  if (file) {
    selection.names = setup.named = setup.read_names(*file);
    plan.facts.emplace_back("vertices", *file);
  } else if (selection.around) {
    selection.hops = std::min<std::uint64_t>(hops.value_or(1), std::numeric_limits<std::int64_t>::max());
    setup.named = {*selection.around};
    plan.facts.emplace_back("around", *selection.around);
    plan.facts.emplace_back("hops", static_cast<std::int64_t>(selection.hops));
  } else if (selection.community) {
    if (Subnet::in(*selection.community)) keys.refuse("community= takes one vertex, and no subnet");
    setup.named = {*selection.community};
    plan.facts.emplace_back("community", *selection.community);
  }
}

void read_ignored(Setup& setup, AnalysisPlan& plan) {
  auto const value = setup.keys.text("ignore");
  if (!value) return;
  std::vector<std::string> const names = NamedVertices::read(setup, *value);
  plan.ignored = NameSet(names);
  plan.facts.emplace_back("ignore", names);
}

}  // namespace

char const* name_of(Mode mode) {
  return mode == Mode::live ? "live" : mode == Mode::track ? "track" : "copy";
}

std::string label_in(std::string_view text) {
  return keys_in(text).text("as").value_or(std::string(kind_in(text)));
}

AnalysisPlan plan_analysis(std::string_view text, std::vector<Kind> const& kinds,
                           decltype(Setup::read_names) const& read_names, decltype(Setup::spell) const& spell,
                           std::optional<Window> const& window) {
  Kind const& kind = find_kind(kind_in(text), kinds);
  Keys const all_keys = keys_in(text);
  Keys keys = all_keys;

  AnalysisPlan plan{.text = std::string(text),
                    .kind = kind.name,
                    .label = read_label(keys, kind),
                    .mode = read_mode(keys, kind)};
  plan.every = keys.duration("every").value_or(0);
  if (plan.every > 0) plan.facts.emplace_back("every", plan.every);
  plan.top = keys.count("top");
  if (plan.top) {
    plan.top = std::min<std::uint64_t>(*plan.top, std::numeric_limits<std::int64_t>::max());
    plan.facts.emplace_back("top", static_cast<std::int64_t>(*plan.top));
  }
  plan.history = keys.flag("history").value_or(false);
  if (plan.history) plan.facts.emplace_back("history", true);
  plan.witness = keys.flag("witness").value_or(false);
  if (plan.witness && plan.mode == Mode::track) {
    keys.refuse(
        "a tracked result is exact for its position and has no witness; drop witness= or change mode=");
  }

  Setup setup{.keys = keys,
              .mode = plan.mode,
              .read_names = read_names,
              .spell = spell,
              .window = window,
              .history = plan.history};
  if (std::ranges::count(kind.modes, Mode::copy) > 0) read_selection(setup, plan);
  if (kind.takes_ignore) read_ignored(setup, plan);
  std::map<std::string, std::vector<std::string>> files;  // as they are now
  setup.read_names = [&](std::string const& path) { return files[path] = read_names(path); };
  plan.analysis = kind.make(setup);
  if (plan.analysis->has_alerts() && plan.mode != Mode::track) keys.refuse("alerts need mode=track");
  plan.make_again = [make = kind.make, mode = plan.mode, all_keys, spell, window, history = plan.history,
                     files = std::move(files)](bool graph_has_weights) {
    Keys again = all_keys;
    Setup same{again, mode, [&](std::string const& path) { return files.at(path); }};
    same.graph_has_weights = graph_has_weights;
    same.spell = spell;
    same.window = window;
    same.history = history;
    return make(same);
  };
  plan.witness = plan.witness && plan.analysis->has_witness();
  plan.finite = kind.finite;
  plan.fact_in_history = kind.fact_in_history;
  plan.needs = setup.needs;
  if (plan.needs.weights && kind.ignores_weights) plan.facts.emplace_back("weighted", true);
  plan.ignores_weights = kind.ignores_weights && !plan.needs.amounts && !plan.needs.shows_weights &&
                         !Keys(all_keys).text("weighted");
  plan.columns = std::move(setup.columns);
  if (!plan.columns.empty() && (plan.top || plan.history))
    keys.refuse("it writes all its rows as the run goes, so top= and history= do not apply");
  for (std::string const& name : setup.named) Subnet::in(name);  // refuses a wrong one
  plan.named = std::move(setup.named);
  keys.finish();
  plan.keys = keys.asked();
  return plan;
}

}  // namespace freshet
