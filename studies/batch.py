"""Ingest rate against batch size: alone, beside a tracker, and in step with it."""
import argparse
from statistics import median

from launch import Local
from study import Findings, add_count, add_counts, significant

# In step, a small batch is so slow that the whole stream would take minutes.
MOST_BATCHES_IN_STEP = 5000


def add_options(parser: argparse.ArgumentParser) -> None:
    add_counts(parser, "--batches", [10**power for power in range(6)], "their sizes")
    add_count(parser, "--scale", 17, "of the R-MAT graph")
    add_count(parser, "--changes", 1_000_000, "in the stream")
    add_count(parser, "--ranks", 1, "MPI ranks")
    add_count(parser, "--trials", 3, "runs of each point, whose median is shown")
    parser.add_argument("--analysis", default="components", help="as for -a [%(default)s]")


def measure(args: argparse.Namespace) -> Findings:
    freshet = Local(args.freshet, args.launcher)
    sizes = sorted(set(args.batches))

    def rate(size: int, *options: object) -> float:
        sources = ("--graph", f"rmat:scale={args.scale}", "--stream", f"rmat:changes={args.changes}")
        return median(freshet.run(*sources, "--batch", size, *options, ranks=args.ranks).rate
                      for _ in range(args.trials))

    concurrent = [rate(size, "-a", args.analysis) for size in sizes]  # first, as --analysis may be wrong
    rates = {
        "Alone": [rate(size) for size in sizes],
        "Concurrent": concurrent,
        "--sync": [rate(size, "-a", args.analysis, "--sync", "--limit", size * MOST_BATCHES_IN_STEP)
                   for size in sizes],
    }
    table = [{"Batch": f"{size:,}", **{f"{way}, M/s": significant(rates[way][i] / 1e6) for way in rates}}
             for i, size in enumerate(sizes)]
    return Findings({"batches": sizes, "rates": rates}, table)
