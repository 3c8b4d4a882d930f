"""Long runs and extreme graphs give right numbers, or say why they cannot."""

import os
import random
from fractions import Fraction

import pytest
from feeds import notices, path

MODES = pytest.mark.parametrize("mode", ["track", "live", "copy"])
# Sanitizers make the long runs ten times slower, and find as much in short ones.
LONG = not os.environ.get("FRESHET_SANITIZE")


def final(events):
    (result,) = (event for event in events if event.get("final"))
    return result


def layers(count):
    """Of four vertices, each with an edge to all of the next layer."""
    return [f"L{k}.{u} L{k + 1}.{v}\n" for k in range(count - 1) for u in range(4) for v in range(4)]


def pairs(count):
    return "".join(f"{2 * v} {2 * v + 1}\n" for v in range(count))


@pytest.mark.parametrize("mode", ["track", "live"])
def test_pagerank_outlasts_a_flapping_edge(freshet, mode, ranks):
    freshet.write("graph", "a b\nb c\nc a\nb a\nc b\n")
    freshet.write("stream", "+ a c\n- a c\n" * 15_000)
    run = ("--graph", "graph", "--stream", "stream", "--directed", "--batch", 1, "--sync")
    freshet("run", *run, "--limit", 29_999 if ranks == 1 and LONG else 199, "-a", f"pagerank:mode={mode}",
            "--out", "out", ranks=ranks)
    assert [float(score) for _, score in freshet.rows("out/pagerank.csv")] == pytest.approx(
        [1 / 3] * 3, abs=1e-5)


def test_pagerank_outlasts_a_window(freshet, ranks):
    draw = random.Random(1)
    count = 300_000 if ranks == 1 and LONG else 10_000
    flows = (f"{draw.randrange(50)} {draw.randrange(50)} {time}\n" for time in range(count))
    freshet.write("flows", "".join(flows))
    freshet("run", "--stream", "flows", "--columns", "src,dst,time", "--window", 100, "--batch", 50, "--sync",
            "-a", "pagerank", "--out", "out", ranks=ranks)
    freshet("verify", "out")


@pytest.mark.parametrize("depth, mode", [(41, "track"), (51, "track"), (51, "live")])
def test_katz_comes_down_from_huge_scores(freshet, depth, mode, ranks):
    whole = ranks == 1 and LONG
    freshet.write("graph", "".join(layers(depth)) + pairs(5000 if whole and depth == 41 else 1000))
    freshet.write("stream", "".join(f"- {edge}" for edge in layers(depth)))
    events = freshet.events("--graph", "graph", "--stream", "stream", "--directed", "--sync",
                            "--batch", 1 if whole else 32, "-a", f"katz:alpha=0.7,mode={mode}",
                            "--out", "out", ranks=ranks)
    scores = [float(score) for vertex, score in freshet.rows("out/katz.csv") if vertex[0] == "L"]
    assert scores == pytest.approx([1] * 4 * depth, abs=1e-4)
    assert final(events)["converged"]
    assert ["rounding is the limit" in notice for notice in notices(events)] == [True]


@MODES
def test_residual_includes_rounding(freshet, mode, ranks):
    freshet.write("graph", "".join(layers(51)))
    result = final(freshet.events("--graph", "graph", "--directed", "-a", f"katz:alpha=0.7,mode={mode}",
                                  "--out", "out", ranks=ranks))
    score = {vertex: Fraction(float(text)) for vertex, text in freshet.rows("out/katz.csv")}
    residual = {vertex: 1 - value for vertex, value in score.items()}
    for source, target in map(str.split, layers(51)):
        residual[target] += Fraction(0.7) * score[source]
    assert 1 < sum(map(abs, residual.values())) / len(score) <= result["residual"]
    assert (result["converged"], result["reason"]) == (False, "rounding")
    assert float(score["L50.0"]) == pytest.approx((2.8**51 - 1) / 1.8, rel=1e-12)
    freshet("verify", "out")


@MODES
def test_katz_tells_long_walks_from_endless_ones(freshet, mode, ranks):
    def run(graph, alpha):
        freshet.write("graph", graph)
        return "--graph", "graph", "--directed", "-a", f"katz:alpha={alpha},mode={mode}"

    assert final(freshet.events(*run(path(0, 2500 if LONG else 200), 1.001), ranks=ranks))["converged"]
    assert "overflow" in freshet.error("run", *run("".join(layers(200)), 100), ranks=ranks)
    ring = "L9.0 L0.0\n"
    assert "alpha=0.7 diverges on" in freshet.error("run", *run("".join(layers(51)) + ring, 0.7), ranks=ranks)


