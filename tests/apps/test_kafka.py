"""kafka:// as a stream and as a destination, against librdkafka's mock broker."""

import os
import random
import time

import pytest
from feeds import path
from receivers import Broker, first_of_each, ids, lines_in
from replay import of_kind
from served import Served

SAVED = ("--checkpoint", "saved", "--resume")
pytestmark = pytest.mark.skipif(os.environ.get("FRESHET_KAFKA") == "0", reason="built without librdkafka")


@pytest.fixture
def broker():
    made = Broker()
    yield made
    made.close()


def stopped(served):
    served.job.process.terminate()
    return served.job.finish(status=3)


def test_reads_all_partitions_in_any_format_of_lines(freshet, broker, ranks):
    topic = broker.create("flows", 3)
    for partition in range(3):
        broker.send("flows", "".join(
            f'{{"ts":{1709282400 + n},"uid":"C{n}",'
            f'"id.orig_h":"10.0.{partition}.{n}","id.resp_h":"10.9.9.9"}}\n'
            for n in range(100)), partition)
    events = freshet.events("--stream", topic, "--limit", 300, "-a", "degree", "--out", "out", ranks=ranks)
    assert events[0]["directed"] and events[-1]["edges"] == 300
    assert ["10.9.9.9", "300", "0"] in freshet.rows("out/degree.csv")
    assert "jsonl" in freshet("inspect", topic, "--limit", 5).stdout


def test_partitions_are_merged_in_the_order_of_production(freshet, broker):
    topic = broker.create("edges", 3)
    for hour in range(9):
        broker.send("edges", "".join(f"{hour}-{n} db {3600 * hour + n}\n" for n in range(50)), 2 - hour % 3)
    events = freshet.events("--stream", topic, "--directed", "--columns", "src,dst,time", "--window", "90m",
                            "--limit", 450, "-a", "reach:to=db")
    gains = [alert["vertex"] for alert in of_kind(events, "alert") if alert["reaches"]]
    assert [name for name in gains if name != "db"] == [f"{hour}-{n}" for hour in range(9) for n in range(50)]


@pytest.mark.parametrize("journal", ["--journal", "--no-journal"])
def test_each_message_is_applied_once_across_kills(freshet, broker, tmp_path, journal):
    draw, topic, alerts = random.Random(1), broker.create("edges", 4), broker.create("alerts", 2)
    for partition in range(4):
        broker.send("edges", "".join(f"{partition}-{n} db {n // 100}\n" for n in range(10_000)), partition)
    run = ("--stream", topic, "--columns", "src,dst,time", "--directed", "--window", "1d", *SAVED, journal,
           "-a",
           "reach:to=db", "--alerts", "file", "--alerts", alerts, "--brief")
    for life in range(3):
        job = freshet.start(*run, "--rate", 30_000, "--checkpoint-every", (0.05, 600)[life % 2],
                            ranks=life + 1)
        if job.wait_for("start")["position"] < 40_000:
            job.wait_for("ingest")
        time.sleep(draw.uniform(0.1, 0.3))
        job.kill()
    summary = freshet.events(*run, "--limit", 40_000, ranks=2)[-1]
    assert (summary["inserted"], summary["repeated"]) == (40_000, 0)
    sent = lines_in(tmp_path / "file")
    assert len({alert["vertex"] for alert in sent}) == 40_000
    assert journal == "--no-journal" or len(sent) == 40_000
    got = first_of_each(broker.alerts("alerts"))  # the mock keeps only its last megabytes
    assert len(got) > 10_000 and got == ids(sent)[-len(got):]


def test_a_limit_and_a_bad_line_leave_the_rest_for_a_resume(freshet, broker, tmp_path):
    topic = broker.create("edges")
    broker.send("edges", "source,target|# note|0,1|1,2\n2,3\r\n3,4\n|4,5|oops|5,6|", 0, "-D", "|")
    run = ("--stream", topic, "--directed", *SAVED)
    for limit in (1, 3):
        assert freshet.events(*run, "--limit", limit)[-1]["edges"] == limit
    assert "line 3" in freshet.error("run", *run, "--on-bad-line", "stop", ranks=2)
    events = freshet.events(*run, "--on-bad-line", "skip", "--limit", 6)
    assert [events[0]["position"], *(events[-1][key] for key in ("edges", "repeated", "bad_lines"))] == [5, 6,
                                                                                                         0, 1]
    assert (tmp_path / "saved/rejected.txt").read_text() == "oops\n"


def test_lines_that_wait_for_others_are_read_again_after_a_kill(freshet, broker):
    topic = broker.create("edges")
    run = ("--stream", topic, "--directed", "--columns", "src,dst,time", "--window", 100, "--max-time-jump",
           50, *SAVED)
    broker.send("edges", "a b 1\nb c 2\nc d 1000\n")
    served = Served(freshet, *run)
    served.status_when(lambda status: status["durable"] == 2)
    served.job.kill()
    broker.send("edges", "".join(f"{n} x 1001\n" for n in range(20)))
    summary = freshet.events(*run, "--limit", 23)[-1]
    assert (summary["edges"], summary["repeated"], summary["bad_lines"]) == (21, 0, 0)


