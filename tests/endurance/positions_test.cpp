// Positions pass the limits of 32 bits and of a double's whole numbers.
#include <gtest/gtest.h>

#include "io/checkpoint/folder.hpp"
#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

// Resumes at `start`, by way of a forged checkpoint, and closes and opens a ring 100 times.
void flap_from(std::uint64_t start) {
  constexpr std::uint64_t kFlaps = 201;
  Scratch const scratch;
  RunOptions options{.directed = true, .batch = 1, .sync = true, .checkpoint = scratch.path("saved")};
  {
    Engine engine(MPI_COMM_WORLD, options);
    if (world().is_root()) engine.insert("a", "b"), engine.insert("b", "c");
    engine.finish();
  }
  if (world().is_root()) {
    Manifest manifest = read_manifest(manifest_path(options.checkpoint));
    manifest.streams.back().position = Position{start};
    write_manifest(manifest_path(options.checkpoint), manifest);
  }
  world().any(false);

  options.resume = true;
  options.analyses = {"triangles", "reach:to=a"};
  std::uint64_t alerts = 0;
  std::uint64_t rounds = 0;
  auto const is_closed = [&](Position position) { return (position - Position{start}) % 2 == 1; };
  Host const host{.listener = [&](Event const& event) {
    if (auto const* const alert = std::get_if<AlertEvent>(&event); alert != nullptr && !alert->initial) {
      EXPECT_EQ(number(alert->position), start + 1 + alerts++ / 2);
      EXPECT_EQ(alert->reaches, is_closed(alert->position));
    }
    auto const* const result = std::get_if<ResultEvent>(&event);
    if (result == nullptr || result->analysis != "triangles") return;
    EXPECT_EQ(result->mode, Mode::track);
    EXPECT_EQ(std::get<std::int64_t>(fact(*result, "triangles")), is_closed(result->first) ? 1 : 0);
    ++rounds;
  }};
  Engine engine(MPI_COMM_WORLD, options, host);
  for (std::uint64_t flap = 0; flap < kFlaps && world().is_root(); ++flap)
    flap % 2 == 0 ? engine.insert("c", "a") : engine.remove("c", "a");
  EXPECT_EQ(number(engine.finish().position), start + kFlaps);
  if (!world().is_root()) return;
  EXPECT_EQ(alerts, 2 * kFlaps);
  EXPECT_GT(rounds, kFlaps);
  EXPECT_EQ(number(read_manifest(manifest_path(options.checkpoint)).position()), start + kFlaps);
}

TEST(Positions, DoNotWrap) {
  for (int const bits : {31, 32, 53}) flap_from((std::uint64_t{1} << bits) - 100);
}

}  // namespace
}  // namespace freshet::test
