"""How long a change waits to be applied, with --sync and without, as kernels are added."""
import argparse
from statistics import fmean

from harness import Run
from launch import Failure, Local, with_key
from study import CORES, Findings, Record, add_count, add_counts, significant


def add_options(parser: argparse.ArgumentParser) -> None:
    add_counts(parser, "--kernels", [1, 2, 4, 8], "how many run at once")
    add_count(parser, "--scale", 16, "of the R-MAT graph")
    add_count(parser, "--rate", 1000, "changes per second")
    add_count(parser, "--changes", 4000, "in the stream")
    add_count(parser, "--workers", max(1, min(CORES - 1, 8)), "threads that the kernels divide")
    parser.add_argument("--analysis", default="pagerank:mode=live", help="as for -a [%(default)s]")


def delays_of(run: Run, rate: float) -> list[float]:
    """Of each change, from a traced run. Those due before the static computations ended are left out."""
    warm = max(result["start"] + result["seconds"] for result in run.results if result["round"] == 0)
    delays, applied = [], 0
    for batch in run.named("ingest"):
        # A batch's lag is that of its oldest change.
        delays += [max(0.0, batch["lag"] - (i - applied) / rate)
                   for i in range(applied, batch["position"]) if i / rate >= warm]
        applied = batch["position"]
    if not delays:
        raise Failure(f"round 0 took {warm:.2g} s and outlasted the stream; raise --changes")
    return sorted(delays)


def measure(args: argparse.Namespace) -> Findings:
    freshet = Local(args.freshet, args.launcher)

    def record(kernels: int, *options: str) -> Record:
        run = freshet.run("--graph", f"rmat:scale={args.scale}", "--stream", f"rmat:changes={args.changes}",
                          "--rate", args.rate, "--trace", *options,
                          *("--analyze=" + with_key(args.analysis, f"as=kernel{i}") for i in range(kernels)),
                          threads=max(1, args.workers // kernels))
        delays = delays_of(run, args.rate)
        return {"mean": fmean(delays), "p99": delays[len(delays) * 99 // 100], "changes": len(delays),
                "round": fmean(result["seconds"] for result in run.results if result["round"] > 0)}

    counts = sorted(set(args.kernels))
    ways = {"--sync": [record(kernels, "--sync") for kernels in counts],
            "Concurrent": [record(kernels) for kernels in counts]}

    def both(key: str, *records: Record) -> str:
        return " / ".join(significant(1e3 * each[key]) for each in records)

    table = [{"Kernels": str(kernels), "Mean delay, ms": both("mean", sync, free),
              "Ratio": significant(sync["mean"] / free["mean"]),
              "99th percentile, ms": both("p99", sync, free), "Mean round, ms": both("round", sync, free)}
             for kernels, sync, free in zip(counts, *ways.values())]
    return Findings({"kernels": counts, "delays": ways}, table)
