// Asks for a cache line ahead of its use.
#pragma once

namespace freshet {

[[gnu::always_inline]] inline void prefetch_line(void const* address) {
  __builtin_prefetch(address);
  // GCC takes a function that only prefetches for one with no effect, and drops the calls to it.
  asm volatile("");
}

}  // namespace freshet
