"""What a run that serves for long meets: signals, senders, other runs, and the limits of its machine."""

import os
import pty
import signal
import socket
import threading

import pytest
from conftest import ENVIRONMENT
from feeds import free_port, notices, path, send

SAVE = ("--checkpoint", "saved")


def resumed_position(freshet):
    return freshet.events("--stream", "-", *SAVE, "--resume")[0]["position"]


def with_faults(**faults):
    """An environment in which system calls fail; see faulty_files.cpp."""
    return {**ENVIRONMENT, "LD_PRELOAD": os.environ["FRESHET_FAULTY_FILES"], **faults}


needs_preloading = pytest.mark.skipif(bool(os.environ.get("FRESHET_SANITIZE")) or
                                      "FRESHET_FAULTY_FILES" not in os.environ,
                                      reason="needs ctest, and no sanitizer")


@pytest.mark.parametrize("signals, ranks", [([signal.SIGHUP] * 2, 1), ([signal.SIGHUP], 3),
                                            ([signal.SIGTERM] * 2, 2)])
def test_signals_save(freshet, signals, ranks):
    job = freshet.start("--stream", "-", *SAVE, "-a", "degree", ranks=ranks)
    job.send(path(0, 5))
    job.wait_for("result", first=5)
    for pid in job.pids()[-1:]:
        for number in signals:
            os.kill(pid, number)
    job.finish(status=3)
    assert resumed_position(freshet) == 5


