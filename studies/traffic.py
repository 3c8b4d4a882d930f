"""Counts a rank's ghosts, bytes and messages, and projects them to 1,024 cores at scale 30.

Nothing is timed, so the ranks may outnumber the cores. A step's cost is the difference between two runs.
"""
import argparse
import sys
from pathlib import Path

from harness import Run
from launch import Failure, Local
from rmat_model import EDGE_FACTOR, Rmat
from study import ROOT, markdown

CHANGES = 1 << 20
BATCH = 10_000
ROUNDS = 5
CORES = 1024
CORES_IN_NODE = 64
TRACKERS = ("pagerank", "katz", "components", "bfs:source=0", "triangles", "communities")
Row = dict[str, str]


def run(here: Local, graph: Rmat, ranks: int, *options: str) -> Run:
    return here.run(f"--graph=rmat:scale={graph.scale},edge-factor={EDGE_FACTOR},seed=1", *options,
                    ranks=ranks)


def count(here: Local, graph: Rmat, ranks: int) -> Row:
    def given(*options: str) -> Run:
        return run(here, graph, ranks, *options)

    def a_step(more: Run, less: Run, steps: int) -> str:
        size, messages = ((more.summary[field] - less.summary[field]) / steps / ranks
                          for field in ("sent_bytes", "sent_messages"))
        return f"{size / 1e3:,.0f} kB in {messages:,.0f}"

    loaded = given()
    rough, fine = (given(f"--analyze=pagerank:mode=live,tol={tol}") for tol in (1e-2, 1e-9))
    one, several = (given("--analyze=pagerank", "--sync", f"--batch={BATCH}",
                          f"--stream=rmat:changes={rounds * BATCH}") for rounds in (1, 1 + ROUNDS))
    iterations = fine.results[0]["iterations"] - rough.results[0]["iterations"]
    return {
        "Ranks": str(ranks),
        "Ghosts": f"{loaded.summary['least_ghosts']:,} to {loaded.summary['most_ghosts']:,}",
        "Expected": f"{graph.ghosts(ranks):,.0f}",
        "Ingest": a_step(given(f"--stream=rmat:changes={CHANGES}"), loaded, 1),
        "Jacobi iteration": a_step(fine, rough, iterations),
        "Tracked round": a_step(several, one, ROUNDS),
    }


def exchanges(here: Local, tracker: str) -> Row:
    """On two ranks every message is a step that both wait for."""
    def a_round(batch: int) -> float:
        few, many = (run(here, Rmat(16), 2, f"--analyze={tracker}", "--sync", f"--batch={batch}",
                         f"--stream=rmat:changes={rounds * batch}").summary["sent_messages"]
                     for rounds in (1, 1 + 4 * ROUNDS))
        return float(many - few) / (4 * ROUNDS) / 2

    return {"Tracker": f"`{tracker.partition(':')[0]}`",
            **{f"{batch:,} changes": f"{a_round(batch):.0f}" for batch in (10, 1000, BATCH)}}


def memory(here: Local, graph: Rmat, *options: str) -> tuple[float, float]:
    """Peak bytes for an edge and for an owned vertex or ghost, fitted to runs on 2 and 16 ranks."""
    few, many = (run(here, graph, ranks, *options).summary["peak_bytes"] -
                 run(here, Rmat(4), ranks, *options).summary["peak_bytes"] for ranks in (2, 16))
    a_vertex = (many - few) / (16 * graph.held(16) - 2 * graph.held(2))
    return (few - a_vertex * 2 * graph.held(2)) / graph.edges(), a_vertex


def project(here: Local) -> list[Row]:
    large = Rmat(30)
    print(f"{large.neighbours(1):.3g} vertices, {large.edges():.3g} edges, "
          f"and a hub of degree {large.degree(0):.3g}")
    costs = {"Store": memory(here, Rmat(20)), "With `pagerank`": memory(here, Rmat(20), "--analyze=pagerank")}
    for title, (an_edge, a_vertex) in costs.items():
        print(f"{title}: {an_edge:.0f} bytes an edge, and {a_vertex:.0f} an owned vertex or ghost")
    return [{
        "Ranks × cores": f"{ranks:,} × {CORES // ranks}",
        "Edges": f"{large.edges() / ranks / 1e6:.1f} M",
        "Owned vertices": f"{large.neighbours(1) / ranks / 1e6:.2f} M",
        "Ghosts": f"{large.ghosts(ranks) / 1e6:.1f} M",
        **{title: f"{(an_edge * large.edges() / ranks + a_vertex * large.held(ranks)) / 1e9:.1f} GB"
           for title, (an_edge, a_vertex) in costs.items()},
        "A node sends": f"{8 * large.ghosts(ranks) * ranks * CORES_IN_NODE / CORES / 1e9:.2f} GB in "
                        f"{(ranks - 1) * ranks * CORES_IN_NODE // CORES:,}",
    } for ranks in (16, 32, 128, 1024)]


def main() -> None:
    parser = argparse.ArgumentParser(prog="runscripts/traffic", description=__doc__)
    parser.add_argument("table", choices=["counts", "rounds", "projection"])
    parser.add_argument("--freshet", type=Path, default=ROOT / "build" / "freshet", metavar="PATH",
                        help="a built command; then nothing is built")
    args = parser.parse_args()
    here = Local(args.freshet.absolute())
    try:
        if args.table == "counts":
            print(markdown([count(here, Rmat(16), ranks) for ranks in (2, 4, 8, 16, 32)]))
        elif args.table == "rounds":
            print(markdown([exchanges(here, tracker) for tracker in TRACKERS]))
        else:
            print(markdown(project(here)))
    except (Failure, OSError) as failure:
        sys.exit(f"{parser.prog}: {failure}")


if __name__ == "__main__":
    main()
