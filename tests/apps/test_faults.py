"""When the machine fails a run, it ends with one clear message, and destroys nothing."""

import os
import resource

import pytest
from feeds import path

ENDLESS = ("--stream", "rmat:scale=12,changes=1000000000000")


def limit_ranks(job, ranks, which, limit):
    """Once MPI has started, because it needs large files and much memory itself. Limits the last rank."""
    job.wait_for("start")
    pid = job.pids()[-1]
    assert len(job.pids()) == ranks
    resource.prlimit(pid, which, (limit(pid), resource.RLIM_INFINITY))


def complaints(job):
    return [line for line in job.finish(status=1).splitlines() if line.startswith("freshet: ")]


def test_full_disk_leaves_the_last_checkpoint(freshet, ranks):
    saving = ("--stream", "-", "--checkpoint", "saved", "--resume", "--no-journal")
    freshet("run", *saving, input=path(0, 10))
    before = sorted(os.listdir(freshet.folder / "saved"))
    job = freshet.start(*saving, ranks=ranks)
    limit_ranks(job, ranks, resource.RLIMIT_FSIZE, lambda pid: 10_000)
    job.send(path(10, 20_000))
    job.process.stdin.close()
    (message,) = complaints(job)
    assert "cannot write to saved/" in message and "File too large" in message
    assert sorted(os.listdir(freshet.folder / "saved")) == before, "no rank's new part stays"
    assert freshet.events(*saving)[-1]["edges"] == 10


def test_full_disk_leaves_no_half_result(freshet):
    job = freshet.start("--stream", "-", "-a", "degree:every=1h", "--out", "out")
    limit_ranks(job, 1, resource.RLIMIT_FSIZE, lambda pid: 50_000)
    job.send(path(0, 50_000))
    job.process.stdin.close()
    (message,) = complaints(job)
    assert "degree.csv" in message and "File too large" in message
    assert sorted(os.listdir(freshet.folder / "out")) == [".freshet-files", "events.jsonl"]


@pytest.mark.skipif(bool(os.environ.get("FRESHET_SANITIZE")), reason="sanitizers need their address space")
def test_out_of_memory(freshet, ranks):
    def little_more(pid):
        with open(f"/proc/{pid}/statm") as sizes:
            return int(sizes.read().split()[0]) * resource.getpagesize() + (20 << 20)

    job = freshet.start("--stream", "rmat:scale=36,changes=1000000000", ranks=ranks)
    limit_ranks(job, ranks, resource.RLIMIT_AS, little_more)
    (message,) = complaints(job)
    assert "out of memory" in message


def test_standard_output_on_a_full_disk(freshet):
    with open("/dev/full", "w") as full:
        assert "standard output: No space left" in freshet.error("run", *ENDLESS, "--json", stdout=full)


def test_closed_standard_output(freshet):
    process = freshet.spawn("run", *ENDLESS, "--json", "-a", "pagerank")
    process.stdout.readline()
    process.stdout.close()
    assert process.wait(timeout=60) == 1
    assert process.stderr.read() == "freshet: cannot write to standard output: Broken pipe\n"


def test_stalled_standard_output_loses_no_alert(freshet):
    freshet.write("graph.txt", path(0, 5000))
    run = ("--graph", "graph.txt", "--stream", "-", "-a", "reach:to=0", "--out", "out")
    process = freshet.spawn("run", *run, "--json", "--output-timeout", "500ms")
    assert process.wait(timeout=60) == 1
    assert "standard output has taken nothing" in process.stderr.read()
    assert (freshet.folder / "out/events.jsonl").read_text().count('"event":"alert"') == 5001


@pytest.mark.parametrize("option", ["--out", "--checkpoint"])
def test_unwritable_folder(freshet, option, ranks):
    freshet.write("file", "")
    message = freshet.error("run", *ENDLESS, option, "file/folder", ranks=ranks)
    assert message == f"cannot use file/folder for {option}: Not a directory"


def test_out_replaces_only_its_own_files(freshet):
    out = freshet.folder / "out"
    run = ("run", "--graph", freshet.write("graph.txt", "a b\n"), "--out", "out")
    freshet(*run, "-a", "degree", "--keep-rounds")
    freshet.write("out/katz.csv", "mine")
    before = sorted(os.listdir(out))
    assert "katz.csv is in the way" in freshet.error(*run, "-a", "katz", ranks=3)
    assert "is an input" in freshet.error("run", "--graph", "out/degree.csv", "--format", "csv",
                                          "--graph-columns", "src,dst", "--out", "out")
    assert sorted(os.listdir(out)) == before

    freshet(*run, "-a", "pagerank")
    assert sorted(os.listdir(out)) == [".freshet-files", "events.jsonl", "katz.csv", "pagerank.csv"]
    assert (out / "katz.csv").read_text() == "mine"
