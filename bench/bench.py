"""Measures Freshet beside its peers, in one run, and prints the figures as text and as JSON."""
import argparse
import json
import tempfile
import time
from pathlib import Path

from against import against
from harness import Harness, output_of
from sections import SECTIONS, USUAL
from table import Table


def processor() -> str:
    lines = Path("/proc/cpuinfo").read_text().splitlines()
    models = (line for line in lines if line.startswith("model name"))
    return next(models, ": unknown").split(": ")[1]


def main() -> None:
    parser = argparse.ArgumentParser(prog="runscripts/bench", description=__doc__)
    parser.add_argument("--build", type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(USUAL),
                        help=f"sections to run [{' '.join(USUAL)}]")
    parser.add_argument("--all", dest="only", action="store_const", const=list(SECTIONS))
    parser.add_argument("--against", metavar="REV",
                        help="in place of the sections: time this build beside that of a commit")
    parser.add_argument("--gap", type=Path, metavar="FOLDER",
                        help="has the GAP suite's bfs, cc, pr_spmv and converter, for the section gap")
    parser.add_argument("--scale", type=int, choices=range(14, 25), default=20, metavar="S",
                        help="of the main R-MAT graph; the targets are for 20")
    parser.add_argument("--trials", type=int, choices=range(1, 100), default=3, metavar="N")
    parser.add_argument("--json", type=Path, help="where to write the figures [build/bench.json]")
    args = parser.parse_args()

    about = {"software": output_of([args.build / "freshet", "--version"]).splitlines(),
             "processor": processor(), "scale": args.scale}
    print(*about["software"], about["processor"], sep="\n")
    started = time.monotonic()
    table = Table()
    with tempfile.TemporaryDirectory(prefix="freshet-bench-") as scratch:
        bench = Harness(args.build.resolve(), Path(scratch), args.scale, args.trials, args.gap)
        if args.against:
            table.start(f"Time against {args.against}")
            against(bench, table, args.against)
        for name in () if args.against else args.only:
            table.start(name)
            SECTIONS[name](bench, table)
    path = args.json or args.build / "bench.json"
    path.write_text(json.dumps({**about, "sections": table.as_json()}, indent=1) + "\n")
    print(f"\nTook {time.monotonic() - started:.0f} s. The figures are also in {path}.")


if __name__ == "__main__":
    main()
