"""A strong or a weak scaling study over ranks × threads, on R-MAT. See docs/scaling.md."""
import argparse
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from harness import Run
from launch import Failure, Local, Slurm, with_key
from study import (CORES, Findings, Record, add_count, add_counts, add_shared_options, conduct, count,
                   significant)

PHASES = ("parse", "route", "apply", "sweep", "halo")
SPREADS = ("edges", "ghosts", "bytes", "sent_bytes", "apply_seconds", "sweep_seconds")
HIGHEST_LOG_LIMIT = 2**32


class Layout(NamedTuple):
    ranks: int
    threads: int

    @property
    def cores(self) -> int:
        return self.ranks * self.threads

    def __str__(self) -> str:
        return f"{self.ranks} × {self.threads}"


def layouts_of(args: argparse.Namespace) -> list[Layout]:
    ranks = args.ranks or [2**power for power in range(args.cores.bit_length())]
    pairs = {Layout(each, threads) for each in ranks for threads in args.threads}
    return sorted((pair for pair in pairs if pair.cores <= args.cores), key=lambda pair: pair[::-1])


def size_of(args: argparse.Namespace, layout: Layout) -> tuple[int, int]:
    """The graph's scale, and the number of changes."""
    doublings = layout.cores.bit_length() - 1 if args.study == "weak" else 0
    return args.scale + doublings, (args.changes or 8 << args.scale) << doublings


def run_once(args: argparse.Namespace, layout: Layout, trial: int) -> Run:
    """With --sync and one batch, every layout does the same work: a round, the whole stream, and a round."""
    scale, changes = size_of(args, layout)
    options = ("--graph", f"rmat:scale={scale}", "--stream", f"rmat:changes={changes}", "--sync",
               "--batch", changes, "--log-limit", min(2 * changes, HIGHEST_LOG_LIMIT),
               "-a", with_key(args.analysis, "top=0"))
    if not args.submit:
        return Local(args.freshet, args.launcher).run(*options, ranks=layout.ranks, threads=layout.threads,
                                                      writers=layout.threads)
    folder = args.json.with_name(f"{args.json.stem}-jobs") / f"{layout.ranks}x{layout.threads}-{trial}"
    return Slurm(args.freshet, args.sbatch).run(*options, ranks=layout.ranks, threads=layout.threads,
                                                folder=folder)


def record_of(layout: Layout, scale: int, runs: list[Run]) -> Record:
    """From the trial whose time is the median."""
    def seconds(run: Run) -> float:
        return float(run.summary["ingest_seconds"] + sum(result["seconds"] for result in run.results))

    run = sorted(runs, key=seconds)[(len(runs) - 1) // 2]
    summary, final = run.summary, run.results[-1]
    return {
        **layout._asdict(), "scale": scale, "ingest_rate": run.rate,
        "analysis_rate": summary["edges"] * max(1, final.get("iterations", 1)) / final["seconds"],
        "seconds": seconds(run), "trial_seconds": [seconds(each) for each in runs],
        "phases": {phase: summary[f"most_{phase}_seconds"] for phase in PHASES},
        "imbalance": {name: summary[f"most_{name}"] / summary[f"least_{name}"]
                      for name in SPREADS if summary[f"least_{name}"] > 0},
        "summary": summary,
    }


def add_efficiencies(records: list[Record]) -> None:
    """Against the layout with the fewest cores."""
    base = min(records, key=lambda record: Layout(record["ranks"], record["threads"]).cores)
    for record in records:
        cores = record["ranks"] * record["threads"] / (base["ranks"] * base["threads"])
        for what in ("ingest", "analysis"):
            record[f"{what}_efficiency"] = record[f"{what}_rate"] / base[f"{what}_rate"] / cores


def row_of(record: Record) -> dict[str, str]:
    return {
        "Ranks × threads": f"{record['ranks']} × {record['threads']}",
        "Scale": str(record["scale"]),
        "Seconds": significant(record["seconds"]),
        "Ingest, M changes/s": significant(record["ingest_rate"] / 1e6),
        "Efficiency of ingest": f"{record['ingest_efficiency']:.0%}",
        "Analysis, M edges/s": significant(record["analysis_rate"] / 1e6),
        "Efficiency of analysis": f"{record['analysis_efficiency']:.0%}",
        "Edges, most / least": f"{record['imbalance'].get('edges', float('inf')):.2f}",
        "MB sent by a rank": significant(record["summary"]["most_sent_bytes"] / 1e6),
    }


def measure(args: argparse.Namespace) -> Findings:
    layouts = layouts_of(args)
    failures: dict[Layout, str] = {}
    runs: dict[Layout, list[Run]] = {layout: [] for layout in layouts}

    def attempt(job: tuple[Layout, int]) -> None:
        layout, trial = job
        if layout in failures:
            return
        try:
            runs[layout].append(run_once(args, layout, trial))
            print(f"{layout}, trial {trial} of {args.trials}: done", file=sys.stderr)
        except Failure as failure:
            failures[layout] = f"{layout}: {failure}"

    # Trials take turns, so that a spell of noise does not fall on one layout.
    jobs = [(layout, trial + 1) for trial in range(args.trials) for layout in layouts]
    with ThreadPoolExecutor(len(jobs) if args.submit else 1) as pool:
        list(pool.map(attempt, jobs))
    records = [record_of(layout, size_of(args, layout)[0], done) for layout, done in runs.items() if done]
    if records:
        add_efficiencies(records)
    return Findings({"layouts": records}, [row_of(record) for record in records], list(failures.values()))


def main() -> None:
    parser = argparse.ArgumentParser(prog="runscripts/scale", description=__doc__, allow_abbrev=False)
    parser.add_argument("study", choices=("strong", "weak"), help="a weak one grows with the cores")
    parser.add_argument("--cores", type=count, metavar="N",
                        help="leave out layouts that need more [all of --ranks, or else this machine's]")
    parser.add_argument("--ranks", type=count, nargs="+", metavar="N", help="[powers of two, up to --cores]")
    add_counts(parser, "--threads", [1, 2, 4], "writers and workers of a rank")
    parser.add_argument("--scale", type=count, metavar="N", help="of the graph [19]; weak: on 1 core [17]")
    parser.add_argument("--changes", type=count, metavar="N", help="at that scale [8 for each vertex]")
    parser.add_argument("--analysis", default="pagerank:mode=live", help="as for -a [%(default)s]")
    add_count(parser, "--trials", 3, "runs of each layout")
    parser.add_argument("--submit", action="store_true", help="submit every run as a SLURM job, and wait")
    parser.add_argument("--sbatch", default="--exclusive", metavar="WORDS",
                        help="further options of sbatch, as in --sbatch='--exclusive -p short' [%(default)s]")
    add_shared_options(parser)
    args = parser.parse_args()

    if args.submit and not (args.ranks or args.cores):
        parser.error("--submit needs --ranks or --cores")
    args.cores = args.cores or (max(args.ranks) * max(args.threads) if args.ranks else CORES)
    args.scale = args.scale or (19 if args.study == "strong" else 17)
    layouts = layouts_of(args)
    if not layouts:
        parser.error(f"every layout needs more than --cores {args.cores}")
    for layout in layouts:
        if args.study == "weak" and layout.cores.bit_count() != 1:
            parser.error(f"R-MAT grows by doubling, so a weak study needs powers of two, not {layout}")
    conduct(parser.prog, args, measure)


if __name__ == "__main__":
    main()
