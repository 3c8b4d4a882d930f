"""Files are applied in order of time, and a wild time costs its own line."""

import gzip
import random
import resource
import signal
import time

import pytest
from conftest import ENVIRONMENT
from feeds import counters, notices
from served import Served

START = 1_650_000_000
DAY = 86_400
TIMED = ("--columns", "src,dst,time", "--directed")
CHECKED = ("-a", "reach:to=h0", "-a", "subgraph", "--out", "out")
RESUME = ("--checkpoint", "saved", "--resume")


def calls(count, seed, start=START, seconds=5000):
    """Many have the same time."""
    pick = random.Random(seed).randrange
    return [(f"h{pick(40)}", f"h{pick(40)}", start + pick(seconds)) for _ in range(count)]


def by_time(rows):
    return sorted(rows, key=lambda row: row[2])


def text_of(rows):
    return "".join(f"{u} {v} {when}\n" for u, v, when in rows)


def story(events):
    """All that depends on the order."""
    alerts = [(event["position"], event["vertex"], event["reaches"], event["clock"])
              for event in events if event["event"] == "alert"]
    return sorted(alerts), counters(events[-1])


def in_file_order(freshet, rows, *options):
    return freshet.events("--stream", freshet.write("reference", text_of(rows)), "--order", "file", *TIMED,
                          "-a", "reach:to=h0", *options)


@pytest.mark.parametrize("ranks", [1, 2, 4])
def test_files_in_any_order_are_applied_as_one(freshet, ranks):
    shuffled, newest_first, packed = calls(9000, 1), by_time(calls(500, 2))[::-1], by_time(calls(500, 3))
    files = [freshet.write("shuffled", text_of(shuffled)), freshet.write("empty", ""),
             freshet.write("newest", text_of(newest_first)),
             freshet.write("packed.gz", gzip.compress(text_of(packed).encode()))]
    clock = ("--window", 20, "--step", 500)
    events = freshet.events("--stream", *files, *TIMED, *clock, *CHECKED, "--writers", 1 + ranks % 2,
                            ranks=ranks)
    assert story(events) == story(in_file_order(freshet, by_time(shuffled + newest_first + packed), *clock))
    assert (events[0]["order"], events[-1]["late"]) == ("time", 0)
    freshet("verify", "out")


def test_the_order_of_the_file_can_be_asked_for(freshet):
    freshet.write("calls", "a b 500\nb c 100\nc d 120\nd e 510\n")
    run = ("--stream", "calls", *TIMED, "--window", 60, "-a", "degree", "--out", "out")
    assert [freshet.events(*run, *order)[-1]["late"] for order in ((), ("--order", "file"))] == [0, 2]
    freshet("verify", "out")


def test_a_line_without_a_time_stays_behind_those_before_it(freshet):
    freshet.write("calls", "+ a b 9\n+ c d 7\n- a b\n+ a b 5\n")
    freshet.events("--stream", "calls", *TIMED, "--window", 60, *CHECKED)
    assert freshet.edges() == [["c", "d"]]


@pytest.mark.parametrize("starts_in_order", [False, True])
def test_lines_that_files_gain_are_ordered_among_themselves(freshet, ranks, starts_in_order):
    first = by_time(calls(3000, 4)) if starts_in_order else calls(3000, 4)
    gained, other = calls(2000, 5, START + 4990), calls(1000, 6, START + 4990)
    run = (*TIMED, "--window", 30, *CHECKED, *RESUME)
    freshet.events("--stream", freshet.write("log", text_of(first)), *run, "--limit", 1000, ranks=ranks)
    freshet.write("log", text_of(first + gained))
    freshet.write("other", text_of(other))
    for limit in (4000, 6000):
        events = freshet.events("--stream", "log", "other", *run, "--limit", limit, ranks=4 - ranks)
        freshet("verify", "out")
    whole = in_file_order(freshet, by_time(first) + by_time(gained + other), "--window", 30)
    assert counters(events[-1]) == counters(whole[-1]) and events[-1]["late"] == whole[-1]["late"]


