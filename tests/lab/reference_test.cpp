// A serial reference, as the check of an analysis.
#include <freshet/lab.hpp>

#include "tests/lab/survival.hpp"

namespace freshet::lab {
namespace {

Values serial_degrees(verify::Graph const& graph) {
  Values degrees;
  for (std::string_view const name : graph.names) degrees.emplace(name, 0);
  graph.for_each_arc(
      [&](verify::Vertex from, verify::Vertex /*to*/) { ++degrees[std::string(graph.names[from])]; });
  return degrees;
}

TEST(Reference, AcceptsTheValidDegreeAndExposesTheInvalidOne) {
  Experiment experiment{.analysis = "degree", .graph = edits("a b; b c"), .check = against(serial_degrees)};
  Explorer valid(experiment);
  EXPECT_TRUE(survived(valid, valid.explore()));
  EXPECT_TRUE(survived(valid, valid.sample(100, 5, 1)));

  experiment.kinds = {invalid_algorithms().front().kind};
  EXPECT_TRUE(Explorer(experiment).explore().counterexample.has_value());
}

}  // namespace
}  // namespace freshet::lab
