"""A subnet names every address in it, and ignore= hides edges from one analysis."""

import ipaddress
import random

import pytest
from feeds import notices
from replay import COLUMNS, Graph, of_kind, payments, replay, text

NAMES = ["10.1.0.1", "10.2.0.1", "10.1.255.255", "10.0.255.255", "2001:db8::1", "010.001.002.003", "10.1.7.7",
         "2001:db9::1", "192.168.0.1", "10", "host", "10.1.0.9:80", "2001:db8:ffff::", "192.168.0.53"]


def inside(*subnets):
    def address(name):
        try:
            return ipaddress.ip_address(name.replace("010.001.002.003", "10.1.2.3"))
        except ValueError:
            return None

    return [name for name in NAMES if address(name) and any(address(name) in ipaddress.ip_network(subnet)
                                                            for subnet in subnets)]


def changes_of(seed):
    return [(op, *(NAMES[int(name.lstrip("h"))] for name in (u, v)), weight, time)
            for op, u, v, weight, time in payments(400, seed)]


@pytest.mark.parametrize("window", [None, 8])
def test_reach_and_degree_are_those_of_a_serial_replay(freshet, ranks, window):
    changes = changes_of(ranks)
    freshet.write("skip", "192.168.0.0/24\nhost\n")
    freshet.write("targets", "10.1.0.0/16\n10.1.7.0/24\n2001:DB8::/32\n")
    targets, ignored = inside("10.1.0.0/16", "2001:db8::/32"), {"host", *inside("192.168.0.0/24")}
    events = freshet.events(
        "--stream", freshet.write("in", text(changes)), *COLUMNS, "--directed", "--batch", 16, "--repeat",
        "last",
        *(("--window", window) if window else ()), "-a", "reach:to=@targets,ignore=@skip,paths=true", "-a",
        "degree:above=2,ignore=@skip", "-a", "cycles:ignore=@skip", "-a", "reach:to=@targets,as=whole", "-a",
        "reach:from=10.1.0.0/16,ordered=true,ignore=@skip,as=ordered", "-a",
        "reach:to=@targets,exact=false,ignore=@skip,as=net", "-a", "degree:ignore=@skip,witness=true,as=live",
        "--keep-rounds", "--out", "out", ranks=ranks)
    seen = [("+", u, u, weight, time) if {u, v} & ignored and u in targets and op == "+" else
            ("+", v, v, weight, time) if {u, v} & ignored and op == "+" else (op, u, v, weight, time)
            for op, u, v, weight, time in changes]
    for label, stream, truth in (
            ("reach", seen, lambda graph: graph.reach(targets, False, False)),
            ("whole", changes, lambda graph: graph.reach(targets, False, False)),
            ("ordered", seen, lambda graph: graph.reach(inside("10.1.0.0/16"), True, True)),
            ("degree", seen, lambda graph: {v for v, n in graph.degrees("in", False).items() if n > 2})):
        graph, members, alerts = Graph(window=window), set(), of_kind(events, "alert", label)
        for own in replay(graph, stream, alerts):
            members ^= {alert["vertex"] for alert in own}
            assert members - set(targets) == truth(graph) - set(targets), label
        assert alerts
    assert not any(ignored & set(alert["path"]) for alert in of_kind(events, "alert", "cycles"))
    assert "not checked" not in freshet("verify", "out").stdout.lower()


def test_every_key_that_names_vertices(freshet, ranks):
    draw = random.Random(1)
    edges = {tuple(draw.sample(NAMES, 2)) for _ in range(16)} | set(zip(NAMES, NAMES[5:]))
    freshet.write("in", "".join(f"{u} {v}\n" for u, v in sorted(edges)))
    freshet.write("some", "10.0.0.0/8\n")
    subnet, sources = "10.1.0.0/16", set(inside("10.1.0.0/16"))
    analyses = [f"bfs:source={subnet}", f"bfs:source={subnet},mode=copy,as=copied", f"sssp:source={subnet}",
                f"sssp:source={subnet},mode=track,as=tracked", f"pagerank:from={subnet},alpha=0",
                f"kcore:around={subnet},hops=0", "kcore:vertices=some,as=listed", "reach:to=172.16.0.0/12"]
    events = freshet.events("--stream", "in", "--directed", "--batch", 3, "--sync", "--out", "out",
                            *(word for each in analyses for word in ("-a", each)), ranks=ranks)
    for label in ("bfs", "copied", "sssp", "tracked"):
        assert {row[0] for row in freshet.rows(f"out/{label}.csv") if row[1] == "0"} == sources
    assert {name for name, score in freshet.rows("out/pagerank.csv") if float(score) > 0.1} == sources
    assert {row[0] for row in freshet.rows("out/kcore.csv")} == sources
    assert {row[0] for row in freshet.rows("out/listed.csv")} == set(inside("10.0.0.0/8"))
    assert notices(events) == ["reach: no vertex was ever in 172.16.0.0/12"]
    freshet("verify", "out")


def test_a_host_with_its_port_is_a_name(freshet):
    freshet("run", "--stream", "-", "-a", "reach:to=10.0.0.1/443", "--out", "out",
            input="a 10.0.0.1/443\nb c\n")
    assert freshet.rows("out/reach.csv") == [["10.0.0.1/443"], ["a"]]


def test_two_sets(freshet):
    freshet("run", "--stream", freshet.write("in.csv", "src,dst\n10.0.0.1,10.0.0.2\n10.0.0.2,8.8.8.8\n"),
            "--directed", "--names", "two-sets", "-a", "reach:to=dst:10.0.0.0/8", "--out", "out")
    assert freshet.rows("out/reach.csv") == [["dst:10.0.0.2"], ["src:10.0.0.1"]]


@pytest.mark.parametrize("analysis, message", [
    ("reach:to=10.0.0.0/33", "the subnet 10.0.0.0/33 has no length from 0 to 32"),
    ("cycles:ignore=::/129", "from 0 to 128"), ("bfs:source=10.0.0.0/8,mode=live", "mode=track"),
    ("kcore:community=10.0.0.0/8", "no subnet"), ("pagerank:ignore=a", "ignore")])
def test_what_is_refused(freshet, analysis, message):
    assert message in freshet.error("run", "--graph", "rmat:scale=3", "--directed", "-a", analysis, status=2)
