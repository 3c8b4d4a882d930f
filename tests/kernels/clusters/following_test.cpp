// community=NAME: a copy of the community that a vertex is in at the time.
#include <gmock/gmock.h>

#include "tests/kernels/clusters/graphs.hpp"

namespace freshet::test {
namespace {

TEST(Following, TakesTheCommunityOfItsOwnPosition) {
  auto const played = play_checked(
      {clique(0, 5) + clique(10, 7),
       "x 0;x 1;- x 0;- x 1;x 10;x 11;- x 10;- x 11",
       {.batch = 2, .sync = true, .analyses = {"triangles:mode=copy,community=x", "communities"}}});
  if (!played) return;
  auto sizes = history<std::int64_t>(*played, "triangles", "copy_vertices");
  sizes.resize(5);
  EXPECT_THAT(sizes, testing::ElementsAre(0, 6, 1, 8, 1));
}

TEST(Following, EndsWithTheFinalPartition) {
  Dawdler dawdler;
  for (char const* communities : {"communities", "communities:mode=copy,every=1h,witness=true"}) {
    auto const played =
        play_checked({churn(1, 200, 500, 0),
                      churn(2, 260, 600, 0.4),
                      {.batch = 5,
                       .rate = 5000,
                       .analyses = {communities, "triangles:mode=copy,community=1,witness=true"}},
                      &dawdler});
    if (!played) continue;
    auto const& labels = played->rows.at("communities");
    for (auto const& [vertex, label] : labels) {
      EXPECT_EQ(played->rows.at("triangles").contains(vertex), label == labels.at("1")) << vertex;
    }
  }
}

TEST(Following, NeedsCommunitiesToFollow) {
  for (char const* follower : {"triangles:mode=copy,community=a", "communities:mode=copy,community=a"}) {
    auto const start = [&] { play({.graph = "a b", .options = {.analyses = {follower}}}); };
    EXPECT_THAT(start, testing::ThrowsMessage<Error>(testing::HasSubstr("add -a communities")));
  }
}

TEST(Following, FailsWhenCommunitiesDoes) {
  struct Failing final : Analysis {
    Facts compute(Round& /*round*/) override { throw Error("it broke"); }
    Table table(Round& /*round*/) override { return {}; }
  };
  std::vector<Kind> kinds = built_in_kinds();
  std::ranges::find(kinds, "communities", &Kind::name)->make = [](freshet::Setup& /*setup*/) {
    return std::make_unique<Failing>();
  };
  Scratch const scratch;
  RunOptions const options{.streams = {scratch.write("stream.txt", "a b\nb c\n")},
                           .batch = 1,
                           .sync = true,
                           .analyses = {"communities", "triangles:mode=copy,community=a", "degree"}};
  EXPECT_EQ(Engine(MPI_COMM_WORLD, options, {.kinds = kinds, .pushes = false}).finish().failed_analyses, 2U);
}

}  // namespace
}  // namespace freshet::test
