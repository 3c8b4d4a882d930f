#include "report/page.hpp"

namespace freshet::report {
namespace {

constexpr char kPage[] =
#include "page.inc"
    ;
constexpr std::string_view kPlaceOfRuns = "{{runs}}";

}  // namespace

std::string page_of(std::string_view runs) {
  std::string_view const page = kPage;
  std::size_t const place = page.find(kPlaceOfRuns);
  std::string text(page.substr(0, place));
  // In JSON a '<' can only be inside a string. Without one, nothing can end the script element.
  for (char const c : runs) c == '<' ? text += "\\u003c" : text += c;
  text += page.substr(place + kPlaceOfRuns.size());
  return text;
}

}  // namespace freshet::report
