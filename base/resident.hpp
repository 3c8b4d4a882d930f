// How much memory this process holds.
#pragma once

#include <cstdint>

namespace freshet {

std::uint64_t resident_bytes();
std::uint64_t peak_resident_bytes();

}  // namespace freshet
