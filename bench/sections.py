"""What is measured. docs/performance.md explains each figure."""
import json
import math
from collections.abc import Callable
from pathlib import Path
from statistics import mean

import inputs
from answers import alerts, cycles, exact, later_seconds, weights
from attacks import attacks
from delivery import delivery
from endless import endless
from gap import gap
from harness import Event, Harness, first_vertex, launcher, output_of
from hosts import json_lines, page, python
from hybrid import ghosts, shapes, workers, writers
from measures import measures
from order import order
from table import Figure, Table, rates

LIVE_PAGERANK = ("-a", "pagerank:mode=live")


def times(table: Table, name: str, seconds: list[float]) -> Figure:
    return table.add(name, "ms", [1e3 * each for each in seconds])


def iteration(result: Event) -> float:
    return float(result["seconds"] / result["iterations"])


def quiet_rounds(bench: Harness, graph: Path, analysis: str, ranks: int = 1) -> list[float]:
    """Each round follows a change that changes nothing."""
    nothing = bench.file("nothing.txt", ["- no edge\n"] * (bench.trials - 1))
    run = bench.run("--graph", graph, "--stream", nothing, "--sync", "--batch", 1, "-a", analysis,
                    ranks=ranks)
    return [result["seconds"] for result in run.results[:bench.trials]]


def peers_on(bench: Harness, graph: Path, stream: Path) -> dict[str, Event]:
    signature = bench.signature("--graph", graph, "--stream", stream)
    figures = {"graphblas": bench.peer("graphblas", graph, stream, bench.trials)}
    if bench.has_peer("networkit"):
        figures["networkit"] = bench.peer("networkit", graph, stream)
    for name, theirs in figures.items():
        if theirs["signature"] != signature:
            raise SystemExit(f"{name} and Freshet ended with different graphs")
    return figures


def ingest(bench: Harness, table: Table, peers: dict[str, Event]) -> None:
    graph, stream = bench.rmat(bench.scale)
    files = ("--graph", graph, "--stream", stream)
    blas = table.add("GraphBLAS ingest, 2 threads, batches of 100,000", "M/s",
                     [max(peers["graphblas"]["rates"]) / 1e6])
    kit = None
    if "networkit" in peers:
        kit = table.add("NetworKit ingest, 1 thread", "M/s", [max(peers["networkit"]["rates"]) / 1e6])

    runs = bench.runs(*files, ranks=2)
    two = rates(table, "Ingest from text, 2 ranks", runs)
    table.add("  against GraphBLAS, the best of each", "times", [max(two.trials) / blas.value], at_least=42)
    if kit:
        table.ratio("against NetworKit", two, kit, at_least=10)
    for count in ("inserted", "repeated", "deleted", "absent"):
        table.add(f"  {count}", "%", [100 * runs[0].summary[count] / bench.changes])
    for phase in ("parse", "route", "apply"):
        table.add(f"  {phase}, on the slower rank", "s",
                  [run.summary[f"most_{phase}_seconds"] for run in runs])
    table.add("  peak memory for an edge", "bytes", [run.bytes_an_edge for run in runs], at_most=14)

    finals = [run.results[-1] for run in bench.runs(*files, "-a", "components:top=0", ranks=2)]
    tracked = table.add("The same, components tracked to the last change", "M/s",
                        [bench.changes / (final["start"] + final["seconds"]) / 1e6 for final in finals])
    table.ratio("against GraphBLAS", tracked, blas, at_least=12)

    for batch in (1, 100, 10_000):
        one = rates(table, f"Ingest, 1 rank, batches of {batch:,}", bench.runs(*files, "--batch", batch))
        if kit:
            table.ratio("against NetworKit", one, kit, at_least=1)
    beside = rates(table, "Ingest, 1 rank, beside a live PageRank", bench.runs(*files, *LIVE_PAGERANK))
    table.ratio("of its rate alone", beside, one, at_least=0.75)


