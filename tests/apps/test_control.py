"""Analyses are added and removed by HTTP while a run goes on, and its alerts can be asked for."""

import json

import pytest
from feeds import FLOWS, flows, notices, path
from served import Served

TOKEN = "s3cret-Token"


class Controlled(Served):
    def __init__(self, freshet, *arguments, **options):
        freshet.write("token", f"\ufeff{TOKEN}\r\n")
        super().__init__(freshet, *arguments, "--http-token-file", "token", **options)

    def add(self, text, status=201):
        got, body = self.fetch("/analyses", "POST", text.encode(), TOKEN)
        assert got == status, body
        return json.loads(body)

    def remove(self, label, status=200):
        got, body = self.fetch(f"/analyses/{label}", "DELETE", token=TOKEN)
        assert got == status, body


def test_first_tracker_comes_and_goes(freshet, ranks):
    served = Controlled(freshet, "--stream", "-", "--directed", "--out", "out", ranks=ranks)
    served.feed(path(0, 3), 3)
    for target, end in ((3, 5), (5, 7)):
        assert served.add(f"reach:to={target}\n") == {"analysis": "reach", "position": target}
        assert served.job.wait_for("alert", vertex="0")["initial"]
        served.feed(path(target, end), end)
        assert served.job.wait_for("result", first=end)["mode"] == "track"
        assert len(served.get("/top/reach")["top"]) == target + 1
        served.remove("reach")
        assert served.get("/status")["analyses"] == {}
        served.get("/top/reach", 404)
        served.remove("reach", 404)
    served.add("components")
    served.job.process.stdin.close()
    served.job.wait_for("summary", failed_analyses=0)
    assert TOKEN not in served.job.finish() + (freshet.folder / "out/events.jsonl").read_text()
    assert len(freshet.rows("out/components.csv")) == 8 and not (freshet.folder / "out/reach.csv").exists()


def test_what_is_added_amid_changes_is_right(freshet, ranks):
    freshet.write("stream", "".join(flows(40_000)))
    served = Controlled(freshet, "--stream", "stream", *FLOWS, "--drop-isolated", "--rate", 10_000,
                        "-a", "communities:every=200ms", "-a", "katz", "--out", "out", ranks=ranks)
    for text in ("reach:to=1", "pagerank", "subgraph:community=1", "degree"):
        served.add(text)
    served.job.wait_for("result", analysis="pagerank", round=1)
    served.remove("katz")
    served.remove("pagerank")
    served.add("triangles:as=pagerank")
    served.job.wait_for("summary", changes=40_000, failed_analyses=0)
    served.job.finish()
    assert "5 of " in freshet("verify", "out").stdout
    freshet("report", "out")


def test_a_long_round_is_cut_short_and_a_follower_needs_no_change(freshet):
    served = Controlled(freshet, "--graph", "rmat:scale=15", "--stream", "-", "-a", "betweenness",
                        "-a", "communities", ranks=2)
    served.remove("betweenness")
    served.job.wait_for("result", analysis="communities")
    served.add("kcore:community=0")
    served.job.wait_for("result", analysis="kcore")
    served.job.process.stdin.close()
    served.job.finish()


def test_refusals_leave_the_run_as_it_was(freshet, ranks):
    (freshet.folder / "out").mkdir()
    freshet.write("out/mine.csv", "not Freshet's")
    served = Controlled(freshet, "--stream", "-", "-a", "degree", "--out", "out", ranks=ranks)
    for text, reason in (("", "no analysis"), ("nonsense", "no analysis"), ("degree", "as=LABEL"),
                         ("bfs", "source"), ("reach:to=@token", "file"), ("kcore:vertices=token", "file"),
                         ("kcore:community=a", "communities"), ("kcore:as=../x", "not a label"),
                         ("kcore:as=mine", "in the way"), ("x" * 20_000, "bytes")):
        assert reason in served.add(text, 400)["error"]
    for token in (None, "wrong", TOKEN[:-1], TOKEN + TOKEN):
        assert served.fetch("/analyses", "POST", b"kcore", token)[0] == 401
        assert served.fetch("/analyses/degree", "DELETE", token=token)[0] == 401
    assert served.fetch("/status", "POST", b"", TOKEN)[0] == 405
    assert list(served.feed("a b\n", 1)["analyses"]) == ["degree"]