def test_auto_alpha_keeps_up_with_a_sudden_clique(freshet, ranks):
    """Too few edges change to call for a new alpha, and the hub's score hides the clique's for a while."""
    freshet.write("graph", "".join(f"hub {v}\n" for v in range(400)) + path(1000, 21_000))
    freshet.write("stream", "".join(f"c{u} c{v}\n" for u in range(40) for v in range(u)))
    freshet("run", "--graph", "graph", "--stream", "stream", "--sync", "-a", "katz", "--out", "out",
            ranks=ranks)
    freshet("verify", "out")


@MODES
@pytest.mark.parametrize("analysis", ["pagerank:alpha=0.999999999", "katz:alpha=0.707106781"])
def test_alpha_too_near_its_limit(freshet, analysis, mode, ranks):
    freshet.write("graph", "a b\nb c\n")
    events = freshet.events("--graph", "graph", "-a", f"{analysis},mode={mode}", "--out", "out", ranks=ranks)
    assert (final(events)["converged"], final(events)["reason"]) == (False, "slow")
    assert "after 1000 iterations" in notices(events)[0] and "lower alpha" in notices(events)[-1]
    freshet("verify", "out")


@MODES
@pytest.mark.parametrize("analysis", ["pagerank:alpha=0.9999", "pagerank:tol=1e-14", "katz:tol=1e-14"])
def test_hard_problems_still_converge(freshet, analysis, mode):
    freshet.write("graph", "".join(f"hub {v}\n" for v in range(2 if "alpha" in analysis else 50_000)))
    assert final(freshet.events("--graph", "graph", "-a", f"{analysis},mode={mode}"))["converged"]


def test_distance_that_overflows(freshet, ranks):
    run = ("--graph", "graph", "--graph-columns", "src,dst,weight", "--directed", "-a", "sssp:source=a",
           "--out", "out")
    freshet.write("graph", "a b 1e308\nb c 1e308\n")
    assert "the distance to c overflows" in freshet.error("run", *run, ranks=ranks)

    freshet.write("graph", "a b 1e308\nb c 1e308\na c 1.5e308\n")
    freshet("run", *run, ranks=ranks)
    freshet("verify", "out")
    freshet.write("graph", "a b 1e308\nb c 1e308\nc b 1e308\n")
    freshet.write("out/sssp.csv", "vertex,distance,parent\na,0,a\nb,1e308,a\n")
    assert "c is not reached" in freshet("verify", "out", status=1).stdout


def test_names_that_were_never_a_vertex(freshet, ranks):
    freshet.write("stream", "172.016.000.005 web\n- gone web\n")
    freshet.write("names", "web\ngone\n172.16.0.5\ngone\n")
    analyses = ["reach:to=@names", "bfs:source=x", "sssp:source=y", "kcore:around=z", "bfs:source=web,as=ok",
                "subgraph:vertices=names", "communities", "triangles:mode=copy,community=w"]
    events = freshet.events("--stream", "stream", *(f"-a{text}" for text in analyses), ranks=ranks)
    assert [notice.split(" was never a vertex")[0] for notice in notices(events)] == [
        "reach: '172.16.0.5'", "reach: 'gone'", "bfs: 'x'", "sssp: 'y'", "kcore: 'z'",
        "subgraph: '172.16.0.5'", "subgraph: 'gone'", "triangles: 'w'"]


@pytest.mark.parametrize("ranks", [1, 3])
def test_passes_that_gather_floats_keep_the_residual_true(freshet, ranks):
    events = freshet.events("--graph", "rmat:scale=16,edge-factor=6", "--out", "out", "-a", "pagerank",
                            "-a", "pagerank:mode=live,tol=1e-12,as=fine", ranks=ranks)
    assert events[-1]["vertices"] > 2**15, "or there are no such passes"
    assert all(event["converged"] for event in events if event["event"] == "result")
    assert "2 of 2 results are right" in freshet("verify", "out").stdout


def test_floats_do_not_hold_a_bipartite_graph_above_the_tolerance(freshet):
    freshet.write("graph", "".join(f"{hub} {leaf}\n" for hub in range(5) for leaf in range(10, 40_010)))
    events = freshet.events("--graph", "graph", "-a", "pagerank:alpha=0.95")
    assert [event["converged"] for event in events if event["event"] == "result"] == [True]
