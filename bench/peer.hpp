// What the peers' programs share: their input, read before any clock starts, and their output.
#pragma once

#include <algorithm>
#include <cstdio>
#include <string>
#include <vector>

#include <nlohmann/json.hpp>

#include <freshet/error.hpp>

#include "base/stopwatch.hpp"
#include "io/source.hpp"

namespace freshet::bench {

using Json = nlohmann::json;
using Arguments = std::vector<std::string>;

struct Edit {
  std::uint32_t low;
  std::uint32_t high;
  bool insert;
};

// A file of undirected changes between vertices named by small integers, without its loops.
struct Edits {
  explicit Edits(std::string const& path) {
    auto const source = open_source({.location = path});
    for (Piece piece; !piece.last;) {
      source->read(piece);
      if (!piece.faults.empty()) throw Error(path + ": " + piece.faults.front().cause);
      for (Change const& change : piece.block.changes) {
        auto const [low, high] = std::minmax(change.source.word, change.target.word);
        if (high >> 31 != 0) throw Error(path + ": the peers need vertices named by integers below 2^31");
        bound = std::max(bound, high + 1);
        ++lines;
        if (low == high) continue;
        all.push_back(
            {static_cast<std::uint32_t>(low), static_cast<std::uint32_t>(high), change.op == Op::insert});
      }
    }
  }

  std::vector<Edit> all;
  std::uint64_t lines = 0;
  std::uint64_t bound = 0;  // above every vertex
};

// The sum over vertices of name × degree², by which graphs are compared.
inline std::uint64_t signature_term(std::uint64_t vertex, std::uint64_t degree) {
  return vertex * degree * degree;
}

// The seconds that each of `trials` calls takes.
template <class Work>
std::vector<double> timed(int trials, Work const& work) {
  std::vector<double> seconds;
  for (Stopwatch watch; trials-- > 0; seconds.push_back(watch.lap())) work();
  return seconds;
}

// The whole of a peer's main().
inline int run_peer(int argc, char** argv, Json (*measure)(Arguments const&)) try {
  if (Json const figures = measure({argv + 1, argv + argc}); !figures.is_null())
    std::puts(figures.dump().c_str());
  return 0;
} catch (std::exception const& error) {
  std::fprintf(stderr, "%s: %s\n", argv[0], error.what());
  return 1;
}

}  // namespace freshet::bench
