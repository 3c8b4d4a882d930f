// Routing and halos, on a path whose vertices appear in two steps.
#include <gtest/gtest.h>

#include <freshet/halo.hpp>

#include "comm/ask_names.hpp"
#include "comm/router.hpp"
#include "partition/writer.hpp"
#include "tests/support/scenario.hpp"

namespace freshet::test {
namespace {

struct Values {
  int& operator[](Vertex v) { return by_index[v.index]; }
  std::map<std::int32_t, int> by_index;
};

TEST(Halo, GrowsWithTheGhosts) {
  constexpr int kEach = 40;
  Group& group = world();
  Store store({.rank = group.rank(), .ranks = group.size()});
  Writer writer(store);
  Router router(group);
  Halo halo(group, store);
  auto const spelling = [](int v) { return (v % 2 == 0 ? "" : "v") + std::to_string(v); };
  auto const value = [&](Vertex v) { return static_cast<int>(store.names.name(v).hash() % 1000); };

  Halo::Extent filled;
  std::int32_t old_ghosts = 0;
  for (int step = 0; step < 2; ++step) {
    ChangeBlock block;
    for (int i = 0; i < kEach; ++i) {
      int const v = (step * group.size() + number(group.rank())) * kEach + i;
      block.changes.push_back({block.texts.pack(spelling(v)), block.texts.pack(spelling(v + 1))});
    }
    for (ChangeBlock const& mine : router.route(block)) writer.load(mine);
    writer.finish_loading(Position(step));
    Cover const cover = store.progress.cover_at(Position(step));
    ASSERT_EQ(group.sum(cover.owned), (step + 1) * group.size() * kEach + 1);
    halo.grow(cover);

    Values values;
    Values ones;
    std::vector<VertexId> ghosts;
    for (Owned const v : cover.all_owned()) values[v] = value(v);
    halo.fill_ghosts(values);
    for (std::int32_t i = 0; i < cover.ghosts; ++i) {
      EXPECT_EQ(values[ghost(i)], value(ghost(i)));
      ones[ghost(i)] = 1;
      ghosts.push_back(halo.id(ghost(i)));
    }
    Values news;
    halo.fill_new_ghosts(filled, value, [&](Vertex v, int given) { news[v] = given; });
    EXPECT_EQ(std::ssize(news.by_index), cover.ghosts - std::exchange(old_ghosts, cover.ghosts));
    for (auto const& [index, given] : news.by_index) EXPECT_EQ(given, value({index}));
    std::uint64_t const messages = group.messages_sent();
    halo.fill_new_ghosts(filled, value, [&](Vertex /*v*/, int /*given*/) { ADD_FAILURE(); });
    EXPECT_EQ(group.messages_sent(), messages);

    halo.add_to_owners(ones);
    for (Owned const v : cover.all_owned()) {
      int mirrors = 0;
      halo.for_each_mirror(v, [&](Halo::Mirror /*mirror*/) { ++mirrors; });
      EXPECT_EQ(ones[v], mirrors);
    }
    std::vector<std::string> const names = ask_names(group, store.names, ghosts);
    for (std::int32_t i = 0; i < cover.ghosts; ++i)
      EXPECT_EQ(names[i], store.names.name(ghost(i)).spelling());

    VertexId const label = group.from_root(halo.id(Owned{0}));
    std::string const expected = group.broadcast(store.names.name(Owned{0}).spelling());
    std::uint64_t const before = group.bytes_sent();
    EXPECT_EQ(ask_names(group, store.names, std::vector(10'000, label)), std::vector(10'000, expected));
    EXPECT_LT(group.bytes_sent() - before, 10'000) << "a name that is wanted many times travels once";
  }
}

// A star's leaves come in three steps. One Halo runs ahead, and the others take their entries from it. The
// last are too many for one slice.
TEST(Halo, SharesItsDirectoryAndSeesOnlyWhatItCovers) {
  Group& group = world();
  Store store({.rank = group.rank(), .ranks = group.size()});
  Writer writer(store);
  Router router(group);
  std::vector<Cover> covers;
  for (std::uint64_t leaves = 0; std::uint64_t const end : {10, 200, 300'000}) {
    ChangeBlock block;
    while (group.is_root() && leaves < end) block.changes.push_back({{0}, {++leaves}});
    for (ChangeBlock const& mine : router.route(block)) writer.load(mine);
    writer.finish_loading(Position{end});
    covers.push_back(writer.cover());
  }
  auto const grow = [&](Halo& halo, Cover cover) {
    std::uint64_t const before = group.bytes_sent();
    halo.grow(cover);
    std::uint64_t const sent = group.sum(group.bytes_sent() - before);
    PerVertex<std::uint64_t> names(cover);
    std::int32_t mirrors = 0;
    for (Owned const v : cover.all_owned()) {
      names[v] = store.names.name(v).code;
      halo.for_each_mirror(v, [&](Halo::Mirror /*mirror*/) { ++mirrors; });
    }
    halo.fill_ghosts(names);
    EXPECT_EQ(group.sum(mirrors), group.sum(cover.ghosts));
    for (std::int32_t i = 0; i < cover.ghosts; ++i)
      EXPECT_EQ(names[ghost(i)], store.names.name(ghost(i)).code);
    return sent;
  };
  Halo ahead(group, store);
  Halo behind(group, store);
  grow(behind, covers[0]);
  std::uint64_t const asked = grow(ahead, covers[2]);
  grow(behind, covers[0]);
  grow(behind, covers[1]);
  EXPECT_LE(grow(behind, covers[2]), asked / 100);
}

}  // namespace
}  // namespace freshet::test
