"""The Python module, as users call it."""

import datetime
import json
import os
import random
import re
import signal
import subprocess
import sys
import threading
from pathlib import Path

import igraph
import numpy as np
import pandas as pd
import pytest

import freshet

HERE = Path(__file__).resolve().parent

pytestmark = pytest.mark.filterwarnings("error::freshet.Notice")


def run(*words, **options):
    done = subprocess.run(list(map(str, words)), timeout=120, capture_output=True, text=True,
                          **options)
    assert done.returncode == 0, done.stderr
    return done


def edges_in(engine):
    return sorted(map(tuple, engine.result("subgraph").to_numpy()))


@pytest.fixture
def engine():
    with freshet.Engine(directed=True, analyses=["subgraph"]) as made:
        yield made


def test_results_cover_all_so_far_under_a_window():
    draw = random.Random(1).randrange
    flows = pd.DataFrame([(draw(60), 60 + draw(60), time) for time in range(3000)],
                         columns=["u", "v", "time"])
    with freshet.Engine(window=datetime.timedelta(minutes=2), analyses=["pagerank:tol=1e-10"]) as engine:
        for end in range(100, 3001, 100):
            engine.insert(flows.u[end - 100:end], flows.v[end - 100:end], time=flows.time[end - 100:end])
            scores = engine.result("pagerank")
            edges = flows[["u", "v"]][max(0, end - 120):end].to_numpy().tolist()
            graph = igraph.Graph.TupleList(edges)
            expected = dict(zip(graph.vs["name"], graph.pagerank()))
            assert scores.set_index("vertex").score.to_dict() == pytest.approx(expected, abs=1e-8)
            assert [scores.attrs[key] for key in ("first", "last", "clock")] == [end, end, end - 1]
    assert engine.result("pagerank").attrs["final"] and engine.summary["changes"] == 3000


def test_alerts_come_once():
    with freshet.Engine(directed=True, analyses=["reach:to=db,exact=true,paths=true", "cycles"]) as engine:
        assert engine.alerts().empty
        engine.insert(["web", "laptop"], ["db", "web"], time=[5, 6])
        alerts = engine.alerts().set_index("vertex")
        assert alerts.path["laptop"] == ["laptop", "web", "db"] and alerts.clock["laptop"] == 6
        assert engine.alerts().vertex.tolist() == []
        engine.remove("web", "db")
    assert sorted(engine.alerts().query("not reaches").vertex) == ["laptop", "web"]


@pytest.mark.parametrize("column, names", [
    ([7, -8], ["7", "-8"]),
    (range(7, 9), ["7", "8"]),
    (np.array([[7, 0], [8, 0]], np.int16)[:, 0], ["7", "8"]),
    (np.array([7, 8], ">i8"), ["7", "8"]),
    (np.array([7, 2**64 - 1], np.uint64), ["7", str(2**64 - 1)]),
    ([7, 2**70], ["7", str(2**70)]),
    ([7, "007"], ["7", "007"]),
    (np.array([7.0, 8.0]), ["7", "8"]),
    (np.array(["Zoë", "#N/A, 1"]), ["Zoë", "#N/A, 1"]),
    (pd.Series([7, 8], index=[5, 3], dtype="Int32"), ["7", "8"]),
    (pd.Series(["a", "b"], dtype="string"), ["a", "b"]),
    (pd.Series(["b", "a"], dtype="category"), ["b", "a"]),
    (pd.Index(["a", "b"]), ["a", "b"]),
    ((name for name in "ab"), ["a", "b"]),
    (np.int64(7), ["7"]),
    ([], []),
])
def test_columns_of_names(engine, column, names):
    engine.insert(column, "hub")
    assert edges_in(engine) == sorted((name, "hub") for name in names)


@pytest.mark.parametrize("time", [
    1600000000.5,
    datetime.datetime(2020, 9, 13, 12, 26, 40, 500000),
    np.array(["2020-09-13T12:26:40.5"], "datetime64[ms]"),
    pd.Series(pd.to_datetime(["2020-09-13 14:26:40.5"])).dt.tz_localize("Europe/Berlin"),
    [pd.Timestamp("2020-09-13 05:26:40.5-07:00")],
    pd.to_timedelta([1600000000.5], unit="s"),
])
def test_columns_of_times(engine, time):
    engine.insert(["a"], "b", time=time)
    assert engine.result("subgraph").attrs["clock"] == 1600000000.5


