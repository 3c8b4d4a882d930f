"""Nothing comes in from a web page, and no name becomes a formula or a terminal's command."""

import http.client
import socket
from pathlib import Path

import pytest
from feeds import free_port, send
from served import Served
from test_journal import faulty


@pytest.mark.parametrize("method", ["POST", "PUT", "GET"])
@pytest.mark.parametrize("pieces", [1, 3])
def test_the_feed_takes_nothing_from_an_http_request(freshet, ranks, method, pieces):
    port = free_port()
    served = Served(freshet, "--stream", f"tcp://127.0.0.1:{port}", ranks=ranks)
    request = f"{method} /x HTTP/1.1\r\nHost: here\r\nContent-Length: 8\r\n\r\nx y\ny z\n".encode()
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            for piece in [request] if pieces == 1 else [request[:2], request[2:9], request[9:]]:
                connection.sendall(piece)
                served.get("/status")
            assert connection.recv(1) == b""
        except ConnectionError:
            pass  # closed with the rest unread
    send(port, "GET POST\n")
    assert served.status_when(lambda status: status["position"] > 0)["vertices"] == 2


def test_a_sender_that_vanishes_is_soon_probed(freshet):
    port = free_port()
    served = Served(freshet, "--stream", f"tcp://127.0.0.1:{port}")
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(b"a b\n")
        served.status_when(lambda status: status["position"] == 1)
        ends = (f":{port:04X}", f":{connection.getsockname()[1]:04X}")
        (timer,) = [row[5] for row in map(str.split, Path("/proc/net/tcp").read_text().splitlines()[1:])
                    if (row[1][-5:], row[2][-5:]) == ends]
    kind, hundredths = (int(field, 16) for field in timer.split(":"))
    assert kind == 2 and hundredths <= 6000


def test_the_server_answers_only_under_its_own_names(freshet):
    served = Served(freshet, "--stream", "-", "--http-host", "Graphs.example")

    def status(host):
        connection = http.client.HTTPConnection(served.address, timeout=60)
        connection.request("GET", "/status", headers={"Host": host})
        with connection.getresponse() as response:
            return response.status

    own = ["localhost:1", "10.1.2.3", "[::1]:80", socket.gethostname(), "graphs.example:443"]
    foreign = ["elsewhere.example", "localhost.elsewhere.example", "127.0.0.1.elsewhere.example:80"]
    assert [status(host) for host in own + foreign] == [200] * len(own) + [403] * len(foreign)


def test_a_new_checkpoint_folder_is_synced_into_its_parent(freshet):
    (freshet.folder / "parent").mkdir()
    message = freshet.error("run", "--stream", "-", "--checkpoint", "parent/saved", input="a b\n",
                            env=faulty(FAIL_FOLDER_SYNC="/parent"))
    assert "parent" in message and "quota" in message


def test_formulas_are_marked_in_every_column(freshet, ranks):
    names = ["=A1", "+1+1", "-2+3", "@x", "'=A1", "\t=1", "-7", "-1.5e3", "it's"]
    freshet.write("s.csv", "src,dst\n" + "".join(f'"{name}",=hub\n' for name in names))
    freshet("run", "--stream", "s.csv", "-a", "bfs:source==hub,history=true", "-a", "subgraph",
            "--out", "out", "--names", "exact", ranks=ranks)
    marked = {"'=hub", *(f"'{name}" for name in names[:6]), *names[6:]}
    assert {cell for row in freshet.rows("out/subgraph.csv") for cell in row} == marked
    assert {row[2] for row in freshet.rows("out/bfs.csv")} == {"'=hub"}
    assert {row[4] for row in freshet.rows("out/bfs.history.csv")} == marked
    freshet("verify", "out")


def test_a_terminal_gets_controls_spelt_out(freshet):
    hidden = "\x9b\u202e\u2066"
    printed = freshet("run", "--stream", "-", "-a", "reach:to=db", "-a", "pagerank",
                      input=f"a{hidden}z db\nbad{hidden}\n")
    assert not set(hidden) & set(printed.stdout + printed.stderr)
    assert "202e" in printed.stdout.lower() and "202e" in printed.stderr.lower()


def test_too_many_analyses_are_refused(freshet):
    analyses = [f"-adegree:as=d{n}" for n in range(257)]
    assert "256" in freshet.error("run", "--stream", "-", *analyses, input="", status=2)
