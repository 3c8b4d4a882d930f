"""The figures of JSON lines, of the Python module, and of a page that watches a run."""
import contextlib
import json
import os
import subprocess
import threading
import urllib.request

import inputs
from harness import TIMEOUT, Harness, Run
from table import Table, rates

PUSH = """
import sys, time, pandas as pd, freshet
frame = pd.read_csv(sys.argv[1], sep=" ", comment="#", names=["u", "v"], nrows=int(sys.argv[2]))
if sys.argv[3] == "strings":
    frame = "host-" + frame.astype(str)
with freshet.Engine() as engine:
    began = time.perf_counter()
    engine.insert(frame.u, frame.v)
    engine.alerts()
    print(len(frame) / (time.perf_counter() - began) / 1e6)
"""


def json_lines(bench: Harness, table: Table) -> None:
    def as_zeek(number: int, flow: str) -> str:
        u, v, time = map(int, flow.split())
        return json.dumps({"ts": 1.7e9 + time + number % 1000 / 1e3, "uid": f"C{number:017x}",
                           "id.orig_h": f"10.0.{u >> 8}.{u & 255}", "id.orig_p": 1024 + number % 60000,
                           "id.resp_h": f"10.0.{v >> 8}.{v & 255}", "id.resp_p": 443, "proto": "tcp",
                           "duration": 0.25, "orig_bytes": 517, "resp_bytes": 4310, "conn_state": "SF"},
                          separators=(",", ":")) + "\n"

    log = bench.file("conn.log", (as_zeek(*each) for each in enumerate(inputs.flow_log(bench.changes // 8))))
    runs = bench.runs("--stream", log, "--directed", "--window", 300, ranks=2)
    table.add("Zeek's JSON under a window, on two ranks", "M/s", [run.rate / 1e6 for run in runs], at_least=1)


def python(bench: Harness, table: Table) -> None:
    environment = {**os.environ, "PYTHONPATH": str(bench.build / "python")}
    for names, rows, target in (("integers", bench.changes, 3), ("strings", bench.changes // 4, None)):
        command = ["/usr/bin/python3", "-c", PUSH, str(bench.rmat(bench.scale)[0]), str(rows), names]
        table.add(f"Columns of {names}, until all are applied", "M/s", at_least=target, trials=[
            float(subprocess.check_output(command, env=environment, timeout=TIMEOUT))
            for _ in range(bench.trials)])


def served(bench: Harness, is_watched: bool) -> Run:
    """It is asked as by the page, but each second for a full load of alerts, the charts and the leaders."""
    command = [bench.build / "freshet", "run", "--json", "--brief", "--http", 0, "--threads", 1,
               "--stream", bench.rmat(bench.scale)[1], "-a", "degree:above=2", "--log-limit",
               4 * bench.changes]
    ended = threading.Event()

    def watch(address: str) -> None:
        def ask(target: str) -> bytes:
            with opener.open(f"http://{address}/{target}&status=200", timeout=TIMEOUT) as answer:
                return bytes(answer.read())

        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with contextlib.suppress(OSError):  # the run has ended
            began = json.loads(ask("news?"))["began"]
            while not ended.wait(1):
                for target in (f"news?began={began}&k=1000", "timeline?", "top/degree?"):
                    ask(target)

    with subprocess.Popen([str(word) for word in command], stdout=subprocess.PIPE) as run:
        assert run.stdout is not None
        address = json.loads(run.stdout.readline())["http"]
        if is_watched:
            threading.Thread(target=watch, args=(address,), daemon=True).start()
        events = [json.loads(line) for line in run.stdout]
    ended.set()
    return Run(events)


def page(bench: Harness, table: Table) -> None:
    alone, watched = zip(*((served(bench, False), served(bench, True)) for _ in range(bench.trials)))
    unwatched = rates(table, "Ingest under --http, beside a tracker", list(alone))
    table.ratio("of that", rates(table, "  while a page watches", list(watched)), unwatched, at_least=0.95)
