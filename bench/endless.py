"""The figures of a feed without end: reclaiming, the journal, and pauses."""
import json
import shutil
import socket
import subprocess
from pathlib import Path

import inputs
from harness import TIMEOUT, Harness, Run, launcher
from table import Table, rates

TIMED = ("--columns", "src,dst,time")


def pauses(table: Table, name: str, runs: list[Run], at_most: float | None = None) -> None:
    table.add(name, "ms", [1e3 * run.summary["longest_pause"] for run in runs], at_most=at_most)


def by_tcp(bench: Harness, stream: Path, *options: object) -> Run:
    """Two ranks, to which this process sends the file."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [*launcher(2), bench.build / "freshet", "run", "--json", "--stream", f"tcp://127.0.0.1:{port}",
               "--limit", bench.changes, *options]
    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE,
                          stderr=subprocess.DEVNULL) as run:
        assert run.stdout is not None
        run.stdout.readline()
        with socket.create_connection(("127.0.0.1", port), TIMEOUT) as connection, stream.open("rb") as file:
            connection.sendfile(file)
        return Run([json.loads(line) for line in run.stdout])


def endless(bench: Harness, table: Table) -> None:
    stream = bench.file("new-names.txt", inputs.ever_new(bench.changes))
    small = ("--stream", stream, *TIMED, "--window", bench.changes // 1600)
    trackers = ("--brief", "--sync", "-a", "components:top=0", "-a", "katz:top=0")
    lengths = [bench.runs(*small, *trackers, "--limit", bench.changes // share, ranks=2) for share in (80, 8)]
    memory = [table.add(f"Two trackers on {runs[0].summary['changes']:,} changes of new names", "MB",
                        [run.summary["peak_bytes"] / 1e6 for run in runs]) for runs in lengths]
    table.ratio("growth of memory", memory[1], memory[0], at_most=1.15)
    times = [table.add(f"  a change, of {runs[0].summary['changes']:,}", "ns",
                       [1e9 / run.rate for run in runs])
             for runs in lengths]
    table.ratio("growth of time a change", times[1], times[0], at_most=1.3)

    for share in (200, 8):
        window = ("--stream", stream, *TIMED, "--window", bench.changes // share)
        keeping = rates(table, f"New names with --keep-isolated, {bench.changes // share:,} in the window",
                        bench.runs(*window, "--keep-isolated", ranks=2))
        runs = bench.runs(*window, ranks=2)
        table.ratio("of that", rates(table, "  without it", runs), keeping, at_least=0.8)
        pauses(table, "  longest pause", runs, at_most=50)

    graph, changes = bench.rmat(bench.scale)
    saved = bench.scratch / "saved"
    plain, journalled, saving = [], [], []
    for _ in range(bench.trials):
        plain.append(by_tcp(bench, changes))
        journalled.append(by_tcp(bench, changes, "--checkpoint", saved))
        shutil.rmtree(saved)
        saving.append(bench.run("--graph", graph, "--stream", changes, "--checkpoint", saved,
                                "--checkpoint-every", 0, "--rate", 1e6, ranks=2))
        shutil.rmtree(saved)
    without = rates(table, "Ingest by TCP", plain)
    table.ratio("of that", rates(table, "  with a journal", journalled), without, at_least=0.8)
    table.add(f"A save of up to {saving[0].summary['edges']:,} edges, at 1 M changes/s", "s",
              [max(save["save_seconds"] for save in run.named("checkpoint")) for run in saving])
    pauses(table, "  longest pause", saving, at_most=50)
