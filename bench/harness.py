"""Runs Freshet and its peers, and keeps the generated inputs."""
import csv
import json
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Event = dict[str, Any]
TIMEOUT = 900


@dataclass
class Run:
    """The events of one `freshet run`."""

    events: list[Event]

    @property
    def summary(self) -> Event:
        return self.events[-1]

    @property
    def rate(self) -> float:
        return float(self.summary["changes"] / self.summary["ingest_seconds"])

    @property
    def bytes_an_edge(self) -> float:
        return float(self.summary["peak_bytes"] / self.summary["edges"])

    def named(self, kind: str) -> list[Event]:
        return [event for event in self.events if event["event"] == kind]

    @property
    def results(self) -> list[Event]:
        return self.named("result")


@dataclass
class Harness:
    build: Path
    scratch: Path
    scale: int
    trials: int
    gap: Path | None = None

    @property
    def changes(self) -> int:
        """8 million at scale 20."""
        return 8_000_000 << self.scale >> 20

    def run(self, *options: object, ranks: int = 1, threads: int = 1, writers: int = 1,
            reads: bool = True) -> Run:
        """Events go to a file, and one rank runs without mpirun, so that no reader competes for a core."""
        command = [*launcher(ranks), self.build / "freshet", "run", "--json", "--threads", threads,
                   "--writers", writers, *options]
        with (self.scratch / "events.jsonl").open("w+") as events:
            # Python's own timeout looks for the end only every 50 ms.
            subprocess.run([str(word) for word in ("timeout", "--foreground", TIMEOUT, *command)], check=True,
                           stdout=events)
            events.seek(0)
            return Run([json.loads(line) for line in events] if reads else [])

    def runs(self, *options: object, ranks: int = 1, threads: int = 1) -> list[Run]:
        return [self.run(*options, ranks=ranks, threads=threads) for _ in range(self.trials)]

    def has_peer(self, name: str) -> bool:
        return (self.build / "bench" / f"{name}_peer").exists()

    def peer(self, name: str, *arguments: object, ranks: int = 1) -> Event:
        program = self.build / "bench" / f"{name}_peer"
        return dict(json.loads(output_of([*launcher(ranks), program, *arguments])))

    def rmat(self, scale: int) -> tuple[Path, Path]:
        """The text files of a graph and of its stream."""
        graph, stream = self.scratch / f"graph{scale}.txt", self.scratch / f"stream{scale}.txt"
        if not graph.exists():
            output_of([self.build / "freshet", "generate", "--scale", scale, "--changes", self.changes,
                       "--graph", graph, "--stream", stream])
        return graph, stream

    def file(self, name: str, lines: Iterable[str]) -> Path:
        path = self.scratch / name
        with path.open("w") as file:
            file.writelines(lines)
        return path

    def signature(self, *options: object) -> int:
        """What the peers print for the same graph: the sum of name × degree², modulo 2^64."""
        out = self.scratch / "degrees"
        self.run(*options, "-a", "degree:every=1d", "--out", out, ranks=2)
        with (out / "degree.csv").open() as file:
            return sum(int(row["vertex"]) * int(row["degree"]) ** 2 for row in csv.DictReader(file)) % 2**64


def launcher(ranks: int) -> list[object]:
    return ["mpirun", "--oversubscribe", "--bind-to", "none", "-n", ranks] if ranks > 1 else []


def output_of(command: list[object]) -> str:
    words = [str(word) for word in command]
    return subprocess.run(words, check=True, text=True, stdout=subprocess.PIPE, timeout=TIMEOUT).stdout


def first_vertex(graph: Path) -> str:
    """An end of the first edge, which in R-MAT is all but surely in the giant component."""
    with graph.open() as lines:
        return next(line for line in lines if line[0].isdigit()).split()[0]
