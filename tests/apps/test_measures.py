"""`scc`, `closeness`, weighted `betweenness` and the columns of `subgraph`, against igraph."""

import random

import igraph
import pytest


def scattered(draw, vertices, edges):
    pairs = {(draw.randrange(vertices), draw.randrange(vertices)) for _ in range(edges)}
    return [(u, v) for u, v in sorted(pairs) if u != v and ((v, u) not in pairs or u < v)]


def rings_in_a_row(count, length):
    rings = [(length * ring + i, length * ring + (i + 1) % length) for ring in range(count)
             for i in range(length)]
    return rings + [(length * ring, length * (ring + 1)) for ring in range(count - 1)]


def load(freshet, pairs, directed=True, weights=None):
    weights = weights or [1] * len(pairs)
    freshet.write("graph.csv",
                  "src,dst,weight\n" + "".join(f"{u},{v},{w}\n" for (u, v), w in zip(pairs, weights)))
    graph = igraph.Graph.TupleList([(str(u), str(v)) for u, v in pairs], directed=directed)
    graph.es["weight"] = weights
    return graph, ("--graph", "graph.csv", "--directed" if directed else "--undirected", "--out", "out")


def scores(freshet, label):
    return {name: float(score) for name, score in freshet.rows(f"out/{label}.csv")}


@pytest.mark.parametrize("ranks, threads", [(1, 1), (1, 2), (2, 2), (4, 1)])
def test_scc(freshet, ranks, threads):
    shapes = [scattered(random.Random(1), 3000, 3900), scattered(random.Random(2), 300, 330),
              rings_in_a_row(300, 3),
              rings_in_a_row(2, 700), [(i, i + 1) for i in range(500)]]
    graph, run = load(freshet, [(f"{n}-{u}", f"{n}-{v}") for n, shape in enumerate(shapes) for u, v in shape])
    freshet("run", *run, "-a", "scc", "--threads", threads, ranks=ranks)
    found = {}
    for name, label in freshet.rows("out/scc.csv"):
        found.setdefault(label, []).append(name)
    assert sorted(found.values()) == sorted(sorted(graph.vs[each]["name"])
                                            for each in graph.components("strong"))
    freshet("verify", "out")


@pytest.mark.parametrize("directed, ranks", [(True, 1), (False, 2), (True, 3)])
def test_closeness_and_betweenness(freshet, directed, ranks):
    draw = random.Random(3)
    pairs = scattered(draw, 300, 700)
    graph, run = load(freshet, pairs, directed, [draw.randrange(1, 5) / 10 for _ in pairs])
    freshet("run", *run, "-a", "closeness", "-a", "closeness:weighted=true,as=near", "-a",
            "betweenness:weighted=true",
            "--threads", 2, ranks=ranks)
    for label, truth in (("closeness", graph.harmonic_centrality(mode="out", normalized=False)),
                         ("near", graph.harmonic_centrality(mode="out", weights="weight", normalized=False)),
                         ("betweenness", graph.betweenness(weights="weight"))):
        assert scores(freshet, label) == pytest.approx(dict(zip(graph.vs["name"], truth)))
    assert "3 of 3 results are right" in freshet("verify", "out").stdout


@pytest.mark.parametrize("kind", ["closeness", "betweenness", "closeness:weighted=true"])
def test_samples_stay_within_their_bound(freshet, kind):
    pairs = scattered(random.Random(4), 600, 2400)
    _, run = load(freshet, pairs, weights=[0.5] * len(pairs))
    specs = [f"{kind}{',' if ':' in kind else ':'}as=k{count},samples={count}" for count in (100, 400, 600)]
    events = freshet.events(*run, *(f"-a{spec}" for spec in specs))
    bounds = {event["samples"]: event["error_bound"] for event in events if event["event"] == "result"}
    exact = scores(freshet, "k600")
    assert bounds[100] > bounds[400] > bounds[600] == 0
    for count in (100, 400):
        assert 0 < max(abs(score - exact[name]) for name,
                       score in scores(freshet, f"k{count}").items()) < bounds[count]


def test_parts_amid_changes_under_a_window(freshet, ranks):
    draw = random.Random(5)
    lines = (f"{draw.randrange(60)},{draw.randrange(60)},{draw.randrange(1, 4)},{n}\n" for n in range(3000))
    freshet.write("log.csv", "src,dst,weight,time\n" + "".join(lines))
    specs = ("scc", "scc:around=1,hops=2,as=near", "closeness:around=1,witness=true", "subgraph",
             "betweenness:weighted=true,witness=true", "subgraph:around=2,as=ball")
    freshet("run", "--stream", "log.csv", "--directed", "--window", 120, "--rate", 20_000, "--batch", 5,
            "--keep-rounds",
            *(f"-a{spec},every=10ms" if ":" in spec else f"-a{spec}:every=10ms" for spec in specs), "--out",
            "out",
            ranks=ranks)
    assert "Not checked" not in freshet("verify", "out").stdout


@pytest.mark.parametrize("kind, right, wrong, words", [
    ("scc", "c,c", "c,a", "no path"), ("closeness", "c,0", "c,0.5", "closeness of c"),
    ("subgraph", "b,c,2,30", "b,c,2,20", "did not have the time")])
def test_verify_objects(freshet, kind, right, wrong, words):
    freshet.write("log.csv", "src,dst,weight,time\na,b,1,10\nb,a,1,15\nb,c,1,20\nb,c,1,30\n")
    freshet("run", "--stream", "log.csv", "--directed", "-a", kind, "--out", "out")
    path = freshet.folder / "out" / f"{kind}.csv"
    text = path.read_text().replace(",b\n", ",a\n")
    assert right in text
    path.write_text(text.replace(right, wrong))
    assert words in freshet("verify", "out", status=1).stdout


def test_verify_objects_to_a_strong_component_in_pieces(freshet):
    _, run = load(freshet, [("a", "b"), ("b", "a")])
    freshet("run", *run, "-a", "scc")
    freshet.write("out/scc.csv", "vertex,component\na,a\nb,b\n")
    assert "a cycle through several" in freshet("verify", "out", status=1).stdout


def test_a_length_of_zero_is_named(freshet):
    _, run = load(freshet, [("a", "b"), ("b", "c")], weights=[1, 0])
    assert "from b to c has the weight 0" in freshet("run", *run, "-a", "closeness:weighted=true",
                                                     status=1).stderr


def test_an_edge_without_a_time_has_an_empty_cell(freshet, ranks):
    freshet.write("graph", "a b\n")
    freshet.write("log.csv", "src,dst,time\nb,c,5\n")
    freshet("run", "--graph", "graph", "--stream", "log.csv", "--directed", "-a", "subgraph", "--out", "out",
            ranks=ranks)
    assert freshet.rows("out/subgraph.csv") == [["a", "b", ""], ["b", "c", "5"]]
    freshet("verify", "out")
