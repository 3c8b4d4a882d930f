"""What the order of time costs, from a run's start to its end."""
import random
import time
from datetime import datetime, timezone
from pathlib import Path

import inputs
from harness import Harness
from table import Table


def seconds(bench: Harness, log: Path, ranks: int, *options: str) -> float:
    started = time.monotonic()
    bench.run("--stream", log, "--columns", "src,dst,time", "--directed", "--window", 300, *options,
              ranks=ranks)
    return time.monotonic() - started


def with_date(line: str) -> str:
    source, target, when = line.split()
    return f"{source},{target},{datetime.fromtimestamp(float(when), timezone.utc):%Y-%m-%dT%H:%M:%S}\n"


def order(bench: Harness, table: Table) -> None:
    numbers = list(inputs.flow_log(bench.changes // 2))
    for name, lines in (("numbers", numbers), ("dates", list(map(with_date, numbers[:len(numbers) // 2])))):
        in_order = bench.file("in-order.txt", lines)
        shuffled = bench.file("shuffled.txt", random.Random(1).sample(lines, len(lines)))
        for ranks in (1, 2):
            plain, surveyed, mixed = zip(*((seconds(bench, in_order, ranks, "--order", "file"),
                                            seconds(bench, in_order, ranks), seconds(bench, shuffled, ranks))
                                           for _ in range(bench.trials)))
            where = "one rank" if ranks == 1 else "two ranks"
            base = table.add(f"Times as {name}, on {where}, under --order file", "s", list(plain))
            table.ratio("of that", table.add("  in order", "s", list(surveyed)), base, at_most=1.3)
            table.ratio("of that", table.add("  shuffled", "s", list(mixed)), base, at_most=3)