def sweeps(bench: Harness, table: Table, blas: Event) -> None:
    graph, _ = bench.rmat(bench.scale)
    mxv = times(table, "GraphBLAS mxv, 1 thread", blas["mxv"])
    shared = times(table, "GraphBLAS mxv, 2 threads", blas["mxv_on_two"])
    for ranks, threads in ((1, 1), (1, 2), (2, 1)):
        runs = bench.runs("--graph", graph, *LIVE_PAGERANK, ranks=ranks, threads=threads)
        ours = times(table, f"Live PageRank iteration, {ranks} rank × {threads} thread",
                     [iteration(run.results[0]) for run in runs])
        if ranks * threads == 1:
            table.ratio("against mxv", ours, mxv, at_most=1.3)
        else:
            table.ratio("against mxv on 2 threads", ours, shared, at_most=1.2)
    edges = runs[0].summary["edges"]
    runs = bench.runs("--graph", f"rmat:scale={bench.scale}", "-a", "pagerank:mode=live,every=1d",
                      "--stream", f"rmat:changes={4 * bench.changes},delete-share=0.45")
    churned = times(table, "The same, 1 × 1, after churn, for as many edges",
                    [iteration(run.results[-1]) * edges / run.summary["edges"] for run in runs])
    table.ratio("against mxv", churned, mxv, at_most=1.3)


def against_peers(bench: Harness, table: Table) -> None:
    peers = peers_on(bench, *bench.rmat(bench.scale))
    ingest(bench, table, peers)
    sweeps(bench, table, peers["graphblas"])


