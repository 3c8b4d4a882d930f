"""--repeat, weighted analyses and personalised PageRank, against a plain replay and igraph."""

import igraph
import numpy as np
import pytest
from feeds import notices
from replay import COLUMNS, Graph, of_kind, payments, text, verified
from served import Served

WEIGHTED = ["pagerank:alpha=0.85", "pagerank:weighted=false,from=@sources",
            "pagerank:weighted=true,from=@sources",
            "katz:weighted=true"]
SOLVERS = [f"{each},tol=1e-9,mode={mode},as=s{n}-{mode}{',witness=true' * (mode != 'track')}"
           for n, each in enumerate(WEIGHTED) for mode in ("track", "live", "copy")]
OTHERS = ["degree:weighted=true,witness=true", "degree:weighted=true,mode=track,as=tracked",
          "degree:mode=track,as=counted", "sssp:source=0,mode=track", "communities",
          "communities:weighted=true,mode=copy,witness=true,as=copied"]
SOURCES = ["0", "h1", "nobody"]


def final_graph(changes, *rules, **named):
    graph = Graph(*rules, **named)
    for change in changes:
        graph.apply(*change)
    return graph


def final_weights(freshet, graph, events):
    rows = freshet.rows(f"out/degree.{of_kind(events, 'result', 'degree')[-1]['round']}.edges.csv")
    return {graph.key(u, v): float(weight) for u, v, weight in rows}


def column(freshet, label, names, place=1, kind=float):
    rows = {row[0]: kind(row[place]) for row in freshet.rows(f"out/{label}.csv")}
    return [rows.get(name, np.inf) for name in names]


@pytest.mark.parametrize("ranks, directed, repeat, options", [
    (1, True, "sum", ("--rate", 3000)), (2, False, "last", ("--sync", "--batch", 20, "--threads", 2)),
    (3, True, "min", ("--rate", 3000, "--keep-isolated")), (4, False, "max", ("--batch", 100_000)),
    (2, True, "sum", ("--rate", 20_000, "--log-limit", 10))])
def test_every_round_is_right_and_igraph_agrees(freshet, ranks, directed, repeat, options):
    changes = payments(1200, seed=ranks, hosts=60)
    freshet.write("stream", text(changes))
    freshet.write("sources", "\n".join(SOURCES))
    events = freshet.events("--stream", "stream", *COLUMNS, "--directed" if directed else "--undirected",
                            "--window", 100, "--repeat", repeat, *options, "--out", "out", "--keep-rounds",
                            *(f"-a{each}" for each in SOLVERS + OTHERS), ranks=ranks)
    freshet("verify", "out") if "--log-limit" in options else verified(freshet)
    graph = final_graph(changes, directed, 100, repeat, options)
    names, edges = sorted(graph.vertices()), list(graph.insertions)
    weights = [graph.weight(*edge) for edge in edges]
    assert final_weights(freshet, graph, events) == pytest.approx(dict(zip(edges, weights)))
    theirs = igraph.Graph(len(names), [tuple(map(names.index, edge)) for edge in edges], directed)
    theirs.es["weight"] = weights
    reset = [float(name in SOURCES) for name in names]
    for mode in ("track", "live", "copy"):
        for n, keys in enumerate(({"weights": weights}, {"reset": reset},
                                  {"weights": weights, "reset": reset})):
            expected = theirs.personalized_pagerank(**keys)
            assert column(freshet, f"s{n}-{mode}", names) == pytest.approx(expected, abs=1e-7)
        alpha = of_kind(events, "result", f"s3-{mode}")[-1]["alpha"]
        matrix = np.array(theirs.get_adjacency(attribute="weight").data)
        expected = np.linalg.solve(np.eye(len(names)) - alpha * matrix.T, np.ones(len(names)))
        assert column(freshet, f"s3-{mode}", names) == pytest.approx(expected, abs=1e-6)
    for label in ("degree", "tracked"):
        assert column(freshet, label, names) == pytest.approx(theirs.strength(mode="in", weights=weights))
    assert column(freshet, "counted", names, kind=int) == theirs.degree(mode="in")
    assert column(freshet, "sssp",
                  names) == pytest.approx(theirs.distances(names.index("0"), weights=weights)[0])
    theirs.to_undirected(combine_edges="sum")
    best = theirs.community_multilevel(weights="weight").modularity
    for label in ("communities", "copied"):
        members = np.unique(column(freshet, label, names, kind=str), return_inverse=True)[1].tolist()
        stated = of_kind(events, "result", label)[-1]["modularity"]
        assert stated == pytest.approx(theirs.modularity(members, "weight")) and stated > 0.85 * best


