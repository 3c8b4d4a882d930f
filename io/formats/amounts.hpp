// Weights as spreadsheets and banks write them: `1,234.50`, `1.234,50`, `1 234,5`, `$12`, `(5.00)`.
#pragma once

#include <optional>
#include <string_view>

namespace freshet {

// The decimal mark that the field shows it has, or 0 if it has none, or could have either, as `1,234` could.
char decimal_mark_in(std::string_view field);

// `mark` is the column's decimal mark, or 0 if none is known. Nothing if it is no number. Throws Error if it
// could be two, or has the other mark.
std::optional<double> as_amount(std::string_view field, char mark);

}  // namespace freshet
