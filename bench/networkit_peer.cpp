// Times NetworKit, on one thread.
//   networkit_peer GRAPH STREAM                               ingest, which has no batches
//   networkit_peer GRAPH STREAM katz|components BATCH ROUNDS  a dynamic algorithm's update after each batch
// The dynamic algorithms can be wrong after deletions, so their answers are not compared with anything.
#include <span>

#include <networkit/auxiliary/Log.hpp>
#include <networkit/auxiliary/Parallelism.hpp>
#include <networkit/centrality/DynKatzCentrality.hpp>
#include <networkit/components/DynConnectedComponents.hpp>

#include "bench/peer.hpp"

namespace freshet::bench {
namespace {

using NetworKit::Graph;
using NetworKit::GraphEvent;

constexpr NetworKit::count kRanked = 10;  // its Katz iterates until this many top vertices are in order

// Whether the edit changed the graph.
bool apply(Graph& graph, Edit const& edit) {
  if (graph.hasEdge(edit.low, edit.high) == edit.insert) return false;
  if (edit.insert) {
    graph.addEdge(edit.low, edit.high);
  } else {
    graph.removeEdge(edit.low, edit.high);
  }
  return true;
}

Json ingest(Graph& graph, Edits const& stream) {
  auto const seconds = timed(1, [&] {
    for (Edit const& edit : stream.all) apply(graph, edit);
  });
  std::uint64_t signature = 0;
  graph.forNodes([&](NetworKit::node v) { signature += signature_term(v, graph.degree(v)); });
  return {{"rates", std::vector{static_cast<double>(stream.lines) / seconds[0]}}, {"signature", signature}};
}

template <class Dynamic>
Json follow(Dynamic dynamic, Graph& graph, std::span<Edit const> edits, std::size_t batch) {
  dynamic.run();
  std::vector<double> rounds;
  for (; edits.size() >= batch; edits = edits.subspan(batch)) {
    std::vector<GraphEvent> events;
    for (Edit const& edit : edits.first(batch)) {
      auto const type = edit.insert ? GraphEvent::EDGE_ADDITION : GraphEvent::EDGE_REMOVAL;
      if (apply(graph, edit)) events.emplace_back(type, edit.low, edit.high);
    }
    rounds.push_back(timed(1, [&] { dynamic.updateBatch(events); })[0]);
  }
  return {{"rounds", rounds}};
}

Json measure(Arguments const& arguments) {
  Aux::Log::setLogLevel("ERROR");
  Aux::setNumberOfThreads(1);
  Edits const start(arguments.at(0));
  Edits const stream(arguments.at(1));
  Graph graph(std::max(start.bound, stream.bound));
  for (Edit const& edit : start.all) graph.addEdge(edit.low, edit.high);
  graph.removeMultiEdges();
  if (arguments.size() == 2) return ingest(graph, stream);

  std::size_t const batch = std::stoul(arguments.at(3));
  auto const edits =
      std::span(stream.all).first(std::min(stream.all.size(), batch * std::stoul(arguments.at(4))));
  if (arguments[2] == "katz")
    return follow(NetworKit::DynKatzCentrality(graph, kRanked), graph, edits, batch);
  return follow(NetworKit::DynConnectedComponents(graph), graph, edits, batch);
}

}  // namespace
}  // namespace freshet::bench

int main(int argc, char** argv) { return freshet::bench::run_peer(argc, argv, freshet::bench::measure); }
