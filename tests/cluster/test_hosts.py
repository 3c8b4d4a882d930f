"""Runs across the four hosts that with-hosts makes, which share nothing but files and a TCP network."""

import os
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from workload import (INPUT, PATIENCE, PROGRAM, assert_same_end, call, events, every_analysis, generate,
                      verify, wait_until)

HOSTS = ["host1", "host2", "host3", "host4"]
SCRATCH = Path(os.environ["FRESHET_SCRATCH"])


def on(host, *words):
    return [Path(__file__).with_name("on-host"), host, shlex.join(["exec", *map(str, words)])]


def mpirun(*words, hosts=HOSTS):
    """A rank for each time that a host is named."""
    return on(hosts[0], "mpirun", "--host", ",".join(hosts), *words)


def bytes_out(host):
    return int(call(*on(host, "cat", "/sys/class/net/eth0/statistics/tx_bytes")).stdout)


@pytest.fixture
def start():
    """`freshet run` on all hosts, in the background."""
    processes = []

    def start(*arguments):
        processes.append(subprocess.Popen(mpirun(PROGRAM, "run", *arguments)))
        return processes[-1]

    yield start
    for process in processes:
        process.terminate()
        process.wait(PATIENCE)


def test_the_ranks_are_on_four_hosts():
    assert sorted(call(*mpirun("hostname")).stdout.split()) == HOSTS


@pytest.mark.parametrize("direction, hosts", [("--undirected", HOSTS), ("--directed", HOSTS + HOSTS[2:])])
def test_every_analysis_is_right(direction, hosts):
    analyses = every_analysis(generate(8, 2000))
    before = [bytes_out(host) for host in HOSTS]
    call(*mpirun(PROGRAM, "run", *INPUT, direction, "--batch", 100, "--rate", 500, *analyses, "--out", "out",
                 hosts=hosts))
    verify("out")
    assert events("out", "start")[0]["ranks"] == len(hosts)
    if hosts == HOSTS:
        crossed = [bytes_out(host) - earlier for host, earlier in zip(HOSTS, before)]
        assert min(crossed) >= events("out", "summary")[0]["least_sent_bytes"] > 0


def test_a_file_on_the_first_hosts_own_disk():
    generate(12, 200_000)
    call(*on("host1", "cp", "stream.txt", SCRATCH / "local"))
    call(*on("host2", "test", "-e", SCRATCH / "local/stream.txt"), status=1)
    for stream, out in ((SCRATCH / "local/stream.txt", "local"), ("stream.txt", "shared")):
        call(*mpirun(PROGRAM, "run", "--graph", "graph.txt", "--stream", stream, "-a", "subgraph",
                     "--sync", "--batch", 100_000, "--keep-rounds", "--out", out))
    verify("shared")
    assert_same_end("local", "shared", ["subgraph"])


def test_a_signal_saves_on_four_hosts_and_three_resume(start):
    generate(10, 20_000)
    arguments = [*INPUT, "-a", "subgraph", "-a", "triangles"]
    saving = ["--out", "out", "--checkpoint", "saved", "--resume"]
    process = start(*arguments, *saving, "--rate", 100)
    wait_until(lambda: events("out", "ingest"))
    process.send_signal(signal.SIGUSR1)
    assert process.wait(PATIENCE) == 3
    call(*mpirun(PROGRAM, "run", *arguments, *saving, hosts=HOSTS[1:]))
    assert 0 < events("out", "start")[1]["position"] < 20_000
    call(PROGRAM, "run", *arguments, "--out", "unbroken")
    assert_same_end("out", "unbroken", ["subgraph", "triangles"])


def test_a_bad_line_on_another_host_is_told_once():
    Path("bad.txt").write_text("100000 200000\n" * 30_000 + "3\n")
    errors = call(*mpirun(PROGRAM, "run", "--stream", "bad.txt", "-a", "degree"), status=1).stderr
    assert errors.count("bad.txt, line 30001") == 1


def test_a_rank_that_dies_ends_the_run(start):
    generate(10, 20_000)
    process = start(*INPUT, "--rate", 10, "-a", "pagerank", "--out", "out")
    wait_until(lambda: events("out", "ingest"))
    pids = call("ip", "netns", "pids", "host3").stdout.split()
    (rank,) = [pid for pid in pids if Path(f"/proc/{pid}/exe").samefile(PROGRAM)]
    os.kill(int(rank), signal.SIGKILL)
    assert process.wait(PATIENCE) == 128 + signal.SIGKILL
