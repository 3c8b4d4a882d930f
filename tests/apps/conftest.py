"""The `freshet` fixture: runs the command in a test's own folder, alone or under mpirun."""

import contextlib
import csv
import json
import os
import queue
import signal
import subprocess
import threading
from pathlib import Path

import pytest

pytest.register_assert_rewrite("browser")

PROGRAM = os.environ.get("FRESHET", str(Path(__file__).resolve().parents[2] / "build" / "freshet"))
MPIEXEC = os.environ.get("MPIEXEC", "mpirun")
PATIENCE = 60  # seconds, after which something hangs
ENVIRONMENT = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_MCA_hwloc_base_binding_policy": "none",
    "PRTE_MCA_rmaps_default_mapping_policy": ":oversubscribe",
    "PRTE_MCA_hwloc_default_binding_policy": "none",
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_ess_singleton_isolated": "1",
    "OMPI_MCA_odls_base_sigkill_timeout": "0",
    "OMP_WAIT_POLICY": "passive",
    **os.environ,
}


def is_about_the_launcher(line):
    """The notice that every run on standard input gets under Open MPI 5."""
    return "Open MPI 5's mpirun can pass on" in line


def without_that(text):
    if not isinstance(text, str):
        return text
    return "".join(line for line in text.splitlines(keepends=True) if not is_about_the_launcher(line))


class Job:
    """A run in the background, whose events can be awaited."""

    def __init__(self, process):
        self.process = process
        self.seen = []
        self._lines = queue.Queue()
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        for line in self.process.stdout:
            if not is_about_the_launcher(line):
                self._lines.put(line)
        self._lines.put("")

    def wait_for(self, kind, **fields):
        """The next event of this kind that has these fields."""
        while line := self._lines.get(timeout=PATIENCE):
            event = json.loads(line)
            self.seen.append(event)
            if event["event"] == kind and fields.items() <= event.items():
                return event
        pytest.fail(f"no {kind} event with {fields}: {self.process.stderr.read()}")

    def pids(self):
        """Of the ranks: those that this mpirun started, or the process itself."""
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        children = [int(pid) for task in tasks for pid in task.read_text().split()]
        return children if self.process.args[0] == MPIEXEC else [self.process.pid]

    def kill(self, pids=None):
        """Kills these ranks, or all, and reads the events that were left."""
        for pid in pids or self.pids():
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        assert self.process.wait(timeout=PATIENCE) != 0
        self.read_the_rest()

    def read_the_rest(self):
        while (line := self._lines.get(timeout=PATIENCE)).endswith("\n"):
            self.seen.append(json.loads(line))

    def send(self, text):
        self.process.stdin.write(text)
        self.process.stdin.flush()

    def finish(self, status=0):
        """Waits for the end, and returns standard error."""
        ended = self.process.wait(timeout=PATIENCE)
        errors = self.process.stderr.read()
        assert ended == status, errors
        return errors


class Freshet:
    """Arguments are words. `ranks=1` runs without mpirun. Relative paths are in the test's folder."""

    def __init__(self, folder):
        self.folder = folder
        self.processes = []

    def spawn(self, *arguments, ranks=1, **popen):
        launcher = [MPIEXEC, "-n", str(ranks)] if ranks > 1 else []
        pipes = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        process = subprocess.Popen(
            [*launcher, PROGRAM, *map(str, arguments)],
            **{"cwd": self.folder, "env": ENVIRONMENT, "encoding": "utf-8", **pipes, **popen},
        )
        self.processes.append(process)
        return process

    def __call__(self, *arguments, status=0, input=None, **options):
        """Runs to the end, checks the exit status, and returns a CompletedProcess."""
        process = self.spawn(*arguments, **options)
        stdout, stderr = process.communicate(input, timeout=PATIENCE)
        assert process.returncode == status, f"{stderr}\n{stdout}"
        return subprocess.CompletedProcess(process.args, status, without_that(stdout), without_that(stderr))

    def events(self, *arguments, **options):
        """The events of `freshet run`. The last is the summary."""
        printed = self("run", "--json", *arguments, **options).stdout
        return [json.loads(line) for line in printed.splitlines()]

    def error(self, *arguments, status=1, **options):
        """The one message of a command that fails."""
        stderr = self(*arguments, status=status, **options).stderr
        messages = [line for line in stderr.splitlines() if line.startswith("freshet: ")]
        assert len(messages) == 1, stderr
        return messages[0].removeprefix("freshet: ")

    def start(self, *arguments, **options):
        """`freshet run` in the background."""
        return Job(self.spawn("run", "--json", *arguments, **options))

    def write(self, name, text):
        (self.folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return name

    def rows(self, name):
        """A result file without its header, sorted."""
        with open(self.folder / name, newline="", encoding="utf-8") as file:
            return sorted(list(csv.reader(file))[1:])

    def edges(self):
        """Those of out/subgraph.csv, without weights and times."""
        return [row[:2] for row in self.rows("out/subgraph.csv")]


@pytest.fixture
def freshet(tmp_path):
    runner = Freshet(tmp_path)
    yield runner
    for process in runner.processes:
        process.terminate()  # mpirun passes it on
        try:
            process.wait(timeout=5)
        except subprocess.TimeoutExpired:
            process.kill()


@pytest.fixture(params=[1, 3])
def ranks(request):
    return request.param
