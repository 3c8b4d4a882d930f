// freshet report
#include "report/report.hpp"

#include <fmt/format.h>

#include "apps/commands.hpp"
#include "apps/text.hpp"

namespace freshet {

ExitStatus execute(ReportCommand const& command) {
  fmt::print("Wrote {}\n", printable(report::write_report(command.directories)));
  return kDone;
}

}  // namespace freshet
