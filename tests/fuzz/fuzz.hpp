// What the libFuzzer targets share.
#pragma once

#include <cstdlib>
#include <string>
#include <string_view>

#include <sys/mman.h>
#include <unistd.h>

namespace freshet {

inline void require(bool holds) {
  if (!holds) std::abort();
}

// The path of a file in memory that holds `bytes`, until the next call.
inline std::string as_file(std::string_view bytes) {
  static int const file = ::memfd_create("input", 0);
  require(::ftruncate(file, 0) == 0 && ::pwrite(file, bytes.data(), bytes.size(), 0) == std::ssize(bytes));
  return "/proc/self/fd/" + std::to_string(file);
}

}  // namespace freshet
