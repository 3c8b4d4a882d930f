// The fast path of tables: lines of two integers or IPv4 addresses, read eight bytes at a time.
#pragma once

#include <string_view>

#include "partition/change.hpp"

namespace freshet {

// Whether a line starts with `+` or `-` as a field of its own.
enum class Sign { never, optional, always };

// What a whole number after the two names is.
enum class Third { refused, ignored, weight, time };

// The lines `[SIGN] NAME NAME [NUMBER]`, with one separator between fields.
struct PlainShape {
  char separator = ' ';
  Sign sign = Sign::optional;
  Third third = Third::refused;
};

// Takes such lines off the front of `text`, up to the first that is anything else, such as one with
// `007` or a double space. Leaves the last few lines too.
void take_plain_lines(std::string_view& text, PlainShape shape, ChangeBlock& block);

}  // namespace freshet
