"""Scaling studies and experiments, from the command line to the figure, at tiny sizes."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("FRESHET", str(ROOT / "build" / "freshet"))
sys.path += [str(ROOT / "studies"), str(ROOT / "bench")]

# Runs the job at once and on one rank, and fails it if it asks for three.
SBATCH = """#!/bin/bash
echo "$*" >> "$(dirname "$0")/submitted"
while [[ $1 != *.sbatch ]]; do
  [ "$1" != --output ] || log=$2
  [ "$1 $2" != "--ntasks 3" ] || { echo "node failure" > "$log"; exit 1; }
  shift
done
OMPI_MCA_orte_tmpdir_base=$log.mpi exec "$FRESHET" run "${@:2}" > "$log"
"""


def script(name, *words, status=0, path=None):
    environment = {**os.environ, "PYTHON": sys.executable, "OMPI_MCA_ess_singleton_isolated": "1"}
    environment.pop("FRESHET", None)
    if path:
        environment["PATH"] = f"{path}:{environment['PATH']}"
    done = subprocess.run([ROOT / "runscripts" / name, *map(str, words)], env=environment, text=True,
                          capture_output=True, timeout=120)
    assert done.returncode == status, done.stderr
    return done


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("studies")


def measure(folder, command, **options):
    """Without mpirun, unless the command names a launcher."""
    name, study, *words = command.split()
    file = folder / f"{study}.json"
    alone = [] if "--ranks" in words else ["--launcher", ""]
    done = script(name, study, *words, *alone, "--freshet", PROGRAM, "--json", file, "--no-plot", **options)
    return json.loads(file.read_text()) if file.exists() else None, done


@pytest.fixture(scope="module")
def studies(folder):
    commands = ["scale strong --ranks 1 2 --threads 1 2 --cores 2 --scale 8 --trials 1",
                "experiment batch --batches 100 1 --scale 6 --changes 200 --trials 1",
                "experiment delay --kernels 2 --scale 4 --changes 100 --rate 100",
                "experiment iterations --scale 11 --changes 300 --batch 20 --group 10",
                "experiment diameter --vertices 30 --changes 40 --batches 20"]
    return {command.split()[1]: measure(folder, command)[0] for command in commands}


def test_strong_study_gives_every_layout_the_same_work(studies):
    one, two, threaded = layouts = studies["strong"]["data"]["layouts"]
    assert [(each["ranks"], each["threads"]) for each in layouts] == [(1, 1), (2, 1), (1, 2)]
    assert len({(each["summary"]["changes"], each["summary"]["edges"]) for each in layouts}) == 1
    assert one["summary"]["sent_bytes"] == 0 < two["summary"]["sent_bytes"]
    assert list(two["phases"]) == ["parse", "route", "apply", "sweep", "halo"]
    assert two["imbalance"]["edges"] == two["summary"]["most_edges"] / two["summary"]["least_edges"]
    assert two["ingest_efficiency"] == pytest.approx(two["ingest_rate"] / one["ingest_rate"] / 2)
    assert threaded["ingest_efficiency"] == pytest.approx(threaded["ingest_rate"] / one["ingest_rate"] / 2)
    speedup = threaded["analysis_rate"] / one["analysis_rate"]
    assert threaded["analysis_efficiency"] == pytest.approx(speedup / 2)


@pytest.fixture
def slurm(tmp_path):
    (tmp_path / "sbatch").write_text(SBATCH)
    (tmp_path / "sbatch").chmod(0o755)
    return tmp_path


def test_weak_study_submits_jobs_that_grow_with_the_cores(slurm):
    study, _ = measure(slurm, "scale weak --submit --sbatch=-pshort --ranks 1 4 --threads 2 --scale 5 "
                              "--changes 100 --trials 1", path=slurm)
    sizes = [(each["scale"], each["summary"]["changes"]) for each in study["data"]["layouts"]]
    assert sizes == [(6, 200), (8, 800)]
    job = f"-pshort --ntasks 4 --cpus-per-task 2 {ROOT}/runscripts/slurm/hybrid.sbatch --threads 2 "
    assert job in (slurm / "submitted").read_text()


def test_failed_job_is_named_and_the_others_are_kept(slurm):
    study, done = measure(slurm, "scale strong --submit --ranks 1 3 --threads 1 --scale 5 --trials 1",
                          path=slurm, status=1)
    assert [each["ranks"] for each in study["data"]["layouts"]] == [1]
    assert "3 × 1: exit status 1" in done.stderr
    assert Path(done.stderr.split("; see ")[1].strip()).read_text() == "node failure\n"


@pytest.mark.parametrize("command, status, cause", [
    ("scale weak --ranks 3", 2, "powers of two, not 3 × 1"),
    ("scale strong --ranks 4 --cores 2", 2, "more than --cores 2"),
    ("scale strong --submit", 2, "--submit needs --ranks or --cores"),
    ("experiment batch --batches 0", 2, "'0' is not a whole number"),
    ("experiment batch --analysis nonsense", 1, "exit status 2 from"),
])
def test_mistakes(tmp_path, command, status, cause):
    study, done = measure(tmp_path, command, status=status)
    assert study is None and cause in done.stderr and "Traceback" not in done.stderr


def test_batch(studies):
    data = studies["batch"]["data"]
    assert data["batches"] == [1, 100]
    assert [len(data["rates"][way]) for way in ("Alone", "Concurrent", "--sync")] == [2, 2, 2]


def test_delay_counts_every_change_of_a_batch_after_round_0(studies):
    from delay import delays_of
    from harness import Run

    # Ten changes a second: the first is due at 0, before round 0 ends, and the next three go in at 0.5.
    run = Run([{"event": "result", "round": 0, "start": 0, "seconds": 0.05},
               {"event": "ingest", "position": 1, "lag": 0.05},
               {"event": "ingest", "position": 4, "lag": 0.4}])
    assert delays_of(run, 10) == pytest.approx([0.2, 0.3, 0.4])
    for way in ("--sync", "Concurrent"):
        assert 0 < studies["delay"]["data"]["delays"][way][0]["changes"] < 100


def test_planted_clique_stands_out(studies):
    rows = {row["Period"]: row for row in studies["iterations"]["table"]}
    assert studies["iterations"]["data"]["planted"]["A clique forms"] == {"first": 101, "last": 146}
    assert rows["A clique forms"]["Rounds"] == "3"
    usual = float(rows["R-MAT changes alone"]["PageRank, median"])
    assert int(rows["A clique forms"]["PageRank, most"]) > 2 * usual


def test_batches_hide_peaks_of_the_diameter(studies):
    from diameter import row_of

    data = studies["diameter"]["data"]
    assert len(data["diameters"]) == 41
    assert data["ends"] == [[position, data["diameters"][position]] for position in (0, 20, 40)]
    assert list(row_of(2, {0: 5, 2: 6, 4: 5}, [5, 9, 6, 6, 5]).values()) == ["2", "5 to 6", "1 of 2", "3"]


def test_every_study_is_drawn_from_its_file(studies, folder, tmp_path):
    script("plot", *(folder / f"{name}.json" for name in studies), "--format", "svg", "--into", tmp_path)
    texts = {"strong": ">halo<", "batch": "--sync, with components", "delay": "Concurrent, mean",
             "iterations": "A hub appears", "diameter": "batches of 20"}
    for name, text in texts.items():
        assert text in (tmp_path / f"{name}.svg").read_text()


def test_one_command_measures_and_plots(tmp_path):
    done = script("experiment", "diameter", "--changes", 5, "--batches", 1, "--launcher", "",
                  "--freshet", PROGRAM, "--json", tmp_path / "d.json")
    assert "| Batches that hide a peak |" in done.stdout
    assert (tmp_path / "d.png").read_bytes().startswith(b"\x89PNG")


def test_plot_refuses_another_file(tmp_path):
    (tmp_path / "other.json").write_text("{}")
    assert "other.json is not the file of a study" in script("plot", tmp_path / "other.json", status=1).stderr


def test_bursts_finds_the_large_planted_attacks():
    printed = " ".join(script("bursts", "planted", "--freshet", PROGRAM).stdout.split())
    for kind in ("flood", "scan", "fan-in"):
        assert f"| Found: {kind} of 10000 | 4 of 4 |" in printed
    assert "| Found: slow scan of 100 | 0 of 4 |" in printed


def test_soak(folder):
    done = script("soak", "12s", "--kills", 3, "--rate", 30_000, "--window", 5, "--freshet", PROGRAM,
                  "--out", folder / "soak.json")
    assert "3 kills, and 6 checks, all right" in done.stdout
    assert (folder / "soak.png").read_bytes().startswith(b"\x89PNG")
