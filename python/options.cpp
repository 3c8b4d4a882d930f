#include "options.hpp"

#include "run_options.hpp"

namespace freshet::python {

RunOptions parse_options(std::vector<std::string> const& words) {
  RunOptions options{.arguments = words};
  std::optional<int> threads;
  std::optional<int> writers;
  CLI::App app;
  app.set_help_flag();
  add_run_options(app, options, threads, writers);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (CLI::ParseError const& error) {
    throw UsageError(error.what());
  }
  options.threads = threads.value_or(1);
  options.writers = writers.value_or(1);
  return options;
}

}  // namespace freshet::python
