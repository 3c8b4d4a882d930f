"""What every study shares: its options, and the JSON file that carries its findings to the plots."""
import argparse
import json
import os
import sys
from collections.abc import Callable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from bench import processor
from launch import MPIRUN, Failure, call

ROOT = Path(__file__).resolve().parents[1]
CORES = len(os.sched_getaffinity(0))
Record = dict[str, Any]


@dataclass
class Findings:
    data: Record  # what the figure draws
    table: list[dict[str, str]]  # rows, by the columns' titles
    failures: list[str] = field(default_factory=list)  # runs that are missing from both


def count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"'{text}' is not a whole number from 1 up")
    return int(text)


def add_count(parser: argparse.ArgumentParser, name: str, default: int, meaning: str) -> None:
    parser.add_argument(name, type=count, default=default, metavar="N", help=f"{meaning} [{default}]")


def add_counts(parser: argparse.ArgumentParser, name: str, default: list[int], meaning: str) -> None:
    parser.add_argument(name, type=count, default=default, nargs="+", metavar="N",
                        help=f"{meaning} [{' '.join(map(str, default))}]")


def add_shared_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("every study")
    group.add_argument("--freshet", type=Path, default=ROOT / "build" / "freshet", metavar="PATH",
                       help="a built command; then nothing is built")
    group.add_argument("--launcher", default=MPIRUN, metavar="WORDS",
                       help="what starts the ranks; {ranks} and {threads} are filled in [%(default)s]")
    group.add_argument("--json", type=Path, metavar="FILE", help="where to write [out/STUDY.json]")
    group.add_argument("--no-plot", action="store_true", help="only measure; runscripts/plot draws later")


def significant(value: float) -> str:
    """Three digits, and no exponent."""
    return f"{value:,.0f}" if value >= 99.95 or value == 0 else f"{value:.{2 - int(f'{value:.2e}'[5:])}f}"


def markdown(table: list[dict[str, str]]) -> str:
    rows = [list(table[0]), *(list(row.values()) for row in table)]
    widths = [max(4, *map(len, column)) for column in zip(*rows)]
    rows.insert(1, ["-" * (width - 1) + ":" for width in widths])
    return "\n".join("| " + " | ".join(map(str.rjust, row, widths)) + " |" for row in rows)


def conduct(prog: str, args: argparse.Namespace, measure: Callable[[argparse.Namespace], Findings]) -> None:
    """Measures, saves, prints the table and plots. Exits 1 if a run failed."""
    args.freshet = args.freshet.absolute()
    args.json = (args.json or ROOT / "out" / f"{args.study}.json").absolute()
    try:
        software = call(args.freshet, "--version").splitlines()
        args.json.parent.mkdir(parents=True, exist_ok=True)
        findings = measure(args)
        if findings.table:
            settings = {key: value for key, value in vars(args).items() if not isinstance(value, Path)}
            about = {"study": args.study, "software": software, "processor": processor(), "cores": CORES}
            args.json.write_text(json.dumps({**about, "settings": settings, **asdict(findings)}) + "\n")
            print(f"{markdown(findings.table)}\n\nWrote {args.json}", flush=True)
            if not args.no_plot:
                print(call(ROOT / "runscripts" / "plot", args.json), end="")
        if findings.failures:
            raise Failure("\n".join(findings.failures))
    except (Failure, OSError) as failure:
        sys.exit(f"{prog}: {failure}")
