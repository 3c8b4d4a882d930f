"""Steps of the calendar, against Python's own dates."""

import csv
import random
from collections import Counter, defaultdict
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import pytest

START = datetime(2017, 12, 20, tzinfo=timezone.utc).timestamp()


def first_day(time, step, zone):
    day = datetime.fromtimestamp(time, ZoneInfo(zone)).date()
    return {"day": day, "week": day - timedelta(day.weekday()), "month": day.replace(day=1),
            "year": day.replace(month=1, day=1)}[step]


def messages(count=1500):
    """Every time is a quarter of an hour, so many are a step's first instant. There is a gap of 80 days."""
    draw = random.Random(1)
    times = [START + 900 * draw.randrange(96 * 420) for _ in range(count)]
    times += [START + 86400 * day + 3600 * hour for day in range(0, 420, 4) for hour in (-1, 0, 2, 3)]
    return [(f"v{draw.randrange(4)}", f"w{draw.randrange(4)}", int(time)) for time in times
            if not 120 < (time - START) / 86400 < 200]


def write(freshet, lines):
    return freshet.write("log.csv", "src,dst,time\n" + "".join(f"{u},{v},{time}\n" for u, v, time in lines))


def rounds_in(path):
    rounds = defaultdict(Counter)
    with open(path) as file:
        for row in csv.DictReader(file):
            rounds[int(row["first"])][row["source"], row["target"]] = float(row["weight"])
    return rounds


@pytest.mark.parametrize("step, zone, ranks", [
    ("day", "America/Sao_Paulo", 1), ("week", "Europe/Berlin", 3), ("month", "UTC", 2),
    ("month", "Australia/Lord_Howe", 1), ("year", "Asia/Kathmandu", 4)])
def test_each_step_has_its_own_lines(freshet, step, zone, ranks):
    lines = messages()
    events = freshet.events("--stream", write(freshet, lines), "--directed", "--step", step, "--window",
                            "step",
                            "--time-zone", zone, "--repeat", "events", "--batch", 97, "--out", "out",
                            "-a", "subgraph:history=true", "-a", "cycles", "-a", "features", ranks=ranks)
    truth = defaultdict(Counter)
    for u, v, time in lines:
        truth[first_day(time, step, zone)][u, v] += 1
    times = [time for _, _, time in lines]
    days = sorted({first_day(time, step, zone)
                   for time in [*range(min(times), max(times), 3600), max(times)]})
    results = [event for event in events if event["event"] == "result" and event["kind"] == "subgraph"][1:]
    rounds = rounds_in(freshet.folder / "out" / "subgraph.history.csv")
    assert [rounds[result["first"]] for result in results] == [truth[day] for day in days]
    for result, day in zip(results, days):
        start = result["step_start"]
        assert first_day(start, step, zone) == day != first_day(start - 1, step, zone)
    assert [result["clock"] for result in results[:-1]] == [result["step_start"] for result in results[1:]]
    assert (events[0]["step"], events[0]["window"]) == (step, "step")
    freshet("verify", "out")


def test_a_resume_keeps_the_steps(freshet, ranks):
    run = ("--stream", write(freshet, messages()), "--checkpoint", "saved", "--resume", "--out", "out",
           "-a", "subgraph:history=true")
    steps = ("--directed", "--step", "month", "--window", "step", "--time-zone", "Europe/Berlin")
    freshet("run", *run[:2], *steps, "--out", "whole", *run[-2:])
    freshet("run", *run, *steps, "--limit", 700)
    for other in (("--window", "31d"), ("--step", "31d"), ("--time-zone", "Asia/Tokyo")):
        assert "--window step --step month, in Europe/Berlin" in freshet.error("run", *run, *other)
    freshet("run", *run, ranks=ranks)
    whole, parts = (rounds_in(freshet.folder / name / "subgraph.history.csv") for name in ("whole", "out"))
    assert len(whole) > 10 and parts == {**whole, 700: parts[700]}
    freshet("verify", "out")


def test_a_window_of_one_step_of_seconds_leaves_the_last_step_alone(freshet):
    write(freshet, [("a", "b", 9), ("b", "c", 10), ("c", "d", 11), ("d", "e", 12)])
    freshet("run", "--stream", "log.csv", "--step", 10, "--window", "step", "-a", "degree", "--out", "out")
    assert freshet.rows("out/degree.csv") == [["c", "1"], ["d", "2"], ["e", "1"]]
    freshet("verify", "out")


@pytest.mark.parametrize("options, words", [
    (("--window", "step"), "needs --step"), (("--step", "months"), "day|week|month|year"),
    (("--window", "month"), "--step month --window step"), (("--step", "step"), "day, week, month or year"),
    (("--step", "day", "--time-zone", "Mars"), "no zone")])
def test_wrong_steps(freshet, options, words):
    assert words in freshet.error("run", "--stream", "-", *options, status=2, input="")
