// How much memory this process holds.
#pragma once

#include <cstdint>

namespace freshet {

std::uint64_t resident_bytes();
std::uint64_t peak_resident_bytes();

// malloc returns only the end of a heap to the system. This returns the free pages in the middle too.
void give_back_free_pages();

}  // namespace freshet
