"""`freshet report`: what the page is given to draw."""

import json
import os
from html.parser import HTMLParser

import pytest

HOSTILE = ["</script><script>alert(1)</script>", "<!--<script>", "<img/src=x/onerror=alert(1)>", "{{runs}}",
           "a&amp;b'\\", "Zoë\u2028"]
START = {"event": "start", "position": 0, "stream": ["-"], "analyze": ["p"], "labels": ["p"]}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        if self.cdata_elem and self.tags[-1][1].get("id") == "runs":
            self.runs = json.loads(data)


def report(freshet, *folders):
    assert freshet("report", *folders).stdout == f"Wrote {folders[0]}/report.html\n"
    return Page(freshet.folder / folders[0] / "report.html")


def write_events(freshet, folder, events, tail=""):
    (freshet.folder / folder).mkdir()
    freshet.write(f"{folder}/events.jsonl", "".join(json.dumps(event) + "\n" for event in events) + tail)
    return folder


def ingest(time, position, lag=0):
    return {"event": "ingest", "time": time, "position": position, "lag": lag}


def result(number, iterations=3, **fields):
    """Round N takes in ten changes, and runs for half of second N."""
    return {"event": "result", "analysis": "p", "mode": "track", "round": number, "first": 10 * number,
            "last": 10 * number, "final": False, "start": number, "seconds": 0.5, "iterations": iterations,
            **fields}


def count(series):
    return sum(bucket[2] for bucket in series)


def test_runs_side_by_side_in_a_page_that_needs_nothing_else(freshet):
    sources = ("--graph", "rmat:scale=6", "--stream", "rmat:changes=200", "--batch", 10, "--trace")
    freshet("run", *sources, "--sync", "-a", "pagerank", "--out", "a")
    freshet("run", *sources, "-a", "degree", "--out", "b")
    page = report(freshet, "a", "b")
    a, b = page.runs
    assert (a["name"], b["name"], a["summary"]["changes"]) == ("a", "b", 200)
    (pagerank,) = a["analyses"]
    assert (count(a["batches"]), count(pagerank["rounds"])) == (20, 21)
    assert {bucket[3] for bucket in a["batches"] + pagerank["behind"]} == {10}
    highest = max(freshet.rows("a/pagerank.csv"), key=lambda row: float(row[1]))
    assert pagerank["leaders"]["rows"][0] == highest
    assert not any({"src", "href"} & attributes.keys() for _, attributes in page.tags)
    assert "@page" not in (freshet.folder / "a/report.html").read_text()
    assert not (freshet.folder / "b/report.html").exists()


def test_hostile_names_stay_text(freshet):
    stream = freshet.write("stream.txt", "a b\n" + "".join(f"+ {name} a\n" for name in HOSTILE))
    freshet("run", "--stream", stream, "--sync", "-a", "degree", "-a", "reach:to=a", "--out", "<b>",
            "--names", "exact")
    page = report(freshet, "<b>")
    degree, reach = page.runs[0]["analyses"]
    assert {row[0] for row in degree["leaders"]["rows"]} == {"a", "b", *HOSTILE}
    assert {alert["vertex"] for alert in reach["alerts"]} == {"b", *HOSTILE}  # and not the target
    tags = [tag for tag, _ in page.tags]
    assert tags.count("script") == 2 and not {"img", "b"} & set(tags)


def test_long_run_stays_small_and_keeps_its_peaks(freshet):
    rounds = 10_000
    events = [event for i in range(1, rounds + 1)
              for event in (ingest(i, 10 * i, 7 if i == 1234 else 0.1), result(i, 60 if i == 4321 else 3))]
    (run,) = report(freshet, write_events(freshet, "long", [START, *events])).runs
    (analysis,) = run["analyses"]
    assert (freshet.folder / "long/report.html").stat().st_size < 250_000
    assert count(analysis["rounds"]) == count(run["lag"]) == rounds
    assert max(bucket[-1] for bucket in run["lag"]) == 7
    assert max(bucket[-1] for bucket in analysis["rounds"]) == 60
    assert {bucket[-1] for bucket in run["rate"]} == {10}
    assert analysis["jumps"] == [
        {"round": 4321, "time": 4321, "position": 43210, "changes": 10, "iterations": 60, "usual": 3}]


@pytest.mark.parametrize("mode, between, last, jumps", [
    ("track", [], {"final": True}, 1),
    ("live", [], {"final": True}, 0),
    ("track", [{"event": "restart", "analysis": "p"}], {}, 0),
    ("track", [START], {}, 0),
])
def test_a_round_that_starts_afresh_is_no_jump(freshet, mode, between, last, jumps):
    events = [START, *(result(i, mode=mode) for i in range(20)), *between, result(20, 50, mode=mode, **last)]
    assert report(freshet, write_events(freshet, "run", events)).runs[0]["analyses"][0]["jump_count"] == jumps


def test_killed_run_shows_how_far_behind_it_was(freshet):
    events = [START, result(0), result(1), ingest(9, 500)]
    (run,) = report(freshet, write_events(freshet, "killed", events, tail='{"event":"res')).runs
    assert (run["summary"], run["position"], run["end"]) == (None, 500, 9)
    assert run["analyses"][0]["behind"] == [[1, 1, 1, 10], [9, 9, 1, 490]]


def test_resumed_run_follows_on(freshet):
    command = ("run", "--stream", "rmat:scale=6,changes=300", "--batch", 50, "--trace", "--out", "out",
               "--checkpoint", "saved", "--resume")
    freshet(*command, "--limit", 100, "-a", "degree")
    freshet(*command, "-a", "pagerank")
    (run,) = report(freshet, "out").runs
    assert [analysis["label"] for analysis in run["analyses"]] == ["degree", "pagerank"]
    assert (run["start"]["position"], run["position"], count(run["checkpoints"])) == (100, 300, 2)
    ((resumed, *_),) = run["resumes"]
    assert count(bucket for bucket in run["batches"] if bucket[0] > resumed) == 4 == count(run["batches"]) - 2
    assert {bucket[3] for bucket in run["batches"]} == {50}