def test_trackers_work_around_few_changes(freshet, ranks):
    freshet.write("graph", text(payments(6000, hosts=1500)))
    freshet.write("stream", text(payments(150, seed=2, hosts=1700)))
    freshet.write("sources", "\n".join(SOURCES))
    trackers = [f"{each},tol=1e-4,as=s{n}" for n, each in enumerate(WEIGHTED)] + OTHERS[1:5]
    events = freshet.events("--graph", "graph", "--graph-columns", COLUMNS[1], "--stream", "stream", *COLUMNS,
                            "--directed", "--repeat", "sum", "--sync", "--batch", 3, "--keep-rounds", "--out",
                            "out",
                            *(f"-a{each}" for each in trackers), ranks=ranks)
    assert sum(result["fresh"] for result in of_kind(events, "result", "communities")) < 5
    verified(freshet)


@pytest.mark.parametrize("window", [(), ("--window", 40)])
@pytest.mark.parametrize("repeat", ["sum", "min", "max"])
def test_a_resume_knows_each_insertion(freshet, repeat, window):
    changes = payments(1000, hosts=6)
    freshet.write("stream", text(changes))
    run = ("--stream", "stream", *COLUMNS, *window, "--repeat", repeat, "--checkpoint", "saved", "--resume",
           "--keep-times", "-a", OTHERS[0], "--out", "out")
    for ranks, limit in ((2, 900), (3, 930), (1, 970)):
        events = freshet.events(*run, "--limit", limit, ranks=ranks)
        graph = final_graph(changes[:limit], False, window and window[1], repeat)
        assert final_weights(freshet, graph, events) == pytest.approx(
            {edge: graph.weight(*edge) for edge in graph.insertions})
        freshet("verify", "out")
    assert f"--repeat {repeat}" in freshet.error("run", *run[:4], "--repeat", "last", *run[-8:])


def test_a_save_amid_changes_knows_each_insertion(freshet, ranks):
    freshet.write("stream", text(payments(30_000, drift=0.4)))
    run = ("--stream", "stream", *COLUMNS, "--window", 14_000, "--repeat", "sum",
           "-a", "degree:weighted=true,mode=track,every=1h")
    saving = ("--checkpoint", "saved", "--resume")
    job = freshet.start(*run, *saving, "--checkpoint-every", "200ms", "--rate", 20_000, "--batch", 10,
                        ranks=ranks)
    job.wait_for("checkpoint")
    job.kill()
    freshet("run", *run, *saving, "--out", "out", "--keep-rounds")
    verified(freshet)


def test_a_huge_weight_leaves_no_trace(freshet, ranks):
    freshet.write("stream",
                  "+ a b 0.1 1\n+ a b 1e300 2\n+ c b 1e18 2\n+ a b 0.2 8\n+ a c 0.3 9\n+ d b 0.25 12\n")
    freshet("run", "--stream", "stream", *COLUMNS, "--directed", "--window", 10, "--repeat", "sum", "--sync",
            "--batch", 1, "--out", "out", "--keep-rounds",
            *(f"-a{each}" for each in [WEIGHTED[0], *OTHERS[1:]]),
            ranks=ranks)
    assert column(freshet, "tracked", "b") == [0.45]
    verified(freshet)


