// freshet verify
#include <fmt/format.h>

#include <freshet/verify.hpp>

#include "commands.hpp"
#include "text.hpp"

namespace freshet {

ExitStatus execute(VerifyCommand const& command) {
  verify::Report const report = verify::verify_run(command.directory);
  fmt::print("Replayed {} changes. {} of {} results are right, {} of them made amid changes.\n",
             grouped(report.changes), grouped(report.right), grouped(report.results),
             grouped(report.amid_changes));
  if (report.alerts > 0) fmt::print("{} alerts are right.\n", grouped(report.alerts));
  if (report.rows > 0) fmt::print("{} rows of features are right.\n", grouped(report.rows));
  for (verify::Report::Gap const& gap : report.unchecked) {
    std::string const rounds = gap.rounds == 0 ? "" : fmt::format(" ({})", counted(gap.rounds, "round"));
    fmt::print("Not checked: {}{}: {}.\n", printable(gap.subject), rounds, printable(gap.reason));
  }
  for (std::string const& left_out : report.uncovered) fmt::print("NOT COVERED: {}.\n", printable(left_out));
  for (std::string const& wrong : report.wrong) fmt::print("WRONG: {}.\n", printable(wrong));
  if (!report.wrong.empty() || !report.uncovered.empty()) return kFailed;
  if (!report.has_checked) throw Error("nothing of this run could be checked");
  return kDone;
}

}  // namespace freshet
