"""The ids of communities. `verify` holds each round against the one before."""

import csv
import itertools
import random
from collections import Counter, defaultdict

import pytest
from feeds import FLOWS, flows


def clique(names, op="+"):
    return [f"{op} {u} {v}\n" for u, v in itertools.combinations(names, 2)]


def ids_in(freshet, name="out/communities.csv"):
    return {vertex: int(number) for vertex, _, number in freshet.rows(name)}


def test_merges_and_splits(freshet, ranks):
    a, b, c = "abcdefgh", "ijkl", "mnopq"
    between = [f"{u} {v}\n" for u in a for v in b]
    freshet.write("graph",
                  "".join(line[2:] for line in clique(a) + clique(b) + clique(c) + clique(range(30))))
    freshet.write("stream", "".join(f"{op} {line}" for op in "+-" for line in between))
    events = freshet.events("--graph", "graph", "--stream", "stream", "--sync", "--batch", len(between),
                            "-a", "communities", "--keep-rounds", "--out", "out", ranks=ranks)
    start, joined, parted = (ids_in(freshet, f"out/communities.{number}.csv") for number in range(3))
    assert start["a"] == joined["a"] == joined["i"] == parted["a"] and start["m"] == parted["m"]
    assert parted["i"] not in start.values()
    assert [(event["merged"], event["split"]) for event in events if event["event"] == "result"] == [
        ([], []), (sorted([start["a"], start["i"]]), []), ([], [start["a"]])]
    freshet("verify", "out")
    path = freshet.folder / "out" / "communities.csv"
    path.write_text(path.read_text().replace(f",{start['m']}\n", ",999\n"))
    assert "should have kept the id" in freshet("verify", "out", status=1).stdout


