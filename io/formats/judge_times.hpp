// Judges how a column's times are spelled, by its first fields.
#pragma once

#include <span>

#include "io/formats/format.hpp"

namespace freshet {

// Sets the reading's unit, format, order of day and month, and latest time, as far as the options leave them
// open. Where the run goes by the times, throws Error if they can be read in two ways. `column` is its name,
// if it has one.
void judge_times(Reading& reading, Head const& head, std::span<std::string const> fields,
                 std::string_view column);

// Whether it is a date in any spelling that needs no --time-format, with the day or the month first.
bool is_some_date(std::string_view field);

}  // namespace freshet
