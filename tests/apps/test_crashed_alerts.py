"""With --checkpoint, the alerts of all lives of a run are those of a run that never stopped."""

import json
import os
import random
import threading
import time

import pytest
from feeds import FLOWS, flows, free_port
from receivers import Webhook, first_of_each, ids, lines_in, wait_until
from replay import COLUMNS, Graph, of_kind, payments, text
from served import Served
from test_journal import trickle
from test_report import report

SAVED = ("--checkpoint", "saved", "--resume")
OUTPUTS = ("--out", "out", "--alerts", "file")
SEEDS = range(int(os.environ.get("FRESHET_KILLS", 2)))


def news(events):
    return [alert for alert in of_kind(events, "alert") if not alert["initial"]]


def assert_in_order(alerts):
    for label in {alert["analysis"] for alert in alerts}:
        positions = [alert["position"] for alert in alerts if alert["analysis"] == label]
        assert positions == sorted(positions)


def kill_some(job, draw):
    job.kill(draw.choice((None, [draw.choice(job.pids())])))


@pytest.mark.parametrize("source", ["feed", "file"])
@pytest.mark.parametrize("seed", SEEDS)
def test_kills_at_random_moments(freshet, tmp_path, seed, source):
    draw, lines, hook = random.Random(seed), flows(40_000, seed), Webhook()
    freshet.write("past", "".join(lines[:2000]))
    freshet.write("whole", "".join(lines))
    options = (*FLOWS, "--directed", "--brief", "-a", "reach:to=1,paths=true", "-a", "cycles:every=1h", "-a",
               "degree:above=2,weighted=true,every=0.3", "-a", "reach:from=2,ordered=true,as=ordered")
    expected = news(freshet.events("--stream", "whole", *options, "--alerts", "unbroken"))

    printed = []
    for life in range(4):
        port = free_port()
        streams = {"feed": ("past", "--stream", f"tcp://127.0.0.1:{port}"),
                   "file": ("whole", "--rate", 25_000 if life < 3 else 1e9)}[source]
        job = freshet.start("--stream", *streams, *options, *SAVED, *OUTPUTS, "--alerts", hook.address,
                            "--limit",
                            len(lines), "--checkpoint-every", draw.choice((0, 0.1, 600, 600)), "--batch",
                            draw.choice((100, 10_000)), ranks=draw.randint(1, 4))
        position = job.wait_for("start")["position"]
        rest = lines[max(position, 2000):len(lines) - (life < 3)] if source == "feed" else []
        sender = threading.Thread(target=trickle, args=(port, rest))
        sender.start()
        if life < 3:
            time.sleep(draw.uniform(0, 0.45))
            kill_some(job, draw)
        else:
            job.wait_for("summary")
            job.finish()
        sender.join()
        printed += news(job.seen)
    kept, sent = news(lines_in(tmp_path / "out/events.jsonl")), lines_in(tmp_path / "file")
    assert sorted(ids(kept)) == sorted(ids(expected)) and len(expected) > 5000
    assert sorted(ids(sent)) == sorted(ids(lines_in(tmp_path / "unbroken")))
    assert_in_order(kept)
    assert first_of_each(hook.alerts) == ids(sent)
    assert set(ids(printed)) <= set(ids(expected))  # mpirun may lose what a rank had printed
    if source == "file":
        freshet("verify", "out")


