"""The iterations of each round, over a stream with two changes of structure planted in it."""
import argparse
import tempfile
from pathlib import Path
from statistics import median

from launch import Local, call
from study import Findings, Record, add_count

SOLVERS = {"pagerank": "PageRank", "katz": "Katz"}


def add_options(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--scale", 15, "of the R-MAT graph")
    add_count(parser, "--changes", 30_000, "in the stream, before planting")
    add_count(parser, "--batch", 200, "changes in a round")
    add_count(parser, "--group", 30, "vertices of the planted clique; the hub gets as many edges")


def plant(stream: list[str], edges: list[str]) -> Record:
    """Appends the edges, and returns their positions."""
    stream += edges
    return {"first": len(stream) - len(edges) + 1, "last": len(stream)}


def planted_stream(background: list[str], group: int) -> tuple[list[str], dict[str, Record]]:
    known = background[0].split()[1]
    clique = [f"+ member0 {known}\n", *(f"+ member{u} member{v}\n" for v in range(group) for u in range(v))]
    hub = [f"+ hub {name}\n" for name in range(len(clique))]  # as a scan of addresses would
    third = len(background) // 3
    stream = background[:third]
    spans = {"A clique forms": plant(stream, clique)}
    stream += background[third:2 * third]
    spans["A hub appears"] = plant(stream, hub)
    return stream + background[2 * third:], spans


def measure(args: argparse.Namespace) -> Findings:
    with tempfile.TemporaryDirectory(prefix="freshet-iterations-") as scratch:
        path = Path(scratch) / "stream.txt"
        call(args.freshet, "generate", "--scale", args.scale, "--changes", args.changes, "--stream", path)
        stream, spans = planted_stream(path.read_text().splitlines(keepends=True), args.group)
        path.write_text("".join(stream))
        run = Local(args.freshet, args.launcher).run(
            "--graph", f"rmat:scale={args.scale}", "--stream", path, "--sync", "--batch", args.batch,
            *(f"--analyze={solver}" for solver in SOLVERS))
    rounds = {title: [(result["last"], result["iterations"]) for result in run.results
                      if result["analysis"] == solver] for solver, title in SOLVERS.items()}

    def period(position: int) -> str:
        if position == 0:
            return "Round 0, from scratch"
        before = (position - 1) // args.batch * args.batch
        met = (name for name, span in spans.items() if before < span["last"] and position >= span["first"])
        return next(met, "R-MAT changes alone")

    table = []
    for name in dict.fromkeys(period(position) for position, _ in rounds["PageRank"]):
        row = {"Period": name}
        for title in rounds:
            counts = [iterations for position, iterations in rounds[title] if period(position) == name]
            row |= {"Rounds": str(len(counts)), f"{title}, median": f"{median(counts):g}",
                    f"{title}, most": str(max(counts))}
        table.append(row)
    return Findings({"rounds": rounds, "planted": spans}, table)
