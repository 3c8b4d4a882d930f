// The fast path of tables: lines of two integers or IPv4 addresses, read eight bytes at a time.
#pragma once

#include <string_view>
#include <vector>

#include "partition/change.hpp"

namespace freshet {

// Whether a line starts with `+` or `-` as a field of its own.
enum class Sign { never, optional, always };

// Takes the lines `[SIGN] NAME NAME` off the front of `text`, up to the first line that is anything
// else, such as `007`, a double space or a third field. Leaves the last few lines too.
void take_plain_lines(std::string_view& text, char separator, Sign sign, std::vector<Change>& changes);

}  // namespace freshet
