"""The job scripts, on the SLURM that with-slurm starts."""

import os
import re
from pathlib import Path

import pytest
from workload import (INPUT, PROGRAM, ROOT, assert_same_end, call, events, every_analysis, generate, verify,
                      wait_until)

HYBRID = ROOT / "runscripts/slurm/hybrid.sbatch"
LONG = ROOT / "runscripts/slurm/long.sbatch"
EXACT = ["subgraph", "degree", "triangles"]
EXACT_OPTIONS = [word for name in EXACT for word in ("-a", f"{name}:every=1h")]


@pytest.fixture(autouse=True)
def slurm(monkeypatch):
    assert os.environ["SLURM_CONF"].startswith(os.environ["FRESHET_SCRATCH"]), "run this under with-slurm"
    monkeypatch.setenv("FRESHET", PROGRAM)
    yield
    call("scancel", "--partition=all")


@pytest.fixture(params=["srun", "mpirun"])
def launcher(request, monkeypatch):
    monkeypatch.setenv("FRESHET_LAUNCHER", request.param)


class Job:
    def __init__(self, script, *arguments, ranks=2, cores=1, sbatch=()):
        self.id = call("sbatch", "--parsable", "--ntasks", ranks, "--cpus-per-task", cores, *sbatch, script,
                       *arguments).stdout.strip()

    def field(self, name):
        return re.search(rf"\b{name}=(\S+)", call("scontrol", "show", "job", self.id).stdout)[1]

    def finish(self, status=0, state=None):
        """Waits for the end, and returns the job's output."""
        wait_until(lambda: self.id not in call("squeue", "--noheader", "--format=%i").stdout.split())
        output = Path(f"slurm-{self.id}.out").read_text()
        if state:
            assert self.field("JobState") == state, output
        else:
            assert self.field("ExitCode") == f"{status}:0", output
        return output


def long_job(monkeypatch, seconds, *arguments):
    """Each part has a minute, SLURM's shortest limit, and runs for about `seconds` of it."""
    monkeypatch.setenv("FRESHET_MARGIN", str(60 - seconds))
    return Job(os.path.relpath(LONG), "saved", *arguments, sbatch=["--time=1"])


def test_every_analysis_is_right(launcher):
    analyses = every_analysis(generate(7, 1000))
    Job(HYBRID, *INPUT, "--batch", 100, "--rate", 1000, *analyses, "--out", "out").finish()
    assert events("out", "start")[0]["ranks"] == 2
    verify("out")


@pytest.mark.parametrize("ranks", [1, 2])
def test_each_rank_has_cores_of_its_own(launcher, ranks, monkeypatch):
    cores = int(call("sinfo", "--noheader", "--format=%Y").stdout) // ranks
    probe = Path("probe").resolve()
    probe.write_text('#!/usr/bin/python3\nimport os, sys\n'
                     'print(*os.sched_getaffinity(0), file=open(f"cpus.{os.getpid()}", "w"), flush=True)\n'
                     f'os.execv({PROGRAM!r}, sys.argv)\n')
    probe.chmod(0o755)
    monkeypatch.setenv("FRESHET", str(probe))
    monkeypatch.setenv("OMP_PROC_BIND", "true")
    Job(HYBRID, "--graph", "rmat:scale=6", "-a", "degree", "--out", "out", ranks=ranks, cores=cores).finish()

    sets = [set(path.read_text().split()) for path in Path().glob("cpus.*")]
    cpus = cores * int(call("sinfo", "--noheader", "--format=%Z").stdout)
    assert [len(mine) for mine in sets] == [cpus] * ranks
    assert len(set.union(*sets)) == cpus * ranks
    assert events("out", "start")[0]["threads"] == cpus


def test_the_default_program_is_under_the_submit_folder(monkeypatch):
    monkeypatch.delenv("FRESHET")
    assert "there is no program" in Job(HYBRID, "--graph", "rmat:scale=6").finish(2)
    Path("build").mkdir()
    Path("build/freshet").symlink_to(PROGRAM)
    Job(HYBRID, "--graph", "rmat:scale=6").finish()


def test_an_error_is_the_jobs(launcher):
    Path("bad.txt").write_text("1 2\n3\n")
    assert Job(HYBRID, "--stream", "bad.txt").finish(1).count("bad.txt, line 2") == 1


def test_standard_input_is_read_once(launcher):
    generate(10, 100_000)
    with open("stream.txt") as stream:
        call("salloc", "--ntasks=2", HYBRID, "--stream", "-", "--out", "out", stdin=stream)
    assert events("out", "summary")[0]["changes"] == 100_000


