"""The figures of exact alerts, cycles and weights."""
from statistics import mean, quantiles

import inputs
from harness import Harness, Run, first_vertex
from table import Table


def whole_rate(run: Run) -> float:
    """In millions of changes a second, until the final result. It must have missed none."""
    assert not run.named("restart")
    return float(run.summary["changes"] / (run.results[-1]["start"] + run.results[-1]["seconds"]) / 1e6)


def later_seconds(run: Run) -> list[float]:
    return [result["seconds"] for result in run.results[1:]]


def alert_latency(bench: Harness, table: Table, rate: int, target: float) -> None:
    graph, stream = bench.rmat(bench.scale)
    latencies, backlogs = [], []
    for run in bench.runs("--graph", graph, "--stream", stream, "--directed", "--rate", rate,
                          "--limit", min(10 * rate, bench.changes),
                          "-a", f"reach:to={first_vertex(graph)},top=0"):
        # Round 0 has an alert for every vertex that reaches at the start. The next few catch up, if they can.
        caught_up = next((result for result in run.results[1:-1] if result["seconds"] < 0.005), None)
        since = caught_up["last"] if caught_up else 0
        steady = [alert["latency"] for alert in run.named("alert") if alert["position"] > since]
        latencies.append(1e3 * quantiles(steady, n=100)[-1])
        end = caught_up or run.results[-1]
        backlogs.append(1e3 * (end["start"] + end["seconds"]))
    table.add(f"Round 0, its alerts, and catching up, at {rate:,} changes/s", "ms", backlogs)
    table.add(f"Then 99% of alerts at {rate:,} changes/s come within", "ms", latencies, at_most=target)


def alerts(bench: Harness, table: Table) -> None:
    alert_latency(bench, table, rate=130_000, target=1)
    alert_latency(bench, table, rate=1_000_000, target=2)


def exact(bench: Harness, table: Table) -> None:
    flows = ("--stream", bench.file("flows.txt", inputs.flow_log(bench.changes // 2)), "--directed",
             "--columns", "src,dst,time", "--window", 300, "-a")
    plain = table.add("reach:exact=false on a flow log", "M/s",
                      [whole_rate(run) for run in bench.runs(*flows, "reach:to=0,exact=false")])
    for name, keys, target in (("every alert", "", 0.8),
                               ("paths, in time order", ",paths=true,ordered=true", None)):
        rates = [whole_rate(run) for run in bench.runs(*flows, f"reach:to=0{keys}")]
        table.ratio("of that", table.add(f"  with {name}", "M/s", rates), plain, at_least=target)


def cycles(bench: Harness, table: Table) -> None:
    arcs = inputs.random_arcs(bench.changes // 8, 8)
    run = ("--directed", "--graph", bench.file("arcs.txt", inputs.listed(arcs)), "-a", "cycles:length=4")
    stream = bench.file("turnover.txt", inputs.replacements(arcs))
    for ranks in (1, 2):
        table.add(f"cycles of 4, while edges are replaced, on {ranks} ranks", "M/s",
                  [whole_rate(each) for each in bench.runs(*run, "--stream", stream, ranks=ranks)],
                  at_least=0.2)
    stepped = bench.run(*run, "--stream", stream, "--sync", "--batch", 1000, "--limit", len(arcs) // 10)
    again = bench.file("again.txt", (f"- {u} {v}\n+ {u} {v}\n" for u, v in arcs))
    scratch = table.add("  a search from every edge", "ms",
                        [1e3 * sum(later_seconds(bench.run(*run, "--stream", again, "--sync", "--batch",
                                                           1000)))])
    table.ratio("faster", scratch,
                table.add("  mean round of 1,000 changes", "ms", [1e3 * mean(later_seconds(stepped))]),
                at_least=100)


def weights(bench: Harness, table: Table) -> None:
    plain_graph, plain_stream = bench.rmat(bench.scale)
    graph = ("--graph", bench.file("weighted.txt", inputs.with_weights(plain_graph)), "--graph-columns",
             "src,dst,weight")
    changes = (line for line, _ in zip(inputs.with_weights(plain_stream), range(100_000)))
    stream = ("--stream", bench.file("weighted-stream.txt", changes), "--columns", "op,src,dst,weight",
              "--sync")
    sssp = f"sssp:source={first_vertex(plain_graph)},top=0"
    tracked = bench.run(*graph, *stream, "--batch", 1000, "-a", f"{sssp},mode=track")
    firsts = (tracked.results[0], bench.run(*graph, "-a", sssp).results[0])
    scratch = table.add("sssp from scratch", "ms", [1e3 * min(first["seconds"] for first in firsts)])
    table.ratio("faster", scratch,
                table.add("  mean round of 1,000 changes", "ms", [1e3 * mean(later_seconds(tracked))]),
                at_least=100)
    solves, rounds = [], []
    for weighted in ("false", "true"):
        run = bench.run(*graph, *stream, "--batch", 10, "--limit", 2000, "-a",
                        f"pagerank:weighted={weighted},top=0")
        solves.append(table.add(f"PageRank from scratch, weighted={weighted}", "ms",
                                [1e3 * run.results[0]["seconds"]]))
        rounds.append(table.add("  mean round of 10 changes", "ms", [1e3 * mean(later_seconds(run))]))
    table.ratio("weighted against unweighted, from scratch", solves[1], solves[0], at_most=1.6)
    table.ratio("the same for a round", rounds[1], rounds[0], at_most=1.6)