@pytest.mark.parametrize("given, message", [
    ({"source": ["a", None]}, "source, row 1: the value is missing"),
    ({"target": pd.Series([1, np.nan], index=["x", "y"])},
     r"target, row 1 \(index y\): the value is missing"),
    ({"source": pd.array([None, 1], "Int64")}, "source, row 0: the value is missing"),
    ({"weight": [1, np.nan]}, "weight, row 1: the value is missing"),
    ({"time": pd.to_datetime(["2020-01-01", None])}, "time, row 1: the value is missing"),
    ({"weight": [1, np.inf]}, "weight, row 1: inf is not a finite number"),
    ({"weight": [1, "2"]}, "weight, row 1: '2' is not a number"),
    ({"time": ["2020-01-01", "2020-13-01"]}, "time, row 1: the time '2020-13-01'"),
    ({"source": [1, 2.5]}, "source, row 1: 2.5 is not exactly an integer"),
    ({"source": np.array([1, 2.0**60])}, "source, row 1: .* is not exactly an integer"),
    ({"source": ["a", True]}, "source, row 1: True is not a string or an integer"),
    ({"target": ["a", ""]}, "target, row 1: a vertex's name is empty"),
    ({"target": ["a", "b\a"]}, "target, row 1: .* control character"),
    ({"target": ["a", "\ud800"]}, "target, row 1: .*surrogate"),
    ({"target": ["a"]}, "source has 2, target has 1"),
    ({"target": np.zeros((2, 2), int)}, "one column"),
])
def test_a_wrong_column_is_refused_whole(engine, given, message):
    with pytest.raises(freshet.UsageError, match=message):
        engine.insert(**{"source": ["u", "v"], "target": ["w", "x"], **given})
    assert edges_in(engine) == []


def test_weights_and_analyses_that_come_and_go():
    with freshet.Engine(repeat="sum") as engine:
        engine.insert("a", ["b", "b", "c"], weight=[1.5, 2, 4])
        engine.add_analysis("sssp:source=b")
        assert engine.result("sssp").set_index("vertex").distance.to_dict() == {"b": 0, "a": 3.5, "c": 7.5}
        engine.remove_analysis("sssp")
        with pytest.raises(freshet.UsageError, match="sssp"):
            engine.result("sssp")


@pytest.mark.parametrize("options, kind, message", [
    ({"analyses": ["pagerunk"]}, freshet.UsageError, "pagerunk"),
    ({"analyses": ["cycles"]}, freshet.UsageError, "must be directed"),
    ({"where": ["src!=a"]}, freshet.UsageError, "not for what is inserted"),
    ({"graph": pd.DataFrame()}, freshet.UsageError, "insert"),
    ({"windw": 5}, freshet.UsageError, "windw"),
    ({"window": "soon"}, freshet.UsageError, "--window"),
    ({"graph": "nowhere.txt"}, freshet.Error, "nowhere.txt: cannot open"),
])
def test_wrong_options(options, kind, message):
    with pytest.raises(kind, match=message):
        freshet.Engine(**options)


def test_files_come_before_pushes_and_their_faults_are_raised(tmp_path):
    path = tmp_path / "edges.txt"
    path.write_text("".join(f"{n} {n + 1}\n" for n in range(200_000)))
    with freshet.Engine(stream=path, analyses=["components"]) as engine:
        assert engine.result("components").attrs["first"] == 200_000
    path.write_text("1 2\noops\n")
    with pytest.raises(freshet.Error, match="line 2"), freshet.Engine(stream=path,
                                                                      analyses=["degree"]) as engine:
        engine.result("degree")


def test_notices_and_failures():
    with pytest.warns(freshet.Notice, match="nobody"), freshet.Engine(analyses=["reach:to=nobody"]):
        pass
    with pytest.warns(freshet.Notice, match="sssp failed"), freshet.Engine() as engine:
        engine.insert("a", "b", weight=-1)
        engine.add_analysis("sssp:source=a")
        with pytest.raises(freshet.Error, match="sssp failed: .*weight -1"):
            engine.result("sssp")
    with pytest.warns(freshet.Notice), pytest.raises(freshet.Error, match="katz failed"):
        with freshet.Engine(analyses=["katz:weighted=true,alpha=1"]) as engine:
            engine.insert("a", "b", weight=5)


def test_a_weight_that_an_analysis_cannot_take_is_skipped():
    with pytest.warns(freshet.Notice,
                      match="-1 is negative"), freshet.Engine(analyses=["pagerank"]) as engine:
        engine.insert(["a", "b"], ["b", "c"], weight=[-1, 2])
    assert sorted(engine.result("pagerank").vertex) == ["b", "c"] and engine.summary["bad_lines"] == 1


