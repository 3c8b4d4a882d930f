"""`bursts` gives the incidents of a serial replay, however the run is cut up, stopped or killed."""

import csv
import json
import os
import random
import threading
import time

import pytest
from attacks import HALF_LIFE, PLANTED, WINDOW, incidents, traffic
from feeds import free_port, notices
from receivers import ids, lines_in
from replay import COLUMNS, START, of_kind, text
from served import Served
from test_crashed_alerts import SAVED, kill_some, news
from test_journal import trickle

RUN = (*COLUMNS, *WINDOW, "--max-time-jump", 1e9)


def check(alerts, expected):
    alerts = sorted(alerts,
                    key=lambda alert: [alert[key] for key in ("position", "vertex", "side", "bursting")])
    assert [(alert["position"], alert["vertex"], alert["side"], alert["bursting"])
            for alert in alerts] == [each[:4] for each in expected]
    for alert, (_, _, _, starts, score, *rest) in zip(alerts, expected):
        assert alert["score"] == pytest.approx(score, rel=1e-9)
        if not starts:
            changes, peers = rest
            assert alert["changes"] == changes and set(alert["peers"]) <= set(peers)
            if len(peers) <= 32:
                assert [peers[peer] for peer in alert["peers"]] == sorted(peers.values())[::-1][:5]


@pytest.mark.parametrize("ranks, batch, more", [(1, 10_000, ()), (2, 7, ("--directed", "--writers", 2)),
                                                (3, 1000, ("--keep-isolated",)), (4, 1, ("--brief",))])
def test_planted_bursts(freshet, tmp_path, ranks, batch, more):
    changes = traffic(ranks)
    events = freshet.events("--stream", freshet.write("flows", text(changes)), *RUN, *more, "--batch", batch,
                            "-a", "bursts", "--out", "out", "--alerts", "sent", ranks=ranks)
    alerts = of_kind(events, "alert")
    check(alerts, incidents(changes))
    assert {(alert["vertex"], alert["side"]) for alert in alerts} == PLANTED and len(set(ids(alerts))) == 6
    assert lines_in(tmp_path / "sent") == alerts
    rows = list(csv.DictReader((tmp_path / "out/bursts.csv").open()))
    ends = sorted((alert for alert in alerts if not alert["bursting"]), key=lambda alert: -alert["score"])
    assert [(row["vertex"], int(row["changes"]), row["peer"]) for row in rows] == [
        (alert["vertex"], alert["changes"], alert["peers"][0]) for alert in ends]
    assert "6 alerts are right" in freshet("verify", "out").stdout


def test_the_scale_of_time_follows_the_window_or_a_key(freshet):
    changes = traffic()
    slow = [(*change[:4], START + 60 * (change[4] - START)) for change in changes]
    events = freshet.events("--stream", freshet.write("slow", text(slow)), *COLUMNS, "--window", "1h", "-a",
                            "bursts")
    check(of_kind(events, "alert"), incidents(changes))
    events = freshet.events("--stream", freshet.write("flows", text(changes)), *COLUMNS, "-a",
                            f"bursts:half_life={HALF_LIFE},ignore=10.9.0.0/16", "--out", "out")
    check(of_kind(events, "alert"), incidents(changes, window=None, ignored=["10.9.9.9"]))
    assert "4 alerts are right" in freshet("verify", "out").stdout


def test_a_sparse_stream_takes_a_lower_floor(freshet):
    lines = [f"+ a b 1 {START + 86400 * day}\n" for day in range(30)]
    lines += [f"+ payer{n} mule 1 {START + 86400 * 30 + 600 * n}\n" for n in range(40)]
    events = freshet.events("--stream", freshet.write("paid", "".join(lines)), *COLUMNS, "--window", "7d",
                            "-a",
                            "bursts", "-a", "bursts:least=20,as=small", "--out", "out")
    assert [(alert["analysis"], alert["vertex"]) for alert in of_kind(events, "alert")] == [("small", "mule")]
    assert "1 alerts are right" in freshet("verify", "out").stdout