def test_a_broker_that_goes_and_returns_is_waited_for(freshet, broker):
    topic, alerts = broker.create("edges"), broker.create("alerts")
    broker.send("edges", "a db\n")
    served = Served(freshet, "--stream", topic, "--directed", "-a", "reach:to=db", "--alerts", alerts, *SAVED)
    served.status_when(lambda status: status["destinations"][0]["sent"] == 1)
    broker.set_up(False)
    assert "no broker answers" in served.job.wait_for("notice")["message"]
    broker.set_up(True)
    broker.send("edges", "b a\n")
    served.status_when(lambda status: status["destinations"][0]["sent"] == 2)
    stopped(served)
    assert [alert["vertex"] for alert in broker.alerts("alerts")] == ["a", "b"]


def test_alerts_wait_for_a_broker(freshet, broker):
    alerts = broker.create("alerts")
    broker.set_up(False)
    job = freshet.start("--stream", freshet.write("stream", path(0, 50)), "-a", "reach:to=0", "--alerts",
                        alerts)
    assert f"{alerts} is down" in job.wait_for("notice")["message"]
    broker.set_up(True)
    job.wait_for("summary")
    assert broker.alerts("alerts") == [alert for alert in of_kind(job.seen, "alert")
                                       if alert["vertex"] != "0"]


def test_a_missing_topic_and_removed_offsets_are_errors(freshet, broker, ranks):
    topic = broker.create("edges")
    assert "the topic edgesx does not exist" in freshet.error("run", "--stream", topic + "x", ranks=ranks)
    assert "the topic edgesx does not exist" in freshet.error(
        "run", "--stream", freshet.write("stream", "a db\n"), "-a", "reach:to=db", "--alerts", topic + "x")
    broker.send("edges", path(0, 5))
    run = ("--stream", topic, "--directed", *SAVED)
    freshet("run", *run, "--limit", 3)
    broker.send("edges", f"{'a' * 500} {'b' * 500}\n" * 8000)  # more than the mock keeps
    assert "retention has removed" in freshet.error("run", *run, ranks=ranks)
    config = freshet.write("config", "\ufeff# as the message says\r\nauto.offset.reset = earliest\r\n")
    assert freshet.events(*run, "--kafka-config", config, "--limit", 4)[-1]["edges"] == 4


@pytest.mark.parametrize("config, message", [
    ("sasl.password=sesame\nsasl.sesame=1", "line 2 names no property"),
    ("security.protocol=sesame", "line 1 has a value"),
    ("sesame", "line 1 is not PROPERTY=VALUE"),
    ("security.protocol=ssl\nssl.key.location=sesame", "refuses its configuration"),
    ("security.protocol=sasl_plaintext\nsasl.mechanisms=sesame", "refuses its configuration")])
def test_a_wrong_configuration_is_not_quoted(freshet, broker, config, message):
    printed = freshet("run", "--stream", broker.create("edges"), "--kafka-config",
                      freshet.write("config", config),
                      status=1)
    assert message in printed.stderr and "sesame" not in printed.stderr + printed.stdout


def test_a_configuration_is_in_no_file_of_the_run(freshet, broker, tmp_path):
    topic = broker.create("edges")
    broker.send("edges", path(0, 5))
    config = freshet.write("config", "client.id=sesame\nsasl.password=sesame\ngroup.id=sesame\n")
    printed = freshet("run", "--stream", topic, "--kafka-config", config, "--limit", 5, "--out", "out",
                      *SAVED)
    assert "sesame" not in printed.stdout + printed.stderr
    assert not any(b"sesame" in file.read_bytes() for file in tmp_path.glob("*/*"))
    assert "cannot be read again" in freshet("verify", "out", status=1).stdout


@pytest.mark.parametrize("words, message", [
    (("--stream", "kafka://127.0.0.1:1"), "write kafka://BROKERS/TOPIC"),
    (("--stream", "kafka://ann:sesame@127.0.0.1:1/edges", "--columns", "?"), "takes no user"),
    (("--graph", "kafka://127.0.0.1:1/edges"), "can only be a --stream"),
    (("--stream", "-", "--kafka-config", "file"), "--kafka-config needs")])
def test_wrong_usage(freshet, words, message):
    said = freshet.error("run", *words, status=2)
    assert message in said and "sesame" not in said


def test_a_header_that_no_change_has_followed_is_kept(freshet, broker):
    topic = broker.create("edges")
    run = ("--stream", topic, "--directed", "--where", "port=22", *SAVED)
    broker.send("edges", "port,target,source\n80,b,a\n")
    served = Served(freshet, *run)
    served.job.wait_for("source")
    stopped(served)
    broker.send("edges", "22,d,c\n")
    freshet("run", *run, "--limit", 1, "-a", "subgraph", "--out", "out")
    assert freshet.edges() == [["c", "d"]]
