"""What the tests of this folder share: a small input, every analysis in every mode, and the check."""

import json
import os
import re
import subprocess
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FRESHET", str(ROOT / "build" / "freshet"))
PATIENCE = 300  # seconds, after which something hangs
INPUT = ["--graph", "graph.txt", "--stream", "stream.txt"]


def call(*words, status=0, **options):
    done = subprocess.run(list(map(str, words)), capture_output=True, text=True, timeout=PATIENCE, **options)
    assert done.returncode == status, done.stderr + done.stdout
    return done


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.1)


def generate(scale, changes):
    """Writes INPUT. Returns a vertex that has edges."""
    call(PROGRAM, "generate", "--scale", scale, "--edge-factor", 4, "--changes", changes, "--seed", 5,
         "--delete-share", 0.3, "--graph", "graph.txt", "--stream", "stream.txt")
    return Path("graph.txt").read_text().split()[0]


def every_analysis(vertex):
    analyses = [
        "degree:witness=true", "pagerank", "katz", "components", f"bfs:source={vertex}", f"reach:to={vertex}",
        "triangles", "communities", "subgraph", f"sssp:source={vertex},witness=true", "kcore:witness=true",
        "betweenness:witness=true", "diameter:witness=true", "components:mode=live,as=components-live",
        f"bfs:source={vertex},mode=live,as=bfs-live", "pagerank:mode=live,witness=true,as=pagerank-live",
        "katz:mode=live,witness=true,as=katz-live", "triangles:mode=copy,witness=true,as=triangles-copy",
        "communities:mode=copy,witness=true,gather=0,as=communities-copy",
        "pagerank:mode=copy,witness=true,as=pagerank-copy", "components:mode=copy,as=components-copy",
    ]
    return ["--threads", 1, "--keep-rounds", *(word for analysis in analyses for word in ("-a", analysis))]


def events(folder, kind):
    path = Path(folder, "events.jsonl")
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return [event for event in map(json.loads, lines) if event["event"] == kind]


def rows(path):
    """Sorted, and so are the ends of an edge, whose order in an undirected graph depends on the ranks."""
    header, *cells = (line.split(",") for line in Path(path).read_text().splitlines())
    return sorted(map(sorted, cells) if header == ["source", "target"] else cells)


def verify(folder):
    """`freshet verify` finds nothing wrong, and leaves nothing unchecked."""
    printed = call(PROGRAM, "verify", folder).stdout
    assert re.search(r" ([\d,]+) of \1 results are right", printed), printed


def assert_same_end(folder, other, labels):
    for label in labels:
        assert rows(f"{folder}/{label}.csv") == rows(f"{other}/{label}.csv"), label
    ours, theirs = events(folder, "summary")[-1], events(other, "summary")[-1]
    for count in ("changes", "inserted", "deleted", "repeated", "absent", "loops", "vertices", "edges"):
        assert ours[count] == theirs[count], count
