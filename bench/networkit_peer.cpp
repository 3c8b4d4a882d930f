// networkit_peer GRAPH STREAM: times NetworKit's ingest, on one thread. It has no batches.
#include <networkit/graph/Graph.hpp>

#include "bench/peer.hpp"

namespace freshet::bench {
namespace {

void apply(NetworKit::Graph& graph, Edits const& edits) {
  for (Edit const& edit : edits.all) {
    bool const present = graph.hasEdge(edit.low, edit.high);
    if (edit.insert && !present) graph.addEdge(edit.low, edit.high);
    if (!edit.insert && present) graph.removeEdge(edit.low, edit.high);
  }
}

Json measure(Arguments const& arguments) {
  Edits const start(arguments.at(0));
  Edits const stream(arguments.at(1));
  NetworKit::Graph graph(std::max(start.bound, stream.bound));
  for (Edit const& edit : start.all) graph.addEdge(edit.low, edit.high);
  graph.removeMultiEdges();

  auto const ingest = timed(1, [&] { apply(graph, stream); });
  std::uint64_t signature = 0;
  graph.forNodes([&](NetworKit::node v) { signature += signature_term(v, graph.degree(v)); });
  return {{"rate", static_cast<double>(stream.lines) / ingest[0]}, {"signature", signature}};
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) { return freshet::bench::run_peer(argc, argv, freshet::bench::measure); }
