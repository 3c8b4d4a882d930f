"""The figures of writers and workers, of users' kinds of data, and of what analyses add on many ranks."""
from statistics import mean

import inputs
from answers import later_seconds
from harness import Harness, first_vertex
from table import Table, rates


def writers(bench: Harness, table: Table) -> None:
    graph, stream = bench.rmat(bench.scale)
    files = ("--graph", graph, "--stream", stream)
    by_ranks, by_writers = zip(*((bench.run(*files, ranks=2), bench.run(*files, writers=2))
                                 for _ in range(bench.trials)))
    two = rates(table, "Ingest from text, 2 ranks", list(by_ranks))
    table.ratio("of that", rates(table, "1 rank with 2 writers", list(by_writers)), two, at_least=0.85)
    table.add("  peak memory for an edge", "bytes", [run.bytes_an_edge for run in by_writers], at_most=14)


def shapes(bench: Harness, table: Table) -> None:
    """Each stream starts from an empty graph."""
    _, stream = bench.rmat(bench.scale)
    plain = rates(table, "R-MAT, 2 ranks", bench.runs("--stream", stream, ranks=2))
    for name, spelling in (("IP addresses", inputs.address), ("host-123.example", inputs.host)):
        named = bench.file("named.txt", inputs.renamed(stream, spelling))
        table.ratio("against integers",
                    rates(table, f"The same with {name} as names", bench.runs("--stream", named, ranks=2)),
                    plain, at_least=0.5)

    flows = bench.file("flows.csv", inputs.flow_table(bench.changes // 2))
    runs = bench.runs("--stream", flows, "--directed", "--window", 300, ranks=2)
    table.ratio("against R-MAT", rates(table, "A windowed CSV of flows", runs), plain, at_least=1)
    runs = bench.runs("--stream", flows, "--directed", "--window", 300, "--repeat", "sum", ranks=2)
    table.ratio("against R-MAT", rates(table, "The same with sums", runs), plain, at_least=1)

    spokes = bench.changes * 5 // 4
    runs = bench.runs("--stream", bench.file("hub.txt", (f"0 {v + 1}\n" for v in range(spokes))), ranks=2)
    table.ratio("against R-MAT", rates(table, f"One hub of {spokes:,} edges", runs), plain, at_least=0.333)
    table.add("  the longest pause", "ms", [1e3 * run.summary["longest_pause"] for run in runs], at_most=10)


def workers(bench: Harness, table: Table) -> None:
    """The mean of 20 rounds of 20,000 changes, on a graph a quarter as large as the usual one."""
    graph, stream = bench.rmat(bench.scale - 2)
    source = first_vertex(graph)
    arcs = inputs.random_arcs(bench.changes // 8, 8)
    skewed = ("--graph", graph, "--stream", stream)
    even = ("--directed", "--graph", bench.file("arcs.txt", inputs.listed(arcs)),
            "--stream", bench.file("turnover.txt", inputs.replacements(arcs)))
    for keys, files in (("triangles:", skewed), ("communities:", skewed), ("cycles:length=4,", even),
                        (f"bfs:source={source},", skewed), (f"sssp:source={source},mode=track,", skewed),
                        (f"reach:to={source},", skewed)):
        options = (*files, "--sync", "--batch", 20_000, "--limit", 400_000, "-a", f"{keys}top=0")
        one, two = zip(*([1e3 * mean(later_seconds(bench.run(*options, threads=count))[:20])
                          for count in (1, 2)] for _ in range(bench.trials)))
        table.add(f"A round of {keys.partition(':')[0]} on one worker", "ms", list(one))
        table.add("  faster on two", "times", [a / b for a, b in zip(one, two)], at_least=1.5)


def ghosts(bench: Harness, table: Table) -> None:
    """Peak resident memory, over all ranks."""
    graph, _ = bench.rmat(bench.scale)

    def peak(*analyses: str) -> float:
        run = bench.run("--graph", graph, *(f"-a{text},top=0" for text in analyses), ranks=16)
        return float(run.summary["peak_bytes"] / 1e6)

    trackers = ("pagerank:mode=track", "components:mode=track", f"bfs:source={first_vertex(graph)}")
    store = table.add("The store on 16 ranks", "MB", [peak()])
    table.ratio("of that", table.add("What three trackers add", "MB", [peak(*trackers) - store.value]),
                store, at_most=0.5)
