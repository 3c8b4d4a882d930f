"""Feeds six trackers ever-new names by TCP, with kills, resumes, questions and added analyses. Checks their
results along the way and every alert, and plots memory and round time. The second half has no kills, so
growth would show."""
import argparse
import json
import random
import secrets
import signal
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from statistics import median
from typing import Any

import flows
from figures import draw_soak
from harness import Event
from launch import Failure
from service import Service, wait_until

TARGET, SCANNER = flows.name_of(flows.TARGET), flows.name_of(flows.SCANNER)
TRACKERS = ["pagerank", "katz", "components", f"bfs:source={SCANNER}", f"reach:to={TARGET}", "triangles"]
GUESTS = ["communities", "kcore:every=1s", "degree:every=1s", "components:mode=live,every=1s"]
CHANGES_AT_ONCE = 5000
CHANGES_REPLAYED = 1_000_000  # at a time


def require(holds: bool, what: str) -> None:
    if not holds:
        raise Failure(what)


class Soak:
    def __init__(self, args: argparse.Namespace, folder: Path) -> None:
        self.args = args
        self.folder = folder
        self.random = random.Random(args.seed)
        self.token = secrets.token_hex()
        (folder / "token").write_text(self.token)
        self.sent = self.shown = self.alerted_until = self.alerts = self.checks = 0
        self.started_at = self.compared_until = 0
        self.alphas: dict[str, float] = {}  # as in round 0
        self.has_guest = False
        self.reaching: set[str] = set()
        self.faults: list[str] = []
        self.rounds: dict[str, list[float]] = defaultdict(list)  # seconds, since the last sample
        self.samples: list[dict[str, Any]] = []
        self.kills: list[int] = []
        self.service = self.resume(args.ranks)

    def hear(self, event: Event) -> None:
        self.shown = max(self.shown, event.get("position", 0), event.get("last", 0))
        if event["event"] == "result":
            self.rounds[event["analysis"]].append(event["seconds"])
            if event["round"] == 0 and "alpha" in event:
                self.alphas[event["analysis"]] = event["alpha"]
            if event["analysis"] == "reach":
                self.alerted_until = event["last"]
        elif event["event"] == "start":
            self.started_at = event["position"]
        elif event["event"] == "alert" and (event["initial"] or event["position"] > self.started_at):
            if (event["vertex"] in self.reaching) == event["reaches"]:
                self.faults.append(f"an alert is repeated, or the one before it was lost: {event}")
            self.reaching ^= {event["vertex"]}
        elif event["event"] == "error":
            self.faults.append(str(event))

    def resume(self, ranks: int) -> Service:
        shown, self.reaching, self.alerted_until = self.shown, set(), -1
        options: list[object] = [
            "--directed", "--columns", "src,dst,time", "--window", self.args.window,
            "--checkpoint", self.folder / "saved", "--checkpoint-every", self.args.duration / 50, "--resume",
            "--brief", "--http-token-file", self.folder / "token", "--threads", 1,
            "--alerts", self.folder / "alerts",
            *(f"-a{text}" for text in TRACKERS)]
        service = Service(self.args.freshet, options, ranks, self.token, self.hear)
        self.sent = service.start["position"]
        if self.sent < shown:
            self.faults.append(f"it had shown position {shown}, and came back at {self.sent}")
        if ("guest" in service.start["labels"]) != self.has_guest:
            self.faults.append(f"it came back with {service.start['labels']}")
        return service

    def feed(self, seconds: float) -> None:
        start, before, sampled = time.monotonic(), self.sent, 0.0
        while (elapsed := time.monotonic() - start) < seconds:
            self.service.feed.sendall(flows.lines(self.sent, self.sent + CHANGES_AT_ONCE))
            self.sent += CHANGES_AT_ONCE
            time.sleep(max(0, (self.sent - before) / self.args.rate - elapsed))
            if elapsed - sampled > self.args.duration / 1000:
                sampled = elapsed
                self.sample()

    def sample(self) -> None:
        status = self.service.ask("/status")
        self.shown = max(self.shown, status["position"])
        rounds, self.rounds = self.rounds, defaultdict(list)
        self.samples.append({
            "position": status["position"], "bytes": self.service.resident_bytes(),
            "rounds": {label: median(each) for label, each in list(rounds.items()) if label != "guest"
                       and each}})

    def change_guest(self) -> None:
        if self.has_guest:
            self.service.ask("/analyses/guest", "DELETE")
        else:
            text = self.random.choice(GUESTS)
            self.service.ask("/analyses", "POST", f"{text}{',' if ':' in text else ':'}as=guest", 201)
        self.has_guest = not self.has_guest

    def kill(self, then_ranks: int) -> None:
        ranks = self.service.ranks()
        self.service.end(signal.SIGKILL, self.random.choice((ranks, [self.random.choice(ranks)])))
        self.kills.append(self.shown)
        self.service = self.resume(then_ranks)

    def check(self) -> None:
        """Lets the trackers catch up with the feed, and compares them with flows.Graph."""
        ask = self.service.ask

        def has_caught_up() -> bool:
            status = ask("/status")
            firsts = [each.get("first") for label, each in status["analyses"].items() if label != "guest"]
            return {status["durable"], *firsts} == {self.sent}

        graph = flows.Graph.at(self.sent, self.args.window)
        wait_until(has_caught_up, f"results at position {self.sent}")
        status = ask("/status")
        results = status["analyses"]
        reaching = flows.search(graph.neighbours(False, True), TARGET)
        hops = flows.search(graph.neighbours(True, False), SCANNER)
        wait_until(lambda: self.alerted_until == self.sent, "the alerts")
        farthest = ask("/top/bfs?k=10000")["top"]
        for what, got, expected in (
                ("vertices", status["vertices"], len(graph.vertices())),
                ("edges", status["edges"], len(graph.edges)),
                ("components", results["components"]["components"], graph.components()),
                ("triangles", results["triangles"]["triangles"], graph.triangles()),
                ("the set that the alerts give", self.reaching, set(reaching)),
                ("the rows of bfs", len(farthest), min(len(hops), 10_000)),
                ("distances", [row["distance"] for row in farthest],
                 [hops.get(row["vertex"]) for row in farthest]),
                ("a search", ask(f"/reach?from={SCANNER}&to={TARGET}")["distance"], hops.get(TARGET))):
            require(got == expected, f"at position {self.sent}, {what}: {got}, not {expected}"[:500])
        for kind, margin in (("pagerank", 1e-5), ("katz", 4e-6 * status["vertices"])):
            scores = graph.scores(kind, results[kind].get("alpha", self.alphas[kind]))
            error = sum(abs(row["score"] - scores[row["vertex"]])
                        for row in ask(f"/top/{kind}?k=1000")["top"])
            require(error < margin, f"at position {self.sent}, {kind} is off by {error}")
        self.check_alerts()
        require(not self.faults, "\n".join(self.faults[:3]))
        self.checks += 1

    def check_alerts(self) -> None:
        """Compares the file of --alerts with a serial replay, and then removes it, as a rotation would."""
        wait_until(lambda: self.service.ask("/status")["destinations"][0]["waiting"] == 0,
                   "the file of alerts")
        file = self.folder / "alerts"
        lines = file.read_text().splitlines() if file.exists() else []
        got = [(alert["position"], alert["vertex"], alert["reaches"]) for alert in map(json.loads, lines)]
        expected = [alert for after in range(self.compared_until, self.sent, CHANGES_REPLAYED)
                    for alert in flows.alerts(after, min(after + CHANGES_REPLAYED, self.sent),
                                              self.args.window)]
        positions = [alert[0] for alert in got]
        require(sorted(got) == sorted(expected) and positions == sorted(positions),
                f"up to position {self.sent}, {len(got)} alerts for {len(expected)}: "
                f"{sorted(set(got) ^ set(expected))[:5]}")
        file.unlink(missing_ok=True)
        self.alerts += len(got)
        self.compared_until = self.sent

    def run(self) -> None:
        turns = 2 * self.args.kills
        for turn in range(turns):
            end = time.monotonic() + self.args.duration / turns
            self.feed(self.random.uniform(0.2, 0.5) * self.args.duration / turns)
            self.change_guest()
            if turn < self.args.kills:
                self.feed(self.random.uniform(0, 0.1) * self.args.duration / turns)
                self.kill(self.args.ranks if turn + 1 == self.args.kills else self.random.randint(1, 4))
            self.feed(max(end - time.monotonic(), 0.2))
            self.check()
            print(f"position {self.sent:>13,}   {self.samples[-1]['bytes'] / 1e6:6.1f} MB   right",
                  flush=True)
        require(self.service.end(signal.SIGUSR1, [self.service.process.pid]) == 3, "it did not stop cleanly")


