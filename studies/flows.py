"""A feed of ever-new names, and what the analyses must say of it. Any stretch can be made again."""
from collections import Counter, defaultdict
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
GROUP = 16  # hosts, which mostly talk to each other
CHANGES_IN_GROUP = 48
SERVERS = 64
TARGET, SCANNER = 0, SERVERS  # hosts follow these
CHANGES_IN_SECOND = 1000  # of the data's time
DIGITS = 11


def name_of(vertex: int) -> str:
    """A quarter of the names are text."""
    return f"{'h' if vertex % 4 == 3 else 1}{vertex:0{DIGITS}}"


def draws(positions: Numbers, salt: int) -> Numbers:
    mixed = (positions.astype(np.uint64) * np.uint64(4) + np.uint64(salt)) * np.uint64(0x9E3779B97F4A7C15)
    mixed = (mixed ^ (mixed >> np.uint64(31))) * np.uint64(0xD6E8FEB86659FD93)
    return (mixed >> np.uint64(33)).astype(np.int64)


def changes(after: int, until: int) -> tuple[Numbers, Numbers, Numbers]:
    """The sources, targets and times of the insertions at these positions."""
    positions = np.arange(after + 1, until + 1, dtype=np.int64)
    group = 2 * SERVERS + GROUP * (positions // CHANGES_IN_GROUP)
    sources, targets = group + draws(positions, 0) % GROUP, group + draws(positions, 1) % GROUP
    kind = draws(positions, 2) % 512
    targets = np.where(kind < 8, draws(positions, 3) % SERVERS, np.where(kind < 12, targets - GROUP, targets))
    return np.where(kind == 12, SCANNER, sources), targets, positions // CHANGES_IN_SECOND


def lines(after: int, until: int) -> bytes:
    """As `source target time`."""
    columns = changes(after, until)
    text = np.empty((until - after, 3, DIGITS + 2), dtype=np.uint8)
    for at, values in enumerate(columns):
        text[:, at, 0] = np.where(values % 4 == 3, ord("h"), ord("1")) if at < 2 else ord("0")
        for digit in range(DIGITS, 0, -1):
            values, text[:, at, digit] = values // 10, ord("0") + values % 10
        text[:, at, -1] = ord(" " if at < 2 else "\n")
    return text.tobytes()


@dataclass
class Graph:
    """The directed graph at a position, without isolated vertices, and plain serial analyses of it."""

    edges: Counter[tuple[str, str]]  # with their insertions

    @classmethod
    def at(cls, position: int, window: int) -> "Graph":
        sources, targets, times = changes(max(0, position - (window + 1) * CHANGES_IN_SECOND), position)
        kept = (times > position // CHANGES_IN_SECOND - window) & (sources != targets)
        return cls(Counter(zip(map(name_of, sources[kept].tolist()), map(name_of, targets[kept].tolist()))))

    def vertices(self) -> list[str]:
        return sorted({end for edge in self.edges for end in edge})

    def neighbours(self, forwards: bool, backwards: bool) -> dict[str, set[str]]:
        rows = defaultdict(set)
        for source, target in self.edges:
            rows[source].update([target] if forwards else [])
            rows[target].update([source] if backwards else [])
        return dict(rows)

    def components(self) -> int:
        rows, count = self.neighbours(True, True), 0
        unseen = set(rows)
        while unseen:
            unseen.difference_update(search(rows, unseen.pop()))
            count += 1
        return count

    def triangles(self) -> int:
        rows = self.neighbours(True, True)
        return sum(len(row & rows[other]) for row in rows.values() for other in row) // 6

    def scores(self, kind: str, alpha: float) -> dict[str, float]:
        """PageRank with weights, or Katz centrality without, by iteration."""
        names = self.vertices()
        number = {name: index for index, name in enumerate(names)}
        sources, targets = np.array([(number[u], number[v]) for u, v in self.edges]).T
        weights = np.array(list(self.edges.values()))
        shares = weights / np.bincount(sources, weights)[sources] if kind == "pagerank" else 1
        scores = np.ones(len(names))
        for _ in range(200):
            scores = 1 + alpha * np.bincount(targets, scores[sources] * shares, len(names))
        return dict(zip(names, (scores / (scores.sum() if kind == "pagerank" else 1)).tolist()))


def edges_that_may_lead_to_target(after: int, until: int) -> list[tuple[int, str, str]]:
    """As (position, source, target). The others lead there not even if no edge expired."""
    sources, targets, _ = changes(after, until)
    shift = max(0, GROUP * (after // CHANGES_IN_GROUP - 1))
    tails, heads = (np.where(ends <= SCANNER, ends, ends - shift) for ends in (sources, targets))
    leads = np.arange(max(tails.max(), heads.max()) + 1) == TARGET
    while not leads[tails[(kept := leads[heads])]].all():
        leads[tails[kept]] = True
    return [(after + 1 + at, name_of(sources[at]), name_of(targets[at]))
            for at in np.flatnonzero(kept).tolist()]


def alerts(after: int, until: int, window: int) -> list[tuple[int, str, bool]]:
    """As (position, vertex, reaches), but for those about the target: a search after each change that
    could matter."""
    first = max(0, after - (window + 1) * CHANGES_IN_SECOND)
    inserted = {position: (u, v) for position, u, v in edges_that_may_lead_to_target(first, until)}
    times: dict[tuple[str, str], int] = {}
    rows: dict[str, set[str]] = defaultdict(set)  # against the edges
    goal = name_of(TARGET)
    reaching, found = {goal}, []
    for position in sorted({*inserted,
                            *range(first - first % CHANGES_IN_SECOND, until + 1, CHANGES_IN_SECOND)}):
        clock, may_differ = position // CHANGES_IN_SECOND, False
        if edge := inserted.get(position):
            times.pop(edge, None)  # so that they stay in order
            times[edge] = clock
            rows[edge[1]].add(edge[0])
            may_differ = edge[1] in reaching and edge[0] not in reaching
        while times and times[oldest := next(iter(times))] <= clock - window:
            del times[oldest]
            rows[oldest[1]].remove(oldest[0])
            may_differ = True
        if may_differ:
            before, reaching = reaching, {goal, *search(rows, goal)}
            found += [(position, vertex, vertex in reaching) for vertex in before ^ reaching
                      if position > after]
    return found


def search(rows: dict[str, set[str]], start: str) -> dict[str, int]:
    """The hops to each vertex that is reached."""
    hops = {start: 0} if start in rows else {}
    queue = list(hops)
    for vertex in queue:
        for other in rows[vertex]:
            if other not in hops:
                hops[other] = hops[vertex] + 1
                queue.append(other)
    return hops
