"""With no option for it, the alerts are a serial replay's, and their cost goes by input and output."""

import json
import random
from collections import Counter

import pytest
from feeds import notices, path
from replay import COLUMNS, Graph, of_kind, payments, text, verified
from served import Served

TARGETS = ["0", "h1"]
ANALYSES = ["reach:to=@targets", "reach:from=@targets,paths=true,as=from",
            "reach:to=@targets,ordered=true,as=ordered",
            "degree:above=2", "degree:above=6.05,weighted=true,side=out,as=sent", "cycles"]


def serial_alerts(graph, changes):
    """As (position, analysis, vertex, whether it enters)."""
    alerts, sets, arcs = [], {}, set()
    for position, change in enumerate(changes, 1):
        graph.apply(*change)
        now = {"reach": graph.reach(TARGETS, False, False), "from": graph.reach(TARGETS, True, False),
               "ordered": graph.reach(TARGETS, False, True),
               "degree": {v for v, degree in graph.degrees("in", False).items() if degree > 2},
               "sent": {v for v, degree in graph.degrees("out", True).items() if degree > 6.05}}
        alerts += [(position, label, v, v in members)
                   for label, members in now.items() for v in members ^ sets.get(label, set())]
        alerts += [(position, "cycles", u, True)
                   for u, v in set(graph.arcs()) - arcs if graph.hops([v], True).get(u, 4) < 4]
        sets, arcs = now, set(graph.arcs())
    return sorted(alerts)


def given_alerts(events):
    return sorted((alert["position"], alert["analysis"], alert["vertex"],
                   alert.get("reaches", alert.get("above", True)))
                  for alert in of_kind(events, "alert"))


@pytest.mark.parametrize("seed", range(16))
def test_for_any_batch_ranks_and_log_limit(freshet, seed):
    draw = random.Random(seed)
    window = draw.choice((None, 6, 15, 40))
    changes = payments(200, seed, hosts=draw.choice((8, 14, 30)))
    repeat = draw.choice(("events", "sum", "last"))
    if repeat == "events":
        changes = [change for change in changes if change[0] == "+" and change[-1] is not None]
        lines = ("--columns", "src,dst,weight,time"), text(change[1:] for change in changes)
    else:
        lines = (*COLUMNS, *("--repeat", "sum") * (repeat == "sum")), text(changes)
    options = (*lines[0], "--directed", *("--window", window) * bool(window),
               "--batch", draw.choice((1, 3, 17, 10_000)), "--log-limit", draw.choice((1, 2, 25, 4_000_000)),
               "--threads", draw.choice((1, 1, 2)), "--writers", draw.choice((1, 1, 2)))
    freshet.write("targets", "\n".join(TARGETS))
    freshet.write("stream", lines[1])
    is_live = seed % 3 == 0
    if repeat == "events" and not is_live:  # the file is then applied in order of time
        changes.sort(key=lambda change: change[-1])
    events = freshet.events("--stream", "-" if is_live else "stream", *options,
                            *(f"-a{each}" for each in ANALYSES),
                            "--out", "out", "--keep-rounds", input=lines[1] if is_live else "",
                            ranks=1 + seed % 4)
    expected = serial_alerts(Graph(True, window, "last" if repeat == "last" else "sum"), changes)
    assert len(expected) > 20 and given_alerts(events) == expected
    assert not of_kind(events, "restart")
    if not is_live:
        verified(freshet)


@pytest.mark.parametrize("keys, options", [(",every=1h", ()), ("", ("--step", 100)), (",exact=false", ())])
def test_a_tracker_whose_round_is_not_due_keeps_up_with_the_log(freshet, ranks, keys, options):
    changes = payments(2000)
    freshet.write("stream", text(changes))
    events = freshet.events("--stream", "stream", *COLUMNS, "--directed", "--window", 9, "--batch", 10,
                            "--log-limit", 20, *options, "-a", f"reach:to=0{keys}", "--out", "out",
                            "--keep-rounds",
                            ranks=ranks)
    assert of_kind(events, "alert") and not of_kind(events, "restart")
    verified(freshet)


