"""The data's time: `clock`, --step, and history=true."""

import csv

import pytest
from feeds import notices
from replay import COLUMNS, START, Graph, of_kind, payments, text, verified

TIMED = ("--columns", "src,dst,time")


@pytest.mark.parametrize("options", [(), ("--window", 30), ("--rate", 50_000)])
def test_events_have_the_clock_of_their_position(freshet, ranks, options):
    changes = payments(30_000, hosts=300)
    clocks = [None]
    for *_, time in changes:
        clocks.append(max((each for each in (time, clocks[-1]) if each), default=None))
    freshet.write("stream", text(changes))
    events = freshet.events("--stream", "stream", *COLUMNS, *options, "--batch", 170, "--trace", "-a",
                            "degree",
                            "-a", "reach:to=0", "--checkpoint", "saved", "--limit", 29_000, ranks=ranks)
    kinds = {"ingest": "position", "result": "first", "alert": "position", "checkpoint": "position",
             "summary": "changes"}
    for kind, field in kinds.items():
        stated = {event[field]: event["clock"] for event in of_kind(events, kind)}
        assert stated and stated == {position: clocks[position] for position in stated}
    resumed = freshet.events("--stream", "stream", *COLUMNS, *options, "--checkpoint", "saved", "--resume",
                             "-a", "components", ranks=2)
    assert of_kind(resumed, "result")[0]["clock"] == clocks[29_000]


def test_times_that_nothing_needs_may_be_unreadable(freshet):
    events = freshet.events("--stream", "-", *TIMED, input="a b soon\nb c later\n")
    assert (events[-1]["edges"], events[-1]["clock"], len(notices(events))) == (2, None, 1)
    assert freshet.events("--stream", "-", input="src,dst,time,timestamp\na,b,4,5\n")[-1]["clock"] is None
    assert "soon" in freshet("run", "--stream", "-", *TIMED, "--step", 5, input="a b soon\n", status=1).stderr


def test_the_console_shows_dates(freshet):
    printed = freshet("run", "--stream", "-", "--directed", "-a", "cycles", "-a", "degree:above=0,exact=true",
                      input="src,dst,time\na,b,2024-03-01 12:30:00\nb,a,2024-03-02 08:00:05\n").stdout
    assert "cycles at position 2 (2024-03-02 08:00:05): b closes a cycle, b > a > b" in printed
    assert "degree at position 1 (2024-03-01 12:30:00): b is above the limit, at 1" in printed


def history(freshet, label):
    with open(freshet.folder / f"out/{label}.history.csv", newline="") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("ranks, options", [(1, ()), (2, ("--batch", 7, "--sync")), (3, ("--drop-isolated",)),
                                            (4, ("--brief",))])
