#include "base/resident.hpp"

#include <fstream>
#include <string>

#include <malloc.h>

namespace freshet {
namespace {

std::uint64_t bytes_in_status(char const* title) {
  std::ifstream status("/proc/self/status");
  std::uint64_t kibibytes = 0;
  for (std::string word; status >> word && word != title;) {
  }
  status >> kibibytes;
  return kibibytes << 10;
}

}  // namespace

std::uint64_t resident_bytes() { return bytes_in_status("VmRSS:"); }

// getrusage() would count the peak of the process that started this one, too.
std::uint64_t peak_resident_bytes() { return bytes_in_status("VmHWM:"); }

void give_back_free_pages() { malloc_trim(0); }

}  // namespace freshet
