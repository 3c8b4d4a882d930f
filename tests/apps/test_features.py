"""`features` gives each insertion's row as a serial replay does."""

import csv
import resource
import signal

import pytest
from attacks import HALF_LIFE, features
from conftest import ENVIRONMENT
from feeds import FLOWS, flows, notices
from replay import COLUMNS, of_kind, payments, text
from served import Served

HEADER = "position,source,target,repeats,source_in,source_out,target_in,target_out,cycle,burst"
SAVED = ("--checkpoint", "saved", "--resume")


def check(path, expected):
    header, *rows = csv.reader(path.open(newline=""))
    assert ",".join(header) == HEADER
    assert [row[:-1] for row in rows] == [cells for cells, _ in expected]
    assert [float(row[-1]) for row in rows] == pytest.approx([score for _, score in expected], rel=1e-9)


@pytest.mark.parametrize("window", [None, 30])
@pytest.mark.parametrize("ranks, more",
                         [(1, ()), (2, ("--batch", 1, "--threads", 2)), (3, ("--sync", "--batch", 50)),
                          (4, ("--writers", 2, "--log-limit", 8, "--batch", 3))])
def test_rows_of_a_serial_replay(freshet, tmp_path, window, ranks, more):
    changes = payments(700, seed=ranks, hosts=20)
    expected = features(changes, window, 5)
    freshet("run", "--stream", freshet.write("in", text(changes)), *COLUMNS, "--directed", *more,
            *(("--window", window) if window else ()), "-a", f"features:length=5,half_life={HALF_LIFE}",
            "--out",
            "out", ranks=ranks)
    check(tmp_path / "out/features.csv", expected)
    assert {cells[8] for cells, _ in expected} == {"0", "2", "3", "4", "5"}
    assert f"{len(expected)} rows of features are right" in freshet("verify", "out").stdout


def test_nothing_leaks_from_later_lines_and_a_resume_goes_on(freshet, tmp_path):
    changes = payments(600)
    run = ("run", "--stream", freshet.write("in", text(changes)), *COLUMNS, "--directed", "--window", 60,
           "-a",
           "features", *SAVED)
    for ranks, limit in ((3, 200), (2, 400), (1, 600)):
        freshet(*run, "--limit", limit, "--out", "out", ranks=ranks)
        check(tmp_path / "out/features.csv", features(changes[:limit], 60, 4))
        with (tmp_path / "out/features.csv").open("a") as file:
            file.write(f"{limit + 1},as,a,kill,can,leave,it,0,0,0\n{limit + 2},tor")


def test_across_reclaiming_and_steps(freshet, tmp_path):
    run = ("run", "--stream", freshet.write("in", "".join(flows(30_000))), *FLOWS, "--directed", "-a",
           "features")
    freshet(*run, "--out", "one")
    events = freshet.events(*run[1:], "--step", 5000, "--checkpoint", "saved", "--checkpoint-every", 0,
                            "--batch",
                            500, "--out", "out", ranks=3)
    assert [result["clock"] for result in of_kind(events, "result")[1:-1]] == list(range(0, 30_000, 5000))
    assert "rows of features are right" in freshet("verify", "out").stdout
    assert "rows of features are right" in freshet("verify", "one").stdout


def test_an_edge_of_the_starting_graph_counts_once_and_names_stay_text(freshet, tmp_path):
    freshet("run", "--graph", freshet.write("graph.csv", 'src,dst\n"=a, b",c\nc,d\n'), "--stream",
            freshet.write("in.csv", 'src,dst\n"=a, b",c\nd,"=a, b"\nd,d\n'), "--directed", "-a", "features",
            "--out",
            "out")
    assert (tmp_path / "out/features.csv").read_text().splitlines()[1:] == [
        '1,"\'=a, b",c,2,0,1,1,1,0,0', '2,d,"\'=a, b",1,1,1,1,1,3,0', "3,d,d,0,0,0,0,0,0,0"]
    assert "3 rows of features are right" in freshet("verify", "out").stdout
    freshet.write("out/features.csv", (tmp_path / "out/features.csv").read_text().replace(",3,0", ",0,0"))
    assert "WRONG: features: the next row should be 2,d" in freshet("verify", "out", status=1).stdout


def test_what_it_refuses_and_tells(freshet):
    run = ("run", "--stream", freshet.write("in.csv", "src,dst,time\na,b,1700090000\nb,c,1700000000\n"))
    assert "needs --out" in freshet.error(*run, "--directed", "-a", "features", status=2)
    assert "--directed" in freshet.error(*run, "-a", "features", "--out", "out", status=2)
    assert "top=" in freshet.error(*run, "--directed", "-a", "features:top=3", "--out", "out", status=2)
    (notice,) = notices(freshet.events(*run[1:], "--directed", "-a", "features", "--out", "out"))
    assert "--order time" in notice


def test_one_that_skips_says_what_it_has_missed(freshet):
    events = freshet.events("--stream", freshet.write("in", "".join(flows(150_000))), *FLOWS, "--directed",
                            "-a",
                            "features:every=1h", "-a", "bursts:every=1h", "--when-behind", "skip",
                            "--log-limit", 1,
                            "--out", "out", ranks=2)
    missed = [(each["first"], each["last"]) for each in of_kind(events, "restart", "features")]
    positions = {int(row[0]) for row in freshet.rows("out/features.csv")}
    for first, last in missed:
        positions.update(range(first, last + 1))
    assert missed and positions >= {n for n, line in enumerate(flows(150_000), 1) if line[0] == "+"}
    assert "NOT COVERED: some rows of features" in freshet("verify", "out", status=1).stdout


def test_under_sync_nothing_is_skipped(freshet):
    events = freshet.events("--stream", freshet.write("in", "".join(flows(150_000))), *FLOWS, "--directed",
                            "-a",
                            "features", "--when-behind", "skip", "--log-limit", 1, "--sync", "--batch",
                            150_000,
                            "--out", "out")
    assert not of_kind(events, "restart") and of_kind(events, "result")[-1]["final"]


def test_a_full_disk_ends_the_run_and_loses_no_row(freshet, tmp_path):
    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    changes = [("+", str(n % 5), str(n % 7), 1, n) for n in range(5000)]
    run = ("run", "--stream", freshet.write("in", text(changes)), *COLUMNS, "--directed", "--window", 60,
           "-a",
           "features", *SAVED, "--out", "out")
    freshet(*run, "--limit", 500)
    assert "features.csv" in freshet.error(*run, preexec_fn=limit_files)
    freshet(*run)
    check(tmp_path / "out/features.csv", features(changes, 60, 4))


def test_a_resume_that_cannot_make_the_owed_rows_changes_nothing(freshet, tmp_path):
    changes = payments(300)
    run = ("--stream", "-", *COLUMNS, "--directed", "--window", 60, "--max-time-jump", 1e9, "-a",
           "features:every=1h", *SAVED, "--out", "out")
    served = Served(freshet, *run)
    served.job.send(text(changes))
    served.status_when(lambda status: status["position"] == len(changes))
    served.job.kill()
    for_mpi = dict.fromkeys(("OMPI_MCA_orte_tmpdir_base", "PRTE_MCA_prte_tmpdir_base"), str(tmp_path))
    freshet.error("run", *run, input="", ranks=2, env={**ENVIRONMENT, **for_mpi, "TMPDIR": "/dev/null/none"})
    freshet("run", *run, input="", ranks=2)
    check(tmp_path / "out/features.csv", features(changes, 60, 4))