def seconds_in(text: str) -> float:
    return float(text.rstrip("smhd")) * {"m": 60, "h": 3600, "d": 86400}.get(text[-1:], 1)


def main() -> None:
    parser = argparse.ArgumentParser(prog="runscripts/soak", description=__doc__)
    parser.add_argument("duration", nargs="?", type=seconds_in, default=1800, help="as in 90s or 2h [30m]")
    parser.add_argument("--ranks", type=int, default=2, help="in the first life and the last [2]")
    parser.add_argument("--rate", type=float, default=150_000, help="changes a second [150000]")
    parser.add_argument("--window", type=int, default=50, help="in thousands of changes [50]")
    parser.add_argument("--kills", type=int, choices=range(1, 1000), default=50, metavar="N", help="[50]")
    parser.add_argument("--seed", type=int, default=1)
    root = Path(__file__).resolve().parents[1]
    parser.add_argument("--freshet", type=Path, default=root / "build" / "freshet", help="the command to try")
    parser.add_argument("--out", type=Path, default=Path("soak.json"), help="the plot goes beside it")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory(prefix="freshet-soak-") as folder:
        soak = Soak(args, Path(folder))
        try:
            soak.run()
        finally:
            if soak.service.process.poll() is None:
                soak.service.end(signal.SIGKILL, soak.service.ranks())
            data = {"samples": soak.samples, "kills": soak.kills}
            args.out.write_text(json.dumps(data) + "\n")
    draw_soak(data).savefig(args.out.with_suffix(".png"))
    print(f"{soak.sent:,} changes, {soak.alerts:,} alerts, {len(soak.kills)} kills, "
          f"and {soak.checks} checks, all right. See {args.out.with_suffix('.png')}.")


if __name__ == "__main__":
    try:
        main()
    except (Failure, OSError) as failure:
        sys.exit(f"soak: {failure}")
