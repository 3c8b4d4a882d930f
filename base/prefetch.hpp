// Asks for a cache line ahead of its use.
#pragma once

namespace freshet {

[[gnu::always_inline]] inline void prefetch_line(void const* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches for one with no effect, and drops the calls to it.
  asm volatile("");
}

// For a line that is read once, and so should push no other out of the cache.
[[gnu::always_inline]] inline void prefetch_once(void const* address) {
  __builtin_prefetch(address, 0, 0);
  asm volatile("");
}

}  // namespace freshet
