#include "base/doorbell.hpp"

#include <algorithm>
#include <cerrno>
#include <ctime>

namespace freshet {

timespec Doorbell::after(double seconds) {
  constexpr long kBillion = 1'000'000'000;
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC, &now);
  long const nanoseconds = now.tv_nsec + static_cast<long>(std::clamp(seconds, 0.0, kForever) * kBillion);
  return {now.tv_sec + nanoseconds / kBillion, nanoseconds % kBillion};
}

bool Doorbell::sleep_until(timespec const& deadline) {
  return sem_clockwait(&semaphore_, CLOCK_MONOTONIC, &deadline) == 0 || errno != ETIMEDOUT;
}

}  // namespace freshet