def test_a_bad_line_of_an_unsorted_file_can_be_mended(freshet, ranks):
    rows = calls(100, 7)
    freshet.write("log", text_of(rows[:50]) + "oops\n" + text_of(rows[50:]))
    run = ("--stream", "log", *TIMED, "--window", 900, *CHECKED, *RESUME)
    assert freshet.error("run", *run, ranks=ranks).startswith("log, line 51: ")
    freshet.write("log", text_of(rows))
    assert story(freshet.events(*run)) == story(in_file_order(freshet, by_time(rows), "--window", 900))


@pytest.mark.parametrize("damage, cause", [(lambda packed: packed[:len(packed) // 2], "cut off"),
                                           (lambda packed: packed[:-8] + bytes(8), "damaged")])
def test_a_damaged_file_is_not_sorted_in_silence(freshet, ranks, damage, cause):
    freshet.write("log.gz", damage(gzip.compress(text_of(calls(40_000, 8)).encode())))
    assert cause in freshet.error("run", "--stream", "log.gz", *TIMED, "--window", 60, ranks=ranks)


def test_every_file_of_a_merge_has_its_place(freshet):
    freshet.write("first", "+ a b 5\n+ c d 1\n")
    freshet.write("second", "- a b\n+ e f 9\n")
    freshet.write("tags.csv", "src,dst,time\n#g,#h,3\n")
    freshet.write("early", "+ a b 0\n")
    freshet.events("--stream", "early", "first", "second", "tags.csv", *TIMED, "--window", 60,
                   "--limit", 5, *CHECKED)
    assert sorted(map(sorted, freshet.edges())) == [["#g", "#h"], ["c", "d"]]
    assert freshet.events("--stream", "first", "tags.csv", *TIMED, "--window", 60)[-1]["edges"] == 3


def test_a_large_file_is_sorted_on_the_disk(freshet):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    count = 600_000
    rows = [(f"h{n % 97}", n % 89, START + n * 7919 % count) for n in range(count)]
    run = ("--stream", freshet.write("log", text_of(rows)), *TIMED, "--window", 50)
    spool = freshet.folder / "spool"
    spool.mkdir()
    environment = {**ENVIRONMENT, "TMPDIR": str(spool)}
    events = freshet.events(*run, *CHECKED, env=environment)
    assert freshet.edges() == sorted([u, str(v)] for u, v, _ in by_time(rows)[-50:])
    assert events[-1]["late"] == 0 and not list(spool.glob("freshet*"))
    assert "TMPDIR" in freshet.error("run", *run, env=environment, preexec_fn=limit_files)


def chain(times):
    return "".join(f"n{n} n{n + 1} {when}\n" for n, when in enumerate(times))


SECONDS = [START + n for n in range(40)]
WILD = {
    "milliseconds": (SECONDS[:9] + [START * 1000] + SECONDS[9:], 10),
    "first": ([START + 900 * 365 * DAY] + SECONDS, 1),
    "last": (SECONDS + [START + 40 * 365 * DAY], 41),
    "next year": (SECONDS[:2] + [START + 365 * DAY] + SECONDS[2:4], 3),
    "next week": (SECONDS[:20] + [START + 7 * DAY] + SECONDS[20:], 21),
    "in three hours": (SECONDS[:20] + [START + 3 * 3600] + SECONDS[20:], 21),
    "among small times": ([1, 2, 3, START, 4], 4),
}


@pytest.mark.parametrize("source", ["log", "-"])
@pytest.mark.parametrize("times, line", WILD.values(), ids=WILD)
def test_a_wild_time_costs_its_own_line(freshet, source, times, line):
    ranks = 3 if line % 2 and source == "log" else 1
    events = freshet.events("--stream", source, *TIMED, "--window", "1h", *CHECKED,
                            input=(freshet.folder / freshet.write("log", chain(times))).read_text(),
                            ranks=ranks)
    assert (events[-1]["edges"], events[-1]["bad_lines"]) == (len(times) - 1, 1)
    assert any(f"line {line}: " in notice for notice in notices(events))
    assert (freshet.folder / "out/rejected.txt").read_text() == chain(times).splitlines(True)[line - 1]
    if source == "log":
        freshet("verify", "out")
        assert f"line {line}: " in freshet.error("run", "--stream", "log", *TIMED, "--window", "1h",
                                                 "--on-bad-line", "stop")


@pytest.mark.parametrize("source", ["log", "-"])
@pytest.mark.parametrize("times", [
    SECONDS + [START + 3 * DAY],
    SECONDS + [when + 400 * DAY for when in SECONDS],
    [START, START + 1, START + 700 * DAY],
    [START + n * 365 * DAY for n in range(30)],
    [n * 10**6 for n in range(7200)],
], ids=["weekend", "long gap", "one late line", "yearly", "no dates"])
def test_real_gaps_lose_nothing(freshet, source, times):
    freshet.write("log", chain(times))
    summary = freshet.events("--stream", source, *TIMED, "--window", "1h", input=chain(times))[-1]
    assert (summary["changes"], summary["bad_lines"], summary["clock"]) == (len(times), 0, times[-1])


@pytest.mark.parametrize("first, gained, options", [
    (SECONDS, [START + 900 * DAY, START + 50], ()),
    (SECONDS + [START + DAY], [START + 51, START + 50], ("--max-time-jump", 100, "--on-bad-line", "skip")),
])
def test_a_resume_lets_no_wild_time_in(freshet, ranks, first, gained, options):
    for times in (first, first + gained):
        freshet.write("log", chain(times))
        events = freshet.events("--stream", "log", *TIMED, "--window", 600, *options, *CHECKED, *RESUME,
                                ranks=ranks)
    assert (events[-1]["edges"], events[-1]["bad_lines"]) == (len(times) - 1, 1)
    freshet("verify", "out")


def test_a_stop_applies_the_line_that_waits(freshet):
    job = freshet.start("--stream", "-", *TIMED, "--window", 600, *RESUME)
    job.send(chain([START, START + 1, START + 50 * DAY]))
    assert "the line waits" in job.wait_for("notice")["message"]
    job.process.send_signal(signal.SIGUSR1)
    assert job.wait_for("summary")["changes"] == 3


def test_a_wild_time_in_the_starting_graph_expires_nothing(freshet, ranks):
    freshet.write("start", chain(SECONDS[:2] + [START + 365 * DAY] + SECONDS[2:4]))
    events = freshet.events("--graph", "start", "--graph-columns", "src,dst,time", "--window", "1h", *CHECKED,
                            ranks=ranks)
    assert (events[-1]["edges"], events[-1]["bad_lines"]) == (4, 1)
    freshet("verify", "out")


def test_only_a_far_line_of_a_feed_waits_and_late_ones_are_counted(freshet, ranks):
    served = Served(freshet, "--stream", "-", *TIMED, "--window", "1h", ranks=ranks)
    served.job.send(f"x y {time.time() + 3000 * DAY}\n")
    assert "the line waits" in served.job.wait_for("notice")["message"]
    served.feed(f"a b {START}\n", 1)
    served.feed(f"b c {START + 3 * DAY}\n", 2)
    status = served.feed(f"c d {START + 5}\n", 3)
    assert (status["bad_lines"], status["late"], status["edges"]) == (1, 1, 1)


def test_a_steady_feed_outlasts_a_wild_line_that_comes_alone(freshet):
    served = Served(freshet, "--stream", "-", *TIMED, "--window", "1h")
    served.feed(chain(SECONDS), 40)
    served.job.send(f"x y {START + 40 * DAY}\n")
    served.job.wait_for("notice")
    assert served.feed(chain([START + 50] * 3), 43)["bad_lines"] == 1
    assert served.feed(f"y z {START + 3 * DAY}\n", 44)["edges"] == 1


def test_lines_decide_between_times_that_a_double_cannot_tell_apart(freshet, ranks):
    nanoseconds = START * 10**9
    freshet.write("log", f"b t {nanoseconds + 1}\na b {nanoseconds + 2}\nc d {nanoseconds + 3}\n"
                         f"d t {nanoseconds + 3}\n")
    freshet.events("--stream", "log", *TIMED, "-a", "reach:to=t,ordered=true", "--out", "out", ranks=ranks)
    assert freshet.rows("out/reach.csv") == [["b"], ["c"], ["d"], ["t"]]
    freshet("verify", "out")