def test_a_folder_gives_names_without_their_marks(tmp_path):
    names = ["'=x", "-7", "=x", "@y"]
    with freshet.Engine(analyses=["bfs:source==x,history=true"], out=tmp_path) as engine:
        engine.insert("=x", names)
    run = freshet.read(tmp_path)
    assert sorted(run.rows("bfs").vertex) == sorted(set(run.history("bfs").vertex)) == names
    assert set(run.rows("bfs").parent) == {"=x"}


def test_times_that_are_no_seconds():
    with freshet.Engine(window=np.timedelta64(1, "h")) as engine, pytest.warns(freshet.Notice,
                                                                               match="time_unit"):
        engine.insert("a", "b", time=20240227)


def test_a_new_tracker_covers_what_came_just_after_it():
    with freshet.Engine() as engine:
        for turn in range(1, 300):
            engine.add_analysis("reach:to=hub")
            engine.insert(turn, "hub")
            assert len(engine.result("reach")) == turn + 1
            engine.remove_analysis("reach")


def test_a_run_that_has_ended_takes_no_more():
    with freshet.Engine(limit=2, analyses=["degree"]) as engine:
        engine.insert([1, 2], 3)
        assert engine.result("degree").attrs["first"] == 2
        with pytest.raises(freshet.Error, match="ended|closed"):
            engine.insert(4, 5)


def test_resume_and_read(tmp_path):
    options = {"checkpoint": tmp_path / "saved", "resume": True, "out": tmp_path / "out", "keep_rounds": True,
               "sync": True, "journal": True, "names": "exact",
               "analyses": ["components", "reach:to=007", "degree:history=true"]}
    for source in ("NA", "1.0"):
        with freshet.Engine(**options) as engine:
            engine.insert(source, "007", time=1e9)
    read = freshet.read(tmp_path / "out")
    rows = read.rows("components")
    assert sorted(rows.vertex) == ["007", "1.0", "NA"] and rows.component.nunique() == 1
    assert (rows.attrs["first"], rows.attrs["clock"], read.summary["edges"]) == (2, 1e9, 2)
    pd.testing.assert_frame_equal(read.rows("reach"), engine.result("reach"))
    assert len(read.rows("degree", round=0)) == 2
    assert sorted(read.alerts.query("not initial").vertex) == ["007", "1.0", "NA"]
    assert read.results.query("final").analysis.value_counts().to_dict() == {"components": 2, "reach": 2,
                                                                             "degree": 2}
    assert read.history("degree").date.max() == pd.Timestamp("2001-09-09 01:46:40")
    with pytest.raises(freshet.UsageError, match="no final rows of 'katz'"):
        read.rows("katz")
    with pytest.raises(freshet.UsageError, match="no events.jsonl"):
        freshet.read(tmp_path)


def test_alerts_outlast_a_cancelled_run(tmp_path):
    options = {"checkpoint": tmp_path / "saved", "resume": True, "alerts": [tmp_path / "file"],
               "analyses": ["reach:to=db,every=1h", "degree"]}
    engine = freshet.Engine(**options)
    engine.insert(["a", "b"], "db", time=86400.5)
    engine.result("degree")
    engine.cancel()
    with freshet.Engine(**{**options, "analyses": ["reach:to=db"]}) as engine:
        owed = engine.alerts().query("not initial and vertex != 'db'")
    sent = [json.loads(line) for line in (tmp_path / "file").read_text().splitlines()]
    assert [(alert["vertex"], alert["id"], alert["date"]) for alert in sent] == [
        (vertex, id, "1970-01-02T00:00:00.500Z") for vertex, id in zip("ab", owed.id, strict=True)]


def test_read_leaves_out_what_a_resume_went_back_on(tmp_path):
    def alert(position):
        return {"event": "alert", "analysis": "reach", "vertex": "a", "position": position, "initial": False}

    events = [{"event": "start", "position": 0}, alert(1), alert(3), {"event": "start", "position": 2},
              alert(3)]
    (tmp_path / "events.jsonl").write_text("".join(json.dumps(event) + "\n" for event in events) + '{"eve')
    assert freshet.read(tmp_path).alerts.position.tolist() == [1, 3]


@pytest.mark.parametrize("wait", [lambda engine: engine.result("degree"), lambda engine: engine.close(),
                                  lambda engine: engine.insert(np.arange(100_000), -1)])
def test_ctrl_c_ends_any_wait(wait):
    """The timer's thread also needs the GIL meanwhile."""
    with freshet.Engine(rate=0.001, analyses=["degree"]) as engine:
        engine.insert([1, 2], 3)
        threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
        with pytest.raises(KeyboardInterrupt):
            wait(engine)
        engine.cancel()


def test_ctrl_c_ends_loading():
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        freshet.Engine(graph="rmat:scale=8,edge-factor=1000000000")


