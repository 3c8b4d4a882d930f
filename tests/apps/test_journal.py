"""--journal: after a crash, a run comes back at or past all that it has shown."""

import os
import random
import resource
import shutil
import socket
import threading
import time
from pathlib import Path

import pytest
from conftest import ENVIRONMENT
from feeds import FLOWS, counters, flows, free_port, notices, path
from receivers import lines_in
from served import Served

RESUME = ("--checkpoint", "saved", "--resume")
JOURNAL = (*RESUME, "--journal")
PIPE = ("--stream", "-", *JOURNAL)
SAMPLE = Path(__file__).parent / "checkpoint-2"


def faulty(**faults):
    return {**ENVIRONMENT, "LD_PRELOAD": os.environ["FRESHET_FAULTY_FILES"], **faults}


def trickle(port, lines):
    try:
        with socket.create_connection(("127.0.0.1", port)) as connection:
            for at in range(0, len(lines), 100):
                connection.sendall("".join(lines[at:at + 100]).encode())
                time.sleep(0.004)
    except OSError:
        pass  # the run was killed


def furthest(events):
    return max(event.get("position") or event.get("last", 0) for event in events)


def crashed(freshet, *texts, ranks=1):
    """Leaves a journal with a synced record for each text, and returns its file."""
    served, position = Served(freshet, *PIPE, ranks=ranks), 0
    for text in texts:
        position += text.count("\n")
        served.job.send(text)
        served.status_when(lambda status: status["durable"] == position)
    served.job.kill()
    return freshet.folder / "saved/freshet-journal.1"


@pytest.mark.parametrize("seed", range(int(os.environ.get("FRESHET_KILLS", 2))))
def test_kills_at_random_moments(freshet, seed):
    draw = random.Random(seed)
    lines = flows(30_000, seed)
    freshet.write("past", "".join(lines[:2000]))
    freshet.write("whole", "".join(lines))
    options = (*FLOWS, "--drop-isolated", "--directed", "-a", "degree", "-a", "reach:to=1", "-a",
               "sssp:source=0")
    whole = freshet.events("--stream", "whole", *options, "--out", "unbroken")[-1]

    shown = 0
    for life in range(3):
        port = free_port()
        job = freshet.start("--stream", "past", "--stream", f"tcp://127.0.0.1:{port}", *options, *JOURNAL,
                            "--limit", len(lines), "--checkpoint-every", draw.choice((0, 0.2, 600)),
                            "--trace", "--out", "out", ranks=draw.randint(1, 4))
        position = job.wait_for("start")["position"]
        assert position >= shown or shown <= 2000
        held_back = 0 if life == 2 else 1
        sender = threading.Thread(target=trickle,
                                  args=(port, lines[max(position, 2000):len(lines) - held_back]))
        sender.start()
        if life < 2:
            time.sleep(draw.uniform(0, 0.6))
            job.kill(draw.choice((None, [draw.choice(job.pids())])))
            shown = furthest(job.seen)
        sender.join()
    assert counters(job.wait_for("summary")) == counters(whole)
    job.finish()
    for label in ("degree", "reach"):
        assert freshet.rows(f"out/{label}.csv") == freshet.rows(f"unbroken/{label}.csv")
    distances = [[row[:2] for row in freshet.rows(f"{folder}/sssp.csv")] for folder in ("out", "unbroken")]
    assert distances[0] == distances[1]
    assert not list((freshet.folder / "saved").glob("freshet-journal*"))


def test_a_file_goes_on_with_each_alert_and_step(freshet, ranks):
    freshet.write("stream", "src,dst,time\n" + "".join(f"{n},db,{n}\n" for n in range(1, 301)))
    run = ("--stream", "stream", *RESUME, "--step", 10, "-a", "reach:to=db", "--out", "out", "--keep-rounds")
    job = freshet.start(*run, "--rate", 50, ranks=2)
    job.wait_for("alert", vertex="15")
    job.kill()
    assert 15 <= freshet.events(*run, ranks=ranks)[0]["position"] < 300
    events = lines_in(freshet.folder / "out/events.jsonl")
    assert sum(event["event"] == "alert" and not event["initial"] for event in events) == 301
    assert {event["clock"] for event in events if event["event"] == "result"} >= set(range(10, 301, 10))
    freshet("verify", "out")