def test_those_that_a_tracker_owed_are_those_of_a_serial_replay(freshet, ranks, tmp_path):
    changes, graph, expected, before = payments(500, drift=0.05), Graph(window=30), [], set()
    for position, change in enumerate(changes, 1):
        graph.apply(*change)
        now = graph.reach(["0"], False, False) - {"0"}
        expected += [(position, vertex, vertex in now) for vertex in now ^ before]
        before = now
    run = ("--stream", "-", *COLUMNS, "--directed", "--window", 30, "--max-time-jump", 1e9, *SAVED, *OUTPUTS)
    served = Served(freshet, *run, "-a", "reach:to=0,every=1h", ranks=2)
    served.job.send(text(changes))
    served.status_when(lambda status: status["position"] == len(changes))
    served.job.kill()
    assert not news(served.job.seen)

    events = freshet.events(*run, "-a", "degree:above=0", input="",
                            ranks=ranks)  # and no longer has the analysis
    sent = lines_in(tmp_path / "file")
    assert sorted((alert["position"], alert["vertex"], alert["reaches"])
                  for alert in sent) == sorted(expected)
    assert events[0]["position"] == len(changes) and events[1:len(news(events)) + 1] == news(events)
    assert [alert for alert in news(events) if alert["vertex"] != "0"] == sent and len(sent) > 50
    assert not news(freshet.events(*run, input="")) and lines_in(tmp_path / "file") == sent


def test_an_added_analysis_owes_from_its_start_and_a_removed_one_nothing(freshet, ranks, tmp_path):
    run = ("--stream", "-", "--directed", *SAVED, *OUTPUTS, "--http-token-file",
           freshet.write("token", "sesame"))
    served = Served(freshet, *run, ranks=2)
    served.feed("a db\n", 1)
    for label in ("kept", "removed"):
        assert served.fetch("/analyses", "POST", f"reach:to=db,every=1h,as={label}", "sesame")[0] == 201
    assert served.fetch("/analyses/removed", "DELETE", token="sesame")[0] == 200
    served.job.send("b a\nc b\n")
    served.status_when(lambda status: status["position"] == 3)
    served.job.kill()
    printed = freshet("run", *run, "--http", 0, input="d c\n", ranks=ranks).stdout
    assert [(alert["analysis"], alert["vertex"]) for alert in lines_in(tmp_path / "file")] == [
        ("kept", vertex) for vertex in "bcd"]
    assert "kept at position 2: b has a path, by a" in printed


def test_a_checkpoint_waits_for_the_alerts_up_to_its_position(freshet, tmp_path):
    run = ("--stream", "-", "--directed", *SAVED, *OUTPUTS, "-a", "reach:to=db,every=1h", "--no-journal")
    job = freshet.start(*run, "--checkpoint-every", 0.05, ranks=2)
    job.send("a db\nb a\n")
    job.wait_for("checkpoint", position=2)
    job.kill()
    freshet("run", *run, input="")
    assert [alert["vertex"] for alert in lines_in(tmp_path / "file")] == ["a", "b"]


def test_lines_that_are_sent_again_without_a_journal_give_a_file_no_repeats(freshet, tmp_path):
    run = ("--stream", "-", "--directed", *SAVED, *OUTPUTS, "-a", "reach:to=db", "--no-journal")
    job = freshet.start(*run)
    job.send("a db\nb a\n")
    wait_until(lambda: len(lines_in(tmp_path / "file")) == 2)
    job.kill()
    events = freshet.events(*run, input="a db\nc a\n", ranks=2)
    assert [alert["vertex"] for alert in lines_in(tmp_path / "file")] == ["a", "b", "c"]
    assert events[0]["position"] == 0 and {alert["vertex"] for alert in news(events)} == {"a", "c", "db"}


@pytest.mark.parametrize("cut", [0, 10, 250])
def test_a_kill_between_two_writes_loses_and_repeats_nothing(freshet, tmp_path, cut):
    """The spool has a batch, of which the files lack these bytes, and no cursor has moved."""
    run = ("--stream", "-", "--directed", *SAVED, *OUTPUTS, "-a", "reach:to=db")
    served = Served(freshet, *run)
    served.job.send("b a\nc a\nd a\na db\n")
    served.status_when(lambda status: status["destinations"][0]["sent"] == 4)
    served.job.kill()
    whole = (tmp_path / "file").read_text()
    for name, slack in (("saved/freshet-alerts.0", 0), ("out/events.jsonl", cut), ("file", cut)):
        data = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(data[:data.index(b"\n", data.rindex(b'"id":')) + 1 - slack])
    freshet("run", *run, input="")
    assert (tmp_path / "file").read_text() == whole
    assert sorted(alert["vertex"] for alert in news(lines_in(tmp_path / "out/events.jsonl"))) == [*"abcd",
                                                                                                  "db"]


