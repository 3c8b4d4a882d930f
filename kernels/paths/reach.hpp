// What `reach` is asked for, and the two trackers that answer.
#pragma once

#include "kernels/paths/tree.hpp"

namespace freshet {

struct ReachKeys {
  Heading heading;
  std::vector<std::string> roots;
  bool exact;
  bool paths;
  bool ordered;

  [[nodiscard]] Facts facts() const;
};

// Without any of the last three, breadth-first trees serve.
std::unique_ptr<Analysis> make_plain_reach(ReachKeys const& keys);

}  // namespace freshet
