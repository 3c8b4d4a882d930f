#include "engine/checkpoints/stored_options.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "io/checkpoint/folder.hpp"

namespace freshet {
namespace {

// Those that say what the lines mean, or how the run keeps them, and have no field in the manifest.
template <class Options, class Visit>
void for_each_stored(Options& options, Visit const& visit) {
  visit("format", options.format);
  visit("graph_format", options.graph_format);
  visit("columns", options.columns);
  visit("graph_columns", options.graph_columns);
  visit("comments", options.comments);
  visit("time_unit", options.time_unit);
  visit("time_format", options.time_format);
  visit("where", options.where);
  visit("max_time_jump", options.max_time_jump);
  visit("skip_bad_lines", options.skip_bad_lines);
  visit("keep_times", options.keep_times);
  visit("step", options.step);
  visit("tick", options.tick);
  visit("journal", options.journal);
}

template <class Value>
bool is_given(Value const& option) {
  return option != Value{};
}
// What an option holds, which comes to exist if the option is optional.
template <class Value>
Value& held_by(Value& option) {
  return option;
}
template <class Value>
Value& held_by(std::optional<Value>& option) {
  return option ? *option : option.emplace();
}

}  // namespace

std::optional<Manifest> peek_at_checkpoint(Group& group, RunOptions const& options) {
  if (!options.resume) return std::nullopt;
  std::optional<Manifest> manifest;
  try {
    manifest = read_manifest(manifest_path(options.checkpoint));
  } catch (Error const&) {
    manifest.reset();
  }
  return group.all(manifest.has_value()) ? manifest : std::nullopt;
}

// CBOR, since a column's name need not be UTF-8.
std::string options_to_store(RunOptions const& options) {
  nlohmann::json stored = nlohmann::json::object();
  for_each_stored(options, [&](char const* name, auto option) {
    if (is_given(option)) stored[name] = held_by(option);
  });
  std::string bytes;
  nlohmann::json::to_cbor(stored, bytes);
  return bytes;
}

void take_stored_options(Manifest const& manifest, RunOptions& options) try {
  if (!options.directed) options.directed = manifest.directed;
  if (!options.window) options.window = manifest.window;
  if (!options.drop_isolated) options.drop_isolated = manifest.drop_isolated;
  if (!options.repeat && manifest.is_repeat_chosen) options.repeat = manifest.repeat;
  if (manifest.options.empty()) return;
  nlohmann::json const stored = nlohmann::json::from_cbor(manifest.options);
  for_each_stored(options, [&](char const* name, auto& option) {
    if (!is_given(option) && stored.contains(name)) stored[name].get_to(held_by(option));
  });
} catch (nlohmann::json::exception const& error) {
  throw Error(fmt::format("{} is damaged: {}", manifest_path(options.checkpoint), error.what()));
}

}  // namespace freshet
