#include <cstdint>
#include <cstring>
#include <new>

#include <sys/mman.h>

#include <freshet/pages.hpp>

namespace freshet {
namespace {

constexpr std::size_t kLeastMapped = std::size_t{128} << 10;
constexpr std::size_t kMapUnit = std::size_t{64} << 10;  // a multiple of every usual page size

std::size_t round_up(std::size_t bytes, std::size_t unit) { return (bytes + unit - 1) / unit * unit; }

char* map(std::size_t bytes) {
  void* const start = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return static_cast<char*>(start);
}

// A huge page must be aligned, so map more and trim both ends.
char* map_huge(std::size_t bytes) {
  char* const start = map(bytes + kHugePage);
  auto const address = reinterpret_cast<std::uintptr_t>(start);
  std::size_t const lead = round_up(address, kHugePage) - address;
  if (lead > 0) munmap(start, lead);
  munmap(start + lead + bytes, kHugePage - lead);
  madvise(start + lead, bytes, MADV_HUGEPAGE);
  return start + lead;
}

}  // namespace

void* allocate_pages(std::size_t bytes) {
  if (bytes >= kLeastMapped) return (bytes >= kHugePage ? map_huge : map)(round_up(bytes, kMapUnit));
  return operator new (bytes, std::align_val_t{kCacheLine});
}

void free_pages(void* data, std::size_t bytes) {
  if (bytes >= kLeastMapped) {
    munmap(data, round_up(bytes, kMapUnit));
  } else {
    operator delete (data, std::align_val_t{kCacheLine});
  }
}

Pages::Pages(std::size_t bytes) : data_(allocate_pages(bytes)), bytes_(bytes) {
  if (bytes < kLeastMapped) std::memset(data_, 0, bytes);
}

Pages::~Pages() { free_pages(data_, bytes_); }

}  // namespace freshet
