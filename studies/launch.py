"""Starts `freshet run`, on this machine or as a SLURM job, and reads its events."""
import json
import os
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness import Run

JOB_SCRIPT = Path(__file__).resolve().parents[1] / "runscripts" / "slurm" / "hybrid.sbatch"
MPIRUN = "mpirun --oversubscribe --bind-to none -n {ranks}"


class Failure(Exception):
    """Its message is shown as it is."""


def call(*command: object, environment: dict[str, str] | None = None) -> str:
    """Returns standard output. Standard error passes through, so a failure has said why."""
    words = [str(word) for word in command]
    done = subprocess.run(words, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True, env=environment)
    if done.returncode != 0:
        raise Failure(f"exit status {done.returncode} from {shlex.join(words)}")
    return done.stdout


def with_key(analysis: str, key: str) -> str:
    return f"{analysis}{',' if ':' in analysis else ':'}{key}"


def read_run(events: str) -> Run:
    run = Run([json.loads(line) for line in events.split("\n") if line])
    if not run.named("summary"):
        raise Failure("the run ended without a summary")
    return run


@dataclass
class Local:
    freshet: Path
    launcher: str = MPIRUN

    def run(self, *options: object, ranks: int = 1, threads: int = 1, writers: int = 1) -> Run:
        words = shlex.split(self.launcher.replace("{ranks}", str(ranks)).replace("{threads}", str(threads)))
        return read_run(call(*words, self.freshet, "run", "--json", "--threads", threads,
                             "--writers", writers, *options))


@dataclass
class Slurm:
    freshet: Path
    sbatch_options: str

    def run(self, *options: object, ranks: int, threads: int, folder: Path) -> Run:
        """Waits for the job. The nodes must see `folder`, which gets the job's log and its events."""
        folder.mkdir(parents=True, exist_ok=True)
        log = folder / "slurm.log"
        try:
            call("sbatch", "--wait", "--job-name", "freshet-scale", "--output", str(log).replace("%", "%%"),
                 *shlex.split(self.sbatch_options), "--ntasks", ranks, "--cpus-per-task", threads, JOB_SCRIPT,
                 "--threads", threads, "--writers", threads, "--out", folder, *options,
                 environment={**os.environ, "FRESHET": str(self.freshet)})
        except Failure as failure:
            raise Failure(f"{failure}; see {log}" if log.exists() else str(failure)) from None
        return read_run((folder / "events.jsonl").read_text(encoding="utf-8"))
