#include "options.hpp"

#include "run_options.hpp"

namespace freshet::python {

RunOptions parse_options(std::vector<std::string> const& words) {
  RunOptions options{.arguments = words};
  CLI::App app;
  app.set_help_flag();
  add_run_options(app, options);
  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (CLI::ParseError const& error) {
    throw UsageError(describe(error));
  }
  return options;
}

}  // namespace freshet::python
