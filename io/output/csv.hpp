// Cells of CSV files, as in RFC 4180.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace freshet {

// Text reads back exactly; it is quoted where a reader could split it, trim it or take it for a comment.
void append_cell(std::string& line, std::string_view text);
void append_cell(std::string& line, std::int64_t value);
// The shortest digits that read back exactly.
void append_cell(std::string& line, double value);

}  // namespace freshet