def test_a_sum_counts_lines_without_weights_and_must_not_overflow(freshet):
    run = ("--stream", "-", "--repeat", "sum", "-a", "degree:weighted=true", "--out", "out")
    freshet("run", *run, input="a b\nb a\na b\nb c\n- b c\nb c\n")
    assert freshet.rows("out/degree.csv") == [["a", "3"], ["b", "4"], ["c", "1"]]
    freshet.write("huge", "a b 1e308\n" * 2)
    assert "line 2: with this line the weights add up" in freshet.error(
        "run", "--stream", "huge", *run[2:], "--columns", "src,dst,weight")


@pytest.mark.parametrize("analysis", [*SOLVERS[:3], SOLVERS[-2], *OTHERS[3:6]])
def test_a_negative_weight_is_a_bad_line(freshet, analysis):
    lines = "+ 0 b 1\n+ b c 2\n+ b c -2\n+ c d 3\n"
    run = (*COLUMNS, "--directed", "--sync", "--batch", 1, "-a", analysis, "--out", "out")
    message = freshet.error("run", "--stream", freshet.write("stream", lines), *run, ranks=2)
    assert "line 3" in message and "-2" in message
    events = freshet.events("--stream", "-", *run, input=lines, ranks=2)
    assert (events[-1]["edges"], events[-1]["bad_lines"], events[-1]["failed_analyses"]) == (3, 1, 0)


@pytest.mark.parametrize("analysis", [*SOLVERS[:3], SOLVERS[-2], *OTHERS[3:6]])
def test_a_stored_negative_weight_fails_the_analysis(freshet, analysis):
    freshet.write("stream", "+ 0 b 1\n+ b c 2\n+ b c -2\n")
    run = ("--stream", "stream", *COLUMNS, "--directed", "--checkpoint", "saved")
    freshet("run", *run, ranks=2)
    events = freshet.events(*run, "--resume", "-a", analysis, "--out", "out", status=1, ranks=2)
    assert "from b to c has the weight -2" in of_kind(events, "error")[0]["message"]


@pytest.mark.parametrize("mode", ["track", "live"])
def test_a_degree_takes_a_negative_weight(freshet, mode, ranks):
    freshet.write("stream", "src,dst,weight,time\na,m,50,1\nb,m,-5,2\na,m,-20,3\n")
    freshet("run", "--stream", "stream", "--directed", "-a", f"degree:weighted=true,mode={mode}", "--out",
            "out",
            ranks=ranks)
    assert column(freshet, "degree", "m") == [25]
    freshet("verify", "out")


@pytest.mark.parametrize("mode", ["track", "live", "copy"])
def test_no_rows_until_a_source_exists(freshet, ranks, mode):
    served = Served(freshet, "--stream", "-", "--directed", "--drop-isolated", "-a",
                    f"pagerank:from=s,mode={mode}",
                    ranks=ranks)
    for position, (line, top) in enumerate((("+ a b", []), ("+ s a", ["s", "a", "b"]), ("- s a", []),
                                            ("+ b s", ["s"])), 1):
        served.feed(line + "\n", position)
        assert [row["vertex"] for row in served.get("/top/pagerank")["top"] if row["score"] > 1e-5] == top


def test_says_once_that_weights_are_ignored(freshet, ranks):
    def told(*analyses, lines="+ 0 b 2 1\n" * 3):
        events = freshet.events("--stream", "-", *COLUMNS, "--sync", "--batch", 1, "-a", "sssp:source=0",
                                *(f"-a{each}" for each in analyses), input=lines, ranks=ranks)
        return [notice for notice in notices(events) if "ignored" in notice]

    (notice,) = told("degree", "pagerank", "katz:weighted=true", "kcore")
    assert "by degree, kcore;" in notice and "weighted=true" in notice
    assert told("degree:weighted=false") == told("katz", lines="+ 0 b 1 1\n") == []
