// Graphs whose answers are known, as edge lists.
#pragma once

#include <string>

#include <gmock/gmock.h>

#include "tests/support/scenario.hpp"

namespace freshet::test {

inline std::string edge(int u, int v) { return std::to_string(u) + ' ' + std::to_string(v) + ';'; }

// On the vertices from `first` up.
inline std::string grid(int rows, int columns, int first = 0) {
  std::string text;
  for (int v = 0; v < rows * columns; ++v) {
    if ((v + 1) % columns != 0) text += edge(first + v, first + v + 1);
    if (v + columns < rows * columns) text += edge(first + v, first + v + columns);
  }
  return text;
}
inline std::string path(int size, int first = 0) { return grid(1, size, first); }
inline std::string cycle(int size, int first = 0) {
  return path(size, first) + edge(first + size - 1, first);
}

inline std::int64_t final_count(Played const& played, std::string const& label, std::string const& key) {
  return std::get<std::int64_t>(fact(played.results(label).back(), key));
}

}  // namespace freshet::test
