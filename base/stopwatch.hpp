// Elapsed seconds.
#pragma once

#include <ctime>

namespace freshet {

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return now() - start_; }

  // The seconds so far; then starts again.
  double lap() {
    double const before = start_;
    start_ = now();
    return start_ - before;
  }

 private:
  static double now() {
    timespec time{};
    clock_gettime(CLOCK_MONOTONIC, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  }

  double start_ = now();
};

}  // namespace freshet