def test_a_file_before_live_changes_must_be_the_same(freshet, ranks):
    served = Served(freshet, "--stream", freshet.write("stream", path(0, 1000)), *PIPE, ranks=2)
    served.feed(path(1000, 1005), 1005)
    served.job.kill()
    assert "another stream" in freshet.error("run", "--stream", freshet.write("other", path(1, 1001)), *PIPE,
                                             ranks=ranks)
    events = freshet.events("--stream", "stream", *PIPE, input="", ranks=ranks)
    assert events[0]["position"] == events[-1]["edges"] == 1005


def test_a_checkpoint_cuts_it(freshet):
    served = Served(freshet, *PIPE, "--checkpoint-every", "50ms")
    for step in range(1, 4):
        served.job.send(path(10 * step - 10, 10 * step))
        served.job.wait_for("checkpoint", position=10 * step)
        assert not list((freshet.folder / "saved").glob("freshet-journal*"))


def test_a_resume_applies_it_without_the_option(freshet):
    crashed(freshet, path(0, 5))
    assert "add --resume" in freshet.error("run", "--stream", "-", "--checkpoint", "saved")
    assert "goes on to position 5" in freshet.error("run", *PIPE, "--limit", 3)
    events = freshet.events("--stream", "-", *RESUME, "--no-journal", input=path(5, 7))
    assert (events[0]["position"], events[-1]["edges"]) == (5, 7)


@pytest.mark.parametrize("tear, position", [
    (lambda data: data[:-1], 30), (lambda data: data[:-100], 20), (lambda data: data + b"\0" * 999, 30),
    (lambda data: data + data[16:50], 30), (lambda data: data[:5], 0)])
def test_a_torn_tail_is_dropped(freshet, tear, position):
    journal = crashed(freshet, path(0, 20), path(20, 30))
    journal.write_bytes(tear(journal.read_bytes()))
    events = freshet.events(*PIPE, input=path(position, 40), ranks=2)
    assert (events[0]["position"], events[-1]["edges"]) == (position, 40)
    assert "a crash has torn" in notices(events)[0]


@pytest.mark.parametrize("damage, reason", [
    (lambda data: data[:120] + b"?" + data[121:], "the record at byte 16 fails its checksum"),
    (lambda data: data[:-90] + b"?" + data[-89:], "whole up to position 500"),
    (lambda data: data[:512] + bytes(512) + data[1024:], "fails its checksum"),
    (lambda data: b"?" + data[1:], "does not start as a journal does"),
    (lambda data: data[:8] + b"\3" + data[9:], "journal version 3")])
def test_damage_before_the_tail_is_refused(freshet, ranks, damage, reason):
    journal = crashed(freshet, path(0, 500), path(500, 510))
    journal.write_bytes(damaged := damage(journal.read_bytes()))
    message = freshet.error("run", *PIPE, ranks=ranks)
    assert "saved/freshet-journal.1" in message and reason in message
    assert journal.read_bytes() == damaged


def test_needs_its_checkpoint(freshet):
    assert "--checkpoint" in freshet.error("run", "--stream", "-", "--journal", status=2)
    crashed(freshet, path(0, 5))
    (freshet.folder / "saved/freshet-checkpoint").unlink()
    assert "holds a journal" in freshet.error("run", *PIPE)


def test_ingest_waits_for_a_slow_disk_and_a_power_cut_may_leave_a_hole(freshet):
    served = Served(freshet, *PIPE, env=faulty(SLOW_SYNC="freshet-journal"))
    served.job.send(path(0, 500))
    served.status_when(lambda status: status["position"] == 500)
    time.sleep(0.2)
    served.job.send(path(500, 510))
    time.sleep(0.2)
    status = served.get("/status")
    assert (status["position"], status["durable"]) in ((500, 0), (500, 500), (510, 500))
    served.job.kill()

    # Its one record, twice: the second has reached the disk, and a sector of the first has not.
    journal = freshet.folder / "saved/freshet-journal.1"
    data = journal.read_bytes()
    journal.write_bytes(data[:512] + bytes(512) + data[1024:] + data[16:])
    if status["durable"] == 0:
        assert freshet.events(*PIPE, input="")[0]["position"] == 0