def test_the_shortest_command_sorts_the_log_and_leaves_out_a_wild_time(freshet):
    lines = [f"{u},{v},{START + 60 * (time - START)}\n" for op, u, v, _, time in traffic() if op == "+"]
    random.Random(1).shuffle(lines)
    freshet.write("flows.csv", "".join(["src,dst,time\n", *lines, "a,b,5\n"]))
    events = freshet.events("--stream", "flows.csv", "-a", "bursts")
    assert {(alert["vertex"], alert["side"]) for alert in of_kind(events, "alert")} == PLANTED
    assert events[-1]["bad_lines"] == 1
    assert "bursts goes by the lines' times" in freshet.error(
        "run", "--stream", freshet.write("edges.csv", "src,dst\na,b\n"), "-a", "bursts")
    assert "half_life must be above 0" in freshet.error("run", "--stream", "flows.csv", "-a",
                                                        "bursts:half_life=0", status=2)


def test_what_lasts_becomes_usual_and_a_silence_does_not_undo_that(freshet):
    def second(time, count):
        return [("+", "a", "b", 1, START + time)] + [("+", "new", "server", 1, START + time)] * count

    changes = [line for time in range(0, 2600, 2) for line in second(time, 40 * (time >= 300))]
    changes += [line for time in range(10**6, 10**6 + 100, 2) for line in second(time, 40)]
    events = freshet.events("--stream", freshet.write("flows", text(changes)), *RUN, "-a", "bursts")
    start, end = of_kind(events, "alert")
    assert start["since"] < START + 350 and end["until"] < START + 300 + 152 * HALF_LIFE
    check([start, end], incidents(changes))


