// Several ranks in one process, without MPI, in an order that is the same every time.
//
// Each rank has a thread, and only the one whose turn it is runs. It gives up its turn when it
// waits for a message, so what the ranks share needs no lock.
#pragma once

#include <atomic>
#include <deque>
#include <exception>
#include <thread>
#include <vector>

#include <freshet/group.hpp>

#include "base/doorbell.hpp"

namespace freshet::lab {

class Lockstep {
 public:
  explicit Lockstep(int ranks);
  Lockstep(Lockstep const&) = delete;
  ~Lockstep();

  // Runs `work` as every rank, and rethrows the first exception. Throws Error if the ranks get stuck.
  void run(FunctionRef<void(Group&)> work);

 private:
  class LocalTransport;
  using Queue = std::deque<std::vector<std::byte>>;
  struct RankState {
    Doorbell bell;
    std::vector<Queue> messages;  // by sender
    Queue const* awaited = nullptr;
    bool working = false;
  };

  void work_as(int me);
  std::vector<std::byte> take(int me, Queue& queue);
  // Returns at this rank's next turn.
  void yield_turn(int me);
  int next_after(int me);
  void hand_to(int rank);
  void await_turn(int me);

  std::vector<RankState> states_;
  std::atomic<int> running_ = 0;
  FunctionRef<void(Group&)> const* work_ = nullptr;  // none tells a thread to end
  std::exception_ptr failure_;
  std::size_t messages_ = 0;          // in this run
  char const* stuck_ = nullptr;       // how, if so
  std::vector<std::thread> threads_;  // of the ranks from 1; rank 0 is the caller
};

}  // namespace freshet::lab
