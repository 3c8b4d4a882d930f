// One checker for each analysis. None shares code with a kernel.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "verify/answer.hpp"
#include "verify/reading.hpp"

namespace freshet::verify {

// Why an answer does not fit a graph; nothing if it does.
using Objection = std::optional<std::string>;

// Calls `visit(from, to, weight)` for each way that an edge can be followed. Unless weights count, they
// are 1.
template <class Visit>
void for_each_weighted_arc(Answer const& answer, Graph const& graph, Visit const& visit) {
  bool const weighted = is_set(answer.claim(), "weighted");
  for (Edge const& edge : graph.edges) {
    double const weight = weighted ? edge.weight : 1;
    visit(edge.source, edge.target, weight);
    if (!graph.directed) visit(edge.target, edge.source, weight);
  }
}

// These judge an answer against one graph.
Objection check_degree(Answer const& answer, Graph const& graph);
Objection check_pagerank(Answer const& answer, Graph const& graph);
Objection check_katz(Answer const& answer, Graph const& graph);
Objection check_triangles(Answer const& answer, Graph const& graph);
Objection check_kcore(Answer const& answer, Graph const& graph);
Objection check_communities(Answer const& answer, Graph const& graph);
Objection check_betweenness(Answer const& answer, Graph const& graph);
Objection check_closeness(Answer const& answer, Graph const& graph);
Objection check_diameter(Answer const& answer, Graph const& graph);

// These answers can be judged an edge at a time, so against all allowed graphs at once.
Objection check_components(Answer const& answer);
Objection check_scc(Answer const& answer);
Objection check_reach(Answer const& answer);
Objection check_no_source(Answer const& answer);  // personalised PageRank without rows
Objection check_cycles(Answer const& answer);     // only the rows' form; their numbers follow from the alerts
Objection check_bfs(Answer const& answer);
Objection check_sssp(Answer const& answer);
Objection check_subgraph(Answer const& answer);

// Compares a column with the true values, by vertex. `what` is as in "the degree".
Objection compare_column(Answer const& answer, int column, std::string_view what,
                         std::vector<double> const& truth, double tolerance = 0);

// Objects if top= left out a vertex whose true value is more than `margin` above one that it kept.
Objection compare_left_out(Answer const& answer, std::vector<double> const& truth, double margin = 0);

// Compares a fact of the result event with its true value.
Objection compare_fact(Answer const& answer, std::string const& key, std::string_view what, double truth,
                       double tolerance = 0);

}  // namespace freshet::verify