def test_a_victim_gets_its_own_incident_only_for_a_second_attack(freshet):
    calm = [("+", f"c{n % 7}", "victim", 1, START + n) for n in range(200)]
    flood = [("+", "attacker", "victim", 1, START + 100 + n // 100) for n in range(900)]
    crowd = [("+", f"bot{n}", "victim", 1, START + 105 + n // 100) for n in range(900)]
    for more, expected in (([], {"attacker"}), (crowd, {"attacker", "victim"})):
        changes = sorted(calm + flood + more, key=lambda change: change[4])
        alerts = of_kind(freshet.events("--stream", freshet.write("flows", text(changes)), *RUN, "-a",
                                        "bursts",
                                        "--out", "out"), "alert")
        assert {alert["vertex"] for alert in alerts} == expected
        check(alerts, incidents(changes))
        freshet("verify", "out")


def test_a_resume_within_incidents_on_other_ranks(freshet, tmp_path):
    changes = traffic()
    expected = incidents(changes)
    run = ("--stream", freshet.write("flows", text(changes)), *RUN, "-a", "bursts", *SAVED, "--out", "out")
    for ranks, limit in ((2, expected[0][0] - 50), (3, expected[3][0] + 100), (1, len(changes))):
        events = freshet.events(*run, "--limit", limit, "--alerts", "sent", ranks=ranks)
        freshet("verify", "out")
    assert {(alert["vertex"], alert["side"]) for alert in of_kind(events, "alert")
            if alert["initial"]} == PLANTED - {("10.9.9.9", "out")}
    check(lines_in(tmp_path / "sent"), expected)
    assert len(freshet.rows("out/bursts.csv")) == 3

    events = freshet.events(*run[:-6], "bursts:half_life=5", *run[-5:])
    afresh = "bursts: its half_life is not the checkpoint's, so it learns afresh what is usual"
    assert afresh in notices(events)
    assert "Not checked: bursts" in freshet("verify", "out").stdout


@pytest.mark.parametrize("source", ["feed", "file"])
@pytest.mark.parametrize("seed", range(int(os.environ.get("FRESHET_KILLS", 2))))
def test_kills_at_random_moments(freshet, tmp_path, seed, source):
    """Also for `features`. There are enough names for the vertices to be reclaimed."""
    draw = random.Random(seed)
    changes = [(op, *(f"{life}-{name}" for name in (u, v)), weight, time + 900 * life)
               for life in range(5) for op, u, v, weight, time in traffic(seed + life)]
    lines = text(changes).splitlines(keepends=True)
    options = (*RUN, "--directed", "--brief", "-a", draw.choice(("bursts", "bursts:every=1h")), "-a",
               draw.choice(("features", "features:every=0.2")))
    whole = freshet.write("whole", "".join(lines))
    expected = news(freshet.events("--stream", whole, *options, "--out", "unbroken"))
    for life in range(4):
        port = free_port()
        stream = {"feed": (f"tcp://127.0.0.1:{port}",),
                  "file": (whole, "--rate", 25_000 if life < 3 else 1e9)}
        job = freshet.start("--stream", *stream[source], *options, *SAVED, "--out", "out", "--alerts", "sent",
                            "--limit", len(lines), "--checkpoint-every", draw.choice((0, 0.1, 600)),
                            "--batch",
                            draw.choice((100, 10_000)), ranks=draw.randint(1, 4))
        position = job.wait_for("start")["position"]
        rest = lines[position:len(lines) - (life < 3)] if source == "feed" else []
        sender = threading.Thread(target=trickle, args=(port, rest))
        sender.start()
        if life < 3:
            time.sleep(draw.uniform(0, 0.4))
            kill_some(job, draw)
        else:
            job.wait_for("summary")
            job.finish()
        sender.join()

    def said(alerts):
        return [{**alert, "latency": 0} for alert in alerts]

    assert said(lines_in(tmp_path / "sent")) == said(expected) and len(expected) >= 30
    for name in ("features.csv", "bursts.csv"):
        assert (tmp_path / "out" / name).read_text() == (tmp_path / "unbroken" / name).read_text()
    if source == "file":
        assert "rows of features are right" in freshet("verify", "out").stdout


def test_one_that_is_added_learns_from_there_also_after_a_kill(freshet, ranks, tmp_path):
    changes = traffic()
    run = ("--stream", "-", *RUN, *SAVED, "--alerts", "sent", "--http-token-file",
           freshet.write("token", "key"))
    served = Served(freshet, *run, ranks=ranks)
    served.feed(text(changes[:400]), 400)
    assert served.fetch("/analyses", "POST", "bursts", "key")[0] == 201
    served.feed(text(changes[400:2000]), 2000)
    (going,) = served.get("/top/bursts")["top"]
    assert going["bursting"] == 1 and served.get("/vertex/bursts?name=10.9.9.9").items() >= going.items()
    served.job.kill()
    freshet.events(*run, "--http", 0, input=text(changes[2000:]))
    check(lines_in(tmp_path / "sent"), incidents(
        [("-", "no", "edge", 1, max(each[4] for each in changes[:400]))] * 400 + changes[400:]))


def test_one_that_is_removed_and_added_again_has_no_past(freshet):
    changes = traffic(seconds=310)
    run = ("--stream", "-", *RUN, *SAVED, "--http-token-file", freshet.write("token", "key"), "-a", "bursts")
    freshet.events(*run, "--http", 0, input=text(changes))
    served = Served(freshet, *run)
    assert served.job.wait_for("result")["open"] == 1
    assert served.fetch("/analyses/bursts", "DELETE", token="key")[0] == 200
    assert served.fetch("/analyses", "POST", "bursts", "key")[0] == 201
    served.job.process.terminate()
    served.job.finish(3)
    assert of_kind(freshet.events(*run, "--http", 0, input=""), "result")[0]["open"] == 0


def test_a_damaged_memory_is_refused(freshet, tmp_path):
    run = ("run", "--stream", freshet.write("flows", text(traffic(seconds=20))), *RUN, "-a", "bursts", *SAVED)
    freshet(*run)
    memory = max((tmp_path / "saved").glob("freshet-checkpoint.*.1"))
    memory.write_bytes(memory.read_bytes()[:-9])
    assert f"{memory.name} is damaged" in freshet.error(*run)


@pytest.mark.parametrize("field, value",
                         [("score", 7.0), ("changes", 7), ("peers", ["6", "3"]), ("side", "in"),
                                          (None, None)])
def test_verify_finds_a_wrong_alert(freshet, tmp_path, field, value):
    events = freshet.events("--stream", freshet.write("flows", text(traffic(seconds=400))), *RUN, "-a",
                            "bursts",
                            "--out", "out")
    end = of_kind(events, "alert")[1]
    end.update({field: value}) if field else events.remove(end)
    freshet.write("out/events.jsonl", "".join(json.dumps(event) + "\n" for event in events))
    assert "WRONG: the alerts of bursts" in freshet("verify", "out", status=1).stdout


def test_memory_is_flat_on_ever_new_names(freshet):
    def saved_bytes(count):
        freshet.write("flows", "".join(f"+ a{n} b{n} 1 {START + n // 100}\n" for n in range(count)))
        events = freshet.events("--stream", "flows", *RUN, "-a", "bursts", "--checkpoint", f"saved{count}")
        return of_kind(events, "checkpoint")[-1]["bytes"]

    assert saved_bytes(300_000) < 1.5 * saved_bytes(30_000)
