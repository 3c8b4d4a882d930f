// The one HTML page, for a report and for a live run.
#pragma once

#include <string>
#include <string_view>

namespace freshet::report {

// `runs` are digests, with commas between them. Without any, the page asks its server for the live run.
std::string page_of(std::string_view runs);

}  // namespace freshet::report
