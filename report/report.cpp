#include <freshet/report.hpp>

#include "io/output/files.hpp"
#include "report/digest.hpp"
#include "report/page.hpp"

namespace freshet::report {

std::string write_report(std::vector<std::string> const& directories) {
  std::string runs;
  for (std::string const& directory : directories) runs += (runs.empty() ? "" : ",\n") + digest(directory);

  std::string const& first = directories.front();
  std::string path = first + (first.ends_with('/') ? "report.html" : "/report.html");
  WholeFile file(path);
  file.write(page_of(runs));
  file.sync();
  file.commit();
  return path;
}

}  // namespace freshet::report
