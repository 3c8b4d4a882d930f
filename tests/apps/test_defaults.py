"""The shortest command means what a user would take it to mean."""

import csv
import os
import shutil
import stat
from pathlib import Path

import pytest
from feeds import free_port, notices, path, send
from replay import of_kind
from served import Served
from test_control import Controlled

RESUME = ("--checkpoint", "saved", "--resume")
RELEASED = Path(__file__).parent / "checkpoint-2-defaults"


def values(freshet, label, place=1):
    return {row[0]: float(row[place]) for row in freshet.rows(f"out/{label}.csv")}


def run(freshet, lines, *options, ranks=1):
    events = freshet.events("--stream", freshet.write("s.csv", lines), "--directed", *options, "--out", "out",
                            ranks=ranks)
    freshet("verify", "out")
    return events


def test_a_path_needs_insertions_in_order(freshet, ranks):
    events = run(freshet, "src,dst,time\np,q,2\nz,p,4\nq,t,6\np,q,9\nq,t,11\n", "-a",
                 "reach:to=t,ordered=true,paths=true", ranks=ranks)
    assert [(alert["position"], alert["times"]) for alert in of_kind(events, "alert")
            if alert["vertex"] == "z"] == [
        (5, [4, 9, 11])]


@pytest.mark.parametrize("lines, options, weight", [
    ("src,dst,weight,time\na,m,7,1\na,m,7,2\na,m,1,3\n", (), 15),
    ("src,dst,weight,time\na,m,7,1\na,m,7,20\na,m,1,25\n", ("--window", 10), 8),
    ("src,dst,time\na,m,1\na,m,2\n", (), 2),
    ("op,src,dst,weight,time\n+,a,m,7,1\n+,a,m,3,2\n", (), 3),
    ("src,dst,weight\na,m,7\na,m,3\n", (), 3),
    ("src,dst,weight,time\na,m,7,1\na,m,3,2\n", ("--repeat", "last"), 3)])
def test_only_events_add_up(freshet, ranks, lines, options, weight):
    run(freshet, lines, *options, "-a", "degree:weighted=true", ranks=ranks)
    assert values(freshet, "degree")["m"] == weight


def test_sums_are_no_lengths(freshet):
    lines = "src,dst,weight,time\na,b,7,1\na,b,3,2\n"
    run(freshet, lines, "-a", "sssp:source=a")
    assert values(freshet, "sssp")["b"] == 3
    assert "--repeat" in freshet.error("run", "--stream", "s.csv", "-a", "sssp:source=a", "-a", "pagerank")


def test_sums_outlast_a_resume(freshet, ranks):
    lines = "src,dst,weight,time\n" + "".join(f"a,m,{n},{n}\n" for n in range(1, 13))
    run(freshet, lines, "--window", 5, *RESUME, "--limit", 10, "-a", "degree:weighted=true", ranks=2)
    run(freshet, lines, *RESUME, "-a", "degree:weighted=true", ranks=ranks)
    assert values(freshet, "degree")["m"] == 8 + 9 + 10 + 11 + 12


@pytest.mark.parametrize("mode", ["track", "live", "copy"])
def test_weights_count_from_the_first_that_comes(freshet, ranks, mode):
    served = Served(freshet, "--stream", "-", "--columns", "src,dst,weight", "--directed", "-a",
                    f"pagerank:mode={mode}", "-a", f"pagerank:mode={mode},weighted=false,as=plain",
                    ranks=ranks)
    served.feed("a b 1\na c 1\n", 2)
    served.feed("a c 3\n", 3)
    gain = {label: served.get(f"/vertex/{label}/c")["score"] - served.get(f"/vertex/{label}/b")["score"]
            for label in ("pagerank", "plain")}
    assert gain == pytest.approx({"pagerank": 0.85 * 0.5 / 3.85, "plain": 0}, abs=1e-5)


def test_weights_part_communities(freshet, ranks):
    clique = "".join(f"{u},{v},{50 if u // 2 == v // 2 else 1}\n" for u in range(4) for v in range(u))
    run(freshet, "src,dst,weight\n" + clique, "-a", "communities", "-a",
        "communities:weighted=false,as=plain",
        ranks=ranks)
    assert [len(set(values(freshet, label).values())) for label in ("communities", "plain")] == [2, 1]


@pytest.mark.parametrize("option", ["--window", "--step"])
def test_times_are_required(freshet, ranks, option):
    freshet.write("s.txt", "a b 100\n")
    assert "--columns" in freshet.error("run", "--stream", "s.txt", option, "1d", "-a", "degree", ranks=ranks)
    freshet.write("s.csv", "source,target,seen_on\na,b,2024-03-01\n")
    assert "time=seen_on" in freshet.error("run", "--stream", "s.csv", option, "1d", "-a", "degree",
                                           ranks=ranks)


def test_the_summary_doubts_times_that_count_days(freshet):
    freshet.write("s.csv", "src,dst,time\n" + "".join(f"a,{day},{day}\n" for day in range(1, 150)))
    assert "--time-unit" in freshet("run", "--stream", "s.csv", "--window", "30d").stdout
    assert "--time-unit" not in freshet("run", "--stream", "s.csv", "--window", "30d", "--time-unit",
                                        "d").stdout


def test_the_side_that_is_watched_is_the_one_ranked(freshet, ranks):
    served = Served(freshet, "--stream", "-", "--directed", "-a", "degree:side=out,mode=track", ranks=ranks)
    served.feed("s p\ns q\ns r\nx p\ny p\nz p\n", 6)
    assert served.get("/top/degree?k=1")["top"][0]["vertex"] == "s"
    served.job.process.stdin.close()
    assert served.job.wait_for("result", final=True)["leaders"]["rows"][0][0] == "s"


