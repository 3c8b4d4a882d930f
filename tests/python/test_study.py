"""What a study needs of the module: ids in their type, dates, Arrow's columns, histories and NetworkX."""

import ctypes
import datetime
import os
import subprocess
import sys

import networkx
import numpy as np
import pandas as pd
import pytest

import freshet
from freshet import arrow

pytestmark = pytest.mark.filterwarnings("error::freshet.Notice")


def clock_of(time, **options):
    with freshet.Engine(analyses=["degree"], **options) as engine:
        engine.insert("a", "b", time=time)
    return engine.summary["clock"]


@pytest.mark.parametrize("ids",
                         [[1, 2, -3], np.array([1, 2, 2**63], np.uint64), ["1", "2", "3"], [1, 2, 2**70]])
def test_ids_come_back_as_they_came(ids, tmp_path):
    people = pd.DataFrame({"vertex": ids, "age": [20, 30, 40]})
    with freshet.Engine(directed=True, analyses=["components", "reach:to=2,paths=true"],
                        out=tmp_path) as engine:
        engine.insert(people.vertex[[0, 2]], people.vertex[[1, 1]])
        assert len(people.merge(engine.result("components"))) == 3
        assert engine.result("components").component.isin(people.vertex).all()
        engine.remove(people.vertex[:1], people.vertex[1:2])
        alerts = engine.alerts()
    assert alerts.path.dropna().tolist()[-1] == [ids[2], ids[1]]
    assert alerts.vertex.iloc[-1] == ids[0] and pd.isna(alerts.via.iloc[-1])
    run = freshet.read(tmp_path, ids=str if ids[0] == "1" else None)
    assert len(people.merge(run.rows("components"))) == 3


@pytest.mark.parametrize("name, kind", [("7", np.int64), ("007", object), ('"7,8"', object)])
def test_the_names_of_a_file_are_integers_if_all_are(name, kind, tmp_path):
    (tmp_path / "graph.csv").write_text(f"src,dst\n1,{name}\n")
    with freshet.Engine(graph=tmp_path / "graph.csv", analyses=["degree"]) as engine:
        assert engine.result("degree").vertex.dtype == kind


@pytest.mark.parametrize("time, options, seconds", [
    ("2024-03-01 12:00", {}, 1709294400), (["1 Mar 2024 13:00"], {"time_zone": "Europe/Berlin"}, 1709294400),
    (pd.Series(["13/02/2024", "01/03/2024"]), {}, 1709251200),
    ("01/03/2024", {"time_format": "%d/%m/%Y"}, 1709251200),
    (np.array(["1500-01-01"], "M8[s]"), {}, -14831769600), (np.datetime64("2500-01"), {}, 16725225600),
    ([datetime.datetime(2500, 1, 1, tzinfo=datetime.timezone.utc)], {}, 16725225600),
    ([datetime.date(1500, 1, 1)], {}, -14831769600)])
def test_dates(time, options, seconds):
    assert clock_of(time, **options) == seconds


@pytest.mark.parametrize("times, words", [(["2024-03-01", "soon"], "time, row 1: the time 'soon'"),
                                          (["01/03/2024", "02/03/2024"],
                                           "row 0: .* month first; give time_format=")])
def test_a_wrong_date_names_its_row(times, words):
    with freshet.Engine(analyses=["degree"]) as engine:
        with pytest.raises(freshet.UsageError, match=words):
            engine.insert("a", "b", time=times)
        assert engine.result("degree").empty


@pytest.mark.parametrize("has_folder", [False, True])
def test_a_history_by_month(has_folder, tmp_path):
    with freshet.Engine(step="month", window="step", time_zone="America/New_York", out=tmp_path
                        if has_folder else None,
                        analyses=["degree:top=1,history=true", "components"]) as engine:
        engine.insert([1, 1, 4], [2, 3, 5], time=["2024-01-05", "2024-01-31 23:30", "2024-03-01"])
        assert len(engine.history("degree")) == 2
        engine.insert(5, 6, time="2024-03-01")
        with pytest.raises(freshet.UsageError, match="history=true"):
            engine.history("components")
    history = engine.history("degree")
    assert history[["step", "vertex", "degree"]].values.tolist() == [[pd.Timestamp("2024-01-01"), 1, 2],
                                                                     [pd.Timestamp("2024-03-01"), 5, 2]]
    assert [step.month for step in history.attrs["steps"]] == [1, 2, 3]


