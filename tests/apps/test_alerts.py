"""Exact alerts, paths, time order, cycles and degrees, against a replay of every single change."""

import itertools
import json
from collections import Counter

import pytest
from feeds import notices, path
from replay import COLUMNS, Graph, of_kind, payments, replay, text, verified
from served import Served
from test_control import Controlled

WINDOW = 12
TARGETS = ["0", "h1"]
# Ranks, batch, and further options.
RUNS = [(1, 1, ()), (1, 100_000, ("--keep-isolated",)), (2, 7, ("--sync", "--keep-isolated")),
        (2, 100_000, ("--drop-isolated",)), (3, 50, ("--sync", "--drop-isolated")), (4, 13, ("--rate", 3000))]


def run(freshet, changes, analyses, ranks, batch, options):
    freshet.write("stream", text(changes))
    freshet.write("targets", "\n".join(TARGETS))
    return freshet.events("--stream", "stream", *COLUMNS, "--batch", batch, *options, "--out", "out",
                          *(f"-a{each}{',' if ':' in each else ':'}history=true" for each in analyses),
                          ranks=ranks)


def follow(told, alerts, key):
    for alert in alerts:
        assert (alert["vertex"] in told) != alert[key]
        told ^= {alert["vertex"]}


@pytest.mark.parametrize("directed, window", [(True, WINDOW), (False, 5), (True, None)])
@pytest.mark.parametrize("ranks, batch, options", RUNS)
def test_reach_in_every_combination(freshet, ranks, batch, options, directed, window):
    changes = payments(400 if window else 120, seed=batch + ranks, hosts=14 if window else 24)
    keys = {f"r{n}": flags for n, flags in enumerate(itertools.product((False, True), repeat=4))}
    events = run(freshet, changes, [
        f"reach:{'from' if forward else 'to'}=@targets,as={label},"
        f"exact={exact},paths={paths},ordered={ordered}".lower() for label,
        (forward, exact, paths, ordered) in keys.items()
    ], ranks, batch, (*options, "--directed" if directed else "--undirected",
                      *(("--window", window) if window else ())))
    truth = {}
    for label, (forward, exact, paths, ordered) in keys.items():
        graph, told = Graph(directed, window, options=options), set()
        rounds = {result["first"] for result in of_kind(events, "result", label)}
        for position, alerts in enumerate(replay(graph, changes, of_kind(events, "alert", label)), 1):
            follow(told, alerts, "reaches")
            if exact or alerts or position in rounds:
                if (question := (position, forward, ordered)) not in truth:
                    truth[question] = graph.reach(TARGETS, forward, ordered)
                assert told == truth[question], (label, position)
            for alert in alerts:
                assert ("path" in alert) == (paths and alert["reaches"])
                if "path" in alert:
                    graph.check_path(alert, ordered)
                    vertex, *_, root = (alert["path"][::-1] if forward else alert["path"]) * 2
                    assert vertex == alert["vertex"] and root in TARGETS
                    assert ordered or len(alert["times"]) == graph.hops(TARGETS, forward)[vertex]
        assert told == {row[0] for row in freshet.rows(f"out/{label}.csv")}
    verified(freshet)


@pytest.mark.parametrize("ranks, batch, options", RUNS)
def test_cycles(freshet, ranks, batch, options):
    changes = payments(700, seed=ranks)
    lengths = (2, 3, 4, 9)
    events = run(freshet, changes, [f"cycles:length={k},as=c{k}" for k in lengths], ranks, batch,
                 (*options, "--directed", "--window", 20))
    for length in lengths:
        graph, before, counts = Graph(True, 20, options=options), set(), Counter()
        for alerts in replay(graph, changes, of_kind(events, "alert", f"c{length}")):
            closed = [(u, v, hops + 1) for u, v in set(graph.arcs()) - before
                      if (hops := graph.hops([v], True).get(u, length)) < length]
            assert [(alert["vertex"], alert["path"][1], len(alert["times"])) for alert in alerts] == closed
            for alert in alerts:
                graph.check_path(alert)
                assert alert["path"][0] == alert["path"][-1] == alert["vertex"]
                counts.update(alert["path"][1:])
            before = set(graph.arcs())
            counts = Counter({v: count for v, count in counts.items() if v in graph.vertices()})
        assert counts and counts == {v: int(count) for v, count in freshet.rows(f"out/c{length}.csv")}
    verified(freshet)


def test_hubs_do_not_make_cycles_quadratic(freshet, ranks):
    """Each ring goes through two hubs. To read either's row for each would outlast the timeout."""
    count = 150_000
    freshet.write("graph", "H G\n" + "".join(f"H a{n}\nb{n} G\nc{n} H\nG d{n}\n" for n in range(count)))
    freshet.write("stream", "".join(f"d{n} c{n}\n" for n in range(count)))
    events = freshet.events("--directed", "--graph", "graph", "--stream", "stream", "-a", "cycles:length=5",
                            ranks=ranks)
    assert of_kind(events, "result")[-1]["cycles"] == count
    assert {tuple(alert["path"][2:4]) for alert in of_kind(events, "alert")} == {("H", "G")}


