// The three loops, on the host's workers and where kernels on a copy run.
#include <numeric>

#include <gmock/gmock.h>

#include "kernels/exec/worklist.hpp"
#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

// Its T{} is not all zero bytes.
struct Extremes {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  std::int64_t sum = 0;
  constexpr Extremes operator+(Extremes const& other) const {
    return {std::min(least, other.least), sum + other.sum};
  }
};

template <class Exec>
void expect_right_loops(Exec const& exec, std::int64_t size) {
  std::vector<std::int64_t> values(size);
  Mirror const mirror(exec, std::span(values));
  auto const view = mirror.view();
  IndexRange<std::int64_t> const range = in_chunks(indices(size), 64);
  Worklist<std::int64_t, Exec> odd(exec, size);
  auto const sink = odd.sink();

  exec.for_each(
      "test::fill", range, KOKKOS_LAMBDA(std::int64_t i) {
        view(i) += i + 5;
        if (i % 2 == 1) sink.push(i);
      });
  std::vector<std::int64_t> expected(size);
  std::iota(expected.begin(), expected.end(), 5);
  mirror.download();
  EXPECT_EQ(values, expected);
  std::span<std::int64_t const> const pushed = odd.take_to_host();
  EXPECT_EQ(std::accumulate(pushed.begin(), pushed.end(), std::int64_t{0}), size / 2 * (size / 2));
  EXPECT_EQ(odd.take().size, 0);

  auto const extremes = exec.template reduce<Extremes>(
      "test::reduce", range, KOKKOS_LAMBDA(std::int64_t i, Extremes & part) {
        part = part + Extremes{view(i), view(i)};
      });
  EXPECT_EQ(extremes.least, size == 0 ? Extremes().least : 5);
  EXPECT_EQ(extremes.sum, std::accumulate(expected.begin(), expected.end(), std::int64_t{0}));

  auto const total = exec.template scan<std::int64_t>(
      "test::scan", range, KOKKOS_LAMBDA(std::int64_t i, std::int64_t & sum, bool is_final) {
        std::int64_t const term = view(i);
        if (is_final) view(i) = sum;
        sum += term;
      });
  EXPECT_EQ(total, extremes.sum);
  std::exclusive_scan(expected.begin(), expected.end(), expected.begin(), std::int64_t{0});
  mirror.download();
  EXPECT_EQ(values, expected);
}

TEST(Executor, LoopsCoverTheirRangeOnce) {
  for (int const workers : {1, 3}) {
    Team const team(workers);
    for (std::int64_t const size : {0, 1, 64, 65, 10'000}) {
      expect_right_loops(Executor(team), size);
      expect_right_loops(DeviceExecutor(team), size);
    }
  }
}

TEST(Executor, SelectsInOrder) {
  Team const team(3);
  auto const kept = Executor(team).select("test::select", in_chunks(indices(1000), 7),
                                          [](std::int64_t i) { return i % 300 == 1; });
  EXPECT_THAT(kept, testing::ElementsAre(1, 301, 601, 901));
}

TEST(Executor, RethrowsWhatAWorkerThrowsAndStopsWhenCancelled) {
  std::atomic<bool> cancelled = false;
  int launches = 0;
  Team const team(3, &cancelled, [&] { ++launches; });
  Executor const exec(team);
  auto const range = in_chunks(indices(100'000), 16);
  auto const fail = [](std::int64_t i, auto&&...) {
    if (i == 77'777) throw Error("one item");
  };
  auto const throws = testing::ThrowsMessage<Error>(testing::StrEq("one item"));
  EXPECT_THAT([&] { exec.for_each("test::fail", range, fail); }, throws);
  EXPECT_THAT([&] { exec.reduce<int>("test::fail", range, fail); }, throws);
  EXPECT_THAT([&] { exec.scan<int>("test::fail", range, fail); }, throws);
  EXPECT_EQ(launches, 3);

  std::atomic<int> visited = 0;
  EXPECT_THROW(exec.for_each("test::cancel", range, [&](std::int64_t) { ++visited, cancelled = true; }),
               Error);
  EXPECT_LT(visited, 100);
}

}  // namespace
}  // namespace freshet::test