def other_graphs(bench: Harness, table: Table) -> None:
    """A real skewed graph and one of high diameter, each under a stream that turns its edges over."""
    side = math.isqrt(2**bench.scale)
    for name, edges in (("Debian's packages", inputs.package_relations()), ("A grid", inputs.grid(side))):
        graph = bench.file("other.txt", inputs.listed(edges))
        stream = bench.file("turnover.txt", inputs.turnover(edges, bench.changes // 4))
        peers = peers_on(bench, graph, stream)
        ours = rates(table, f"{name}, {len(edges):,} edges: ingest, 2 ranks",
                     bench.runs("--graph", graph, "--stream", stream, ranks=2))
        for peer, theirs in peers.items():
            table.ratio("faster", ours, table.add(f"  {peer}", "M/s", [max(theirs["rates"]) / 1e6]))
        ours = times(table, "  live PageRank iteration",
                     [iteration(run.results[0]) for run in bench.runs("--graph", graph, *LIVE_PAGERANK)])
        table.ratio("against mxv", ours, times(table, "  mxv", peers["graphblas"]["mxv"]),
                    at_most=1.5 if name == "A grid" else None)

    path = bench.file("path.txt", (f"{v} {v + 1}\n" for v in range(side * side)))
    for shape, file in (("grid", graph), ("path", path)):
        for name, keys in (("bfs", "source=0,"), ("components", "")):
            times(table, f"Live {name} on a {shape} of {side * side:,}, 2 ranks",
                  quiet_rounds(bench, file, f"{name}:{keys}mode=live", ranks=2))
        theirs = bench.peer("igraph", file, 0, bench.trials, "kcore", "sssp")
        for name, keys in (("kcore", ""), ("sssp", ":source=0")):
            ours = times(table, f"{name} on it, 1 core", quiet_rounds(bench, file, name + keys))
            table.ratio("faster", times(table, "  igraph", theirs[name]), ours, at_least=1)

    middle = f"{side * side // 2} {side * side // 2 + 1}\n"
    flaps = ("--graph", path, "--stream", bench.file("flaps.txt", [f"- {middle}+ {middle}"] * 20), "--sync",
             "--batch", 1)
    live, tracked = (
        times(table, f"components in {mode} mode while the path's middle flaps",
              [mean(later_seconds(bench.run(*flaps, "-a", f"components:mode={mode},top=0", ranks=2)))])
        for mode in ("live", "track"))
    table.ratio("as long", tracked, live, at_most=1.2)


def growth(bench: Harness, table: Table) -> None:
    figures = []
    for scale in (bench.scale, bench.scale + 3):
        graph = ("--graph", f"rmat:scale={scale}")
        changes = bench.changes * 2 ** (scale - bench.scale)
        run = bench.run(*graph, "--stream", f"rmat:changes={changes}", ranks=2)
        solved = bench.run(*graph, *LIVE_PAGERANK, ranks=2)
        an_edge = 1e9 * iteration(solved.results[0]) / solved.summary["edges"]
        figures.append([table.add(f"Scale {scale}, 2 ranks: a change", "ns", [1e9 / run.rate]),
                        table.add(f"Scale {scale}: an edge in a PageRank iteration", "ns", [an_edge]),
                        table.add(f"Scale {scale}: memory for an edge", "bytes", [run.bytes_an_edge])])
    for name, small, large, most in zip(("time a change", "time an edge", "memory"), *figures, (2, 2, 1)):
        table.ratio(f"growth of {name}", large, small, at_most=most)


def against_igraph(bench: Harness, table: Table) -> None:
    """One core each. Freshet's time includes taking its copy; igraph's leaves out building its graph."""
    for smaller, kernels in ((2, ["sssp", "kcore"]), (4, ["triangles", "communities"]),
                             (8, ["betweenness", "diameter"])):
        scale = bench.scale - smaller
        graph, _ = bench.rmat(scale)
        source = first_vertex(graph)
        theirs = bench.peer("igraph", graph, source, bench.trials, *kernels)
        for kernel in kernels:
            keys = f"mode=copy,source={source}" if kernel == "sssp" else "mode=copy"
            ours = times(table, f"{kernel}, scale {scale}", quiet_rounds(bench, graph, f"{kernel}:{keys}"))
            table.ratio("faster", times(table, "  igraph", theirs[kernel]), ours, at_least=1)


def trackers(bench: Harness, table: Table) -> None:
    """One rank and one worker. From scratch is the faster of the tracker's round 0 and the live kernel."""
    graph, stream = bench.rmat(bench.scale)
    source = first_vertex(graph)
    for name, keys, batch, rounds, target in (
            ("pagerank", "", 10, 300, 400), ("katz", "", 10, 1000, 200), ("components", "", 1000, 300, 100),
            ("bfs", f"source={source},", 1000, 300, 100), ("triangles", "", 10_000, 20, 50),
            ("communities", "", 10_000, 20, 50)):
        run = bench.run("--graph", graph, "--stream", stream, "--sync", "--batch", batch,
                        "--limit", batch * rounds, "-a", f"{name}:{keys}top=0")
        firsts = [run.results[0]]
        if name not in ("triangles", "communities"):
            firsts += bench.run("--graph", graph, "-a", f"{name}:{keys}mode=live").results
        scratch = times(table, f"{name} from scratch", [min(first["seconds"] for first in firsts)])
        later = times(table, f"  mean round of {batch:,} changes",
                      [mean(result["seconds"] for result in run.results[1:rounds + 1])])
        table.ratio("faster", scratch, later, at_least=target)
        if name in ("katz", "components") and bench.has_peer("networkit"):
            theirs = bench.peer("networkit", graph, stream, name, batch, 10)
            times(table, "  NetworKit's mean update, unchecked", [mean(theirs["rounds"])])


def collectives(bench: Harness, table: Table) -> None:
    for ranks in (2, 4):
        for name, seconds in bench.peer("mpi", ranks=ranks).items():
            ours = table.add(f"A short {name} on {ranks} ranks", "µs", [1e6 * one for one in seconds["ours"]])
            theirs = table.add("  in MPI's collectives", "µs", [1e6 * one for one in seconds["theirs"]])
            table.ratio("faster", theirs, ours, at_least=1.2)


def transport(bench: Harness, table: Table) -> None:
    for name, options in (("with", ()), ("without", ("--mca", "btl_vader_single_copy_mechanism", "none"))):
        rates_of = json.loads(output_of([*launcher(2), *options, bench.build / "bench" / "transport_peer"]))
        theirs = table.add(f"MPI's ping-pong of 32 MB, {name} single-copy", "GB/s", rates_of["theirs"])
        table.ratio("of that", table.add("  by exchanges", "GB/s", rates_of["ours"]), theirs, at_least=0.9)


def machine(bench: Harness, table: Table) -> None:
    memory = bench.peer("machine")
    for access in ("random", "in_order"):
        table.add(f"Cache lines on one core, {access.replace('_', ' ')}", "M/s",
                  [memory["lines"] / seconds / 1e6 for seconds in memory[access]])


Section = Callable[[Harness, Table], None]
USUAL: dict[str, Section] = {
    "machine": machine, "peers": against_peers, "writers": writers, "names": shapes, "graphs": other_graphs,
    "gap": gap, "igraph": against_igraph, "trackers": trackers, "alerts": alerts, "ghosts": ghosts,
}
SECTIONS: dict[str, Section] = {
    **USUAL, "growth": growth, "collectives": collectives, "endless": endless, "exact": exact,
    "cycles": cycles, "weights": weights, "json": json_lines, "python": python, "page": page, "order": order,
    "workers": workers, "transport": transport, "delivery": delivery, "attacks": attacks,
    "measures": measures,
}