@pytest.mark.parametrize("repeat", ["last", "sum", "max"])
@pytest.mark.parametrize("ranks, batch, options", RUNS[1:5])
def test_degree_above(freshet, ranks, batch, options, repeat):
    changes = payments(400, seed=ranks)
    keys = {f"d{n}": flags for n, flags in enumerate(itertools.product(("in", "out"), *[(False, True)] * 2))}
    events = run(freshet, changes, [
        f"degree:above=2.95,side={side},weighted={weighted},exact={exact},as={label}".lower()
        for label, (side, weighted, exact) in keys.items()
    ], ranks, batch, (*options, "--directed", "--window", 20, "--repeat", repeat))
    for label, (side, weighted, exact) in keys.items():
        graph, told = Graph(True, 20, repeat, options), set()
        for alerts in replay(graph, changes, of_kind(events, "alert", label)):
            follow(told, alerts, "above")
            degrees = graph.degrees(side, weighted)
            assert all(alert["degree"] == pytest.approx(degrees.get(alert["vertex"], 0)) for alert in alerts)
            assert not (exact or alerts) or told == {v for v, degree in degrees.items() if degree > 2.95}
        assert not exact or len(of_kind(events, "alert", label)) > 20
    verified(freshet)


EXACT = ["reach:to=0,paths=true", "reach:from=0,ordered=true,as=ordered", "cycles", "degree:above=2"]


def alerts_of(events, after=0):
    return sorted((alert["analysis"], alert["position"], alert["vertex"], alert.get("reaches"),
                   alert.get("above"))
                  for alert in of_kind(events, "alert") if alert["position"] > after)


def test_reclaiming_changes_no_exact_alert(freshet, ranks):
    changes = payments(20_000, drift=1.4)
    options = ("--directed", "--window", WINDOW)
    quick = run(freshet, changes, EXACT, ranks, 500, (*options, "--rate", 60_000))
    assert quick[-1]["most_ghosts"] < 5000 and not of_kind(quick, "restart")
    verified(freshet)
    counts = freshet.rows("out/cycles.csv")
    assert alerts_of(quick) == alerts_of(run(freshet, changes, EXACT, 1, 100_000, options))
    assert counts == freshet.rows("out/cycles.csv")


def test_a_resume_goes_on_with_the_same_alerts(freshet, ranks):
    changes = payments(900)
    options = ("--directed", "--window", 30)
    whole = run(freshet, changes, EXACT, 1, 1000, options)
    saving = (*options, "--checkpoint", "saved", "--resume")
    run(freshet, changes, EXACT, 2, 1000, (*saving, "--limit", 500))
    assert alerts_of(run(freshet, changes, EXACT, ranks, 1000, saving), 500) == alerts_of(whole, 500)
    assert "wrong" not in freshet("verify", "out").stdout


def test_one_that_may_fall_off_the_log_says_what_it_missed(freshet, ranks):
    changes = payments(3000)
    options = ("--directed", "--window", WINDOW, "--log-limit", 40, "--when-behind", "skip")
    in_step = run(freshet, changes, EXACT, ranks, 700, (*options, "--sync"))
    assert not of_kind(in_step, "restart")
    events = run(freshet, changes, EXACT, ranks, 10, options)
    missed = {(event["analysis"], position) for event in of_kind(events, "restart")
              for position in range(event["first"], event["last"] + 1)}
    assert missed
    seen = [[alert for alert in alerts_of(each) if alert[:2] not in missed] for each in (events, in_step)]
    assert seen[0] == seen[1]
    assert "NOT COVERED" in freshet("verify", "out", status=1).stdout


def test_they_can_be_added_to_a_run(freshet, ranks):
    served = Controlled(freshet, "--stream", "-", *COLUMNS, "--directed", "--window", 100, "-a", "components",
                        ranks=ranks)
    served.feed("+ a b 1 5\n+ b c 1 3\n+ b c 1 4\n", 3)
    served.add("reach:to=c,ordered=true,paths=true")
    served.add("cycles")
    served.job.send("+ b c 1 6\n+ c a 1 7\n- c a\n")
    served.status_when(lambda status: {each.get("first") for each in status["analyses"].values()} == {6})
    got = {(alert["position"], *alert["path"], *alert["times"]) for alert in served.get("/alerts")["alerts"]}
    assert got == {(3, "c"), (3, "b", "c", 4), (4, "a", "b", "c", 5, 6), (5, "c", "a", "b", "c", 7, 5, 6)}
    served.remove("cycles")
    served.remove("reach")
    assert served.feed("+ c d 1 9\n", 7)["clock"] == 9


