// Algorithms that are right on a quiet graph and invalid on a changing one. Only the lab has them.
#pragma once

#include <string>
#include <vector>

#include "kernels/catalog.hpp"

namespace freshet::lab {

// For one rank. Its kind bears the name of the analysis that it imitates, whose checker judges it.
struct Invalid {
  std::string title;
  std::string flaw;
  Kind kind;
  bool weighted = false;  // it needs a directed graph with weights, and starts at the vertex `a`
};

std::vector<Invalid> const& invalid_algorithms();

}  // namespace freshet::lab
