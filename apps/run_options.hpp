// The options of a run, as the command and the Python module take them.
#pragma once

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <freshet/error.hpp>
#include <freshet/keys.hpp>
#include <freshet/options.hpp>

namespace freshet {

// Has the parser set `field` by that option. Other files can call it for a count and for a number.
template <class Field>
CLI::Option* add_option(CLI::App& app, Option const& option, Field& field);

// Does that for every row of the table, or for those that `is_wanted` picks.
void add_run_options(CLI::App& app, RunOptions& options, bool (*is_wanted)(Option const&) = nullptr);

// The parser's message, less what follows the scheme of any address that it quotes, which may be a secret.
std::string describe(CLI::ParseError const& error);

}  // namespace freshet