@pytest.mark.parametrize("directed, kind", [(True, networkx.DiGraph), (False, networkx.Graph)])
def test_to_networkx(directed, kind):
    with freshet.Engine(directed=directed, analyses=["pagerank"]) as engine:
        engine.insert([1, 1, 7], [2, 2, 7], weight=[2, 3, 1], time=[10, 20, 30])
        engine.insert(2, 3)
        graph = engine.to_networkx()
    truth = kind([(1, 2, {"weight": 5, "time": 20}), (2, 3, {"weight": 1})])
    truth.add_node(7)
    assert type(graph) is kind and networkx.utils.graphs_equal(graph, truth)


def test_a_resume_keeps_the_zone(tmp_path):
    assert clock_of("2024-01-01", time_zone="Asia/Tokyo", checkpoint=tmp_path) + 86400 == clock_of(
        "2024-01-02", checkpoint=tmp_path, resume=True)


def test_rows_are_sorted_for_steps_of_the_calendar():
    log = pd.DataFrame({"src": list("abc"), "day": ["20240301", "20240101", "20240201"]}, index=[7, 8, 9])
    with freshet.Engine(directed=True, step="month", analyses=["degree:history=true", "features"]) as engine:
        engine.insert(log.src, "hub", time=log.day)
    assert engine.history("degree").groupby("step").size().tolist() == [2, 3, 4]
    assert log.join(engine.features()).target_in.tolist() == [3, 1, 2]


class Exported:
    """An Arrow array that is laid out here, from its second row on."""

    def __init__(self, form, length, *buffers, words=None):
        self.buffers = [None if each is None else np.frombuffer(bytes(each), "u1") for each in buffers]
        self.words = words
        addresses = (ctypes.c_void_p * len(buffers))(*(None if each is None else each.ctypes.data
                                                       for each in self.buffers))
        self.schema = arrow.Schema(form, dictionary=words and ctypes.addressof(words.schema))
        self.array = arrow.Array(length, -1, 1, len(buffers), buffers=addresses,
                                 dictionary=words and ctypes.addressof(words.array))

    def __arrow_c_array__(self):
        wrap = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)(
            ("PyCapsule_New", ctypes.pythonapi))
        return (wrap(ctypes.addressof(self.schema), b"arrow_schema", None),
                wrap(ctypes.addressof(self.array), b"arrow_array", None))


def test_arrow_columns():
    def numbers(kind, *values):
        return np.array(values, kind).tobytes()

    words = Exported(b"u", 2, None, numbers("i4", 0, 1, 4, 6), "xZooë".encode())
    long = b"a name that is not inline"
    views = bytes(16) + numbers("i4", 1) + b"b".ljust(12, b"\0") + numbers("i4", len(long), 0, 0, 2)
    with freshet.Engine(directed=True, analyses=["subgraph"], time_zone="Asia/Tokyo") as engine:
        engine.insert(Exported(b"c", 2, None, numbers("i1", 9, 1, 0), words=words),
                      Exported(b"vu", 2, None, views, b"--" + long, numbers("i8", 27)),
                      weight=Exported(b"d:9,2", 2, None, numbers("i8", 0, 0, 250, 0, -50, -1)),
                      time=Exported(b"tsm:UTC", 2, None, numbers("i8", 0, 1500, 2500)))
        with pytest.raises(freshet.UsageError, match="source, row 1: the value is missing"):
            engine.insert(Exported(b"l", 2, bytes([0b011]), numbers("i8", 1, 2, 3)), "a")
        with pytest.raises(freshet.UsageError, match="Arrow's type 'b'"):
            engine.insert(Exported(b"b", 1, None, bytes(1)), "a")
        assert sorted(engine.result("subgraph").values.tolist()) == [["Zoo", long.decode(), -0.5, 2.5],
                                                                     ["ë", "b", 2.5, 1.5]]


def test_children_end_and_mpirun_starts():
    script = """if True:
        import multiprocessing, os, subprocess, sys, time, freshet
        engine = freshet.Engine(analyses=["components"])
        engine.insert(1, 2)
        if os.fork() == 0:
            sys.exit(0)
        assert os.wait()[1] == 0
        multiprocessing.get_context("fork").Process(target=time.sleep, args=[600], daemon=True).start()
        subprocess.run([os.environ["MPIEXEC"], "-n", "2", "true"], check=True)
        assert len(engine.result("components")) == 2
    """
    environment = {name: value for name, value in os.environ.items() if "singleton" not in name}
    subprocess.run([sys.executable, "-c", script], env=environment, timeout=60, check=True)
