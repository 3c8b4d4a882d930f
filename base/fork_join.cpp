#include "base/fork_join.hpp"

#include <utility>

#include "base/stopwatch.hpp"

namespace freshet {
namespace {

constexpr std::uint64_t kNoMoreRuns = ~std::uint64_t{0};
constexpr double kAwakeSeconds = 5e-4;  // after a task, since the next one mostly follows at once

}  // namespace

ForkJoin::ForkJoin(int size) : members_(size) {
  try {
    for (int index = 1; index < size; ++index)
      members_[index].thread = std::thread([this, index] { serve(index); });
  } catch (...) {
    end();
    throw;
  }
}

ForkJoin::~ForkJoin() { end(); }

void ForkJoin::end() {
  runs_.store(kNoMoreRuns, std::memory_order_release);
  for (Member& member : members_) {
    member.doorbell.ring();
    if (member.thread.joinable()) member.thread.join();
  }
}

void ForkJoin::run(Task task) {
  if (size() == 1) return task(0);
  task_ = &task;
  unfinished_.store(size(), std::memory_order_relaxed);
  std::uint64_t const run = runs_.fetch_add(1, std::memory_order_release) + 1;  // pairs with serve()
  for (Member& member : members_) member.doorbell.ring();
  for (int index = 0; index < size(); ++index) try_task(index, run);
  while (unfinished_.load(std::memory_order_acquire) > 0) std::this_thread::yield();  // pairs with try_task()

  std::exception_ptr first;
  for (Member& member : members_) {
    if (member.failure) first = first ? first : member.failure;
    if (member.failure) member.failure = nullptr;
  }
  if (first) std::rethrow_exception(first);
}

void ForkJoin::serve(int index) {
  for (std::uint64_t run = 0;;) {
    auto const is_called = [&] { return runs_.load(std::memory_order_acquire) != run; };
    for (Stopwatch const idle; !is_called(); std::this_thread::yield()) {
      if (idle.seconds() > kAwakeSeconds) members_[index].doorbell.wait(is_called);
    }
    run = runs_.load(std::memory_order_acquire);
    if (run == kNoMoreRuns) return;
    try_task(index, run);
  }
}

// A run ends only when all its tasks are taken, so a thread that comes late finds none.
void ForkJoin::try_task(int index, std::uint64_t run) {
  Member& member = members_[index];
  std::uint64_t before = run - 1;
  if (!member.taken.compare_exchange_strong(before, run, std::memory_order_relaxed)) return;
  try {
    (*task_)(index);
  } catch (...) {
    member.failure = std::current_exception();
  }
  unfinished_.fetch_sub(1, std::memory_order_release);
}

}  // namespace freshet
