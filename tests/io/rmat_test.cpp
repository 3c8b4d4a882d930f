#include "io/rmat.hpp"

#include <map>
#include <set>

#include "tests/io/reading.hpp"

namespace freshet::reading {

std::vector<Change> all_changes(SourceSpec const& spec) {
  std::vector<Change> changes;
  auto const source = open_source(spec);
  for (Piece piece; !piece.last;) {
    source->read(piece);
    changes.insert(changes.end(), piece.block.changes.begin(), piece.block.changes.end());
  }
  return changes;
}

TEST(Rmat, IsTheSameAsTextAndOnAnyNumberOfReaders) {
  Folder const folder;
  write_rmat({.scale = 12, .edge_factor = 9, .changes = 40000, .delete_share = 0.25, .seed = 7},
             folder.path("graph"), folder.path("stream"));
  std::string const graph_text = read_source({.location = folder.path("graph")}).changes;
  std::string const stream_text = read_source({.location = folder.path("stream")}).changes;
  SourceSpec const graph{SourceSpec::Role::graph, "rmat:scale=12,edge-factor=9,seed=7"};
  SourceSpec const stream{.location = "rmat:changes=40000,delete-share=0.25",
                          .graph_location = graph.location};
  for (int shares = 1; shares <= 4; ++shares) {
    EXPECT_TRUE(read_source(graph, shares).changes == graph_text);
    EXPECT_TRUE(read_source(stream, shares).changes == stream_text);
  }
  EXPECT_EQ(read_source(graph).lines, 9 << 12);
  EXPECT_TRUE(read_source({.location = stream.location + ",scale=12,edge-factor=9,seed=7"}).changes ==
              stream_text);
  EXPECT_FALSE(read_source({.location = stream.location + ",scale=12,edge-factor=9,seed=8"}).changes ==
               stream_text);
}

// A level's two bits agree with probability .57 + .05, and a row's bit is 0 with .57 + .19.
TEST(Rmat, HasTheGraph500Parameters) {
  auto const edges = all_changes({SourceSpec::Role::graph, "rmat:scale=7,edge-factor=2000"});
  std::map<std::uint64_t, double> share_out;
  double loops = 0;
  for (Change const& edge : edges) {
    share_out[edge.source.word] += 1.0 / static_cast<double>(edges.size());
    loops += edge.source.word == edge.target.word ? 1 : 0;
  }
  EXPECT_EQ(share_out.size(), 128);
  EXPECT_EQ(share_out.rbegin()->first, 127);
  auto const hub = *std::ranges::max_element(share_out, {}, [](auto const& entry) { return entry.second; });
  EXPECT_NE(hub.first, 0);
  EXPECT_NEAR(hub.second, std::pow(0.76, 7), 0.003);
  EXPECT_NEAR(loops / static_cast<double>(edges.size()), std::pow(0.62, 7), 0.002);
}

TEST(Rmat, DeletionsNameEarlierEdges) {
  std::string const graph = "rmat:scale=14,edge-factor=1";
  std::set<std::pair<std::uint64_t, std::uint64_t>> seen;
  for (Change const& edge : all_changes({SourceSpec::Role::graph, graph}))
    seen.emplace(edge.source.word, edge.target.word);
  int deletions = 0;
  for (Change const& change : all_changes({.location = "rmat:changes=32000", .graph_location = graph})) {
    bool const is_new = seen.emplace(change.source.word, change.target.word).second;
    if (change.op == Op::insert) continue;
    ++deletions;
    EXPECT_FALSE(is_new);
  }
  EXPECT_NEAR(deletions, 2000, 200);
}

TEST(Rmat, RefusesWrongKeysAndReportsFailedWrites) {
  for (char const* location : {"rmat:changes=5", "rmat:scale=5", "rmat:scale=64,changes=5",
                               "rmat:scale=5,changes=5,delete-share=2", "rmat:scale=5,changes=5,size=1"}) {
    EXPECT_THAT(read_source({.location = location}).faults, HasSubstr("usage: rmat"));
  }
  EXPECT_THROW(write_rmat({.scale = 1}, "/dev/full", ""), Error);
}

}  // namespace freshet::reading
