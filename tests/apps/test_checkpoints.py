"""A run that is stopped or killed, and resumed on any number of ranks, ends as an unbroken one does."""

import json
import os
import random
import shutil
import signal
import time
from pathlib import Path

import pytest
from conftest import ENVIRONMENT
from feeds import FLOWS, counters, flows, path, timed_stream

SAVE = ("--checkpoint", "saved")
RESUME = (*SAVE, "--resume")
SAMPLE = Path(__file__).parent / "checkpoint-1"
OTHER_PART = SAMPLE / "freshet-checkpoint.1.0"
# Vertices 3 and 5 are isolated.
METIS = "5 2\n2\n1 4\n\n2\n\n"


def snapshot(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


@pytest.mark.parametrize("direction", ["--directed", "--undirected"])
def test_resumed_run_equals_unbroken_one(freshet, direction):
    freshet.write("graph.graph", METIS)
    lines = timed_stream(24_000).splitlines(keepends=True)
    freshet.write("a.csv", "".join(lines[:3001]))
    freshet.write("b.csv", "".join(lines[:1] + lines[3001:]))
    run = (direction, "--graph", "graph.graph", "--stream", "a.csv", "--stream", "b.csv", "--window", 600)
    run += ("-a", "degree", "-a", "pagerank", "-a", "reach:to=3")
    whole = freshet.events(*run, "--out", "unbroken")[-1]

    position = 0
    for ranks, limit in ((1, 3000), (3, 17_777), (2, 24_000)):
        events = freshet.events(*run, *RESUME, "--limit", limit, "--out", "out", "--keep-rounds", ranks=ranks)
        assert events[0]["position"] == position
        freshet("verify", "out")
        position = limit
    assert counters(events[-1]) == counters(whole)
    assert freshet.rows("out/degree.csv") == freshet.rows("unbroken/degree.csv")


@pytest.mark.parametrize("seed", range(int(os.environ.get("FRESHET_KILLS", 3))))
def test_survives_a_kill(freshet, seed):
    draw = random.Random(seed)
    freshet.write("stream.csv", timed_stream(20_000, vertices=2000, seed=seed))
    run = ("--graph", "rmat:scale=11", "--stream", "stream.csv", "--window", 5000, "-a", "degree")
    whole = freshet.events(*run, "--out", "unbroken")[-1]

    # It saves all the time, so many kills fall in mid-checkpoint.
    before, after = draw.sample((1, 2, 3, 4), 2)
    job = freshet.start(*run, *SAVE, "--checkpoint-every", 0, "--rate", 5000, "--out", "out", ranks=before)
    saved = job.wait_for("checkpoint")["position"]
    time.sleep(draw.uniform(0, 0.5))
    os.kill(draw.choice(job.pids()), signal.SIGKILL)
    assert job.process.wait(timeout=60) != 0

    events = freshet.events(*run, *RESUME, "--out", "out", ranks=after)
    assert saved <= events[0]["position"]
    assert counters(events[-1]) == counters(whole)
    assert freshet.rows("out/degree.csv") == freshet.rows("unbroken/degree.csv")
    assert len(os.listdir(freshet.folder / "saved")) == 1 + after
    freshet("verify", "out")


@pytest.mark.parametrize("how, ranks", [(signal.SIGUSR1, 3), (signal.SIGINT, 1), (signal.SIGTERM, 1)])
def test_signal_saves_and_a_pipe_numbers_on(freshet, how, ranks):
    freshet.write("past.txt", path(0, 5))
    run = ("--stream", "past.txt", "--stream", "-", "--on-bad-line", "skip")
    run += ("-a", "reach:to=0", "--out", "out")
    job = freshet.start(*run, *SAVE, ranks=ranks)
    job.send("lonely\n" + path(5, 8))
    job.wait_for("result", first=8)
    job.process.send_signal(how)
    assert job.wait_for("summary", stopped=True)["changes"] == 8
    job.finish(status=3)
    assert not any(event.get("final") for event in job.seen)

    log = freshet.folder / "out/events.jsonl"
    earlier = log.read_text()
    assert '"alert"' in earlier
    log.write_text(earlier + '{"event":"inge')
    summary = freshet.events(*run, *RESUME, input=path(8, 10), ranks=2)[-1]
    assert [summary[key] for key in ("changes", "edges", "bad_lines", "stopped")] == [10, 10, 1, False]
    assert log.read_text().startswith(earlier)
    assert [json.loads(line)["event"] for line in log.read_text().splitlines()].count("start") == 2


def test_max_time_stops_within_a_piece(freshet, ranks):
    freshet.write("stream.txt", path(0, 5000))
    run = ("--stream", "stream.txt", "-a", "components", "--out", "out")
    stopped = freshet.events(*run, *SAVE, "--rate", 20, "--max-time", "300ms", ranks=ranks, status=3)[-1]
    assert stopped["stopped"] and stopped["changes"] == stopped["edges"] < 5000
    freshet("verify", "out")
    events = freshet.events(*run, *RESUME, "--sync")
    assert (events[0]["position"], events[-1]["edges"]) == (stopped["changes"], 5000)
    freshet("verify", "out")


def test_without_a_checkpoint_a_stop_gives_final_results(freshet, ranks):
    freshet.write("stream.txt", path(0, 5000))
    job = freshet.start("--stream", "stream.txt", "--rate", 20, "-a", "pagerank", "--out", "out", ranks=ranks)
    job.wait_for("ingest")
    job.process.send_signal(signal.SIGINT if ranks == 1 else signal.SIGUSR1)
    final = job.wait_for("result", final=True)
    assert job.wait_for("summary", stopped=True)["changes"] == final["last"] < 5000
    job.finish()
    assert len(freshet.rows("out/pagerank.csv")) == final["last"] + 1
    freshet("verify", "out")


def test_stop_gives_up_a_slow_final_round(freshet):
    job = freshet.start("--graph", "rmat:scale=16", "-a", "betweenness", *SAVE, ranks=2)
    job.wait_for("checkpoint", position=0)
    job.process.send_signal(signal.SIGUSR1)
    job.wait_for("summary", stopped=True, failed_analyses=0)
    job.finish(status=3)


def test_weights_are_kept(freshet, ranks):
    run = ("--stream", "-", "--columns", "src,dst,weight", *RESUME)
    freshet("run", *run, input="a b 0.1\nb c 7\nb c 2.5\nc d 1\n", ranks=2)
    freshet("run", *run, "-a", "sssp:source=a", "--out", "out", ranks=ranks)
    assert [float(row[1]) for row in freshet.rows("out/sssp.csv")] == [0, 0.1, 0.1 + 2.5, 0.1 + 2.5 + 1]


def test_bad_line_can_be_mended(freshet, ranks):
    freshet.write("stream.txt", path(0, 7) + "oops\n" + path(7, 9))
    assert "line 8" in freshet.error("run", "--stream", "stream.txt", *SAVE, ranks=ranks)
    freshet.write("stream.txt", path(0, 20))
    events = freshet.events("--stream", "stream.txt", *RESUME)
    assert (events[0]["position"], events[-1]["edges"]) == (7, 20)


def test_refuses_other_inputs_and_changes_nothing(freshet):
    freshet.write("graph.txt", "a b\n")
    freshet.write("other.txt", "a c\n")
    freshet.write("stream.txt", path(0, 3))
    freshet.write("swapped.txt", "1 2\n0 1\n2 3\n")
    freshet.write("short.txt", path(0, 2))
    graph, stream = ("--graph", "graph.txt"), ("--stream", "stream.txt")
    freshet("run", *graph, *stream, *SAVE, "--out", "out", "-a", "degree", ranks=2)
    before = [snapshot(freshet.folder / name) for name in ("saved", "out")]
    for arguments, reason in (
        (("--graph", "other.txt", *stream), "another starting graph"),
        (stream, "made with --graph"),
        ((*graph, "--stream", "swapped.txt"), "another stream"),
        ((*graph, "--stream", "short.txt"), "only 2 changes"),
        ((*graph, "--stream", "short.txt", "--stream", "-"), "another stream"),
        ((*graph, *stream, "--directed"), "made with --undirected"),
        ((*graph, *stream, "--window", 5), "made without --window"),
        ((*graph, *stream, "--limit", 2), "past --limit"),
    ):
        assert reason in freshet.error("run", *arguments, *RESUME, "--out", "out", "-a", "degree")
    assert "add --resume" in freshet.error("run", *graph, *stream, *SAVE, "--out", "out", ranks=3)
    assert [snapshot(freshet.folder / name) for name in ("saved", "out")] == before


@pytest.mark.parametrize(
    "name, damage, reason, ranks",
    [
        ("freshet-checkpoint", lambda data: data[:60] + b"?" + data[61:], "fails its checksum", 1),
        ("freshet-checkpoint", lambda data: data[:8] + b"\4" + data[9:], "format version 4", 1),
        ("freshet-checkpoint", lambda data: b"", "cut off", 1),
        ("freshet-checkpoint.1.1", lambda data: data[:-1] + b"?", "fails its checksum", 3),
        ("freshet-checkpoint.1.1", lambda data: data[:16], "cut off", 1),
        ("freshet-checkpoint.1.1", lambda data: OTHER_PART.read_bytes(), "another", 1),
    ],
)
def test_refuses_damage(freshet, name, damage, reason, ranks):
    shutil.copytree(SAMPLE, freshet.folder / "saved")
    freshet.write(f"saved/{name}", damage((SAMPLE / name).read_bytes()))
    message = freshet.error("run", "--directed", "--window", 10, "--stream", "-", *RESUME, ranks=ranks)
    assert f"saved/{name} " in message and reason in message


def test_reads_format_version_1(freshet, ranks):
    """The sample was saved by two ranks, with --limit 6."""
    shutil.copytree(SAMPLE, freshet.folder / "saved")
    run = ("--directed", "--window", 10, "--stream", "saved/stream.csv", "-a", "degree", "--out", "out")
    events = freshet.events(*run, *RESUME, ranks=ranks)
    assert events[0]["position"] == 6
    assert list(counters(events[-1]).values()) == [7, 5, 1, 1, 0, 0, 1, 5, 3]
    assert freshet.rows("out/degree.csv") == [
        ["10.0.0.7", "1", "1"], ["7", "1", "1"], ["Zoë", "0", "1"], ["alone", "0", "0"], ["ann", "1", "0"]]
    assert (freshet.folder / "saved/stream.csv").exists()


def test_a_file_of_format_version_1_is_read_as_it_was_then(freshet, ranks):
    """That release knew no `duration`, so the sample fits this file only by its migration."""
    shutil.copytree(SAMPLE, freshet.folder / "saved")
    rows = (SAMPLE / "stream.csv").read_text().splitlines()[1:]
    freshet.write("flows.csv", "op,SrcAddr,DstAddr,weight,StartTime,Dur\n" + ",50\n".join(rows) + ",50\n")
    run = ("--directed", "--window", 10, "--stream", "flows.csv", "-a", "degree", "--out", "out", *RESUME)
    for position in (6, 7):
        events = freshet.events(*run, ranks=ranks)
        assert events[0]["position"] == position and events[0]["sources"][0]["ignored"] == ["Dur"]
        assert list(counters(events[-1]).values()) == [7, 5, 1, 1, 0, 0, 1, 5, 3]
        freshet("verify", "out")


def test_a_file_that_has_grown_keeps_its_reading(freshet, ranks):
    """Judged anew, the column would hold other words than ops, and every line would insert."""
    first = "src,dst,action\na,b,add\nb,c,add\na,b,delete\n"
    freshet.write("log.csv", first)
    run = ("--stream", "log.csv", "--on-bad-line", "skip", "-a", "degree", "--out", "out", *RESUME)
    freshet.events(*run, ranks=ranks)
    freshet.write("log.csv", first + "c,d,audit\nc,e,add\n")
    summary = freshet.events(*run, ranks=ranks)[-1]
    assert (summary["changes"], summary["edges"], summary["bad_lines"]) == (4, 2, 1)
    freshet("verify", "out")


def test_a_file_that_gave_no_change_is_judged_again(freshet):
    freshet.write("log.csv", "only\na,b\n")
    run = ("--stream", "log.csv", "-a", "degree", "--out", "out", *RESUME)
    assert "line 1" in freshet.error("run", *run)
    freshet.write("log.csv", "id,source,target\n1,a,b\n")
    freshet.events(*run)
    assert [row[0] for row in freshet.rows("out/degree.csv")] == ["a", "b"]


@pytest.mark.parametrize("again", ["2,b,c\n", "id,src,dst\n2,b,c\n", "to,id,from\nc,2,b\n"])
@pytest.mark.parametrize("is_killed", [False, True])
def test_a_resumed_feed_keeps_its_header_unless_it_sends_another(freshet, again, is_killed):
    run = ("--directed", "--stream", "-", "-a", "degree", "--out", "out", *RESUME)
    job = freshet.start(*run)
    job.send("id,src,dst\n1,a,b\n")
    job.wait_for("ingest")
    if is_killed:
        job.kill()
    else:
        job.process.stdin.close()
        job.finish()
    freshet.events(*run, input=again)
    assert freshet.rows("out/degree.csv") == [["a", "0", "1"], ["b", "1", "1"], ["c", "1", "0"]]


def test_ingest_goes_on_during_a_save_that_is_exact(freshet, ranks):
    lines = flows(30_000)
    freshet.write("stream", "".join(lines))
    run = ("--graph", "rmat:scale=12", "--stream", "stream", *FLOWS)
    slow = {**ENVIRONMENT, "LD_PRELOAD": os.environ["FRESHET_FAULTY_FILES"], "SLOW_SYNC": "checkpoint.1.0"}
    job = freshet.start(*run, *SAVE, "--checkpoint-every", "300ms", "--rate", 5000, ranks=ranks, env=slow)
    saved = job.wait_for("checkpoint")
    assert max(event["position"] for event in job.seen if event["event"] == "ingest") > saved["position"]
    assert saved["seconds"] < saved["save_seconds"]
    job.kill()
    assert counters(freshet.events(*run, *RESUME)[-1]) == counters(freshet.events(*run)[-1])


def test_one_run_at_a_time(freshet):
    freshet.start("--stream", "-", *SAVE).wait_for("start")
    assert "another run is using it" in freshet.error("run", "--stream", "-", *RESUME)
