"""Live kernels from scratch, beside the GAP suite's on a static graph. Both have two threads."""
import re
from pathlib import Path
from statistics import median

from harness import Harness, first_vertex, output_of
from table import Table

ROUNDS = 5


def gap_seconds(program: Path, *options: object) -> float:
    printed = output_of(["env", "OMP_NUM_THREADS=2", program, *options])
    return median(float(seconds) for seconds in re.findall(r"Trial Time: +([\d.]+)", printed))


def gap(bench: Harness, table: Table) -> None:
    """A trial is the median of a few rounds in one process, but a solver would go on from its last answer."""
    if bench.gap is None:
        print("  Left out: give --gap FOLDER.")
        return
    graph, _ = bench.rmat(bench.scale)
    listed, static = bench.scratch / "gap.el", bench.scratch / "gap.sg"
    listed.symlink_to(graph)
    output_of([bench.gap / "converter", "-sf", listed, "-b", static])
    source = first_vertex(graph)
    for keys, program, options, rounds in (
            (f"bfs:source={source},", "bfs", ("-r", source), ROUNDS), ("components:", "cc", (), ROUNDS),
            ("pagerank:tol=1e-6,", "pr_spmv", ("-t", 1e-6, "-i", 1000), 1)):
        nothing = bench.file("nothing.txt", ["- no edge\n"] * rounds)
        ours, theirs = [], []
        for _ in range(bench.trials):
            run = bench.run("--graph", graph, "--stream", nothing, "--sync", "--batch", 1,
                            "-a", f"{keys}mode=live,top=0", threads=2)
            ours.append(1e3 * median(result["seconds"] for result in run.results[:rounds]))
            theirs.append(1e3 * gap_seconds(bench.gap / program, "-f", static, "-n", rounds, *options))
        table.add(f"Live {keys.partition(':')[0]}", "ms", ours)
        table.add(f"  GAP's {program}", "ms", theirs)
        table.add("  as long", "times", [a / b for a, b in zip(ours, theirs)], at_most=1.2)
