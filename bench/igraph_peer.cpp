// igraph_peer GRAPH SOURCE TRIALS KERNEL...: times igraph's C library on the static graph, on one thread.
#include <functional>
#include <map>

#include <igraph.h>

#include "bench/peer.hpp"

namespace freshet::bench {
namespace {

// Numbers the vertices without gaps, so that igraph has the same ones as Freshet. Returns the source's
// number.
igraph_integer_t build(igraph_t& graph, Edits const& edits, std::uint64_t source) {
  std::vector<igraph_integer_t> numbers(edits.bound, -1);
  std::vector<igraph_integer_t> ends;
  igraph_integer_t count = 0;
  for (Edit const& edit : edits.all) {
    for (std::uint32_t const v : {edit.low, edit.high})
      ends.push_back(numbers[v] < 0 ? numbers[v] = count++ : numbers[v]);
  }
  igraph_vector_int_t view;
  igraph_create(&graph, igraph_vector_int_view(&view, ends.data(), std::ssize(ends)), count, false);
  igraph_simplify(&graph, true, true, nullptr);
  return numbers.at(source);
}

// igraph ends the program on any error.
Json measure(Arguments const& arguments) {
  igraph_t graph;
  igraph_integer_t const source = build(graph, Edits(arguments.at(0)), std::stoull(arguments.at(1)));
  igraph_vector_t reals;
  igraph_vector_int_t counts;
  igraph_matrix_t distances;
  igraph_vector_t weights;
  igraph_vector_init(&reals, 0);
  igraph_vector_int_init(&counts, 0);
  igraph_matrix_init(&distances, 0, 0);
  igraph_vector_init(&weights, igraph_ecount(&graph));
  igraph_vector_fill(&weights, 1);
  igraph_real_t real = 0;
  igraph_vs_t const all = igraph_vss_all();

  std::map<std::string, std::function<void()>> const kernels{
      {"sssp",
       [&] {
         igraph_distances_dijkstra(&graph, &distances, igraph_vss_1(source), all, &weights, IGRAPH_ALL);
       }},
      {"kcore", [&] { igraph_coreness(&graph, &counts, IGRAPH_ALL); }},
      {"triangles", [&] { igraph_adjacent_triangles(&graph, &reals, all); }},
      {"communities", [&] { igraph_community_multilevel(&graph, nullptr, 1, &counts, nullptr, &reals); }},
      {"betweenness", [&] { igraph_betweenness(&graph, &reals, all, false, nullptr); }},
      {"diameter", [&] { igraph_diameter(&graph, &real, nullptr, nullptr, nullptr, nullptr, false, true); }},
  };
  Json seconds;
  for (std::size_t i = 3; i < arguments.size(); ++i) {
    seconds[arguments[i]] = timed(std::stoi(arguments.at(2)), kernels.at(arguments[i]));
  }
  return seconds;
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) { return freshet::bench::run_peer(argc, argv, freshet::bench::measure); }
