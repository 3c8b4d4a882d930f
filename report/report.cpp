#include <string_view>

#include <freshet/report.hpp>

#include "io/output/files.hpp"
#include "report/digest.hpp"

namespace freshet::report {
namespace {

constexpr char kPage[] =
#include "page.inc"
    ;
constexpr std::string_view kPlaceOfRuns = "{{runs}}";

// In JSON a '<' can only be inside a string. Without one, nothing can end the script element.
std::string for_script_element(std::string_view json) {
  std::string safe;
  for (char const c : json) c == '<' ? safe += "\\u003c" : safe += c;
  return safe;
}

}  // namespace

std::string write_report(std::vector<std::string> const& directories) {
  std::string runs;
  for (std::string const& directory : directories) runs += (runs.empty() ? "" : ",\n") + digest(directory);
  std::string page = kPage;
  page.replace(page.find(kPlaceOfRuns), kPlaceOfRuns.size(), for_script_element(runs));

  std::string const& first = directories.front();
  std::string path = first + (first.ends_with('/') ? "report.html" : "/report.html");
  WholeFile file(path);
  file.write(page);
  file.sync();
  file.commit();
  return path;
}

}  // namespace freshet::report
