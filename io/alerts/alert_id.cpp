#include "io/alerts/alert_id.hpp"

#include <xxhash.h>

namespace freshet {

std::uint64_t digest_of(std::string_view text, std::uint64_t seed) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace freshet
