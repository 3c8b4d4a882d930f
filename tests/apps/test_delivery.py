"""--alerts: each alert reaches its destinations, also those that are down or slow."""

import json
import os
import signal
import ssl
import subprocess
import threading
import time

import pytest
from conftest import ENVIRONMENT
from feeds import free_port, notices
from receivers import Syslog, Webhook, first_of_each, ids, lines_in, wait_until
from replay import COLUMNS, of_kind, payments, text
from served import Served

REACH = ("--directed", "-a", "reach:to=db")
SAVED = ("--checkpoint", "saved", "--resume")


def fan(first, last):
    """An alert for each line."""
    return "".join(f"{n} db\n" for n in range(first, last))


def vertices(alerts):
    return [int(alert["vertex"]) for alert in alerts]


def test_every_kind_of_destination_gets_what_changes(freshet, ranks, tmp_path):
    hook, syslog = Webhook(), Syslog(tmp_path / "log")
    graph = freshet.write("graph", "old db 100\n")
    stream = freshet.write("stream",
                           "a db 1709282400\nb a 1709282400.25\nx y 1709283000\ny db 1709283001.000001\n")
    printed = freshet("run", "--graph", graph, "--graph-columns", "src,dst,time", "--stream", stream,
                      "--columns",
                      "src,dst,time", "--window", 60, "--max-time-jump", "1e10", *REACH, "--out", "out",
                      *(f"--alerts={each}" for each in ("out/alerts", "-", hook.address, "syslog:log")),
                      ranks=ranks)
    alerts = lines_in(tmp_path / "out/alerts")
    assert sorted((alert["position"], alert["vertex"], alert["reaches"], alert["date"])
                  for alert in alerts) == [
        (1, "a", True, "2024-03-01T08:40:00Z"), (1, "old", False, "2024-03-01T08:40:00Z"),
        (2, "b", True, "2024-03-01T08:40:00.250Z"),
        (3, "a", False, "2024-03-01T08:50:00Z"), (3, "b", False, "2024-03-01T08:50:00Z"),
        (4, "x", True, "2024-03-01T08:50:01.000001Z"), (4, "y", True, "2024-03-01T08:50:01.000001Z")]
    wait_until(lambda: len(syslog.messages) == len(alerts))
    assert alerts == hook.alerts == syslog.alerts == [json.loads(line)
                                                      for line in printed.stdout.splitlines()]
    assert syslog.messages[0].startswith("<12>") and " freshet[" in syslog.messages[0]
    events = of_kind(lines_in(tmp_path / "out/events.jsonl"), "alert")
    assert alerts == [alert for alert in events if not alert["initial"] and alert["vertex"] != "db"]
    assert len(events) == len(alerts) + 4


def test_an_id_is_the_same_in_any_run_and_another_for_any_other_alert(freshet):
    run = ("--stream", freshet.write("stream", text(payments(1500))), *COLUMNS, "--directed", "--window", 20,
           "-a", "reach:to=0", "-a", "reach:to=0,as=twin", "-a", "degree:above=2", "-a", "cycles")
    runs = [of_kind(freshet.events(*run, "--batch", batch, ranks=ranks), "alert")
            for ranks, batch in ((1, 10_000), (3, 7))]
    said = [{alert["id"]: [alert[key] for key in ("analysis", "vertex", "position")] for alert in alerts}
            for alerts in runs]
    assert said[0] == said[1] and len(said[0]) == len(runs[0]) > 1000
    two = freshet.write("two", "db other\nother db\na db\n")
    for_targets = [of_kind(freshet.events("--stream", two, "--directed", "-a", f"reach:to={target}"),
                           "alert")[-1]
                   for target in ("db", "other")]
    assert [(alert["vertex"], alert["date"]) for alert in for_targets] == [("a", None)] * 2
    assert len(set(ids(for_targets))) == 2


def test_a_webhook_that_fails_and_stalls_gets_all_in_order(freshet):
    answers, release = [503, None, 429, 200, "stall", 500], threading.Event()

    def answer(alerts):
        status = answers.pop(0) if answers else 413 if len(alerts) > 50 else 200
        return release.wait(60) and None if status == "stall" else status

    hook = Webhook(answer)
    events = freshet.events("--stream", freshet.write("stream", fan(0, 2000)), *REACH, "--alerts",
                            hook.address)
    release.set()
    assert vertices(hook.alerts) == list(range(2000)) and not answers
    assert [notice for notice in notices(events) if hook.address in notice] == [
        f"{hook.address} is down: it answers with HTTP status 503; its alerts wait on disk, and are sent as "
        "soon as it takes them"]


