"""--http answers during a run, says which positions each answer is about, and holds up nothing."""

import random
import socket
import time
from urllib.parse import quote

import pytest
import websocket
from feeds import path
from served import Served


def test_answers_follow_the_stream(freshet, ranks):
    analyses = ("-a", "degree", "-a", "pagerank:as=rank", "-a", "bfs:source=a", "-a", "subgraph")
    served = Served(freshet, "--directed", "--stream", "-", *analyses, ranks=ranks)
    assert served.address.startswith("127.0.0.1:")
    odd = '10.0.0.0/8?"Zoë"'
    status = served.feed(f"+ a b\n+ c b\n+ b {odd}\n+ a a\n", 4)
    assert [status[key] for key in ("state", "first", "last", "vertices", "edges", "loops")] == [
        "streaming", 4, 4, 4, 3, 1]

    top = served.get("/top/degree?k=1")
    assert (top["first"], top["last"], top["top"]) == (4, 4, [{"vertex": "b", "in": 2, "out": 1}])
    assert top["rows"] == 4
    scores = [row["score"] for row in served.get("/top/rank")["top"]]
    assert scores == sorted(scores, reverse=True) and sum(scores) == pytest.approx(1)
    assert len(served.get("/top/subgraph")["top"]) == 3
    row = served.get(f"/vertex/bfs/{quote(odd)}")
    assert (row["vertex"], row["distance"], row["parent"], row["last"]) == (odd, 2, "b", 4)
    assert served.get("/vertex/bfs/c", status=404)["first"] == 4
    assert [served.get(f"/vertex/bfs/{name}", status=404)["error"] for name in "cx"] == [
        "this result has no row for c", "there is no such vertex: x"]
    assert served.get("/vertex?name=b") == {
        "vertex": "b", "first": 4, "last": 4, "exists": True, "in": 2, "out": 1}
    assert served.get("/vertex?name=x")["exists"] is False
    assert served.get(f"/reach?from=a&to={quote(odd)}") == {
        "from": "a", "to": odd, "first": 4, "last": 4, "reaches": True, "distance": 2,
        "path": ["a", "b", odd]}
    for ends, distance in (("b&to=a", None), ("a&to=a", 0), ("x&to=x", None), ("x&to=a", None)):
        assert served.get(f"/reach?from={ends}")["distance"] == distance

    served.feed("- a b\n", 5)
    assert served.get("/vertex/degree/b")["in"] == 1
    assert served.get("/vertex/bfs/b", status=404)["first"] == 5
    assert served.get("/reach?from=a&to=b")["reaches"] is False
    metrics = served.fetch("/metrics")[1].splitlines()
    for sample in ("edges 2", "deleted_total 1", 'result_last{analysis="rank"} 5'):
        assert f"freshet_{sample}" in metrics
    served.job.process.stdin.close()
    served.job.finish()


def test_answers_amid_changes_are_right_for_their_positions(freshet, ranks):
    """Position p joins p - 1 and p, so the positions tell what an answer must be."""
    freshet.write("stream.txt", path(0, 100_000))
    served = Served(freshet, "--stream", "stream.txt", "--rate", 300, "-a", "bfs:source=0", ranks=ranks)
    served.status_when(lambda status: status["analyses"].get("bfs", {}).get("first", 0) > 0)
    draw = random.Random(1)
    for _ in range(20):
        top = served.get("/top/bfs?k=1")
        assert top["first"] == top["last"] == top["top"][0]["distance"]
        target = top["last"] + draw.randrange(10)
        found = served.get(f"/reach?from={max(target - 9, 0)}&to={target}")
        assert found["first"] >= top["first"]
        if found["reaches"]:
            assert target <= found["last"] and found["distance"] == min(9, target)
        else:
            assert target > found["first"]


@pytest.mark.parametrize("direction", ["--directed", "--undirected"])
def test_a_path_has_its_times_and_weights(freshet, ranks, direction):
    served = Served(freshet, "--stream", "-", direction, "--columns", "src,dst,weight,time", "--window", 100,
                    ranks=ranks)
    served.feed("".join(f"{v} {v + 1} {v}.5 {10 + v}\n" for v in range(6)), 6)
    found = served.get("/reach?from=1&to=5&values=true")
    assert (found["times"], found["weights"]) == ([11, 12, 13, 14], [1.5, 2.5, 3.5, 4.5])


@pytest.mark.parametrize("ranks, options", [(3, ()), (1, ("--rate", 1000)), (1, ("--step", "200ms"))])
def test_ticks_do_not_end_a_silence_but_a_bad_line_does(freshet, ranks, options):
    served = Served(freshet, "--stream", "-", "--columns", "src,dst,time", "--window", "1h", "--tick", "50ms",
                    *options, ranks=ranks)
    served.job.send("a b 1700000000\n")
    silent = served.status_when(lambda status: status["ticks"] > 10 and status["silence"] > 0.5)
    served.job.send("c\n")
    heard = served.status_when(lambda status: status["bad_lines"] == 1)
    assert heard["time"] - heard["silence"] >= silent["time"] and not heard["waits"]
    assert "freshet_silence_seconds " in served.fetch("/metrics")[1]