def test_a_search_gives_its_path(freshet, ranks):
    served = Served(freshet, "--stream", "-", "--directed", ranks=ranks)
    served.feed(path(0, 9) + "2 7\n", 10)
    assert served.get("/reach?from=0&to=9")["path"] == ["0", "1", "2", "7", "8", "9"]
    assert served.get("/reach?from=4&to=4")["path"] == ["4"]
    assert served.get("/reach?from=9&to=0")["path"] is None


def test_a_checkpoint_without_times(freshet):
    freshet.write("stream", text(payments(100)))
    run = ("--stream", "stream", *COLUMNS, "--checkpoint", "saved", "--resume", "--out", "out",
           "--keep-rounds")
    freshet("run", *run, "--limit", 50)
    assert "--keep-times" in freshet.error("run", *run, "-a", "reach:to=0,ordered=true")
    assert "no times" in notices(freshet.events(*run, "-a", "reach:to=0,paths=true"))[0]
    verified(freshet)


@pytest.mark.parametrize("analysis, reason", [
    ("cycles", "--directed"), ("cycles:length=1", "from 2 to 64"), ("reach:to=a,from=b", "not both"),
    ("degree:exact=true", "above=X"), ("degree:above=1,mode=live", "mode=track"),
    ("degree:above=-1", "at least 0"),
    ("degree:above=1,side=up", "in or out"), ("degree:above=1,side=out", "--directed"),
    ("degree:history=true", "--out")])
def test_wrong_keys(freshet, analysis, reason):
    assert reason in freshet.error("run", "--stream", "-", "-a", analysis, input="", status=2)


@pytest.mark.parametrize("label, forge", [
    ("reach", lambda alert: None), ("reach", lambda alert: {**alert, "position": alert["position"] + 1}),
    ("reach", lambda alert: {**alert, "times": [1] * len(alert["times"])}),
    ("reach", lambda alert: {**alert, "path": alert["path"][::-1]}),
    ("reach", lambda alert: {**alert, "clock": 5}),
    ("ordered", lambda alert: {**alert, "via": alert["vertex"]}), ("cycles", lambda alert: None),
    ("cycles", lambda alert: {**alert, "path": alert["path"][:-1], "times": alert["times"][:-1]}),
    ("degree", lambda alert: None), ("degree", lambda alert: {**alert, "degree": 9})])
def test_verify_finds_a_forged_alert(freshet, label, forge):
    events = run(freshet, payments(400), EXACT, 1, 1000, ("--directed", "--window", 20))
    victim = [alert for alert in of_kind(events, "alert", label)
              if alert.get("reaches", True) and alert["vertex"] != "0"][3]
    forged = [forge(event) if event is victim else event for event in events]
    freshet.write("out/events.jsonl", "".join(json.dumps(event) + "\n" for event in forged if event))
    report = freshet("verify", "out", status=1)
    assert f"the alerts of {label}" in report.stdout + report.stderr


@pytest.mark.parametrize("keys, options",
                         [("", ()), (":every=1h", ()), ("", ("--step", 5000, "--drop-isolated"))])
def test_a_stop_loses_no_exact_alert(freshet, ranks, keys, options):
    freshet.write("stream", "".join(f"+ a{n} b{n} 1 {n}\n+ b{n} a{n} 1 {n}\n" for n in range(20_000)))
    run = ("--stream", "stream", *COLUMNS, "--directed", "--window", 9, *options, "--checkpoint", "saved",
           "--resume", "-a", f"cycles{keys}", "-a", "pagerank")
    stopped = freshet.events(*run, "--rate", 20_000, "--max-time", "700ms", ranks=ranks, status=3)
    assert not any(result["final"] for result in of_kind(stopped, "result"))
    assert len(of_kind(stopped + freshet.events(*run), "alert")) == 20_000


@pytest.mark.parametrize("lines, options", [
    (lambda n: f"+ c{n} gate 1 {2 * n}\n+ gate db 1 {2 * n + 1}\n",
     ("-areach:to=db,ordered=true",)),
    (lambda n: f"+ x{n} db 1 {n}\n+ hub x{n} 1 {n}\n", ("-areach:to=db", "--window", 100_000)),
    (lambda n: f"+ hub x{n} 1 {n}\n+ x{n} db 1 {n}\n",
     ("-areach:to=db,ordered=true", "--window", 100_000))])
def test_hubs_do_not_make_exact_reach_quadratic(freshet, lines, options):
    """Otherwise this would outlast the timeout."""
    freshet.write("stream", "".join(map(lines, range(200_000))))
    printed = freshet("run", "--stream", "stream", *COLUMNS, "--directed", "--batch", 400_000,
                      *options).stdout
    assert printed.count("has a path") == 200_002


def test_a_resume_compares_the_times_that_it_keeps(freshet):
    run = ("run", "--stream", "stream", *COLUMNS, "--checkpoint", "saved", "--resume",
           "-areach:to=b,ordered=true")
    freshet.write("stream", "+ a b 1 1\n")
    freshet(*run)
    freshet.write("stream", "+ a b 1 5\n")
    assert "another stream" in freshet.error(*run)
