// Wakes one sleeping thread. Ringing takes no lock, so the ringer can never wait for the sleeper.
#pragma once

#include <atomic>

#include <semaphore.h>

namespace freshet {

class Doorbell {
 public:
  Doorbell() { sem_init(&semaphore_, 0, 0); }
  Doorbell(Doorbell const&) = delete;
  ~Doorbell() { sem_destroy(&semaphore_); }

  // Call after making the sleeper's condition true.
  void ring() {
    // Both sides exchange, so either this sees the sleeper or the sleeper sees the condition.
    if (asleep_.exchange(false, std::memory_order_acq_rel)) sem_post(&semaphore_);
  }

  // Sleeps until `ready()`, or for at most `seconds`. Returns `ready()`.
  template <class Condition>
  bool wait(Condition const& ready, double seconds = kForever) {
    timespec const deadline = after(seconds);
    // A waiter that never has to sleep would leave a ring behind each time, and later spin through them all.
    while (sem_trywait(&semaphore_) == 0) {
    }
    for (;;) {
      asleep_.exchange(true, std::memory_order_acq_rel);
      if (ready()) return true;
      if (!sleep_until(deadline)) return ready();
    }
  }

  static constexpr double kForever = 1e9;

 private:
  static timespec after(double seconds);
  bool sleep_until(timespec const& deadline);

  sem_t semaphore_{};
  std::atomic<bool> asleep_ = false;
};

}  // namespace freshet
