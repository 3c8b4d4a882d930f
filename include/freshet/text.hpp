// Text that came from users, on its way to a terminal.
#pragma once

#include <string>
#include <string_view>

namespace freshet {

// With all that a terminal would obey or hide spelt out, as in \x1b and \u202e: control characters, marks of
// direction, and bytes that are not UTF-8.
std::string printable(std::string_view text);
// For a text without ASCII's control characters: whether that would change nothing.
bool hides_nothing(std::string_view text);

}  // namespace freshet
