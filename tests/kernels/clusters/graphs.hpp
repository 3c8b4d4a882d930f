// Graphs and streams for the tests of triangles and communities.
#pragma once

#include <random>
#include <string>
#include <vector>

#include <fmt/format.h>

#include "tests/support/scenario.hpp"

namespace freshet::test {

// On `size` vertices from `first`. Each line starts with `op`.
inline std::string clique(int first, int size, char op = '+') {
  std::string text;
  for (int u = first; u < first + size; ++u) {
    for (int v = first; v < u; ++v) text += fmt::format("{} {} {};", op, u, v);
  }
  return text;
}

// Edges `u v`, of which four in five lie within one of `groups` groups. Another seed gives other groups.
inline std::vector<std::string> planted(unsigned seed, unsigned groups, unsigned group_size, int edges) {
  std::mt19937 random(seed);
  std::vector<unsigned> names(groups * group_size);
  for (unsigned v = 0; v < names.size(); ++v) names[v] = v;
  std::ranges::shuffle(names, random);
  std::vector<std::string> lines;
  for (int edge = 0; edge < edges; ++edge) {
    auto const u = random() % names.size();
    auto const v = edge % 5 == 0 ? random() % names.size() : u - u % group_size + random() % group_size;
    lines.push_back(fmt::format("{} {}", names[u], names[v]));
  }
  return lines;
}

inline std::string insertions(std::vector<std::string> const& edges) {
  std::string text;
  for (std::string const& edge : edges) text += "+ " + edge + ';';
  return text;
}

// A fact of each round.
template <class T>
std::vector<T> history(Played const& played, std::string const& label, std::string const& key) {
  std::vector<T> values;
  for (ResultEvent const& result : played.results(label)) values.push_back(std::get<T>(fact(result, key)));
  return values;
}

}  // namespace freshet::test
