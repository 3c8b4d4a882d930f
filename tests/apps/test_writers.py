"""--writers: several threads ingest on a rank, and nothing but the speed depends on it."""

import gzip
import os

import pytest
from feeds import COUNTERS, FLOWS, counters, flows, free_port, notices, send, timed_stream

RESULTS = ("-a", "degree:weighted=true,every=1d", "-a", "subgraph:every=1d")


def outcome(freshet, *options, ranks=1, **popen):
    events = freshet.events(*options, *RESULTS, "--directed", "--out", "out", ranks=ranks, **popen)
    return counters(events[-1]), freshet.rows("out/subgraph.csv"), freshet.rows("out/degree.csv")


@pytest.mark.parametrize("options", [(), ("--window", 9000), ("--window", 9000, "--repeat", "sum"),
                                     ("--window", 2000, "--drop-isolated", "--batch", 3000)])
def test_the_graph_is_that_of_one_writer(freshet, options):
    run = ("--stream", freshet.write("stream.csv", timed_stream(40_000, vertices=30_000)), *options)
    expected = outcome(freshet, *run, "--writers", 1)
    assert expected[0]["edges"] > 500
    for ranks, writers in ((1, 2), (1, 5), (2, 3), (3, 2), (4, 2)):
        assert outcome(freshet, *run, "--writers", writers, ranks=ranks) == expected
    freshet("verify", "out")


def test_archives_pipes_sockets_and_generators(freshet):
    text = "".join(flows(60_000))
    expected = outcome(freshet, "--stream", freshet.write("stream", text), *FLOWS, "--writers", 1)
    archive = freshet.write("stream.gz", gzip.compress(text.encode()))
    assert outcome(freshet, "--stream", archive, *FLOWS, "--writers", 3) == expected
    assert outcome(freshet, "--stream", "-", *FLOWS, "--writers", 3, input=text) == expected

    port = free_port()
    job = freshet.start("--stream", f"tcp://127.0.0.1:{port}", *FLOWS, "--directed", "--limit", 60_000,
                        "--writers", 3)
    assert job.wait_for("start")["writers"] == 3
    send(port, text)
    assert counters(job.wait_for("summary")) == expected[0]

    made = ("--graph", "rmat:scale=13", "--stream", "rmat:changes=100000")
    assert outcome(freshet, *made, "--writers", 3, ranks=2) == outcome(freshet, *made, "--writers", 1)


def test_bad_lines_keep_their_numbers(freshet, ranks):
    lines = flows(50_000)
    for number in (9_000, 21_000, 49_999):
        lines[number - 1] = "oops\n"
    run = ("--stream", freshet.write("stream", "".join(lines)), *FLOWS, "--writers", 4)
    assert "line 9000:" in freshet("run", *run, ranks=ranks, status=1).stderr
    skipped = [notice for notice in notices(freshet.events(*run, "--on-bad-line", "skip", ranks=ranks))
               if "oops" in notice]
    assert [notice.split("line ")[1].split(":")[0] for notice in skipped] == ["9000", "21000", "49999"]


@pytest.mark.parametrize("pace", [("--sync", "--batch", 2500), ("--batch", 1500, "--rate", 30_000)])
def test_every_round_and_alert_verifies(freshet, ranks, pace):
    freshet.write("stream", "".join(flows(20_000)))
    analyses = ["pagerank", "components", "bfs:source=0", "triangles", "communities", "cycles",
                "sssp:source=0,mode=track", "reach:to=1,exact=true,ordered=true,paths=true",
                "degree:above=3,exact=true,mode=track", "katz:mode=live,witness=true,every=100ms"]
    events = freshet.events("--stream", "stream", *FLOWS, "--directed", "--drop-isolated", *pace,
                            "--writers", 3, *(f"-a{text}" for text in analyses), "--keep-rounds",
                            "--out", "out", ranks=ranks)
    assert events[-1]["failed_analyses"] == 0 and any(event["event"] == "alert" for event in events)
    freshet("verify", "out")


def test_a_resume_may_have_other_writers(freshet):
    run = ("--stream", freshet.write("stream.csv", timed_stream(40_000, vertices=9000)), "--window", 15_000)
    expected = outcome(freshet, *run, "--writers", 1)
    saved = ("--checkpoint", "saved", "--checkpoint-every", 0, "--journal")
    job = freshet.start(*run, *saved, "--directed", "--writers", 3, "--rate", 40_000, "--batch", 2000)
    while job.wait_for("checkpoint")["position"] < 8000:
        pass
    job.kill()
    resumed = outcome(freshet, *run, *saved, "--resume", "--writers", 2, ranks=2)
    assert resumed[1:] == expected[1:] and all(resumed[0][name] == expected[0][name] for name in COUNTERS)


def test_the_default_follows_the_cores(freshet):
    cores = sorted(os.sched_getaffinity(0))[:2]
    run = ("--stream", freshet.write("stream", "1 2\n"))
    bound = {"preexec_fn": lambda: os.sched_setaffinity(0, cores)}
    assert freshet.events(*run, **bound)[0]["writers"] == len(cores)
    assert freshet.events(*run, "-a", "degree", **bound)[0]["writers"] == 1
    for wrong in (0, 257, 2**40):
        assert "--writers must be from 1 to 256" in freshet.error("run", *run, "--writers", wrong, status=2)
