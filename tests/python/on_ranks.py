"""Under mpirun: each rank pushes a share of one graph, and all get what a serial count gives."""

import collections
import random

import pytest
from mpi4py import MPI

import freshet

world = MPI.COMM_WORLD
draw = random.Random(1)
edges = sorted({(draw.randrange(100), draw.randrange(100, 200)) for _ in range(3000)})

with freshet.Engine(directed=True, analyses=["degree", "reach:to=100"], comm=world) as engine:
    engine.insert(*zip(*edges[world.rank::world.size]))
    rows = engine.result("degree").set_index("vertex")
    assert rows["out"][rows["out"] > 0].to_dict() == collections.Counter(u for u, _ in edges)
    assert world.allreduce(len(engine.result("degree", local=True))) == len(rows) == 200
    assert set(engine.alerts()["vertex"]) == {100, *(u for u, v in edges if v == 100)}
assert engine.summary["edges"] == len(edges)

with freshet.Engine(directed=True, analyses=["features"], comm=world) as engine:
    engine.insert(*zip(*edges[world.rank::world.size]), time=0)
    rows = engine.features()
    assert rows.position.tolist() == list(range(1, len(edges) + 1))
    assert rows.source_out.equals(rows.groupby("source").cumcount() + 1)

with freshet.Engine(directed=True, step="year", analyses=["scc:history=true"], comm=world) as engine:
    engine.insert(*zip(*edges[world.rank::world.size]), time="2024-03-01")
    assert sorted(engine.history("scc").vertex) == list(range(200))
    assert sorted(engine.to_networkx().edges) == edges

with pytest.raises(freshet.UsageError, match="directed"):
    freshet.Engine(analyses=["cycles"], comm=world)

with freshet.Engine(analyses=["degree"], comm=world.Split(world.rank % 2)) as half:
    half.insert("hub", f"rank {world.rank}")
    assert len(half.result("degree")) == 1 + len(range(world.rank % 2, world.size, 2))

with pytest.raises((freshet.Error, KeyError)), freshet.Engine(analyses=["degree"], comm=world) as failing:
    world.barrier()
    if world.rank == 0:
        raise KeyError("one rank fails, and no other hangs")
    failing.result("degree")

if world.rank == 0:
    print("all right")
