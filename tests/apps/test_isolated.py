"""--drop-isolated: a graph is its edges, whenever the memory of the other vertices is reclaimed."""

import json
import os

import pytest
from feeds import FLOWS, counters, flows, notices
from served import Served

DROP = (*FLOWS, "--drop-isolated")
TRACKERS = ["pagerank", "katz", "components", "bfs:source=0", "reach:to=1", "triangles", "communities"]
OTHERS = ["degree:witness=true", "kcore:witness=true", "sssp:source=0", "diameter:witness=true",
          "betweenness:witness=true", "subgraph:community=0", "triangles:mode=copy,around=0,witness=true",
          *(f"{name},mode={mode},as={name[:2]}-{mode}" for mode in ("live", "copy") for name in (
              "pagerank:witness=true", "katz:witness=true", "components:every=0", "bfs:source=0"))]


def analyses(texts):
    return [f"-a{text}" for text in texts]


def alerts(events):
    return sorted((event["position"], event["vertex"], event["reaches"])
                  for event in events if event["event"] == "alert")


@pytest.mark.parametrize("ranks, direction", [
    (1, "--directed"), (2, "--undirected"), (3, "--directed"), (4, "--undirected")])
@pytest.mark.parametrize("texts", [TRACKERS, ["communities", *OTHERS]], ids=["trackers", "others"])
def test_every_round_is_right(freshet, ranks, direction, texts):
    freshet.write("stream", "".join(flows(24_000)))
    events = freshet.events(direction, "--stream", "stream", *DROP, "--rate", 40_000, "--batch", 300,
                            *analyses(texts), "--out", "out", "--keep-rounds", ranks=ranks)
    assert events[-1]["vertices"] < 400 and events[-1]["most_ghosts"] < 4000
    report = freshet("verify", "out").stdout
    results = sum(event["event"] == "result" for event in events)
    assert f"{results:,} of {results:,} results are right" in report


@pytest.mark.parametrize("options", [(), ("--log-limit", 40)], ids=["tracked", "off the log"])
def test_reclaiming_neither_loses_nor_repeats_an_alert(freshet, ranks, options):
    """Without the option nothing is reclaimed, and only the target's own alerts differ."""
    freshet.write("stream", "".join(flows(40_000)))
    run = ("--directed", "--stream", "stream", *FLOWS, "--sync", "--batch", 100, "-a", "reach:to=1")
    dropping = alerts(freshet.events(*run, "--drop-isolated", *options, ranks=ranks))
    keeping = alerts(freshet.events(*run))
    assert len(keeping) > 1000
    assert [alert for alert in dropping if alert[1] != "1"] == [alert for alert in keeping if alert[1] != "1"]


def test_a_target_and_a_source_come_and_go(freshet, ranks):
    events = freshet.events(
        "--stream", "-", "--drop-isolated", "--directed", "--sync", "--batch", 1, "-a", "reach:to=t",
        "-a", "bfs:source=t", "-a", "pagerank", "-a", "components", "--out", "out", ranks=ranks,
        input="+ t t\n+ a t\n- a t\n+ t b\n+ c d\n- t b\n")
    assert alerts(events) == [(2, "a", True), (2, "t", True), (3, "a", False), (3, "t", False),
                              (4, "t", True), (6, "t", False)]
    assert [event["components"] for event in events if "components" in event][:7] == [0, 0, 1, 0, 1, 2, 1]
    assert freshet.rows("out/bfs.csv") == []
    assert [row[0] for row in freshet.rows("out/pagerank.csv")] == ["c", "d"]
    assert events[-1]["vertices"] == 2 and notices(events) == []


def test_resumes_and_answers_questions(freshet, ranks):
    lines = flows(30_000)
    run = ("--stream", "-", *DROP, "--checkpoint", "saved", "--resume", "-a", "degree", "-a", "components")
    freshet("run", *run, input="".join(lines[:12_000]) + "+ gone away 1 11999\n", ranks=2)
    served = Served(freshet, *run, ranks=ranks)
    served.feed("", 12_001)
    assert served.get("/reach?from=gone&to=gone")["reaches"]
    status = served.feed("".join(lines[12_000:]) + "+ last one 1 30000\n", 30_002)
    assert not served.get("/reach?from=gone&to=gone")["reaches"]
    assert served.get("/reach?from=one&to=last")["distance"] == 1
    served.get("/vertex/degree/gone", 404)
    assert served.get("/vertex/degree/last")["degree"] == 1
    assert len(served.get("/top/components?k=9999")["top"]) == status["vertices"]
    served.job.process.stdin.close()
    text = "".join([*lines[:12_000], "+ gone away 1 11999\n", *lines[12_000:], "+ last one 1 30000\n"])
    assert counters(served.job.wait_for("summary")) == counters(
        freshet.events("--stream", "-", *DROP, input=text)[-1])
    served.job.finish()
    assert "comes too late" in freshet.error("run", "--stream", "-", "--keep-isolated", *run[-7:])


def test_verify_refuses_a_row_for_an_isolated_vertex(freshet):
    freshet.write("stream", "+ a b\n+ b c\n- b c\n")
    freshet("run", "--stream", "stream", *analyses(["degree", "components"]), "--out", "out")
    freshet("verify", "out")
    log = freshet.folder / "out/events.jsonl"
    start, *rest = log.read_text().splitlines(keepends=True)
    log.write_text(json.dumps({**json.loads(start), "drop_isolated": True}) + "\n" + "".join(rest))
    report = freshet("verify", "out", status=1)
    assert all(f"{subject}" in report.stdout + report.stderr
               for subject in ("degree", "components", "vertices"))


def test_a_window_drops_them_unless_told_to_keep_them(freshet, ranks):
    freshet.write("stream", "".join(flows(6000)))
    plain, dropped, kept = (freshet.events("--stream", "stream", *options, ranks=ranks)[-1]["vertices"]
                            for options in (FLOWS, DROP, (*FLOWS, "--keep-isolated")))
    assert plain == dropped < kept


def test_a_name_that_was_reclaimed_is_not_called_misspelt(freshet):
    freshet.write("stream", "+ early bird 1 0\n" + "".join(flows(30_000)))
    told = notices(freshet.events("--stream", "stream", *DROP, "-a", "reach:to=early,every=1h",
                                  "-a", "bfs:source=never", ranks=2))
    (notice,) = [each for each in told if "never a vertex" in each]
    assert "'never' was" in notice


@pytest.mark.skipif(bool(os.environ.get("FRESHET_SANITIZE")), reason="sanitizers keep freed memory")
@pytest.mark.parametrize("line, options", [
    (lambda n: f"+ host-{n} {n + 1} 1 {n}\n", ("--drop-isolated", *analyses(TRACKERS), "--brief")),
    (lambda n: f"+ {n % 5} {n % 7} 1 {n * 1e-6:.6f}\n", ()),
    (lambda n: f"{'+-'[n % 3 == 0]} {n % 5} {n % 7} 1 {n * 1e-6:.6f}\n", ()),
], ids=["new names", "refreshed edges", "edges that flap"])
def test_memory_is_flat(freshet, line, options):
    freshet.write("stream", "".join(map(line, range(1_500_000))))
    run = ("--stream", "stream", *FLOWS, "--sync", *options)
    short, long = (freshet.events(*run, "--limit", limit)[-1]["peak_bytes"] for limit in (300_000, 1_500_000))
    assert long < 1.25 * short
