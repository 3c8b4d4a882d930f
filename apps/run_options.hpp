// The options of a run, as the command and the Python module take them.
#pragma once

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>
#include <freshet/options.hpp>

namespace freshet {

// CLI11 itself would read -1 as a huge count, and 010 as 8.
template <class Target>
CLI::Option* add_count(CLI::App& app, std::string const& name, Target& target, std::string const& help) {
  auto const read = [name, &target](std::string const& text) {
    auto const count = parse_count(text);
    if (!count) throw UsageError(fmt::format("{}: '{}' is not a whole number from 0 up", name, text));
    target = *count;
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("N");
}

template <class Target>
CLI::Option* add_duration(CLI::App& app, std::string const& name, Target& target, std::string const& help) {
  auto const read = [name, &target](std::string const& text) {
    try {
      target = parse_duration(text);
    } catch (UsageError const& error) {
      throw UsageError(fmt::format("{}: {}", name, error.what()));
    }
  };
  return app.add_option_function<std::string>(name, read, help)->type_name("T");
}

void add_input_options(CLI::App& app, RunOptions& options);
// Those, and all others. `threads` and `writers` are set only if they are given.
void add_run_options(CLI::App& app, RunOptions& options, std::optional<int>& threads,
                     std::optional<int>& writers);

}  // namespace freshet