def test_one_round_at_each_step(freshet, ranks, options):
    changes = payments(30_000, drift=0.3)
    freshet.write("stream", text(changes))
    labels = ["degree", "components", "reach", "kcore"]
    events = freshet.events("--stream", "stream", *COLUMNS, "--window", 40, "--step", 1000, *options,
                            "-a", "degree:history=true", "-a", "components:every=1h,history=true",
                            "-a", "reach:to=0,exact=true,history=true", "-a", "kcore:history=true,top=3",
                            "--out", "out", ranks=ranks)
    graph, expected, position = Graph(False, 40), [(0, None, {})], 0
    for change in changes:
        multiple = graph.clock and -(-graph.clock // 1000) * 1000
        if multiple and change[-1] > multiple:
            graph.apply("tick", None, None, None, multiple)
            position += 1
            expected.append((position, multiple, graph.degrees("in", False)))
        graph.apply(*change)
        position += 1
    expected.append((position, graph.clock, graph.degrees("in", False)))
    for label in labels:
        assert [(result["first"], result["last"], result["clock"])
                for result in of_kind(events, "result", label)] == [
            (position, position, clock) for position, clock, _ in expected]
    assert {(int(row["round"]), int(row["last"]), float(row["clock"]), row["vertex"], int(row["degree"]))
            for row in history(freshet, "degree") if row["degree"] != "0"} == {
        (n, position, clock, v, degree) for n, (position, clock, degrees) in enumerate(expected)
        for v, degree in degrees.items() if degree}
    assert events[-1]["ticks"] == len(expected) - 2 and notices(events)[-1].count("--step") == 0
    assert "wrong" not in freshet("verify", "out").stdout


@pytest.mark.parametrize("options, clocks", [((), [10, 20]), (("--window", 25), [10, 20, 30, 40])])
def test_steps_of_a_gap_are_left_out_once_all_has_expired(freshet, ranks, options, clocks):
    lines = "a b 3\nb c 10\nc d 11\nd e 9\ne f 1e9\n"
    freshet.write("stream", lines)
    for source in ("-", "stream"):
        events = freshet.events("--stream", source, *TIMED, "--step", 10, *options, "--order", "file",
                                "--max-time-jump", 1e15, "-a", "subgraph:history=true", "--out", "out",
                                input=lines, ranks=ranks)
        assert [result["clock"] for result in of_kind(events, "result")] == [None, *clocks, 1e9]
    assert [row["first"] for row in history(freshet, "subgraph")][:3] == ["3", "3", "6"]
    verified(freshet)


def test_a_history_goes_on_after_a_crash(freshet, ranks):
    freshet.write("stream", text(payments(2000)))
    run = ("--stream", "stream", *COLUMNS, "--window", 40, "--step", 100, "-a", "degree:history=true",
           "--out", "out")
    saving = ("--checkpoint", "saved", "--resume")
    freshet("run", *run, *saving, "--limit", 555)
    freshet("run", *run)  # as a crash leaves it: with rows past the checkpoint, and a torn one
    whole = history(freshet, "degree")
    with open(freshet.folder / "out/degree.history.csv", "a") as file:
        file.write("11,2")
    freshet("run", *run, *saving, ranks=ranks)
    rows = [sorted((row["last"], row["vertex"], row["degree"]) for row in each if row["last"] != "555")
            for each in (whole, history(freshet, "degree"))]
    assert rows[0] == rows[1]
    assert "another stream" in freshet.error("run", *run[:6], "--step", 7, *saving)
    freshet("verify", "out")
    freshet.write("out/degree.history.csv",
                  (freshet.folder / "out/degree.history.csv").read_text().replace(f"{START + 500},0,",
                                                                                  f"{START + 500},0,1"))
    freshet("verify", "out", status=1)


def test_every_is_not_the_data_s_time(freshet):
    run = ("--stream", "-", "-a", "pagerank:every=7d")
    (notice,) = notices(freshet.events(*run, *TIMED, input="a b 5\n"))
    assert notice.startswith("pagerank: ") and "--step" in notice
    assert notices(freshet.events(*run, input="a b\n")) == []
    assert "millionth" in freshet.error("run", *run, "--window", "365d", "--step", 1, status=2)


def test_a_step_may_be_a_decimal_fraction(freshet):
    events = freshet.events("--stream", "-", *TIMED, "--step", 0.3, "-a", "degree",
                            input="a b 0.7\nb c 0.9\nc d 1\n")
    assert [(result["first"], result["clock"]) for result in of_kind(events, "result")][1] == (3, 0.9)


def test_the_batches_of_a_windowed_file_cost_no_messages(freshet):
    freshet.write("stream", "".join(f"{v % 500} {v % 499} {v}\n" for v in range(30_000)))
    run = ("--stream", "stream", "--columns", "src,dst,time", "--window", 100)
    large, small = (freshet.events(*run, "--batch", batch, ranks=2)[-1] for batch in (10_000, 10))
    assert small["expired"] == large["expired"] > 0
    assert small["sent_messages"] <= large["sent_messages"] + 30  # for 3,000 batches
