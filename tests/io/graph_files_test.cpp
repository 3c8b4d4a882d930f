#include "tests/io/reading.hpp"

namespace freshet::reading {

TEST(Adjacency, ListsNeighboursAndLoneVertices) {
  EXPECT_EQ(read_file("g.adj", "a: b c\nd\nb x \xff\n", as_graph()).changes, "a>b;a>c;d;!3;");
  Outcome const guessed = read_text("1 2 3\n2 1\n3\n", as_graph());
  EXPECT_EQ(guessed.changes, "1>2;1>3;2>1;3;");
  EXPECT_THAT(guessed.notices, ElementsAre(HasSubstr("adjacency list")));
  EXPECT_EQ(read_file("g.e", "1 2 0.5\n").changes, "1>2=0.5;");
}

TEST(MatrixMarket, ListsVerticesAndMirrorsForADirectedRun) {
  std::string const text = "%%MatrixMarket matrix coordinate real symmetric\n% c\n3 3 2\n2 1 .5\n2 2 1\n";
  Outcome const got = read_text(text, as_graph());
  EXPECT_EQ(got.changes + got.faults, "1;2;3;2>1=0.5;2>2;");
  EXPECT_EQ(got.traits.directed, false);
  EXPECT_EQ(read_text(text, as_graph(true)).changes, "1;2;3;2>1=0.5;1>2=0.5;2>2;");
  EXPECT_EQ(read_text("%%MatrixMarket matrix coordinate integer skew-symmetric\n2 2 1\n2 1 3\n").changes,
            "2>1=3;1>2=-3;");

  Outcome const stream = read_text(text);
  EXPECT_EQ(stream.changes, "2>1=0.5;2>2;");
  EXPECT_THAT(stream.notices, ElementsAre(HasSubstr("--graph")));
}

TEST(MatrixMarket, RefusesWhatTheHeaderRulesOut) {
  std::pair<char const*, char const*> const cases[] = {
      {"3 3 2\n1 2\n", "declares 2 entries, but the file has 1"},
      {"3 3 1\n1 2\n2 3\n", "but the file has 2"},
      {"3 3 1\n0 2\n", "vertex 0 is outside"},
      {"3 3 1\n1 2 3\n", "one field more"},
      {"3 4 0\n", "square"},
      {"99999999999 99999999999 1\n1 2\n", "the limit is"},
      {"3 3 99999999\n", "has only"},
      {"", "before its header"}};
  for (auto const& [body, cause] : cases) {
    std::string const banner = "%%MatrixMarket matrix coordinate pattern general\n";
    EXPECT_THAT(read_text(banner + body, as_graph()).faults, HasSubstr(cause));
  }
  EXPECT_THAT(read_text("%%MatrixMarket matrix array real general\n1 1\n1\n").faults, HasSubstr("'array'"));
}

TEST(Dimacs, ReadsArcsAndEdges) {
  Outcome const got = read_text("c roads\np sp 3 2\nc more\na 1 2 7\nx\na 2 1 8\n", as_graph());
  EXPECT_EQ(got.changes, "1;2;3;1>2=7;!5;2>1=8;");
  EXPECT_EQ(got.traits.directed, true);
  EXPECT_EQ(read_text("p edge 2 1\ne 1 2\n", as_graph(true)).changes, "1;2;1>2;2>1;");
}

TEST(Metis, BlankLinesAreIsolatedVertices) {
  std::string const text = "5 2\n2\n1 4\n\n2\n\n";
  for (std::string const& same : {text, text + "\n", "% c\n" + text}) {
    Outcome const got = read_file("g.graph", same, as_graph());
    EXPECT_EQ(got.changes + got.faults, "1;1>2;2;2>4;3;4;5;");
  }
  EXPECT_EQ(read_file("g.graph", text, {.directed = true}).changes, "1>2;2>1;2>4;4>2;");
  EXPECT_EQ(read_text("2 1 011 2\n9 9 2 5\n9 9 1 5\n", {.format = "metis"}).changes, "1>2=5;");
}

TEST(Metis, RefusesWhatTheHeaderRulesOut) {
  std::pair<char const*, char const*> const cases[] = {{"3 1\n2\n1\n", "has lines for 2"},
                                                       {"2 1\n2\n1\n1\n", "one more"},
                                                       {"2 2\n2\n1\n", "declares 2 edges"},
                                                       {"3 1\n2\n3\n\n", "only one of its ends"},
                                                       {"2 1\n3\n1\n", "outside"},
                                                       {"2 1 1\n2\n1 1\n", "weight is missing"},
                                                       {"2 1 7\n", "code 7"},
                                                       {"99999999999 1\n", "the limit is"}};
  for (auto const& [text, cause] : cases) EXPECT_THAT(read_file("g.graph", text).faults, HasSubstr(cause));
}

std::string as_words(std::initializer_list<std::int64_t> words, bool swapped = false) {
  std::string bytes;
  for (std::int64_t const word : words) {
    for (int byte = 0; byte < 8; ++byte) bytes += static_cast<char>(word >> 8 * (swapped ? 7 - byte : byte));
  }
  return bytes;
}

TEST(Stinger, ReadsBothByteOrders) {
  for (bool const swapped : {false, true}) {
    Outcome const graph =
        read_text(as_words({0x1234ABCD, 3, 2, 0, 1, 1, 2, 2, 0, 7, 7}, swapped), as_graph());
    EXPECT_EQ(graph.changes + graph.faults, "0;0>2=7;1;2;2>0=7;");
    EXPECT_EQ(graph.traits.directed, false);
    std::string const actions = as_words({0x1234ABCD, 3, 0, 5, ~0, ~5, 1, ~2}, swapped);
    EXPECT_EQ(read_text(actions).changes, "0>5;-0>5;!0;");
    EXPECT_EQ(read_text(actions, as_graph(true)).changes, "0>5;5>0;-0>5;-5>0;!0;");
  }
}

TEST(Stinger, RefusesWhatTheHeaderRulesOut) {
  SourceSpec const graph{.format = "stinger-graph"};
  EXPECT_THAT(read_text(as_words({0x1234ABCD, 2, 0, 5})).faults, HasSubstr("shorter"));
  EXPECT_THAT(read_text(as_words({0x1234ABCD, 1, 3, 5, 1})).faults, HasSubstr("longer"));
  EXPECT_THAT(read_text(as_words({0x1234ABCD, -1})).faults, HasSubstr("the limit is"));
  EXPECT_THAT(read_text(as_words({0x1234ABCD, 1 << 30, 1 << 30, 0}), graph).faults, HasSubstr("shorter"));
  EXPECT_THAT(read_text(as_words({0x1234ABCD, 1, 1, 0, 2, 0, 1}), graph).faults, HasSubstr("offset"));
  EXPECT_THAT(read_text(as_words({0x1234ABCD, 1, 1, 0, 1, 4, 1}), graph).faults, HasSubstr("neighbour 4"));
}

}  // namespace freshet::reading