def test_katz_says_each_alpha_in_its_history(freshet):
    events = run(freshet, "src,dst,time\na,b,1\nb,a,11\na,c,12\nc,a,13\nb,c,21\nc,b,22\n", "--step", 10, "-a",
                 "katz:history=true")
    with open(freshet.folder / "out/katz.history.csv", newline="") as file:
        stated = {int(row["round"]): float(row["alpha"]) for row in csv.DictReader(file)}
    results = of_kind(events, "result")
    assert len(set(stated.values())) > 1 and all(results[n]["alpha"] == alpha for n, alpha in stated.items())


def test_a_service_goes_on_past_bad_lines_and_a_kill(freshet, ranks):
    port = free_port()
    service = ("--stream", f"tcp://127.0.0.1:{port}", *RESUME, "-a", "pagerank")
    served = Served(freshet, *service, "--columns", "src,dst,weight", "--repeat", "sum", ranks=ranks)
    bad = ["oops", "a b 1e308", "c d -4", "c d \x1b[2Jnan"]
    send(port, "a b 1e308\n" + "".join(line + "\n" for line in bad) + "b c 2\n")
    served.status_when(lambda status: (status["durable"], status["bad_lines"]) == (2, 4))
    served.job.kill()
    assert (freshet.folder / "saved/rejected.txt").read_text().splitlines() == bad
    again = Served(freshet, *service, ranks=2)
    send(port, "a b 1e308\nc d 1\n")
    status = again.status_when(lambda status: status["analyses"]["pagerank"].get("first") == 3)
    assert status["edges"] == 3
    assert (freshet.folder / "saved/rejected.txt").read_text().splitlines() == [*bad, "a b 1e308"]
    for kept in ("saved", *(f"saved/{name}" for name in os.listdir(freshet.folder / "saved"))):
        assert stat.S_IMODE((freshet.folder / kept).stat().st_mode) & 0o077 == 0, kept


def test_a_stray_quote_in_a_feed_is_one_bad_line(freshet):
    summary = freshet.events("--stream", "-", input='src,dst,note\na,b,"two\nlines"\n"b,c,x\nc,d,y\n')[-1]
    assert (summary["edges"], summary["bad_lines"]) == (2, 1)


def test_a_resume_can_take_the_weight_that_stopped_the_run(freshet, ranks):
    lines = "src,dst,weight\na,b,5\nb,c,-3\n"
    assert "weighted=false" in freshet.error("run", "--stream", freshet.write("s.csv", lines), "--directed",
                                             *RESUME,
                                             "-a", "pagerank")
    run(freshet, lines, *RESUME, "-a", "pagerank:weighted=false", "-a", "degree:weighted=true", ranks=ranks)
    assert values(freshet, "degree")["c"] == -3


def test_a_follower_starts_after_its_communities_on_a_resume(freshet, ranks):
    served = Controlled(freshet, "--stream", "-", *RESUME)
    served.add("communities")
    served.feed(path(0, 3), 3)
    served.job.kill()
    events = freshet.events("--stream", "-", *RESUME, "-a", "kcore:community=0", input="", ranks=ranks)
    assert {result["analysis"] for result in of_kind(events, "result") if result["final"]} == {"communities",
                                                                                               "kcore"}


def test_options_that_are_left_out_are_the_checkpoints(freshet, ranks):
    freshet("run", "--stream", "-", "--columns", "time,src,dst", "--time-unit", "d", "--window", "2d",
            "--directed",
            "--keep-isolated", "--no-journal", *RESUME, input="1 a b\n2 b a\n")
    events = freshet.events("--stream", "-", *RESUME, input="3 c d\n", ranks=ranks)
    assert (events[0]["journal"], events[0]["directed"]) == (False, True)
    assert (events[-1]["vertices"], events[-1]["edges"], events[-1]["clock"]) == (4, 2, 3 * 86_400)


def test_new_defaults_leave_what_release_0_1_stored_as_it_was(freshet, ranks):
    """Two ranks ran with `--columns src,dst,weight,time --directed --window 100 --journal`, and were given
    pagerank over HTTP. They saved `x y 1 10`, `a b 5 150` and `a b 2 160`, and were killed with `a c 6 170`
    and `a b 3 180` in the journal."""
    shutil.copytree(RELEASED, freshet.folder / "saved")
    events = freshet.events("--stream", "-", "--columns", "src,dst,weight,time", *RESUME, "-a",
                            "degree:weighted=true", "--out", "out", input="", ranks=ranks)
    assert (events[0]["position"], events[0]["window"], events[-1]["edges"]) == (5, 100, 2)
    assert values(freshet, "degree") == {"x": 0, "y": 0, "a": 0, "b": 3, "c": 6}
    assert values(freshet, "pagerank")["b"] == pytest.approx(values(freshet, "pagerank")["c"], abs=1e-5)


def test_a_journal_that_ended_every_resume_opens(freshet, ranks):
    """Release 0.1.0 ran with `--repeat sum --journal`, and ended at the second of two lines `a b 1e308`."""
    shutil.copytree(RELEASED.with_name("checkpoint-2-overflow"), freshet.folder / "saved")
    events = freshet.events("--stream", "-", "--columns", "src,dst,weight", *RESUME, "-a",
                            "degree:weighted=true",
                            "--out", "out", input="b c 1\n", ranks=ranks)
    assert events[-1]["changes"] == 3 and values(freshet, "degree") == {"a": 1e308, "b": 1e308, "c": 1}
    assert not any("torn" in notice for notice in notices(events))