def test_a_full_disk_ends_the_run_with_all_that_was_durable(freshet):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (16 << 20, 16 << 20))

    served = Served(freshet, *PIPE, preexec_fn=limit)
    served.job.send(path(0, 100))
    served.status_when(lambda status: status["durable"] == 100)
    with pytest.raises(BrokenPipeError):
        for _ in range(1000):
            served.job.send(f"{'a' * 4000} {'b' * 4000}\n" * 10)
    assert "freshet-journal.1: File too large" in served.job.finish(status=1)
    served.job.read_the_rest()
    events = freshet.events(*PIPE, input="")
    assert events[0]["position"] >= furthest(served.job.seen) and events[-1]["edges"] == 101


def test_a_sync_that_fails_ends_the_run(freshet, ranks):
    job = freshet.start(*PIPE, ranks=ranks, env=faulty(FAIL_SYNC="freshet-journal"))
    job.send(path(0, 3))
    assert "cannot write to saved/freshet-journal.1" in job.finish(status=1)


def test_a_wild_time_in_it_can_be_set_back(freshet, ranks):
    run = (*PIPE, "--columns", "src,dst,time", "--window", 10)
    served = Served(freshet, *run, "--max-time-jump", "1e15")
    served.feed("a b 1\nb c 9e12\n", 2)
    served.job.kill()
    events = freshet.events(*run, "--reset-clock-after", 1000, "-a", "subgraph", "--out", "out",
                            input="c d 3\n", ranks=ranks)
    assert events[0]["position"] == 2 and freshet.edges() in ([["c", "d"]], [["d", "c"]])


def test_reads_format_version_2_and_journal_version_1(freshet, ranks):
    """Two ranks saved the sample at position 3, were given `reach:to=7`, and were killed at position 8."""
    shutil.copytree(SAMPLE, freshet.folder / "saved")
    events = freshet.events(*PIPE, "--directed", *FLOWS, "--drop-isolated", "-a", "sssp:source=Zoë",
                            "--keep-times",
                            "--out", "out", input="", ranks=ranks)
    assert (events[0]["position"], events[0]["labels"]) == (8, ["sssp", "reach"])
    assert [*counters(events[-1]).values(), events[-1]["ticks"]] == [8, 5, 1, 1, 1, 0, 0, 4, 3, 1]
    assert [row[:2] for row in freshet.rows("out/sssp.csv")] == [
        ["10.0.0.7", "2.5"], ["7", "3.5"], ["Zoë", "0"], ["ann", "3.75"]]


def test_the_sender_of_the_manual_loses_and_repeats_nothing(freshet):
    page = (Path(__file__).resolve().parents[2] / "docs/service.md").read_text()
    sender = {}
    exec("import http.client, json, select, socket, time, urllib.request\n"
         + page.split("```python\n")[1].split("```")[0], sender)
    lines = [f"{n} {n + 1} 1\n".encode() for n in range(150_000)]
    port, http = free_port(), free_port()
    run = ("--stream", f"tcp://127.0.0.1:{port}", "--columns", "src,dst,time", "--window", "1d", "--tick",
           "1ms", "--http", http, *JOURNAL)
    job = freshet.start(*run, "--rate", 1000)
    sending = threading.Thread(target=sender["send"], daemon=True,
                               args=(lines, ("127.0.0.1", port), f"http://127.0.0.1:{http}/status"))
    sending.start()
    job.wait_for("ingest")
    job.kill()
    job = freshet.start(*run)
    assert 0 < job.wait_for("start")["position"] < len(lines)
    sending.join(60)
    job.process.terminate()
    job.wait_for("summary", inserted=len(lines), repeated=0)


def test_a_resume_that_dies_while_it_removes_a_files_journal_leaves_no_gap(freshet, tmp_path):
    run = ("--stream", freshet.write("stream", path(0, 100_000)), "-a", "reach:to=nobody", "--resume",
           "--checkpoint", "saved")
    job = freshet.start(*run, "--rate", 1000, "--checkpoint-every", 0.2,
                        env=faulty(SLOW_SYNC="checkpoint.2."))
    deadline = time.monotonic() + 60
    while not (tmp_path / "saved/freshet-journal.2").exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)
    time.sleep(0.2)
    job.kill()
    assert "freshet-journal.2" in freshet.error("run", *run, env=faulty(FAIL_REMOVE="freshet-journal.2"))
    assert freshet.events(*run)[-1]["edges"] == 100_000
