"""Wild times and real gaps, and the way back from a clock that has run away."""

import shutil
from pathlib import Path

import pytest
from feeds import counters, notices

TIMED = ("--columns", "src,dst,time", "--window", "1h")
GUARDED = (*TIMED, "--max-time-jump", "1d", "--on-bad-line", "skip")
UNGUARDED = (*TIMED, "--order", "file", "--max-time-jump", "1e15")
RESUME = ("--checkpoint", "saved", "--resume")
CHECKED = ("-a", "components", "--out", "out")
FRIDAY = 1_700_000_000
MONDAY = FRIDAY + 3 * 86_400


def flows(start, count, unit=1):
    return "".join(f"{time % 97} {100 + time % 89} {time * unit}\n" for time in range(start, start + count))


def test_a_real_gap_moves_the_clock_and_loses_nothing(freshet, ranks):
    freshet.write("stream", flows(FRIDAY, 16_000) + flows(MONDAY, 5) + "oops\nx y\n" +
                  flows(MONDAY + 5, 9000))
    plain = freshet.events("--stream", "stream", *TIMED, "--on-bad-line", "skip")
    events = freshet.events("--stream", "stream", *GUARDED, *CHECKED, ranks=ranks)
    assert counters(events[-1]) == counters(plain[-1]) and events[-1]["bad_lines"] == 1
    assert [notice.split(":")[0] for notice in notices(events) if "moves on" in notice] == [
        "stream, line 16001"]
    assert not any("too old" in notice for notice in notices(plain)), "a gap is no news"
    freshet("verify", "out")


def test_a_few_wild_times_are_bad_lines(freshet, ranks):
    freshet.write("stream", flows(FRIDAY, 50) + flows(FRIDAY, 15, 1000) + flows(FRIDAY + 50, 50) +
                  flows(MONDAY, 2))
    summary = freshet.events("--stream", "stream", *GUARDED, *CHECKED, ranks=ranks)[-1]
    assert (summary["changes"], summary["bad_lines"], summary["expired"]) == (100, 17, 0)
    freshet("verify", "out")


def test_a_live_gap_waits_for_lines_that_agree(freshet, ranks):
    job = freshet.start("--stream", "-", *GUARDED, ranks=ranks)
    job.send(flows(FRIDAY, 3) + flows(MONDAY, 1))
    assert "line 4: " in job.wait_for("notice")["message"]
    job.send(flows(MONDAY + 1, 15))
    assert "the clock moves on" in job.wait_for("notice")["message"]
    job.process.stdin.close()
    assert job.wait_for("summary", changes=19, bad_lines=0)["edges"] == 16


@pytest.mark.parametrize("before, wild, after", [
    (40_000, flows(FRIDAY, 1, 1000), 40_000),
    (9, flows(FRIDAY, 1, 1000), 0),
    (0, flows(FRIDAY, 1, 1000), 9),
    (9, flows(MONDAY, 3), 9),
    (9, "".join(flows(FRIDAY + k, 1, 1000) + flows(FRIDAY + k, 1) for k in range(0, 900, 9)), 9),
], ids=["deep", "last", "first", "days", "many"])
def test_a_wild_time_that_is_let_in_gets_one_notice(freshet, before, wild, after, ranks):
    freshet.write("stream", "# flows\n" + flows(FRIDAY, before) + wild + flows(FRIDAY + before, after))
    told = notices(freshet.events("--stream", "stream", *UNGUARDED, ranks=ranks))
    (notice,) = (notice for notice in told if "--max-time-jump" in notice)
    assert notice.startswith(f"stream, line {before + 2}: ")


@pytest.mark.parametrize("cut", [3, 40_000])
def test_a_resume_sets_the_clock_back_in_a_file(freshet, cut, ranks):
    freshet.write("stream", flows(FRIDAY, cut) + flows(FRIDAY, 1, 1000) + flows(FRIDAY + cut, 30_000))
    run = ("--stream", "stream", *UNGUARDED, *RESUME, *CHECKED)
    assert freshet.events(*run, "--limit", cut + 10)[-1]["edges"] == 1
    reset = ("--reset-clock-after", "2030-01-01")
    for limit, edges, options in ((110, 100, reset), (210, 200, ()), (30_001, 3600, reset)):
        assert freshet.events(*run, *options, "--limit", cut + limit, ranks=ranks)[-1]["edges"] == edges
        freshet("verify", "out")


def test_a_resume_sets_the_clock_back_on_a_live_feed(freshet, ranks):
    freshet.write("past", flows(FRIDAY, 5))
    run = ("--stream", "past", "--stream", "-", *TIMED, *RESUME, "--time-unit", "s")
    freshet.events(*run, "--max-time-jump", "1e15", input=flows(FRIDAY, 1, 1000))
    events = freshet.events(*run, input=flows(FRIDAY + 5, 5), ranks=ranks)
    assert events[-1]["edges"] == 1 and "--reset-clock-after" in notices(events)[-1]
    assert freshet.events(*run, "--reset-clock-after", MONDAY, ranks=ranks)[-1]["edges"] == 0
    summary = freshet.events(*run, "--max-time-jump", "1d", input=flows(FRIDAY + 10, 4000))[-1]
    assert (summary["changes"], summary["edges"]) == (4011, 3600)
    assert "needs --resume" in freshet.error("run", "--stream", "past", "--reset-clock-after", 1, status=2)


def test_a_checkpoint_that_skipped_every_jump_still_opens(freshet, ranks):
    """Version 0.1.0 saved the sample with --limit 4, having skipped 20 lines that agree."""
    shutil.copytree(Path(__file__).parent / "checkpoint-1-jumps", freshet.folder / "saved")
    freshet.write("stream", flows(FRIDAY, 2) + flows(MONDAY, 20) + flows(FRIDAY + 2, 3) + flows(MONDAY, 30))
    for start, limit in ((4, 25), (25, 35)):
        events = freshet.events("--stream", "stream", *GUARDED, *RESUME, *CHECKED, "--limit", limit,
                                ranks=ranks)
        assert (events[0]["position"], events[-1]["edges"]) == (start, limit - 5)
        freshet("verify", "out")
