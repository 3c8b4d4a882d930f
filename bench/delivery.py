"""What it costs to keep and send alerts, and to read Kafka."""
import http.server
import json
import re
import shutil
import socket
import subprocess
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from statistics import quantiles

import inputs
from harness import TIMEOUT, Harness, first_vertex
from table import Table


@contextmanager
def service(bench: Harness, *options: object) -> Iterator[socket.socket]:
    """Gives the feed of one rank, once that has had round 0, and then waits for its end."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [bench.build / "freshet", "run", "--json", "--brief", "--directed", "--threads", 1, "--writers",
               1,
               "--stream", f"tcp://127.0.0.1:{port}", *options]
    events = bench.scratch / "events.jsonl"
    with events.open("wb") as out, subprocess.Popen([str(word) for word in command], stdout=out) as run:
        while run.poll() is None and subprocess.run(["grep", "-qF", '"event":"result"', events]).returncode:
            time.sleep(0.1)
        with socket.create_connection(("127.0.0.1", port), TIMEOUT) as feed:
            feed.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            yield feed
        if run.wait(TIMEOUT) != 0:
            raise RuntimeError("the run has failed")


def kept_alerts(bench: Harness, table: Table) -> None:
    flows = bench.file("flows.txt", inputs.flow_log(bench.changes))
    saved, file = bench.scratch / "saved", bench.scratch / "alerts.jsonl"

    def rate(*options: object) -> float:
        with service(bench, "--columns", "src,dst,time", "--window", 300, "--limit", bench.changes, "-a",
                     "reach:to=0,top=0", *options) as feed, flows.open("rb") as lines:
            started = time.monotonic()
            feed.sendfile(lines)
        return bench.changes / (time.monotonic() - started) / 1e6

    plain, keeping = [], []
    for _ in range(bench.trials):
        file.unlink(missing_ok=True)
        plain.append(rate())
        keeping.append(rate("--checkpoint", saved, "--alerts", file))
        shutil.rmtree(saved)
    without = table.add("A service with reach, on a flow log by TCP", "M/s", plain)
    count = file.read_bytes().count(b"\n")
    table.ratio("of that", table.add(f"  with a checkpoint and a file of {count:,} alerts", "M/s", keeping),
                without, at_least=0.8)


def kafka(bench: Harness, table: Table) -> None:
    """The mock keeps 5 MB in each of four partitions."""
    each = min(200_000, bench.changes // 4)
    mock = ["kcat", "-C", "-b", "none", "-t", "keep", "-X", "test.mock.num.brokers=1"]
    with subprocess.Popen(mock, stderr=subprocess.PIPE,
                          text=True) as broker, bench.rmat(bench.scale)[1].open() as file:
        try:
            assert broker.stderr is not None
            address = re.findall(r"127\.0\.0\.1:\d+", broker.stderr.readline())[0]
            kcat = ["kcat", "-q", "-b", address, "-t", "edges"]
            lines = (line[2:] for line in file if line.startswith("+"))
            for partition in "0123":
                subprocess.run([*kcat, "-P", "-p", partition], input="".join(islice(lines, each)), text=True,
                               check=True)

            def read_by_kcat() -> float:
                started = time.monotonic()
                subprocess.run([*kcat, "-C", "-c", str(4 * each), "-X", "queued.min.messages=1000000"],
                               stdout=subprocess.DEVNULL, check=True)
                return 4 * each / (time.monotonic() - started) / 1e6

            table.add("kcat reads librdkafka's mock broker", "M/s",
                      [read_by_kcat() for _ in range(bench.trials)])
            runs = bench.runs("--stream", f"kafka://{address}/edges", "--undirected", "--limit", 4 * each)
            table.add("Ingest from it", "M/s", [run.rate / 1e6 for run in runs], at_least=1)
        finally:
            broker.terminate()


def webhook_delays(bench: Harness, rate: int) -> list[float]:
    """For each alert, the seconds from sending its change until the webhook has it."""
    requests: list[tuple[float, bytes]] = []

    class Webhook(http.server.BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_POST(self) -> None:
            body = self.rfile.read(int(self.headers["Content-Length"]))
            requests.append((time.monotonic(), body))
            self.wfile.write(b"HTTP/1.1 204 No Content\r\n\r\n")

    graph, stream = bench.rmat(bench.scale)
    at_once, sent = rate // 1000, []
    with stream.open("rb") as file:
        lines = (line for line in file if line[:1] in b"+-")
        parts = [b"".join(islice(lines, at_once)) for _ in range(min(8000, bench.changes // at_once))]
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Webhook) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            with service(bench, "--graph", graph, "--limit", at_once * len(parts), "--checkpoint",
                         bench.scratch / "saved", "-a", f"reach:to={first_vertex(graph)},top=0", "--alerts",
                         f"http://127.0.0.1:{server.server_port}") as feed:
                started = time.monotonic()
                for number, part in enumerate(parts):
                    time.sleep(max(0, started + number / 1000 - time.monotonic()))
                    sent.append(time.monotonic())
                    feed.sendall(part)
        finally:
            server.shutdown()
    shutil.rmtree(bench.scratch / "saved")
    return [arrived - sent[(json.loads(line)["position"] - 1) // at_once]
            for arrived, body in requests for line in body.splitlines()]


def delivery(bench: Harness, table: Table) -> None:
    kept_alerts(bench, table)
    kafka(bench, table)
    trials = [quantiles(webhook_delays(bench, 130_000), n=100) for _ in range(bench.trials)]
    table.add("At 130,000 changes/s, half of the alerts reach a webhook within", "ms",
              [1e3 * cuts[49] for cuts in trials])
    table.add("  and 99% within", "ms", [1e3 * cuts[98] for cuts in trials], at_most=10)
