"""The graph after every single change, and what the alerts should be, straight from their definitions."""

import math
import random

# Some lines come late on purpose.
COLUMNS = ("--columns", "op,src,dst,weight,time", "--order", "file")
START = 1_700_000_000


def payments(changes, seed=1, hosts=14, drift=0.0):
    """As (op, source, target, weight, time). Some come late, some have no time, and names drift upwards."""
    draw = random.Random(seed)
    all = []
    for n in range(changes):
        u, v = (draw.randrange(hosts) for _ in range(2))
        u, v = (w if w < 3 else w + int(n * drift) for w in (u, v))
        time = START + n // 2 - draw.choice((0, 0, 0, 0, 3, 8, 60))
        change = ("+", f"h{u}" if u % 2 else str(u), f"h{v}" if v % 2 else str(v),
                  draw.choice((0, 0.1, 1, 2.5, 7)), None if draw.random() < 0.02 and not drift else time)
        if all and draw.random() < 0.35:
            change = (draw.choice("++-"), *draw.choice(all[-20:])[1:3], *change[3:])
        all.append(change)
    return all


def text(changes):
    return "".join(" ".join(str(field) for field in change if field is not None) + "\n" for change in changes)


class Graph:
    def __init__(self, directed=True, window=None, repeat="last", options=()):
        self.directed, self.window, self.repeat = directed, window, repeat
        self.drop_isolated = "--drop-isolated" in options or (window and "--keep-isolated" not in options)
        self.insertions = {}  # of each edge, as (weight, time)
        self.named = set()
        self.clock = None

    def key(self, u, v):
        return (u, v) if self.directed else tuple(sorted((u, v)))

    def apply(self, op, u, v, weight, time):
        if op == "-":
            self.insertions.pop(self.key(u, v), None)
        elif op == "+":
            self.named |= {u, v}
            if u != v:
                self.insertions.setdefault(self.key(u, v), []).append((weight, time))
        if time is not None:
            self.clock = max(time, self.clock or time)
        for edge in [edge for edge in self.insertions if self.has_left(self.latest(*edge))]:
            del self.insertions[edge]

    def has_left(self, time):
        return self.window and time is not None and time <= self.clock - self.window

    def times(self, u, v):
        return [time for _, time in self.insertions[self.key(u, v)] if time is not None]

    def latest(self, u, v):
        return max(self.times(u, v), default=None)

    def earliest_from(self, now, u, v):
        """When the edge can be taken. One without times always can."""
        times = self.times(u, v) or [now]
        return min((time for time in times if time >= now and not (self.times(u, v) and self.has_left(time))),
                   default=math.inf)

    def weight(self, u, v):
        all = self.insertions[self.key(u, v)]
        if self.repeat == "last":
            return all[-1][0]
        combine = {"sum": math.fsum, "min": min, "max": max}[self.repeat]
        return combine(weight for weight, time in all if not self.has_left(time))

    def vertices(self):
        return {end for edge in self.insertions for end in edge} if self.drop_isolated else self.named

    def arcs(self):
        return [*self.insertions, *([] if self.directed else [(v, u) for u, v in self.insertions])]

    def hops(self, starts, forward):
        hops = dict.fromkeys(set(starts) & self.vertices(), 0)
        arcs = [arc if forward else arc[::-1] for arc in self.arcs()]
        for level in range(len(self.named)):
            reached = {v: level + 1 for u, v in arcs if hops.get(u) == level and v not in hops}
            if not reached:
                break
            hops |= reached
        return hops

    def arrivals(self, source):
        """The vertices that a path from it leads to, forward in time."""
        earliest = {source: -math.inf}
        while better := [(time, v) for u, v in self.arcs() if u in earliest
                         and (time := self.earliest_from(earliest[u], u, v)) < earliest.get(v, math.inf)]:
            earliest |= {v: time for time, v in sorted(better, reverse=True)}
        return set(earliest)

    def reach(self, roots, forward, ordered):
        plain, roots = set(self.hops(roots, forward)), set(roots) & self.vertices()
        if not ordered:
            return plain
        if forward:
            return set().union(*map(self.arrivals, roots))
        return {v for v in plain if self.arrivals(v) & roots}

    def degrees(self, side, weighted):
        terms = {v: [] for v in self.vertices()}
        for u, v in self.arcs():
            terms[v if side == "in" else u].append(self.weight(u, v) if weighted else 1)
        return {v: math.fsum(each) for v, each in terms.items()}

    def check_path(self, alert, ordered=False):
        edges = list(zip(alert["path"], alert["path"][1:]))
        if not ordered:
            assert alert["times"] == [self.latest(*edge) for edge in edges]
            return
        for edge, time in zip(edges, alert["times"], strict=True):
            assert time in (self.times(*edge) or [None]) and not self.has_left(time)
        picked = [time for time in alert["times"] if time is not None]
        assert picked == sorted(picked)


def replay(graph, changes, alerts):
    """Yields each position's alerts, with the graph there."""
    by_position = {}
    for alert in alerts:
        by_position.setdefault(alert["position"], []).append(alert)
    assert [alert["position"] for alert in alerts] == sorted(alert["position"] for alert in alerts)
    for position, change in enumerate(changes, 1):
        graph.apply(*change)
        own = by_position.pop(position, [])
        assert all(alert["clock"] == graph.clock for alert in own)
        yield own
    assert not by_position


def of_kind(events, kind, label=None):
    return [event for event in events if event["event"] == kind and label in (None, event.get("analysis"))]


def verified(freshet, folder="out"):
    """Everything has been checked, and is right."""
    report = freshet("verify", folder).stdout
    assert "not checked" not in report.lower(), report
    return report