def test_hangup_stays_ignored_under_nohup(freshet):
    job = freshet.start("--stream", "-", *SAVE, "-a", "degree",
                        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
    job.wait_for("start")
    job.process.send_signal(signal.SIGHUP)
    for position in range(1, 4):
        job.send(path(position, position + 1))
        job.wait_for("result", first=position)
    job.process.stdin.close()
    job.finish()


def test_a_terminal_that_is_gone_does_not_cost_the_checkpoint(freshet):
    screen, terminal = pty.openpty()
    process = freshet.spawn("run", "--stream", "-", *SAVE, "-a", "reach:to=0",
                            stdout=terminal, stderr=terminal)
    print("1 0", file=process.stdin, flush=True)
    shown = b""
    while b"1 has a path" not in shown:
        shown += os.read(screen, 1000)
    os.close(screen)
    print("2 0", file=process.stdin, flush=True)
    assert process.wait(timeout=60) == 1
    assert resumed_position(freshet) == 2


@pytest.mark.parametrize("option", ["--out", "--checkpoint"])
def test_a_folder_serves_one_run_at_a_time(freshet, option, ranks):
    run = ("--stream", "-", "-a", "degree", option, "folder", *["--resume"] * (option == "--checkpoint"))
    first = freshet.start(*run)
    first.wait_for("result")
    before = sorted(os.listdir(freshet.folder / "folder"))
    message = freshet.error("run", *run, ranks=ranks)
    assert message == f"cannot use folder for {option}: another run is using it"
    assert sorted(os.listdir(freshet.folder / "folder")) == before
    first.process.kill()
    first.process.wait(timeout=60)
    freshet("run", *run)


@needs_preloading
def test_a_file_system_without_locks_gets_a_notice(freshet):
    events = freshet.events("--graph", "rmat:scale=2", *SAVE, "--out", "out",
                            env=with_faults(FAIL_LOCK=".lock"))
    assert [notice.split(" cannot be locked")[0] for notice in notices(events)] == ["saved", "out"]


@needs_preloading
@pytest.mark.parametrize("call, name", [("CLOSE", "degree.0.csv"), ("SYNC", "degree.csv"),
                                        ("CLOSE", "events.jsonl"), ("SYNC", "events.jsonl"),
                                        ("CLOSE", "checkpoint.1.0"), ("SYNC", "checkpoint.freshet-part")])
def test_a_write_that_fails_late_fails_the_run(freshet, call, name, ranks):
    message = freshet.error("run", "--stream", "rmat:scale=2,changes=9", "-a", "degree", *SAVE,
                            "--out", "out", "--keep-rounds", env=with_faults(**{f"FAIL_{call}": name}),
                            ranks=ranks)
    assert name in message and "Disk quota exceeded" in message
    if "checkpoint" in name:
        assert os.listdir(freshet.folder / "saved") == []
    elif "csv" in name:
        assert not (freshet.folder / "out" / name).exists()


@pytest.mark.parametrize("options", [(), ("--keep-rounds",)])
def test_verify_does_not_pass_what_it_could_not_check(freshet, options, ranks):
    freshet("run", "--stream", "-", "-a", "degree", "--out", "out", *options, input=path(0, 9), ranks=ranks)
    assert freshet.error("verify", "out") == "nothing of this run could be checked"


def test_senders_take_turns(freshet, ranks):
    port = free_port()
    job = freshet.start("--stream", f"tcp://127.0.0.1:{port}", "-a", "reach:to=0,every=10ms", ranks=ranks)
    job.wait_for("start")

    def flood():
        with pytest.raises(OSError):
            send_for_ever = socket.create_connection(("127.0.0.1", port), timeout=60)
            for _ in range(2000):
                send_for_ever.sendall(b"host.example.org other.example.org\n" * 30_000)

    flooding = threading.Thread(target=flood)
    flooding.start()
    position = job.wait_for("ingest")["position"]
    send(port, path(0, 100))
    assert job.wait_for("alert", vertex="100")["position"] < position + 10_000_000
    job.process.terminate()
    flooding.join()


def test_a_sender_that_reconnects_keeps_its_order(freshet, ranks):
    """Each connection deletes what the one before inserted, the last first."""
    port = free_port()
    job = freshet.start("--stream", f"tcp://127.0.0.1:{port}", "--limit", 6 * 200_000, ranks=ranks)
    job.wait_for("start")
    insertions = path(0, 200_000)
    deletions = "".join(f"- {line}\n" for line in reversed(insertions.splitlines()))
    for text in (insertions, deletions) * 3:
        send(port, text)
    assert job.wait_for("summary", absent=0, repeated=0)["edges"] == 0


@pytest.mark.parametrize("columns", [(), ("--columns", "src=a,dst=b")])
def test_a_malformed_line_need_not_end_a_service(freshet, columns, ranks):
    port = free_port()
    run = ("--stream", f"tcp://127.0.0.1:{port}", *columns, "-a", "subgraph", "--out", "out", "--limit", 2)
    header = "n,a,b\n" if columns else "n,source,target\n"
    job = freshet.start(*run, "--on-bad-line", "stop", ranks=ranks)
    job.wait_for("start")
    send(port, header + "oops\n")
    assert "line 2" in job.finish(status=1)

    job = freshet.start(*run, "--directed", ranks=ranks)
    job.wait_for("start")
    send(port, "\x16\x03\x01 \x02\noops\n")
    job.wait_for("notice")
    send(port, header + "1,x,y\noops\n2,y,z\n")
    job.wait_for("summary", bad_lines=3)
    errors = job.finish()
    assert "line 5: 'oops'" in (errors if ranks == 1 else str(job.seen))
    assert freshet.edges() == [["x", "y"], ["y", "z"]]


@pytest.mark.parametrize("header", [
    "p sp 2000000000 0\n",
    "%%MatrixMarket matrix coordinate pattern general\n2000000000 2000000000 0\n"])
def test_a_header_that_cannot_fit_is_refused(freshet, header, ranks):
    assert "2000000000 vertices, which would need" in freshet.error("run", "--graph", "-", input=header,
                                                                    ranks=ranks)


def test_only_run_starts_mpi(freshet):
    freshet("run", "--graph", "rmat:scale=3", "-a", "degree", "--out", "out")
    broken = {**ENVIRONMENT, "OMPI_MCA_pml": "none-such"}
    for command in (["--help"], ["--version"], ["verify", "out"], ["report", "out"],
                    ["generate", "--scale", 2, "--graph", "-"]):
        alone = freshet(*command, env=broken).stdout
        assert alone and freshet(*command, env=broken, ranks=3).stdout.split() == alone.split()
    assert "--nonsense" in freshet.error("run", "--nonsense", status=2, env=broken)


def test_ranks_share_out_the_cores_that_they_may_use(freshet):
    cores = sorted(os.sched_getaffinity(0))[:2]
    run = ("--graph", "rmat:scale=3", "-a", "degree")
    assert freshet.events(*run, ranks=2, preexec_fn=lambda: os.sched_setaffinity(0, cores))[0]["threads"] == 1
