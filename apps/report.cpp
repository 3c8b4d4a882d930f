// freshet report
#include <fmt/format.h>

#include <freshet/report.hpp>

#include "commands.hpp"
#include "text.hpp"

namespace freshet {

ExitStatus execute(ReportCommand const& command) {
  fmt::print("Wrote {}\n", printable(report::write_report(command.directories)));
  return kDone;
}

}  // namespace freshet
