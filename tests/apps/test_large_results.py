"""A large result is written by all ranks where they see --out, and is the same file either way."""

import json
import subprocess

from conftest import ENVIRONMENT, MPIEXEC, PATIENCE, PROGRAM
from feeds import path

VERTICES = 240_000
RUN = ("--graph", "graph", "-a", "degree", "--out", "out")


def is_whole(freshet, name):
    degrees = ([str(v), "1" if v in (0, VERTICES) else "2"] for v in range(VERTICES + 1))
    text = (freshet.folder / name).read_text()
    return text.startswith("vertex,degree\n") and freshet.rows(name) == sorted(degrees)


def test_rows_need_not_travel_to_rank_0(freshet):
    freshet.write("graph", path(0, VERTICES))
    unwritten = freshet.events(*RUN[:-2], ranks=3)[-1]
    written = freshet.events(*RUN, "--keep-rounds", ranks=3)[-1]
    assert is_whole(freshet, "out/degree.csv") and is_whole(freshet, "out/degree.0.csv")
    assert written["sent_bytes"] - unwritten["sent_bytes"] < VERTICES


def test_a_rank_with_a_folder_of_its_own_leaves_it_alone(freshet):
    freshet.write("graph", path(0, VERTICES))
    (freshet.folder / "elsewhere" / "out").mkdir(parents=True)
    stale = freshet.folder / freshet.write("elsewhere/out/.degree.csv.freshet-part", "of an earlier run\n")
    move = '[ "$OMPI_COMM_WORLD_RANK" = 0 ] || cd elsewhere; exec "$0" "$@"'
    done = subprocess.run([MPIEXEC, "-n", "2", "sh", "-c", move, PROGRAM, "run", "--json", *RUN], check=True,
                          cwd=freshet.folder, env=ENVIRONMENT, stdout=subprocess.PIPE, timeout=PATIENCE)
    assert json.loads(done.stdout.splitlines()[0])["ranks"] == 2
    assert is_whole(freshet, "out/degree.csv")
    assert stale.read_text() == "of an earlier run\n"
