"""Times this build beside that of another commit, in alternating trials."""
import subprocess
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import inputs
from harness import Harness, Run, first_vertex, output_of
from table import Table


def ingest_seconds(run: Run) -> float:
    return float(run.summary["ingest_seconds"])


def until_final(run: Run) -> float:
    return float(run.results[-1]["start"] + run.results[-1]["seconds"])


def latest_alert(run: Run) -> float:
    return max(float(alert["latency"]) for alert in run.named("alert"))


def messages(run: Run) -> float:
    return float(run.summary["sent_messages"])


@dataclass
class Case:
    name: str
    options: tuple[object, ...]
    ranks: int = 1
    threads: int = 1
    writers: int = 1
    cost: Callable[[Run], float] | None = None  # in place of the time from start to end


def build_of(revision: str, build: Path) -> Path:
    """Builds the command of that commit below `build`, unless that has been done."""
    root = Path(__file__).resolve().parent.parent
    commit = output_of(["git", "-C", root, "rev-parse", "--verify", f"{revision}^{{commit}}"]).strip()
    source = build / "against" / commit
    if not (source / "build" / "freshet").exists():
        source.mkdir(parents=True, exist_ok=True)
        archive = subprocess.run(["git", "-C", root, "archive", commit], check=True, stdout=subprocess.PIPE)
        subprocess.run(["tar", "-x", "-C", source], check=True, input=archive.stdout)
        script = 'source runscripts/setup.sh && configure release && build release freshet >/dev/null'
        subprocess.run(["bash", "-ec", script], check=True, cwd=source)
    return source / "build"


def cases(bench: Harness) -> Iterator[Case]:
    """Each gives the options whose defaults have changed, so that both builds do the same work."""
    graph, stream = bench.rmat(bench.scale)
    source = first_vertex(graph)
    files = ("--graph", graph, "--stream", stream)
    yield Case("Ingest on two ranks", files, ranks=2, cost=ingest_seconds)
    yield Case("Ingest by two writers", files, writers=2, cost=ingest_seconds)
    yield Case("Ingest on two ranks, with components tracked to the end", (*files, "-a", "components:top=0"),
               ranks=2, cost=until_final)
    for name, spelling in (("IP addresses", inputs.address), ("Names of hosts", inputs.host)):
        yield Case(name, ("--stream", bench.file("named.txt", inputs.renamed(stream, spelling))))
    flows = ("--stream", bench.file("flows.csv", inputs.flow_table(bench.changes // 2)), "--directed",
             "--window", 300, "--drop-isolated", "--repeat", "last")
    yield Case("A windowed CSV of flows", flows)
    yield Case("The same with exact alerts", (*flows, "-a", "reach:to=10.0.0.1,exact=true"))
    yield Case("The same with cycles", (*flows, "-a", "cycles"))
    for keys in ("pagerank:mode=live", f"bfs:mode=live,source={source}", "components:mode=live",
                 "kcore:mode=copy"):
        yield Case(f"Load, and {keys.split(',')[0]}", ("--graph", graph, "-a", f"{keys},top=0"), threads=2)
    rounds = (*files, "--sync", "--batch", 1000, "--limit", 200_000)
    for keys in ("components:mode=track", f"bfs:source={source}", "communities:mode=track"):
        yield Case(f"Load, and 200 rounds of {keys.split(':')[0]}", (*rounds, "-a", f"{keys},top=0"))
    yield Case("The latest alert after a start", (*files, "--directed", "--rate", 130_000, "--limit", 130_000,
                                                  "-a", f"reach:to={source},top=0"), cost=latest_alert)
    small, changes = bench.rmat(bench.scale - 4)
    steps = ("--graph", small, "--stream", changes, "--sync", "--batch", 100, "--limit", 100_000)
    for keys in ("components:mode=track", f"bfs:source={first_vertex(small)}"):
        yield Case(f"Messages of {keys.split(':')[0]}, in rounds of 100 changes",
                   (*steps, "-a", f"{keys},top=0"), ranks=4, cost=messages)


def against(bench: Harness, table: Table, revision: str) -> None:
    """Each figure is this build's cost over the other's in the same trial."""
    other = replace(bench, build=build_of(revision, bench.build))

    def cost(harness: Harness, case: Case) -> float:
        started = time.monotonic()
        run = harness.run(*case.options, ranks=case.ranks, threads=case.threads, writers=case.writers,
                          reads=case.cost is not None)
        return case.cost(run) if case.cost else time.monotonic() - started

    for case in cases(bench):
        ratios = []
        for trial in range(bench.trials):
            turns = (bench, other) if trial % 2 == 0 else (other, bench)
            taken = {harness.build: cost(harness, case) for harness in turns}
            ratios.append(taken[bench.build] / taken[other.build])
        table.add(case.name, "times", ratios)
