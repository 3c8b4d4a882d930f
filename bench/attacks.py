"""`bursts` and `features` on a windowed log of flows."""
import inputs
from harness import Harness, Run
from table import Figure, Table


def to_the_end(table: Table, name: str, runs: list[Run], at_least: float | None = None) -> Figure:
    return table.add(name, "M/s", [run.summary["changes"] / run.summary["run_seconds"] / 1e6 for run in runs],
                     at_least=at_least)


def attacks(bench: Harness, table: Table) -> None:
    """Each has two cores: plain ingest for two writers, and an analysis for one beside itself."""
    flows = ("--stream", bench.file("flows.csv", inputs.flow_table(bench.changes // 2)), "--directed",
             "--window", 300, "--brief")
    trials = [(bench.run(*flows, writers=2), bench.run(*flows, "-a", "bursts"),
               bench.run(*flows, "-a", "features", "--out", bench.scratch / "features"))
              for _ in range(bench.trials)]
    plain, bursts, features = ([trial[case] for trial in trials] for case in range(3))
    alone = to_the_end(table, "A windowed CSV of flows, by two writers", plain)
    table.ratio("of that", to_the_end(table, "With bursts", bursts), alone, at_least=0.5)
    to_the_end(table, "With features, into a file", features, at_least=0.5)