@pytest.mark.parametrize("events, tail, message", [
    ([], "", "bad/events.jsonl holds no events"),
    ([ingest(1, 1)], "", 'bad/events.jsonl:1: the first event should be "start"'),
    ([START], "torn\n{}\n", "bad/events.jsonl:2: the line is not a JSON object"),
    ([START, ingest("soon", 1)], "", 'bad/events.jsonl:2: "time" cannot be "soon"'),
    ([START, ingest(1, 5), ingest(2, 4)], "", "bad/events.jsonl:3: the position goes back"),
])
def test_bad_events_leave_the_old_report(freshet, events, tail, message):
    freshet.write(f"{write_events(freshet, 'good', [START])}/report.html", "old")
    assert freshet.error("report", "good", write_events(freshet, "bad", events, tail)) == message
    assert (freshet.folder / "good/report.html").read_text() == "old"


def test_a_failure_is_the_last_event_and_a_resume_follows_on(freshet, ranks):
    command = ("run", "--stream", "in", "--on-bad-line", "stop", "--out", "out", "--checkpoint", "saved",
               "--resume")
    freshet.write("in", "a b\nc\n")
    cause = freshet.error(*command, "-a", "degree", ranks=ranks)
    last = (freshet.folder / "out/events.jsonl").read_text().splitlines()[-1]
    assert json.loads(last) == {"event": "abort", "message": cause}
    assert report(freshet, "out").runs[0]["failure"] == cause
    freshet.write("in", "a b\nc d\n")
    freshet(*command, "-a", "degree", ranks=ranks)
    assert report(freshet, "out").runs[0]["failure"] is None
    freshet("verify", "out")


def test_no_run(freshet):
    assert freshet.error("report", "nowhere") == "cannot open nowhere/events.jsonl: No such file or directory"
    assert "DIR is required" in freshet.error("report", status=2)


def alert(vertex, position, reaches=True, initial=False):
    return {"event": "alert", "analysis": "p", "vertex": vertex, "reaches": reaches, "via": None,
            "initial": initial,
            "position": position, "latency": 0}


def test_a_resume_repeats_no_alert_and_loses_none(freshet):
    killed = [START, alert("t", 0, initial=True), result(0), alert("a", 10), alert("b", 10), result(1),
              alert("a", 30, False), alert("c", 30), alert("d", 30), alert("e", 30), result(3)]
    resumed = [{**START, "position": 20}, *(alert(name, 20, initial=True) for name in "tbc"), result(2),
               alert("d", 30), result(3)]
    (analysis,) = report(freshet, write_events(freshet, "run", killed + resumed)).runs[0]["analyses"]
    assert [(each["vertex"], each["position"], each["reaches"], "undone" in each)
            for each in analysis["alerts"]] == [
        ("t", 0, True, False), ("a", 10, True, False), ("b", 10, True, False), ("c", 20, True, False),
        ("a", 20, False, False), ("d", 30, True, False), ("e", 30, True, True)]
    assert (analysis["at_start"]["names"], analysis["at_end"]["names"]) == (["t"], list("bcdt"))


@pytest.mark.skipif(bool(os.environ.get("FRESHET_SANITIZE")), reason="130 MB take too long")
def test_alerts_past_the_limit_are_counted(freshet):
    events = [START, result(0),
              *({**alert("v", position), "via": "x" * 1_000_000} for position in range(130))]
    (analysis,) = report(freshet, write_events(freshet, "run", events)).runs[0]["analyses"]
    assert (analysis["alerts_left_out"], analysis["alerts"][0]["position"], len(analysis["alerts"])) == (3, 3,
                                                                                                         127)


def test_silence_is_a_rate_of_zero(freshet):
    events = [START, ingest(0.5, 100), ingest(10, 200, 0.5),
              {"event": "summary", "changes": 200, "run_seconds": 20}]
    (run,) = report(freshet, write_events(freshet, "run", events)).runs
    assert run["rate"] == [[0, 0.5, 1, 200], [0.5, 9.5, 1, 0], [9.5, 10, 1, 200], [10, 20, 1, 0]]


def test_the_longest_lag_is_of_every_batch(freshet, ranks):
    events = freshet.events("--stream", "rmat:scale=10,changes=50000", "--batch", 100, ranks=ranks)
    reported = max(event["longest_lag"] for event in events if event["event"] == "ingest")
    assert events[-1]["longest_lag"] >= max(reported, events[-1]["longest_batch_seconds"]) > 0


def test_another_analysis_under_the_same_label_has_its_own_set(freshet):
    events = [START, alert("a", 0, initial=True), result(0),
              {"event": "notice", "message": "", "removed": "p"},
              {"event": "notice", "message": "", "added": "p"}, alert("b", 0, initial=True), result(0)]
    (analysis,) = report(freshet, write_events(freshet, "run", events)).runs[0]["analyses"]
    assert [each["reaches"] for each in analysis["alerts"]] == [True, True]
    assert analysis["at_start"]["names"] == analysis["at_end"]["names"] == ["b"]


def test_sizes_of_groups_whose_names_need_quotes(freshet):
    stream = freshet.write("in.csv", 'from,to\n"a\nb","c,d"\n"c,d",e\nf,g\n')
    freshet("run", "--stream", stream, "-a", "components", "--out", "out")
    assert report(freshet, "out").runs[0]["analyses"][0]["sizes"]["classes"] == [{"from": 2, "groups": 2,
                                                                                  "vertices": 5}]
