"""`scc`, `closeness` and weighted `betweenness`, beside igraph."""
import json
import random

from harness import Harness, output_of
from table import Figure, Table

# Debian's Python has igraph. It prints the seconds of each trial, without those of reading the graph.
PEER = """
import csv, json, sys, timeit, igraph
rows = list(csv.reader(open(sys.argv[1])))[1:]
graph = igraph.Graph.TupleList([(u, v, int(weight)) for u, v, weight in rows], directed=True, weights=True)
print(json.dumps(timeit.repeat(sys.argv[2], globals=globals(), number=1, repeat=int(sys.argv[3]))))
"""
CASES = (("scc", 2, "igraph.GraphBase.connected_components(graph, 'strong')"),
         ("closeness", 8, "graph.harmonic_centrality(mode='out')"),
         ("closeness:weighted=true", 8, "graph.harmonic_centrality(mode='out', weights='weight')"),
         ("betweenness:weighted=true", 8, "graph.betweenness(weights='weight')"))


def measures(bench: Harness, table: Table) -> None:
    """Directed R-MAT with weights from 1 to 100. Freshet's time includes taking its copy."""
    for spec, smaller, call in CASES:
        scale, draw = bench.scale - smaller, random.Random(1)
        with bench.rmat(scale)[0].open() as lines:
            arcs = dict.fromkeys(tuple(line.split()) for line in lines if line[0].isdigit())
        graph = bench.file("arcs.csv", ["src,dst,weight\n",
                                        *(f"{u},{v},{draw.randint(1, 100)}\n" for u, v in arcs if u != v)])
        columns = "src,dst,weight" if "weighted" in spec else "src,dst,_"

        def ours(name: str, ranks: int, threads: int) -> Figure:
            runs = bench.runs("--graph", graph, "--graph-columns", columns, "--directed", "-a", spec,
                              ranks=ranks,
                              threads=threads)
            return table.add(name, "s", [run.named("result")[0]["seconds"] for run in runs])

        one = ours(f"{spec}, scale {scale}", 1, 1)
        theirs = json.loads(output_of(["/usr/bin/python3", "-c", PEER, graph, call, bench.trials]))
        table.ratio("faster", table.add("  igraph", "s", theirs), one, at_least=1)
        table.ratio("faster", one, ours("  on two workers", 1, 2), at_least=1)
        table.ratio("faster", one, ours("  on two ranks", 2, 1))