def test_waiting_analysis_answers_from_its_last_result(freshet):
    freshet.write("graph.txt", "a b\n")
    served = Served(freshet, "--graph", "graph.txt", "--stream", "-", "-a", "kcore:every=1h", ranks=2)
    served.job.wait_for("result")
    served.job.send("b c\nc a\n")
    served.status_when(lambda status: status["position"] == 2)
    assert served.get("/vertex/kcore/a") == {"analysis": "kcore", "round": 0, "first": 0, "last": 0,
                                             "vertex": "a", "core": 1}


def test_wrong_requests_and_addresses(freshet):
    served = Served(freshet, "--stream", "-", "-a", "degree")
    for target, status, hint in (
        ("/nothing", 404, "/status"),
        ("/top/katz", 404, "degree"),
        ("/vertex/degree", 404, "NAME"),
        ("/top/degree?k=-1", 400, "whole number"),
        ("/reach?from=a", 400, "to="),
    ):
        assert hint in served.get(target, status)["error"]
    assert served.fetch("/status", "DELETE")[0] == 405
    assert "already in use" in freshet.error("run", "--stream", "-", "--http", served.address, ranks=2)
    assert "HOST:PORT" in freshet.error("run", "--stream", "-", "--http", "web", status=2)


def test_slow_clients_hold_up_neither_ingest_nor_the_end(freshet):
    served = Served(freshet, "--stream", "-", "-a", "degree")
    host, port = served.address.split(":")
    clients = [socket.create_connection((host, port)) for _ in range(4)]
    clients[0].sendall(b"not HTTP\r\n\r\n")
    clients[1].sendall(b"GET /top/degree HTTP/1.1\r\n\r\n")
    clients[1].close()
    clients[2].sendall(b"GET /")
    served.feed(path(0, 1000), 1000)
    served.job.process.stdin.close()
    with pytest.raises(ConnectionError):  # only once the run is gone
        for _ in range(1000):
            clients[2].sendall(b"s")
            time.sleep(0.05)
    served.job.finish()


@pytest.mark.parametrize("start, more", [(b"GET /", b"a" * 9999),
                                         (b"GET /status HTTP/1.1\r\n", b"A: b\r\n" * 999)])
def test_a_request_that_never_ends_is_refused(freshet, start, more, ranks):
    served = Served(freshet, "--stream", "-", ranks=ranks)
    with socket.create_connection(served.address.split(":"), timeout=60) as client:
        client.sendall(start + more * 100)
        assert client.recv(12) == b"HTTP/1.1 431"
    assert served.get("/status")["position"] == 0


def test_the_longest_names_fit_in_a_request(freshet):
    served = Served(freshet, "--stream", "-", "-a", "degree")
    one, other = "é" * 2048, "ü" * 2047 + "+"
    served.feed(f"{one} {other}\n", 1)
    assert served.get(f"/reach?from={quote(one)}&to={quote(other)}")["distance"] == 1
    assert served.fetch("/status", "HEAD") == (200, "")


def test_dawdling_clients_keep_nobody_out_and_are_dropped(freshet, ranks):
    served = Served(freshet, "--stream", "-", ranks=ranks)
    clients = [socket.create_connection(served.address.split(":"), timeout=60) for _ in range(300)]
    for client in clients[-20:]:
        client.sendall(b"GET /")
    assert served.get("/status")["position"] == 0
    with pytest.raises(ConnectionError):
        for _ in range(120):
            clients[-1].sendall(b"s")
            time.sleep(0.5)


def test_a_websocket_answers_as_requests_do(freshet, ranks):
    served = Served(freshet, "--stream", "-", "-a", "reach:to=0", ranks=ranks)
    served.feed(path(0, 50), 50)
    targets = ["/nothing", *(target for n in range(50) for target in (
        f"/reach?from={n}&to=0", f"/open/reach?vertex={n}", f"/vertex?name={n}"))]
    client = served.open_socket()
    client.send("waits /timeline?until=end")  # and holds up none of the others
    for number, target in enumerate(targets):
        client.send(f"{number} {target}")
    answers = dict(client.recv().decode().split(" ", 1) for _ in targets)
    assert answers == {str(number): served.fetch(target)[1] for number, target in enumerate(targets)}
    client.send("0 /" + "a" * 40_000)
    assert client.recv_frame().opcode == websocket.ABNF.OPCODE_CLOSE

    deaf = served.open_socket()
    for _ in range(500):
        deaf.send("0 /")
    served.feed(path(50, 60), 60)
    served.job.process.stdin.close()
    served.job.finish()


def test_no_other_site_reads_by_a_websocket(freshet):
    served = Served(freshet, "--stream", "-")
    for headers in ({"origin": "http://other.example"}, {"origin": f"http://{served.address}0"},
                    {"origin": "null"}, {"origin": "http://other.example", "host": "other.example"}):
        with pytest.raises(websocket.WebSocketBadStatusException, match="403"):
            served.open_socket(**headers)


def test_websockets_are_few_and_keep_their_places(freshet):
    served = Served(freshet, "--stream", "-")
    sockets = [served.open_socket() for _ in range(64)]
    with pytest.raises(websocket.WebSocketBadStatusException, match="503"):
        served.open_socket()
    dawdlers = [socket.create_connection(served.address.split(":"), timeout=60) for _ in range(300)]
    assert served.get("/status")["position"] == 0 and dawdlers[0].recv(1) == b""
    sockets[0].send("7 /status")
    assert sockets[0].recv().startswith(b'7 {"state":')