def test_an_outage_shows_and_no_secret_does(freshet, tmp_path):
    port = free_port()
    name = f"http://127.0.0.1:{port}"
    served = Served(freshet, "--stream", "-", *REACH, *SAVED, "--out", "out", "--alerts",
                    f"http://ann:sesame@127.0.0.1:{port}/hooks/sesame?token=sesame")
    served.feed(fan(0, 5), 5)
    (down,) = served.status_when(lambda status: status["destinations"][0]["failures"] > 1)["destinations"]
    assert (down["destination"], down["state"], down["waiting"], down["sent"]) == (name, "down", 5, 0)
    metrics = served.fetch("/metrics")[1]
    assert f'freshet_destination_up{{destination="{name}"}} 0' in metrics
    assert f'freshet_alerts_waiting{{destination="{name}"}} 5' in metrics
    hook = Webhook(port=port)
    (up,) = served.status_when(lambda status: status["destinations"][0]["sent"] == 5)["destinations"]
    assert (up["state"], up["waiting"], up["error"], vertices(hook.alerts)) == ("ok", 0, None, list(range(5)))
    assert hook.requests[0][0] == "/hooks/sesame?token=sesame"
    assert "Basic" in hook.requests[0][1]["Authorization"]
    shown = [metrics, json.dumps(down), served.fetch("/timeline")[1], served.fetch("/news")[1]]
    served.job.process.stdin.close()
    shown.append(served.job.finish())
    freshet("report", "out")
    assert "sesame" not in "".join(shown) and shown[-1].count(name) == 1
    assert not any(b"sesame" in file.read_bytes() for file in tmp_path.glob("*/*"))


@pytest.mark.parametrize("status", [301, 404])
def test_an_answer_that_will_never_succeed_ends_the_run_and_loses_nothing(freshet, ranks, status):
    hook = Webhook(lambda alerts: status)
    run = ("--stream", "-", *REACH, *SAVED, "--no-journal")
    job = freshet.start(*run, "--alerts", f"{hook.address}/sesame", ranks=ranks)
    job.send(fan(0, 3))
    errors = job.finish(status=1)
    assert f"cannot send alerts to {hook.address}: it answers with HTTP status {status}" in errors
    assert "3 alerts have not reached it" in errors and "sesame" not in errors and len(hook.requests) == 1
    hook.answer = lambda alerts: 200
    freshet("run", *run, "--alerts", f"{hook.address}/mended", input=fan(3, 4))
    assert vertices(hook.alerts) == [0, 1, 2, 3]


@pytest.mark.parametrize("when_behind", ["wait", "skip"])
def test_a_full_spool_holds_ingest_and_a_stop_keeps_it(freshet, tmp_path, when_behind):
    hook = Webhook(lambda alerts: 503)
    run = ("--stream", freshet.write("stream", fan(0, 120_000)), *REACH, *SAVED, "--spool-limit", 1,
           "--alerts",
           "file", "--alerts", hook.address)
    served = Served(freshet, *run, "--brief", "--when-behind", when_behind, "--rate", 50_000, "--log-limit",
                    20_000)
    served.status_when(lambda status: status["destinations"][1]["spooled_bytes"] >= 1e6)
    time.sleep(1.5)
    status = served.get("/status")
    assert status["position"] < 60_000 and status["destinations"][1]["spooled_bytes"] < 10e6
    served.status_when(lambda status: status["waits"])
    served.job.process.terminate()
    errors = served.job.finish(status=3)
    assert "the spool of alerts is full" in errors and "which --resume sends" in errors
    if when_behind == "skip":
        return
    hook.answer = lambda alerts: 200
    freshet("run", *run, ranks=2)
    assert vertices(hook.alerts) == vertices(lines_in(tmp_path / "file")) == list(range(120_000))
    assert len(list(tmp_path.glob("saved/freshet-alerts.*"))) == 1
    assert not (tmp_path / "saved/freshet-alerts.0").exists()
    recent = Served(freshet, *run[:2], "--stream", "-", *run[2:]).get("/alerts?after=0&k=1")
    assert (recent["oldest"], recent["newest"], vertices(recent["alerts"])) == (110_002, 120_001, [110_000])


def test_what_waits_for_a_destination_that_is_gone_is_set_aside(freshet, tmp_path):
    job = freshet.start("--stream", "-", *REACH, *SAVED, "--alerts", "syslog:nobody")
    job.send(fan(0, 3))
    assert "syslog:nobody is down" in job.wait_for("notice")["message"]
    job.kill()
    events = freshet.events("--stream", "-", *REACH, *SAVED, input="")
    assert vertices(lines_in(tmp_path / "saved/undelivered.jsonl")) == [0, 1, 2]
    assert "3 alerts may not have reached" in notices(events)[0]