def test_a_long_job_requeues_itself_and_ends_as_an_unbroken_run(launcher, monkeypatch):
    generate(10, 12_000)
    job = long_job(monkeypatch, 10, *INPUT, *EXACT_OPTIONS, "--rate", 1000, "--out", "out")
    output = job.finish()
    starts = [start["position"] for start in events("out", "start")]
    assert len(starts) == int(job.field("Restarts")) + 1 == output.count("requeueing") + 1
    assert starts == sorted(set(starts)) and len(starts) > 1
    call(PROGRAM, "run", *INPUT, *EXACT_OPTIONS, "--out", "unbroken")
    assert_same_end("out", "unbroken", EXACT)


def test_a_signal_requeues_a_long_job_and_scancel_ends_it(launcher, monkeypatch):
    generate(10, 12_000)
    monkeypatch.setenv("FRESHET_MARGIN", "0")
    job = Job(LONG, "saved", *INPUT, "--rate", 10, "--out", "out", sbatch=["--time=60"])
    wait_until(lambda: events("out", "ingest"))
    call("scancel", "--batch", "--signal=USR1", job.id)
    wait_until(lambda: len(events("out", "start")) == 2)
    resumed_at = events("out", "start")[1]["position"]
    assert resumed_at == events("out", "checkpoint")[0]["position"] > 0
    wait_until(lambda: events("out", "ingest")[-1]["position"] > resumed_at)
    call("scancel", job.id)
    job.finish(state="CANCELLED")
    assert job.field("Restarts") == "1"


@pytest.mark.parametrize("state", ["CANCELLED", "TIMEOUT"])
def test_a_job_that_slurm_ends_saves_first(launcher, state, monkeypatch):
    """Each rank takes longer to save than a launcher would wait."""
    generate(10, 12_000)
    monkeypatch.setenv("LD_PRELOAD", os.path.join(os.path.dirname(PROGRAM), "tests/apps/libfaulty_files.so"))
    monkeypatch.setenv("SLOW_SYNC", "freshet-checkpoint.1")
    job = Job(HYBRID, *INPUT, "--rate", 10, "--checkpoint", "saved", "--out", "out", sbatch=["--time=60"])
    wait_until(lambda: events("out", "ingest"))
    if state == "CANCELLED":
        call("scancel", job.id)
    else:
        call("scontrol", "update", f"JobId={job.id}", "EndTime=now+1")
    job.finish(state=state)
    assert events("out", "checkpoint")[0]["position"] == events("out", "summary")[0]["changes"] > 0


@pytest.mark.parametrize("variable", ["FRESHET_MPI", "SLURM_MPI_TYPE"])
def test_a_site_chooses_the_mpi_plugin(monkeypatch, variable):
    monkeypatch.setenv(variable, "none-such")
    assert "none-such" in Job(HYBRID, "--graph", "rmat:scale=6").finish(1)


def test_other_commands_run_in_a_step_without_pmi():
    call(PROGRAM, "run", "--graph", "rmat:scale=6", "-a", "degree", "--out", "out")
    for command in (["--version"], ["verify", "out"], ["report", "out"]):
        assert call("srun", "--mpi=none", PROGRAM, *command).stdout


def test_a_job_that_gets_no_further_is_not_requeued(monkeypatch):
    arguments = ["--stream", "tcp://127.0.0.1:7000"]  # to which nobody sends
    call(PROGRAM, "run", *arguments, "--checkpoint", "saved", "--max-time", 0.1, status=3)
    assert "got no further" in long_job(monkeypatch, 6, *arguments).finish(3)


@pytest.mark.parametrize("sbatch, arguments, margin, launcher_name, complaint", [
    ([], ["saved"], "300", "srun", "no time limit"),
    (["--time=1"], ["saved"], "300", "srun", "raise --time"),
    (["--time=1"], ["saved"], "5m", "srun", "whole number of seconds"),
    (["--time=1"], [], "5", "srun", "checkpoint's folder"),
    (["--time=1"], ["saved"], "5", "ssh", "must be srun or mpirun"),
])
def test_wrong_usage(monkeypatch, sbatch, arguments, margin, launcher_name, complaint):
    monkeypatch.setenv("FRESHET_MARGIN", margin)
    monkeypatch.setenv("FRESHET_LAUNCHER", launcher_name)
    assert complaint in Job(LONG, *arguments, "--graph", "rmat:scale=6", sbatch=sbatch).finish(2)
