// The longest time for which changes were ready, and none was applied.
#pragma once

#include <algorithm>

namespace freshet {

class PauseMeter {
 public:
  // Changes have been applied just now.
  void progress(double now) {
    longest_ = std::max(longest_, now - since_);
    since_ = now;
  }
  // Until now there were none to apply.
  void idle(double now) { since_ = now; }
  // Nor were there for so many of the seconds since then.
  void excuse(double seconds) { since_ += seconds; }

  [[nodiscard]] double longest() const { return longest_; }

 private:
  double since_ = 0;
  double longest_ = 0;
};

}  // namespace freshet