def test_a_file_can_be_rotated_and_a_fifo_waits_for_its_reader(freshet, tmp_path):
    os.mkfifo(tmp_path / "fifo")
    freshet.write("file", "a line of my own")
    served = Served(freshet, "--stream", "-", *REACH, "--alerts", "file", "--alerts", "fifo")
    served.job.send(fan(0, 2))
    served.status_when(lambda status: status["destinations"][0]["sent"] == 2)
    (tmp_path / "file").rename(tmp_path / "file.1")
    served.job.send(fan(2, 4))
    served.job.process.stdin.close()
    assert vertices(map(json.loads, (tmp_path / "fifo").read_text().splitlines())) == [0, 1, 2, 3]
    served.job.finish()
    own, *first = (tmp_path / "file.1").read_text().splitlines()
    assert (own, vertices(map(json.loads, first))) == ("a line of my own", [0, 1])
    assert vertices(lines_in(tmp_path / "file")) == [2, 3]


@pytest.mark.parametrize("words, status, message", [
    (("ftp://ann:sesame@127.0.0.1/",), 2, "--alerts takes a file"),
    (("http://ann:sesame@127.0.0.1:port/",), 2, "an address of --alerts is wrong"),
    (("kafka://ann:sesame@127.0.0.1/alerts",), 2, "--kafka-config"),
    (("file", "http://ann:sesame@127.0.0.1/sesame"), 2, "not expected: http://..."),
    (("localhost:8080/sesame",), 2, "needs http://"),
    (("./stream",), 2, "uses for something else"),
    (("out/events.jsonl", "--out", "out"), 2, "uses for something else"),
    (("file", "--alerts", "./file"), 2, "twice"),
    (("-", "--json"), 2, "both write to standard output"),
    (("file", "--spool-limit", 0), 2, "--spool-limit"),
    (("no/folder",), 1, "cannot write to no/folder"),
    (("/dev/full",), 1, "No space left on device; 3 alerts have not reached it")])
def test_a_wrong_destination_is_one_clear_error(freshet, words, status, message):
    said = freshet.error("run", "--stream", freshet.write("stream", fan(0, 3)), *REACH, "--alerts", *words,
                         status=status)
    assert message in said and "sesame" not in said


def test_a_kill_repeats_only_what_a_webhook_had_not_answered(freshet):
    release = threading.Event()
    hook = Webhook(lambda alerts: release.wait(60) and 200
                   if "2" in [each["vertex"] for each in alerts] else 200)
    run = ("--stream", "-", *REACH, *SAVED, "--alerts", hook.address)
    served = Served(freshet, *run)
    served.job.send(fan(0, 2))
    served.status_when(lambda status: status["destinations"][0]["sent"] == 2)
    answered = len(hook.requests)
    served.job.send(fan(2, 3))
    wait_until(lambda: len(hook.requests) > answered)
    served.job.process.send_signal(signal.SIGKILL)
    served.job.process.wait()
    release.set()
    wait_until(lambda: len(hook.alerts) == 3)
    freshet("run", *run, input=fan(3, 4), ranks=2)
    assert vertices(hook.alerts) == [0, 1, 2, 2, 3] and len(first_of_each(hook.alerts)) == 4


def test_the_spool_of_a_run_without_a_checkpoint_leaves_no_file(freshet, tmp_path):
    (tmp_path / "scratch").mkdir()
    job = freshet.start("--stream", "-", *REACH, "--alerts", "syslog:nobody",
                        env={**ENVIRONMENT, "TMPDIR": str(tmp_path / "scratch")})
    job.send(fan(0, 3))
    job.wait_for("notice")
    job.kill()
    assert not list(tmp_path.glob("scratch/freshet*"))


def test_a_certificate_must_verify(freshet, tmp_path):
    subprocess.run("openssl req -x509 -newkey ed25519 -nodes -keyout key -out certificate -subj /CN=hook "
                   "-addext subjectAltName=IP:127.0.0.1".split(), cwd=tmp_path, check=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(tmp_path / "certificate", tmp_path / "key")
    hook = Webhook(tls=tls)
    run = ("run", "--stream", freshet.write("stream", fan(0, 3)), *REACH, "--alerts", hook.address)
    assert "certificate" in freshet.error(*run) and not hook.alerts
    freshet(*run, env={**ENVIRONMENT, "CURL_CA_BUNDLE": str(tmp_path / "certificate")})
    assert vertices(hook.alerts) == [0, 1, 2]
