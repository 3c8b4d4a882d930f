// The model's two theorems, shown by trials that the explorer finds.
#pragma once

#include "lab/experiment.hpp"
#include "lab/invalid.hpp"

namespace freshet::lab {

struct Exhibit {
  Experiment experiment;
  Trial trial;
  std::size_t trials;  // that it took to find
};

// One change, landing whole, under which no allowed graph explains the result. Tries ever larger graphs.
std::optional<Exhibit> expose(Invalid const& algorithm);

// A deletion and then an insertion under which a built-in analysis gives a result that is valid for
// first..last, and right at no one position.
std::optional<Exhibit> find_valid_but_never_true(std::string const& analysis);

}  // namespace freshet::lab
