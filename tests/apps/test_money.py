"""Cycles as money moves: in order of time, of like amounts, and with those in the alert."""

import json
import math

import pytest
from receivers import ids, lines_in
from replay import COLUMNS, Graph, of_kind, payments, replay, text

RING = "time,payer,payee,weight\n1,a,b,60\n2,a,b,40\n3,b,c,95\n4,c,a,91\n"


def shortest(graph, u, v, length, ordered, within):
    """The edges of a shortest cycle that ends with u→v, by trying every path, or None."""
    amount, latest = graph.weight(u, v), graph.latest(u, v)
    paths = [([v], -math.inf)]
    for edges in range(2, length + 1):
        paths = [([*path, y], time) for path, now in paths for x, y in graph.arcs() if x == path[-1]
                 and y not in path and (within is None or abs(graph.weight(x, y) - amount) <= within * amount)
                 and (time := graph.earliest_from(now, x, y) if ordered else now) <= (latest or 1e18)]
        if any(path[-1] == u for path, _ in paths):
            return edges
    return None


@pytest.mark.parametrize("ordered, within", [(True, None), (False, 0.7), (True, 2), (False, None)])
@pytest.mark.parametrize("ranks, window, batch", [(1, 25, 10_000), (2, None, 64), (3, 40, 7), (4, 25, 200)])
def test_cycles_of_a_serial_replay(freshet, ranks, window, batch, ordered, within):
    changes = payments(600, seed=ranks, hosts=16 if window else 40)
    repeat = "sum" if ranks % 2 else "last"
    keys = f"cycles:length=5,ordered={str(ordered).lower()}" + (f",within={within}" if within else "")
    events = freshet.events("--stream", freshet.write("in", text(changes)), *COLUMNS, "--directed", "--batch",
                            batch,
                            "--repeat", repeat, *(("--window", window) if window else ()), "-a", keys,
                            "--out", "out",
                            ranks=ranks)
    graph, alerts, before = Graph(window=window, repeat=repeat), of_kind(events, "alert"), set()
    for (_, u, v, _, _), own in zip(changes, replay(graph, changes, alerts)):
        is_new, before = (u, v) in graph.insertions.keys() - before, set(graph.insertions)
        edges = shortest(graph, u, v, 5, ordered, within) if is_new else None
        assert [len(alert["times"]) for alert in own] == ([edges] if edges else [])
        for alert in own:
            path, times = alert["path"], alert["times"]
            assert path[:2] == [u, v] and path[-1] == u
            assert alert["weights"] == pytest.approx([graph.weight(*edge) for edge in zip(path, path[1:])])
            graph.check_path({"path": [*path[1:], v], "times": [*times[1:], times[0]]}, ordered)
    assert len({len(alert["path"]) for alert in alerts}) >= 2
    assert f"{len(alerts)} alerts are right" in freshet("verify", "out").stdout


@pytest.mark.parametrize("stream", ["ring.csv", "-"])
def test_amounts_add_up_by_default(freshet, ranks, stream):
    freshet.write("ring.csv", RING)
    events = freshet.events("--stream", stream, "--directed", "-a", "cycles", "-a", "reach:from=a,paths=true",
                            input=RING, ranks=ranks)
    assert [alert["weights"] for alert in of_kind(events, "alert", "cycles")] == [[91, 100, 95]]
    assert {alert["vertex"]: alert.get("weights") for alert in of_kind(events, "alert", "reach")} == {
        "a": None, "b": [60], "c": [100, 95]}
    assert [event["repeat"] for event in events if "repeat" in event][-1] == "events"


def test_no_weights_without_any(freshet):
    events = freshet.events("--stream", "-", "--directed", "-a", "cycles", input="a b\nb a\n")
    assert "weights" not in of_kind(events, "alert")[0]


def test_across_a_resume_and_wrong_amounts(freshet, tmp_path):
    changes = payments(500, drift=0.02)
    run = ("--stream", freshet.write("in", text(changes)), *COLUMNS, "--directed", "--window", 30, "--repeat",
           "sum",
           "-a", "cycles:ordered=true,within=3")
    events = freshet.events(*run, "--out", "out")
    for ranks, limit in ((2, 170), (3, 340), (1, 500)):
        freshet.events(*run, "--checkpoint", "saved", "--resume", "--limit", limit, "--alerts", "sent",
                       ranks=ranks)
    assert ids(lines_in(tmp_path / "sent")) == ids(of_kind(events, "alert")) != []
    of_kind(events, "alert")[0]["weights"][1] += 1
    freshet.write("out/events.jsonl", "".join(json.dumps(event) + "\n" for event in events))
    assert "the weight" in freshet("verify", "out", status=1).stdout
