"""Events that outrun their reader take no more memory, and --brief makes them fewer and shorter."""

import json
import os
import time

import pytest
from feeds import FLOWS, flows, notices, path
from served import Served


def results(events, label):
    return [event for event in events if event["event"] == "result" and event["analysis"] == label]


def test_a_slow_reader_holds_up_analyses_but_not_ingest(freshet, ranks):
    """A bridge to a star of 2,000 flaps, and nobody reads until the stream has ended."""
    freshet.write("star", "".join(f"{v} hub\n" for v in range(2000)))
    freshet.write("flaps", "+ hub db\n- hub db\n" * 1500 + "+ hub db\n")
    process = freshet.spawn("run", "--json", "--graph", "star", "--stream", "flaps", "--rate", 2000,
                            "--trace",
                            "-a", "reach:to=db,exact=false", "--checkpoint", "saved", "--no-journal", "--out",
                            "out",
                            ranks=ranks)
    deadline = time.monotonic() + 60
    while not (freshet.folder / "saved/freshet-checkpoint.2.0").exists():  # the save at the end
        assert time.monotonic() < deadline
        time.sleep(0.05)
    events = [json.loads(line) for line in process.communicate(timeout=60)[0].splitlines()]
    assert events[-1]["changes"] == 3001
    if ranks == 1:  # mpirun has a buffer of its own
        assert len(events) < 30_000
    assert "alerts are right" in freshet("verify", "out").stdout


def test_many_targets_get_a_notice_and_brief_leaves_them_out(freshet, ranks):
    freshet.write("targets", "".join(f"{v}\n" for v in range(2000)))
    freshet.write("stream", path(0, 2000))
    run = ("--stream", "stream", "--sync", "--batch", 400, "-a", "reach:to=@targets", "-a", "pagerank:top=5")
    told = notices(freshet.events(*run, ranks=ranks))
    assert len(told) == 1 and "--brief" in told[0]

    events = freshet.events(*run, "--brief", "--out", "out", "--keep-rounds", ranks=ranks)
    assert events[0]["brief"] and notices(events) == []
    assert ["to" in event for event in results(events, "reach")] == [True] + 5 * [False]
    assert all({"alpha", "tol", "top"}.isdisjoint(event) and "residual" in event
               for event in results(events, "pagerank")[1:])
    assert "12 of 12 results are right" in freshet("verify", "out").stdout


def test_brief_gives_ten_results_a_second_and_every_alert(freshet, ranks):
    freshet.write("stream", "".join(flows(3000)))
    run = ("--stream", "stream", *FLOWS, "--sync", "--batch", 3, "-a", "reach:to=1")
    brief, full = freshet.events(*run, "--brief", "--out", "out", ranks=ranks), freshet.events(*run)
    last = results(brief, "reach")[-1]
    assert last["final"] and last["round"] >= 1000
    assert len(results(brief, "reach")) <= 3 + 10 * (last["start"] + last["seconds"])
    alerts = [sorted((event["position"], event["vertex"]) for event in events if event["event"] == "alert")
              for events in (brief, full)]
    assert alerts[0] == alerts[1]
    assert f"{len(alerts[0]):,} alerts are right" in freshet("verify", "out").stdout
    freshet("report", "out")


def test_brief_gives_the_last_result_before_a_silence(freshet):
    served = Served(freshet, "--stream", "-", "--brief", "--sync", "--batch", 1, "-a", "components")
    served.job.send(path(0, 50))
    assert served.job.wait_for("result", first=50)["round"] == 50


@pytest.mark.skipif(bool(os.environ.get("FRESHET_SANITIZE")), reason="sanitizers keep freed memory")
def test_many_targets_take_flat_memory(freshet):
    freshet.write("targets", "".join(f"target-{v}\n" for v in range(50_000)))
    freshet.write("stream", path(0, 100))
    run = ("--stream", "stream", "--sync", "--batch", 1, "-a", "reach:to=@targets", "--out", "out")
    peaks = []
    for limit in (20, 100):
        freshet("run", *run, "--limit", limit)
        summary = (freshet.folder / "out/events.jsonl").read_text().splitlines()[-1]
        peaks.append(json.loads(summary)["peak_bytes"])
    assert peaks[1] < 1.25 * peaks[0]