def test_needs_a_token_file(freshet):
    served = Served(freshet, "--stream", "-", "-a", "degree")
    assert served.fetch("/analyses", "POST", b"kcore", TOKEN)[0] == 405
    assert served.fetch("/analyses/degree", "DELETE", token=TOKEN)[0] == 405
    run = ("run", "--stream", "-", "--http-token-file", "token")
    assert "needs --http" in freshet.error(*run, status=2)
    for text, reason in ((" \n", "empty"), (f"{TOKEN}\nmore\n", "one line")):
        freshet.write("token", text)
        message = freshet.error(*run, "--http", 0)
        assert reason in message and TOKEN not in message


def test_a_resume_brings_back_those_that_were_added(freshet, ranks):
    run = ("--stream", "-", "--checkpoint", "saved", "--resume")
    served = Controlled(freshet, *run, "-a", "communities", ranks=2)
    for text in ("reach:to=2", "kcore", "degree", "triangles", "subgraph:community=0"):
        served.add(text)
    served.remove("kcore")
    served.feed(path(0, 3), 3)
    served.job.kill()
    events = freshet.events(*run, "-a", "degree", "-a", "katz:as=triangles", input="", ranks=ranks)
    assert events[0]["analyze"] == ["degree", "reach:to=2", "triangles"]
    assert sum(event["event"] == "alert" for event in events) == 4
    assert [notice.split()[0] for notice in notices(events)] == ["triangles", "subgraph:community=0"]
    events = freshet.events(*run, "-a", "communities", input="", ranks=ranks)
    assert sorted(events[0]["labels"]) == ["communities", "reach", "subgraph", "triangles"]


def test_a_follower_that_waits_can_be_removed(freshet, ranks):
    served = Controlled(freshet, "--stream", "-", "-a", "communities:every=1h", "-a", "kcore:community=0",
                        ranks=ranks)
    served.job.wait_for("result", analysis="kcore")
    served.job.send(path(0, 3))
    served.status_when(lambda status: status["position"] == 3)
    served.remove("kcore")


def test_recent_alerts(freshet):
    served = Served(freshet, "--stream", "-", "--directed", "--sync", "--batch", 1, "-a", "reach:to=db")

    def listed(query):
        return [(alert["number"], alert["vertex"], alert["reaches"])
                for alert in served.get(f"/alerts{query}")["alerts"]]

    assert listed("") == []
    served.feed("+ db db\n+ a db\n+ b a\n- b a\n", 4)
    assert listed("") == [(1, "db", True), (2, "a", True), (3, "b", True), (4, "b", False)]
    assert listed("?k=1") == listed("?after=3") == listed("?vertex=b&after=3") == [(4, "b", False)]
    assert listed("?after=1&k=1") == listed("?vertex=a") == [(2, "a", True)]
    for query in ("?k=10001", "?after=-1", "?k=x"):
        served.get(f"/alerts{query}", 400)
    served.feed("".join(f"+ {v} db\n" for v in range(10_000)), 10_004)
    answer = served.get("/alerts?after=0")
    assert (answer["oldest"], answer["newest"], len(answer["alerts"])) == (5, 10_004, 100)


@pytest.mark.parametrize("options, status", [((), 400), (("--window", 10), 201), (("--keep-times",), 201)])
def test_a_token_keeps_every_time_only_where_a_window_bounds_them(freshet, options, status):
    served = Controlled(freshet, "--stream", "-", "--columns", "src,dst,time", "--directed", *options)
    served.feed("a b 1\na b 2\n", 2)
    answer = served.add("reach:to=b,ordered=true", status)
    assert status == 201 or "--keep-times" in answer["error"]
    served.add("reach:to=b,paths=true,as=plain")
    assert served.job.wait_for("alert", analysis="plain", vertex="a")["times"] == [2]
