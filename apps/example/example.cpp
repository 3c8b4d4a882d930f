// A host program: it tests an analysis of its own in the lab, and then runs it on pushed connections,
// beside a watch on who can reach the server 10.0.9.9.
#include <iostream>

#include <freshet/analysis.hpp>
#include <freshet/engine.hpp>
#include <freshet/lab.hpp>

using namespace freshet;

std::string_view subnet(std::string_view host) { return host.substr(0, host.rfind('.')); }

// Each host's peers in other subnets. Valid because each edge is decided once, and credits both ends.
class Crossings final : public Analysis {
  Facts compute(Round& round) override {
    Shares<int> shares(round);
    round.for_each_edge("crossings::credit", [&](Worker worker, Owned u, Neighbours targets) {
      for (Vertex const v : targets) {
        if (subnet(round.name(u).spelling()) == subnet(round.name(v).spelling())) continue;
        shares.part(worker).add(u, 1);
        shares.part(worker).add(v, 1);
      }
    });
    peers_ = std::move(shares).total();
    return {};
  }
  Table table(Round& round) override {
    return {round.vertex_column(), round.column("peers", [&](Owned v) { return peers_[v]; })};
  }
  PerVertex<int> peers_;
};

lab::Values serial_crossings(verify::Graph const& graph) {
  lab::Values peers;
  for (std::string_view const host : graph.names) peers.emplace(host, 0);
  for (verify::Edge const& edge : graph.edges) {
    std::string const u(graph.names[edge.source]), v(graph.names[edge.target]);
    if (subnet(u) != subnet(v)) ++peers[u], ++peers[v];
  }
  return peers;
}

void watch(MPI_Comm communicator, int rank) {
  Host host;
  host.kinds.push_back({"crossings", {Mode::live}, [](Setup&) { return std::make_unique<Crossings>(); }});

  lab::Explorer explorer({.analysis = "crossings",
                          .graph = lab::edits("a.1 a.2; a.2 b.1"),
                          .ranks = 2,
                          .kinds = host.kinds,
                          .check = lab::against(serial_crossings)});
  lab::Findings const findings = explorer.explore();
  if (findings.counterexample) throw Error(lab::tell(explorer.experiment(), *findings.counterexample));
  if (rank == 0) std::cout << "valid in all " << findings.trials << " trials\n";

  host.listener = [](Event const& event) {  // on rank 0
    if (auto const* alert = std::get_if<AlertEvent>(&event)) std::cout << "alert: " + alert->vertex + '\n';
  };
  host.receiver = [](Result const& result) {  // on every rank
    if (result.event().analysis != "crossings" || !result.event().final) return;
    ResultRows const top = result.top(1);
    for (auto const& name : top.column<std::string>("vertex")) std::cout << "most crossings: " + name + '\n';
  };
  Engine engine(communicator, {.directed = true, .analyses = {"crossings", "reach:to=10.0.9.9"}}, host);
  engine.insert("10.0.1." + std::to_string(rank), "10.0.5.5");
  if (rank == 0) engine.insert("10.0.5.5", "10.0.9.9");
  engine.finish();
}

int main(int argc, char** argv) try {
  int granted = 0, rank = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &granted);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  {
    Kokkos::ScopeGuard const kokkos(argc, argv);
    watch(MPI_COMM_WORLD, rank);
  }
  return MPI_Finalize();
} catch (std::exception const& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
