// Cells of CSV files, as in RFC 4180.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace freshet {

// Text is quoted where a reader could split it, trim it or take it for a comment. If a spreadsheet would take
// it for a formula, it gets the mark ' before it, also if it has that already.
void append_cell(std::string& line, std::string_view text);
// The text that such a cell stands for, once its quotes are off.
std::string_view unmarked(std::string_view cell);
void append_cell(std::string& line, std::int64_t value);
// The shortest digits that read back exactly. A NaN stands for no value, and leaves the cell empty.
void append_cell(std::string& line, double value);

}  // namespace freshet