def test_an_engine_that_is_left_open_does_not_keep_python_from_ending():
    script = "import freshet; engine = freshet.Engine(analyses=['pagerank']); engine.insert(range(99), 0)"
    assert run(sys.executable, "-c", script).stderr == ""


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_on_ranks(ranks):
    assert run(os.environ["MPIEXEC"], "-n", ranks, sys.executable,
               HERE / "on_ranks.py").stdout == "all right\n"


def test_the_manual(tmp_path):
    examples = re.findall(r"```python\n(.*?)```", (HERE.parents[1] / "docs/python.md").read_text(), re.DOTALL)
    draw = random.Random(1).randrange
    pd.DataFrame({"sender": [f"user{draw(30)}" for _ in range(1000)],
                  "receiver": [f"user{draw(9)}" for _ in range(1000)],
                  "sent": pd.date_range("2024-01-01", periods=1000,
                                        freq="60min")}).to_csv(tmp_path / "messages.csv")
    examples[0] += "print('leaders', scores.count(axis=1).tolist())"
    printed = "".join(run(sys.executable, "-c", example, cwd=tmp_path).stdout for example in examples)
    assert "['laptop', 'web', 'db']" in printed
    assert len(examples[0].splitlines()) < 20 and (tmp_path / "weeks.png").stat().st_size > 0
    assert f"leaders {[5] * 6}" in printed


def test_names_and_times_are_read_as_in_files():
    with freshet.Engine(analyses=["degree", "bfs:source=FD00::0:1"], names="lower", window="1h",
                        time_zone="Asia/Tokyo") as engine:
        engine.insert(["Old"], ["gone"], time=1_655_290_000_000)
        engine.insert(["Ann ", "fd00:0::1"], ["FD00::1", "2.0"], time=datetime.datetime(2022, 6, 15, 21))
        result = engine.result("degree")
        assert sorted(map(str, result.vertex)) == ["2", "ann", "fd00::1"]
        assert result.attrs["clock"] == 1_655_294_400
        assert len(engine.result("bfs")) == 3


def test_features_line_up_with_the_rows_that_went_in(tmp_path):
    payments = pd.DataFrame({"payer": list("acbaab"), "payee": list("bacbaa"), "time": [1, 3, 2, 4, 5, 99]},
                            index=list("uwvxyz")).sort_values("time")
    with freshet.Engine(directed=True, window=50, analyses=["features"], out=tmp_path) as engine:
        assert list(engine.features().columns[:3]) == ["position", "source", "target"]
        engine.insert(payments.payer[:2], payments.payee[:2], time=payments.time[:2])
        engine.remove("no", "edge")
        engine.insert(payments.payer[2:], payments.payee[2:], time=payments.time[2:])
        rows = payments.join(engine.result("features"))
        assert rows.source.equals(rows.payer) and rows.position.tolist() == [1, 2, 4, 5, 6, 7]
        assert rows.cycle.tolist() == [0, 0, 3, 3, 0, 0] and rows.repeats.tolist() == [1, 1, 1, 2, 0, 1]
        taken = engine.features()
        assert taken.equals(rows[taken.columns]) and engine.features().empty
        engine.insert(["a"], ["b"], time=100)
    assert engine.features().cycle.to_dict() == {0: 2}
    assert freshet.read(tmp_path).rows("features")[:6].equals(taken.reset_index(drop=True))


def test_bursts_and_amounts():
    with freshet.Engine(directed=True, window="1h", analyses=["bursts", "cycles"]) as engine:
        engine.insert(["a", "a", "b"], ["b", "b", "a"], weight=[5, 7, 11], time=[0, 1, 2])
        engine.insert("scanner", range(500), time=7000)
        engine.insert("a", "b", time=8000)
        alerts = engine.alerts().set_index("analysis")
        assert alerts.weights["cycles"] == [11, 12] and alerts.bursting["bursts"].tolist() == [True, False]
        assert engine.result("bursts")[["vertex", "side", "changes"]].values.tolist() == [["scanner", "out",
                                                                                           230]]
        with pytest.raises(freshet.UsageError, match="no analysis of the kind features"):
            engine.features("bursts")


def test_rows_that_a_crash_has_kept_from_the_caller_come_at_the_resume(tmp_path):
    options = {"directed": True, "analyses": ["features:every=1h", "degree"], "checkpoint": str(tmp_path)}
    engine = freshet.Engine(**options)
    engine.insert(["a", "a"], ["b", "b"], time=0)
    engine.result("degree")
    engine.cancel()
    with freshet.Engine(**{**options, "analyses": ["features"]}, resume=True) as engine:
        engine.insert("a", "b", time=1)
    assert engine.features()[["position", "repeats"]].values.tolist() == [[1, 1], [2, 2], [3, 3]]
