"""Live sources, several sources in a row, windows, and bad lines, as the command meets them."""

import os
import socket

import pytest
from feeds import counters, free_port, path, send, timed_stream

TIMED = ("--columns", "src,dst,time", "--order", "file")


@pytest.mark.parametrize("kind", ["-", "fifo"])
def test_single_line_is_applied_at_once(freshet, kind, ranks):
    os.mkfifo(freshet.folder / "fifo")
    job = freshet.start("--stream", kind, "-a", "reach:to=a", ranks=ranks)
    job.wait_for("start")
    with job.process.stdin if kind == "-" else open(freshet.folder / "fifo", "w") as feed:
        print("b a", file=feed, flush=True)
        job.wait_for("alert", vertex="b", reaches=True, position=1)
        print("- b a", file=feed, flush=True)
        job.wait_for("alert", vertex="b", reaches=False, position=2)
    job.wait_for("result", final=True, last=2)
    job.finish()


def test_tcp_senders_come_and_go(freshet, ranks):
    port = free_port()
    run = ("--stream", f"tcp://127.0.0.1:{port}", "--limit", 200_002, "-a", "components:every=20ms")
    job = freshet.start(*run, ranks=ranks)
    job.wait_for("start")
    with socket.create_connection(("127.0.0.1", port)) as first:
        first.sendall(b"0 1\n")
        job.wait_for("result", first=1)
        first.sendall(b"1 2\n2 cut-of")
    job.wait_for("notice")
    send(port, path(2, 200_002))
    job.wait_for("result", final=True, components=1)
    summary = job.wait_for("summary")
    assert (summary["vertices"], summary["edges"], summary["bad_lines"]) == (200_003, 200_002, 1)
    job.finish()


def test_file_as_standard_input_is_read_whole(freshet):
    with open(freshet.folder / freshet.write("stream.txt", path(0, 100_000))) as file:
        assert freshet.events("--stream", "-", stdin=file)[-1]["edges"] == 100_000


def test_streams_follow_each_other(freshet, ranks):
    freshet.write("a.txt", path(0, 5))
    freshet.write("empty.txt", "")
    freshet.write("b.csv", "op,source,target\n-,2,3\n+,0,5\n")
    run = ("--stream", "a.txt", "--stream", "empty.txt", "--stream", "b.csv", "-a", "components")
    events = freshet.events(*run, "--out", "out", "--batch", 3, "--trace", ranks=ranks)
    assert [event["position"] for event in events if event["event"] == "ingest"] == [3, 6, 7]
    assert events[-1]["edges"] == 5
    freshet("verify", "out")


@pytest.mark.parametrize("limit, edges, expired", [(2, 2, 0), (3, 2, 1), (4, 2, 2), (5, 3, 2)])
def test_edge_expires_once_it_is_as_old_as_the_window(freshet, limit, edges, expired, ranks):
    freshet.write("stream.txt", "a b 100\nb c 109\nc d 110\nd e 100\ne f 101\n")
    run = ("--stream", "stream.txt", *TIMED, "--window", 10, "--limit", limit)
    summary = freshet.events(*run, ranks=ranks)[-1]
    assert (summary["edges"], summary["expired"]) == (edges, expired)


@pytest.mark.parametrize("direction", ["--directed", "--undirected"])
def test_window_is_the_same_for_any_batches_and_ranks(freshet, direction):
    freshet.write("stream.csv", timed_stream(24_000))
    outcomes = []
    for ranks, batch in ((1, 1), (2, 7), (3, 1000), (4, 100_000)):
        run = (direction, "--stream", "stream.csv", "--window", 600, "--batch", batch, "--out", "out")
        run += ("-a", "degree:every=20ms", "-a", "components:every=20ms", "--keep-rounds")
        summary = freshet.events(*run, ranks=ranks)[-1]
        freshet("verify", "out")
        outcomes.append((counters(summary), freshet.rows("out/degree.csv")))
    assert summary["expired"] > 10_000
    assert all(outcome == outcomes[0] for outcome in outcomes)


@pytest.mark.skipif(bool(os.environ.get("FRESHET_SANITIZE")), reason="sanitizers keep freed memory")
def test_memory_follows_the_window(freshet):
    lines = (f"{t % 2003} {t * 7 % 1999} {t}\n" for t in range(1_500_000))
    freshet.write("stream.txt", "".join(lines))
    run = ("--stream", "stream.txt", *TIMED, "--window", 20_000, "--limit")
    short, long = (freshet.events(*run, limit)[-1] for limit in (300_000, 1_500_000))
    assert long["expired"] > 1_400_000
    assert long["peak_bytes"] < short["peak_bytes"] + 10e6


def test_time_jump_is_a_bad_line_in_the_next_source_too(freshet, ranks):
    freshet.write("past.txt", "a b 100\nb c 9000\nb d 110\n")
    run = ("--stream", "past.txt", "--stream", "-", *TIMED, "--window", 50, "--max-time-jump", "1m")
    assert freshet.error("run", *run, ranks=ranks).startswith("past.txt, line 2: the time")
    summary = freshet.events(*run, "--on-bad-line", "skip", input="d e 9000\nd f 155\n", ranks=ranks)[-1]
    assert (summary["changes"], summary["bad_lines"], summary["edges"]) == (3, 2, 2)


def test_bad_lines_deep_in_a_large_file(freshet, ranks):
    freshet.write("big.txt", f"# a comment\n{path(0, 90_000)}oops\n{path(90_000, 110_000)}again\n0 2\n")
    run = ("--stream", "big.txt", "-a", "degree")
    assert freshet.error("run", *run, ranks=ranks).startswith("big.txt, line 90002: ")

    events = freshet.events(*run, "--on-bad-line", "skip", ranks=ranks)
    notices = [event["message"].split(":")[0] for event in events if event["event"] == "notice"]
    assert notices == ["skipped big.txt, line 90002", "skipped big.txt, line 110003"]
    assert (events[-1]["changes"], events[-1]["bad_lines"]) == (110_001, 2)

    summary = freshet.events(*run, "--limit", 90_000, ranks=ranks)[-1]
    assert (summary["changes"], summary["bad_lines"]) == (90_000, 0)
