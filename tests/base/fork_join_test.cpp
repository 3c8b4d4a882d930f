#include "base/fork_join.hpp"

#include <gmock/gmock.h>

#include <freshet/error.hpp>

namespace freshet {
namespace {

TEST(ForkJoin, RunsEachTaskOnceAlsoAfterItsThreadsHaveSlept) {
  ForkJoin threads(5);
  std::vector<int> runs(5);
  for (int run = 1; run <= 20'000; ++run) {
    if (run % 4000 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(5));
    threads.run([&](int index) { ++runs[index]; });
    ASSERT_EQ(runs, std::vector(5, run));
  }
}

TEST(ForkJoin, ThrowsWhatTheLowestTaskThrewAndGoesOn) {
  ForkJoin threads(4);
  auto const fail = [](int index) {
    if (index >= 2) throw Error(std::to_string(index));
  };
  EXPECT_THAT([&] { threads.run(fail); }, testing::ThrowsMessage<Error>("2"));
  EXPECT_NO_THROW(threads.run([](int /*index*/) {}));
}

}  // namespace
}  // namespace freshet
