"""The diameter after every change, against what the ends of batches show."""
import argparse
import random
import tempfile
from pathlib import Path

from launch import Failure, Local
from study import Findings, add_count, add_counts

MOST_LINKS_DOWN = 4
Link = tuple[int, int]


def add_options(parser: argparse.ArgumentParser) -> None:
    add_count(parser, "--vertices", 200, "in the ring; there is a shortcut for every ten")
    add_count(parser, "--changes", 300, "failures and repairs of links")
    add_counts(parser, "--batches", [5, 30], "their sizes; the figure shows the largest")
    add_count(parser, "--seed", 1, "of the network and its failures")


def network(vertices: int, draw: random.Random) -> list[Link]:
    ring = [(v, (v + 1) % vertices) for v in range(vertices)]
    shortcuts = [(draw.randrange(vertices), draw.randrange(vertices)) for _ in range(vertices // 10)]
    return sorted({(min(link), max(link)) for link in ring + shortcuts})


def outages(links: list[Link], changes: int, draw: random.Random) -> list[str]:
    """The more links are down, the likelier a repair."""
    up, down, lines = list(links), list[Link](), []
    for _ in range(changes):
        repairs = not up or draw.randrange(MOST_LINKS_DOWN) < len(down)
        source, target = (down, up) if repairs else (up, down)
        target.append(source.pop(draw.randrange(len(source))))
        lines.append("{} {} {}\n".format("+" if repairs else "-", *target[-1]))
    return lines


def row_of(size: int, seen: dict[int, int], truth: list[int]) -> dict[str, str]:
    ends = list(seen)
    hidden = [max(truth[a:b + 1]) - max(seen[a], seen[b]) for a, b in zip(ends, ends[1:])]
    return {"Batch": f"{size:,}", "Diameters seen": f"{min(seen.values())} to {max(seen.values())}",
            "Batches that hide a peak": f"{sum(excess > 0 for excess in hidden):,} of {len(hidden):,}",
            "Most hops hidden": str(max(hidden))}


def measure(args: argparse.Namespace) -> Findings:
    draw = random.Random(args.seed)
    links = network(args.vertices, draw)
    seen: dict[int, dict[int, int]] = {}
    with tempfile.TemporaryDirectory(prefix="freshet-diameter-") as scratch:
        graph, stream = Path(scratch) / "graph.txt", Path(scratch) / "stream.txt"
        graph.write_text("".join(f"{u} {v}\n" for u, v in links))
        stream.write_text("".join(outages(links, args.changes, draw)))
        for size in sorted({1, *args.batches}):
            run = Local(args.freshet, args.launcher).run("--graph", graph, "--stream", stream, "--sync",
                                                         "--batch", size, "-a", "diameter")
            seen[size] = {result["last"]: result["diameter"] for result in run.results}
    truth = list(seen[1].values())
    for size, ends in seen.items():
        if not ends.items() <= seen[1].items():
            raise Failure(f"batches of {size} and of 1 give different diameters at the same position")
    return Findings({"diameters": truth, "batch": max(seen), "ends": list(seen[max(seen)].items())},
                    [row_of(size, ends, truth) for size, ends in seen.items()])
