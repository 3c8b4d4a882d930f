"""Whole runs in which every kind of thread is busy at once. ThreadSanitizer watches these."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
import websocket
from feeds import FLOWS, flows, free_port, path, send, timed_stream
from receivers import Webhook
from served import Served

TRACKERS = ["pagerank", "katz", "components", "bfs:source=0", "reach:to=0", "triangles", "communities"]
OTHERS = ["degree", "pagerank:mode=live,as=p", "components:mode=live,as=c", "bfs:source=0,mode=live,as=b",
          "pagerank:mode=copy,as=pc", "components:mode=copy,as=cc", "bfs:source=0,mode=copy,as=bc",
          "triangles:mode=copy,as=t", "kcore", "sssp:source=0", "subgraph:around=0", "diameter",
          "betweenness:samples=8", "closeness:samples=100", "scc"]


def ask_until_the_end(served, targets):
    answers = 0
    try:
        while True:
            answers += sum(served.fetch(target)[0] == 200 for target in targets)
    except OSError:
        return answers


def ask_at_once_until_the_end(client, targets):
    answers = 0
    try:
        while True:
            for target in targets:
                client.send(f"0 {target}")
            answers += sum(b'"last":' in client.recv() for _ in targets)
    except (OSError, websocket.WebSocketConnectionClosedException):
        return answers


@pytest.mark.parametrize("analyses, options", [
    (TRACKERS, ("--directed", "--writers", 3)),
    (TRACKERS, ("--log-limit", 500)),
    (["pagerank", "communities", "kcore:community=0,as=k", *OTHERS], ()),
], ids=["trackers", "off the log", "other modes"])
def test_analyses_questions_and_checkpoints_at_once(freshet, analyses, options):
    freshet.write("stream", timed_stream(12_000, vertices=2000))
    served = Served(freshet, "--graph", "rmat:scale=10", "--stream", "stream", "--window", 3000, *options,
                    "--rate", 4000, "--threads", 4, *(f"-a{text}" for text in analyses),
                    "--checkpoint", "saved", "--checkpoint-every", "500ms", "--out", "out")
    questions = [["/status", "/metrics", "/news", "/timeline"], ["/top/pagerank", "/vertex/pagerank/0"],
                 ["/reach?from=0&to=3&values=true", "/vertex?name=0"]]
    with ThreadPoolExecutor() as clients:
        answers = clients.map(lambda targets: ask_until_the_end(served, targets), questions)
        by_socket = clients.submit(ask_at_once_until_the_end, served.open_socket(), questions[1] * 5)
        served.job.wait_for("summary", changes=12_000)
        served.job.finish()
        assert all(answers) and by_socket.result()
    assert sum(event["event"] == "checkpoint" for event in served.job.seen) > 1
    freshet("verify", "out")


def test_reclaiming_journal_saves_and_control_at_once(freshet):
    freshet.write("token", "secret")
    served = Served(freshet, "--stream", "-", *FLOWS, "--drop-isolated", "--rate", 8000, "--threads", 2,
                    "--checkpoint", "saved", "--checkpoint-every", "20ms", "--journal", "--brief",
                    "--alerts", "file", "--alerts", Webhook().address,
                    "--http-token-file", "token", *(f"-a{text}" for text in TRACKERS), "-a", "degree",
                    "--directed", "--repeat", "sum", "-a", "cycles", "-a", "sssp:source=0,mode=track",
                    "-a", "reach:to=1,exact=true,ordered=true,paths=true,as=exact",
                    "-a", "pagerank:weighted=true,mode=live,as=live", "-a", "communities:weighted=true,as=c")

    def add_and_remove():
        rounds = 0
        try:
            while served.fetch("/analyses", "POST", b"reach:to=2,as=r", "secret")[0] == 201:
                served.fetch("/top/r")
                served.fetch("/open/r")
                rounds += served.fetch("/analyses/r", "DELETE", token="secret")[0] == 200
        except OSError:
            pass
        return rounds

    with ThreadPoolExecutor() as clients:
        answers = [clients.submit(add_and_remove), clients.submit(
            ask_until_the_end, served,
            ["/news", "/alerts", "/open/exact?search=1", "/vertex/degree/0", "/reach?from=0&to=3"])]
        served.job.send("".join(flows(30_000)))
        served.job.process.stdin.close()
        served.job.wait_for("summary", changes=30_000, failed_analyses=0)
        served.job.finish()
        assert all(answer.result() for answer in answers)


@pytest.mark.parametrize("limit", [100, 4_000_000])
def test_writers_beside_trackers_saves_and_reclaiming(freshet, limit):
    freshet.write("stream", "".join(flows(60_000)))
    events = freshet.events("--stream", "stream", *FLOWS, "--drop-isolated", "--writers", 4, "--batch", 2000,
                            "--log-limit", limit, "--checkpoint", "saved", "--checkpoint-every", 0, "--brief",
                            "-a", "components", "-a", "degree", "-a", "sssp:source=0,mode=track",
                            "-a", "kcore", "--out", "out")
    assert events[-1]["failed_analyses"] == 0
    freshet("verify", "out")


def test_what_is_learnt_beside_saves_and_reclaiming(freshet):
    freshet.write("stream", "".join(flows(40_000)))
    events = freshet.events("--stream", "stream", *FLOWS, "--directed", "--writers", 2, "--threads", 2,
                            "--batch", 1000, "--checkpoint", "saved", "--checkpoint-every", 0, "--brief",
                            "-a", "bursts:least=3", "-a", "features", "-a", "cycles:ordered=true,ignore=0",
                            "--out", "out")
    assert events[-1]["failed_analyses"] == 0
    assert "rows of features are right" in freshet("verify", "out").stdout


def test_a_resume_gives_what_was_owed(freshet):
    run = ("--stream", "-", *FLOWS, "--directed", "--threads", 2, "--checkpoint", "saved", "--resume",
           "--out", "out",
           "--alerts", "file", "-a", "cycles:every=1h", "-a", "reach:to=1,every=1h", "-a", "features")
    served = Served(freshet, *run)
    served.job.send("".join(flows(15_000)))
    served.status_when(lambda status: status["position"] == 15_000)
    served.job.kill()
    events = freshet.events(*run, "--http", 0, input="")
    assert sum(event["event"] == "alert" and not event["initial"] for event in events) > 100


@pytest.mark.skipif(os.environ.get("FRESHET_KAFKA") != "0",
                    reason="only the build for ThreadSanitizer lacks it")
def test_a_build_without_librdkafka_says_so(freshet):
    for words in (("--stream", "kafka://127.0.0.1:1/in"),
                  ("--stream", "-", "--alerts", "kafka://127.0.0.1:1/out")):
        assert "built without librdkafka" in freshet.error("run", *words, status=2)


def test_a_signal_amid_a_feed(freshet):
    port = free_port()
    job = freshet.start("--stream", f"tcp://127.0.0.1:{port}", "--threads", 4, "--checkpoint", "saved",
                        *(f"-a{text}" for text in TRACKERS))
    job.wait_for("start")
    send(port, path(0, 3000))
    job.wait_for("alert", vertex="3000")
    os.kill(job.process.pid, signal.SIGTERM)
    job.wait_for("checkpoint", position=3000)
    job.finish(status=3)


def test_output_that_fails_while_the_analyses_start(freshet):
    with open("/dev/full", "w") as full:
        message = freshet.error("run", "--stream", "rmat:scale=8,changes=9000", "--http", 0, "--json",
                                *(f"-a{text}" for text in TRACKERS), stdout=full)
    assert "No space left" in message


def test_workers_share_the_searches_for_cycles(freshet):
    def alerts(threads):
        events = freshet.events("--graph", "rmat:scale=9,edge-factor=2", "--stream", "rmat:changes=2000",
                                "--directed", "--sync", "--batch", 1000, "--threads", threads,
                                "-a", "cycles:length=4", "--out", f"out{threads}")
        return [(event["position"], event["path"]) for event in events if event["event"] == "alert"]

    assert alerts(3) == alerts(1) != []
    freshet("verify", "out3")