def test_another_file_is_refused_and_gives_no_alert(freshet, ranks, tmp_path):
    run = ("--directed", *SAVED, *OUTPUTS, "-a", "reach:to=db", "-a", "degree:above=0,side=out,every=1h")
    job = freshet.start("--stream", freshet.write("stream", "".join(f"{n} db\n" for n in range(999))), *run,
                        "--rate", 100)
    job.wait_for("alert", vertex="20")
    job.kill()
    before = {path: path.read_bytes() for path in tmp_path.glob("*/*") if path.suffix != ".lock"}
    other = freshet.write("other", "".join(f"x{n} db\n" for n in range(999)))
    assert "another stream" in freshet.error("run", "--stream", other, *run, ranks=ranks)
    assert before == {path: path.read_bytes() for path in before}
    freshet("run", "--stream", "stream", *run, ranks=ranks)
    assert len(set(ids(lines_in(tmp_path / "file")))) == len(lines_in(tmp_path / "file")) == 2 * 999
    assert "not covered" not in freshet("verify", "out").stdout.lower()
    listed = [analysis["alerts"] for analysis in report(freshet, "out").runs[0]["analyses"]]
    assert [len(alerts) for alerts in listed] == [999, 999]


def test_recent_alerts_outlast_a_restart(freshet, ranks):
    run = ("--graph", freshet.write("graph", "a db\n"), "--stream", "-", "--directed", *SAVED, "-a",
           "reach:to=db",
           "-a", "reach:to=b,every=1h,paths=true,as=late")
    served = Served(freshet, *run)
    served.job.send("b a\nc b\n")
    wait_until(lambda: served.get("/alerts")["newest"] == 4)
    before = served.get("/alerts")
    served.job.kill()
    served = Served(freshet, *run, ranks=ranks)
    served.feed("", 2)
    after = served.get("/alerts")
    assert after["run"] == before["run"] and after["alerts"][:4] == before["alerts"]
    assert [(alert["number"], alert["path"]) for alert in after["alerts"][4:]] == [(5, ["b"]),
                                                                                   (6, ["c", "b"])]
    served.job.send("d a\n")
    wait_until(lambda: served.get("/alerts?after=6")["alerts"])
    assert json.loads(served.fetch("/alerts?after=6")[1])["alerts"][0]["vertex"] == "d"


def test_a_resume_prints_what_a_reader_that_had_gone_has_missed(freshet, tmp_path):
    run = ("--stream", "-", "--directed", *SAVED, *OUTPUTS, "-a", "reach:to=db")
    process = freshet.spawn("run", *run)
    process.stdin.write("a db\n")
    process.stdin.flush()
    while "a has a path" not in process.stdout.readline():
        pass
    process.stdout.close()
    process.stdin.write("b a\n")
    process.stdin.flush()
    assert process.wait(60) == 1
    assert [alert["vertex"] for alert in news(freshet.events(*run, input=""))][-1:] == ["b"]
    assert sorted(alert["vertex"] for alert in news(lines_in(tmp_path / "out/events.jsonl"))) == ["a", "b",
                                                                                                  "db"]


def test_net_differences_of_a_file_do_not_come_again(freshet, tmp_path):
    run = ("--stream", freshet.write("stream", "".join(f"{n} db\n" for n in range(999))), "--directed",
           *SAVED,
           *OUTPUTS, "-a", "reach:to=db,exact=false")
    job = freshet.start(*run, "--rate", 100)
    job.wait_for("alert", vertex="20")
    job.kill()
    freshet("run", *run)
    assert sorted(int(alert["vertex"]) for alert in lines_in(tmp_path / "file")) == list(range(999))
