// Result files as text.
#pragma once

#include <string>

#include <freshet/verify.hpp>

namespace freshet::verify {

// Reads RFC 4180, and keeps spaces. Throws Error, naming the file.
Rows read_csv(std::string const& path);

}  // namespace freshet::verify