def test_a_tracker_that_was_hurried_still_answers_from_its_last_result(freshet, ranks):
    served = Served(freshet, "--graph", freshet.write("graph", "a b\n"), "--stream", "-", "--log-limit", 10,
                    "-a",
                    "degree:above=1,every=1s", ranks=ranks)
    served.feed(path(0, 2), 2)
    served.job.send(path(2, 100))
    served.job.wait_for("alert", vertex="50")
    assert served.get("/top/degree")["first"] >= 2


def test_ingest_says_that_it_waits(freshet, ranks):
    events = freshet.events("--stream", "-", "--batch", 1, "--log-limit", 1, "-a", "reach:to=0",
                            input=path(0, 3000), ranks=ranks)
    assert len(of_kind(events, "alert")) == 3001
    assert sum("--when-behind skip" in notice for notice in notices(events)) == 1


def peak_and_alerts(freshet, *arguments, ranks=1):
    """Reads the events as they come, since they may be many."""
    process = freshet.spawn("run", "--json", "--directed", *arguments, ranks=ranks)
    kinds = Counter((last := line)[:16] for line in process.stdout)
    assert process.wait(timeout=60) == 0
    return json.loads(last)["most_bytes"], kinds['{"event":"alert"']


@pytest.mark.parametrize("keys", ["", ",paths=true", ",ordered=true"])
def test_a_flapping_shortcut_costs_nothing_behind_it(freshet, ranks, keys):
    """To mend all the hosts at each flap would outlast the timeout."""
    freshet.write("graph", "".join(f"h{n} gate 1\n" for n in range(30_000)) + "gate hop 2\nhop db 3\n")
    freshet.write("stream", "+ gate db 4\n- gate db 4\n" * 15_000)
    run = ("--graph", "graph", "--graph-columns", "src,dst,time", "--stream", "stream", "--columns",
           "op,src,dst,time")
    idle, _ = peak_and_alerts(freshet, *run, ranks=ranks)
    peak, alerts = peak_and_alerts(freshet, *run, "-a", f"reach:to=db{keys}", ranks=ranks)
    assert alerts == 30_003 and peak < idle + 60e6


@pytest.mark.parametrize("graph, stream, keys, count", [
    (path(1, 2500), "+ 2500 db\n", ",paths=true", 2501),
    ("".join(f"{n} hub\n" for n in range(999)), "+ hub db\n- hub db\n" * 400, "", 800_001)],
                         ids=["chain", "star"])
def test_alerts_are_written_as_they_are_made(freshet, ranks, graph, stream, keys, count):
    run = ("--graph", freshet.write("graph", graph), "--stream", freshet.write("stream", stream))
    idle, _ = peak_and_alerts(freshet, *run, ranks=ranks)
    peak, alerts = peak_and_alerts(freshet, *run, "-a", f"reach:to=db{keys}", ranks=ranks)
    assert alerts == count and peak < idle + 80e6


def test_dense_layers_without_cycles_are_not_searched_through(freshet, ranks):
    """Otherwise this would outlast the timeout."""
    edges = [f"{layer}.{u} {layer + 1}.{v}\n" for layer in range(9) for u in range(120) for v in range(120)]
    random.Random(1).shuffle(edges)
    events = freshet.events("--stream", freshet.write("stream", "".join(edges) + "9.0 2.0\n"), "--directed",
                            "-a",
                            "cycles:length=8", ranks=ranks)
    assert [len(alert["path"]) for alert in of_kind(events, "alert")] == [9]


def test_verify_does_not_pass_a_run_whose_lines_were_mostly_too_old(freshet):
    freshet.write("stream", "src,dst,time\na,b,9000\n" + "".join(f"{n},x,{n}\n" for n in range(50)))
    freshet("run", "--stream", "stream", "--window", 100, "--order", "file", "-a", "degree", "--out", "out")
    assert "too old" in freshet("verify", "out", status=1).stdout
