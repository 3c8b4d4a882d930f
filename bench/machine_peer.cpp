// machine_peer: what one core gets from memory, which bounds ingest (random lines) and sweeps (streaming).
#include <cstring>

#include <freshet/name.hpp>
#include <freshet/pages.hpp>

#include "base/prefetch.hpp"
#include "bench/peer.hpp"

namespace freshet::bench {
namespace {

Json measure(Arguments const& /*arguments*/) {
  constexpr std::size_t kLines = 1 << 22;  // 256 MB, about the size of the benchmark's store
  constexpr std::size_t kAhead = 16;
  Pages const pages(kLines * kCacheLine);
  std::memset(pages.as<char>(), 1, pages.bytes());
  auto const line = [&](std::size_t number) {
    return pages.as<unsigned char>() + number % kLines * kCacheLine;
  };
  std::uint64_t sum = 0;
  auto const random = timed(5, [&] {
    for (std::size_t i = 0; i < kLines; ++i) {
      prefetch_line(line(mix(i + kAhead)));
      sum += *line(mix(i));
    }
  });
  auto const in_order = timed(5, [&] {
    for (std::size_t i = 0; i < kLines; ++i) sum += *line(i);
  });
  return {{"lines", kLines}, {"random", random}, {"in_order", in_order}, {"sum", sum}};
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) { return freshet::bench::run_peer(argc, argv, freshet::bench::measure); }
