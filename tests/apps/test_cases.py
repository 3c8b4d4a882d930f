"""Small inputs with known answers, from the file to the result."""

import pytest


def finals(events, field):
    return [event[field] for event in events if event.get("final") and field in event]


def test_changes_within_a_batch_keep_their_order(freshet, ranks):
    freshet.write("stream", "a b\n- x y\nb c\n- a c\nc d\n- c d\n- d c\n- a b\nb a\n")
    summary = freshet.events("--stream", "stream", "-a", "subgraph", "--out", "out", ranks=ranks)[-1]
    assert sorted(map(sorted, freshet.edges())) == [["a", "b"], ["b", "c"]]
    assert [summary[key] for key in ("vertices", "inserted", "deleted", "absent")] == [4, 4, 2, 3]


def test_gaps_in_the_numbering_make_no_vertices(freshet, ranks):
    freshet.write("graph", "2 3\n3 4\n4 2\n4 9\n")
    events = freshet.events("--graph", "graph", "-a", "components", "--out", "out", ranks=ranks)
    assert [row[0] for row in freshet.rows("out/components.csv")] == ["2", "3", "4", "9"]
    assert finals(events, "components") == [1]


def test_huge_names_stay_apart_and_take_no_memory(freshet, ranks):
    def run(names):
        freshet.write("graph", "{0} {1}\n{1} {2}\n{3} {4}\n{5} {0}\n".format(*names))
        return freshet.events("--graph", "graph", "-a", "components", "--out", "out", ranks=ranks)

    names = [1, 2**32 + 1, 900_000_000, 2**53, 2**53 + 1, 2**64 - 1]
    small, huge = run(range(6)), run(names)
    assert sorted(int(row[0]) for row in freshet.rows("out/components.csv")) == sorted(names)
    assert finals(huge, "components") == [2]
    assert huge[-1]["most_bytes"] < small[-1]["most_bytes"] + 30e6


def test_isolated_vertices_of_a_metis_file_count(freshet, ranks):
    freshet.write("lone.graph", "5 2\n2\n1 4\n\n2\n\n")
    run = ("--graph", "lone.graph", "-a", "components", "-a", "pagerank", "--out", "out")
    assert finals(freshet.events(*run, ranks=ranks), "components") == [3]
    scores = {vertex: float(score) for vertex, score in freshet.rows("out/pagerank.csv")}
    assert sorted(scores) == list("12345")
    assert [scores["3"], scores["5"]] == pytest.approx([1 / 22, 1 / 22], abs=1e-6)


def test_a_hub_keeps_every_edge_as_it_grows_and_shrinks(freshet, ranks):
    spokes = range(1, 100_001)
    lines = [f"+ 0 {v}\n" for v in spokes] + [f"- {v} 0\n" for v in spokes if v % 10]
    run = ("--stream", freshet.write("stream", "".join(lines)), "-a", "degree:top=1,every=1h", "--out", "out")
    summary = freshet.events(*run, ranks=ranks)[-1]
    assert (summary["deleted"], summary["absent"]) == (90_000, 0)
    assert freshet.rows("out/degree.csv") == [["0", "10000"]]