@pytest.mark.parametrize("mode, ranks", [("track", 1), ("track", 3), ("copy", 2)])
def test_ids_through_small_rounds_and_late_weights(freshet, mode, ranks):
    draw = random.Random(2)
    lines = []
    for number in range(900):
        u = draw.randrange(150)
        v = draw.randrange(150) if draw.random() < 0.1 else (u + number // 100) // 6 * 6 + draw.randrange(6)
        lines.append(f"{u},{v},{2 if number > 750 else ''},{number}\n")
    freshet.write("log.csv", "src,dst,weight,time\n" + "".join(lines))
    events = freshet.events("--stream", "log.csv", "--window", 400, "--sync", "--batch", 4
                            if mode == "track" else 60,
                            "-a", f"communities:history=true,mode={mode}", "--out", "out", ranks=ranks)
    results = [event for event in events if event["event"] == "result"]
    assert any(result["merged"] for result in results) and any(result["split"] for result in results)
    assert mode == "copy" or any(result["merged"] + result["split"] for result in results
                                 if not result["fresh"])
    assert f"{len(results)} of {len(results)} results are right" in freshet("verify", "out").stdout


def test_ids_outlast_reclaiming(freshet, ranks):
    stay = [f"a{u},a{v}" for u, v in itertools.combinations(range(6), 2)]
    pairs = (stay[n // 50 % 15] if n % 50 == 0 else f"x{n},y{n}" for n in range(24_000))
    freshet.write("log.csv", "src,dst,time\n" + "".join(f"{pair},{n}\n" for n, pair in enumerate(pairs, 1)))
    freshet("run", "--stream", "log.csv", "--window", 800, "--step", 800, "-a", "communities:history=true",
            "--out", "out", ranks=ranks)
    ids = Counter(row[6] for row in freshet.rows("out/communities.history.csv") if row[4] == "a0")
    assert len(ids) == 1 and sum(ids.values()) > 25
    freshet("verify", "out")


@pytest.mark.parametrize("steps", [(), ("--step", 100)])
def test_ids_outlast_a_resume_on_other_ranks(freshet, ranks, steps):
    pairs = [(f"g{size}-{u}", f"g{size}-{v}") for size in range(3, 14) for u,
             v in itertools.combinations(range(size), 2)]
    freshet.write("log.csv", "src,dst,time\n" + "".join(f"{u},{v},{n}\n" for n, (u, v) in enumerate(pairs)))
    run = ("run", "--stream", "log.csv", *steps, "--sync", "--batch", 9, "-a", "communities", "--checkpoint",
           "saved",
           "--resume", "--out", "out")
    freshet(*run, "--limit", 250, ranks=ranks)
    before = ids_in(freshet)
    freshet(*run, ranks=2)
    after = ids_in(freshet)
    assert all(after[f"g{size}-0"] == before[f"g{size}-0"] for size in range(3, 12))
    assert after["g13-0"] > max(before.values())


def test_a_stop_keeps_the_ids_and_a_crash_gives_none_twice(freshet):
    run = ("--stream", "-", "-a", "communities:history=true", "--checkpoint", "saved", "--resume", "--out",
           "out")
    position = 0
    for names, ends in (("abc", "terminate"), ("defghi", "kill"), ("jklmnopq", "terminate")):
        job = freshet.start(*run)
        for line in clique(names):
            job.send(line)
            job.wait_for("result", first=(position := position + 1))
        getattr(job.process, ends)()
        job.process.wait()
    groups = defaultdict(set)
    with open(freshet.folder / "out" / "communities.history.csv") as file:
        rows = list(csv.DictReader(file))
    for row in rows:
        groups[row["id"]].add("adj"[(row["vertex"] >= "d") + (row["vertex"] >= "j")])
    assert all(len(group) == 1 for group in groups.values())
    assert len({row["id"] for row in rows if row["vertex"] == "a" and int(row["first"]) >= 3}) == 1


@pytest.mark.parametrize("fails", [False, True])
def test_the_last_save_has_the_final_round(freshet, fails):
    run = ("--stream", "-", "-a", "communities:every=1d", "--checkpoint", "saved", "--resume", "--no-journal",
           "--out", "out")
    job = freshet.start(*run, *(() if fails else ("--checkpoint-every", 0)), ranks=2)
    job.wait_for("result")
    job.send("".join(line for size in range(2, 8) for line in clique(f"{size}-{n}" for n in range(size))))
    job.wait_for("ingest" if fails else "checkpoint", position=56)
    if fails:
        (freshet.folder / "out" / "communities.csv").mkdir()
    job.process.stdin.close()
    job.finish(status=int(fails))
    if fails:
        assert freshet.events(*run[:-2], input="")[0]["position"] == 56
    else:
        before = ids_in(freshet)
        freshet("run", *run, input="")
        assert ids_in(freshet) == before


def test_a_history_from_before_ids_and_weights_keeps_its_rows(freshet):
    freshet.write("stream", "a b\nc d\n")
    run = ("run", "--stream", "stream", "--checkpoint", "saved", "--resume", "--out", "out",
           "-a", "communities:history=true", "-a", "subgraph:history=true")
    freshet(*run)
    for kind, columns in (("communities", "vertex,community"), ("subgraph", "source,target")):
        freshet.write(f"out/{kind}.history.csv", f"round,first,last,clock,{columns}\n1,1,1,,a,b\n")
    freshet(*run)
    assert ["1", "1", "1", "", "a", "b", ""] in freshet.rows("out/communities.history.csv")
    assert ["1", "1", "1", "", "a", "b", "", ""] in freshet.rows("out/subgraph.history.csv")


def test_the_report_has_their_sizes_over_time(freshet):
    freshet.write("stream", "".join(flows(3000)))
    freshet("run", "--stream", "stream", *FLOWS, "--sync", "--batch", 500, "-a", "communities:history=true",
            "--out", "out")
    freshet("report", "out")
    page = (freshet.folder / "out" / "report.html").read_text()
    assert '"by_id":true' in page and '"column":"size"' in page
