"""Files as other programs write them are read rightly, or the run says what is unclear."""

import json
import socket

import pytest

from feeds import free_port
from served import Served


def edges_of(freshet, text, *options, name="in.txt", ranks=1):
    """The final edges as words like `a>b`, and the notices."""
    events = freshet.events("--stream", freshet.write(name, text), "--directed", "-a", "subgraph", "--out",
                            "out",
                            *options, ranks=ranks)
    notices = [event["message"] for event in events if event["event"] == "notice"]
    return " ".join(">".join(row) for row in freshet.edges()), notices


def inspect(freshet, text, *options, name="in.txt"):
    return json.loads(freshet("inspect", "--json", freshet.write(name, text), *options).stdout)


def spelled(change):
    return f"{change['op']}{change['src']}>{change['dst']}"


@pytest.mark.parametrize("text, options, changes", [
    ("#a #b\n%c #a\n", ["--comments", "none"], "+#a>#b +%c>#a"),
    ("; note\n#a b\n", ["--comments", ";"], "+#a>b"),
    ('"source" "target"\n"1" "a b" "c"\n"2" "c" "d"\n', [], "+a b>c +c>d"),
    ('"from","to"\n"r1","a","b"\n"r2","b","c"\n', [], "+a>b +b>c"),
    ("from;to;event\na;b;Created\na;b;Deleted\n", [], "+a>b -a>b"),
    ("change\tsrc\tdst\nadded\t1\t2\nREMOVED\t1\t2\n", [], "+1>2 -1>2"),
    ("op,from,to\nInsert,1,2\nDelete,1,2\nI,2,3\n", [], "+1>2 -1>2 +2>3"),
    ("% ts,from,to\n5,1,2\n6,2,3\n", [], "+1>2 +2>3"),
    ("2023-01-05;x;y\n2023-01-06;y;z\n", [], "+x>y +y>z"),
    ("Source;Target;Type\n1;2;Directed\n2;3;Undirected\n", [], "+1>2 +2>3 +3>2"),
    ("a b c d e f srcaddr dstaddr\n0 0 0 0 0 0 x y\n", [], "+x>y"),
    ("ts,te,sa,da\n2023-01-05 01:00:00,2023-01-05 01:00:01,x,y\nSummary\nflows,bytes\n1,20\n", [], "+x>y"),
    ("1600000000.1\tC1\t10.0.0.1\t5\t10.0.0.2\t80\n", [], "+10.0.0.1>10.0.0.2"),
    ("src,dst,port,proto\na,b,22,tcp\nb,c,80,tcp\nc,d,22,udp\nd,e,,tcp\n",
     ["--where", "port<=22", "--where", "proto!=udp"], "+a>b"),
    ("a b 1\nb c 5\n", ["--where", "3>2"], "+b>c"),
    ('{"to": 2, "from": "a\\u00e9"}\n\n{"from": 1.5, "to": true, "x": [1]}\n', [], "+aé>2 +1.5>true"),
    ('{"e": {"u": "a", "v": "b"}, "op": "add"}\n{"e": {"v": "b", "u": "a"}, "op": "delete"}\n',
     ["--columns", "src=e.u,dst=e.v"], "+a>b -a>b"),
    ('{"ts": 1, "id.orig_h": "a", "id.resp_h": "b"}\n', [], "+a>b"),
    ('{"ts": 1, "id": {"orig_h": "a", "resp_h": "b"}}\n', [], "+a>b"),
    ('{"event_type": "stats"}\n{"event_type": "dns", "src_ip": "a", "dest_ip": "b"}\n', [], "+a>b"),
    ("0,1\nann,bob\nbob,cy\n", [], "+ann>bob +bob>cy"),
    (",0,1\n0,5,6\n1,6,7\n2,7,8\n3,8,9\n", [], "+5>6 +6>7 +7>8 +8>9"),
    ('"V1" "V2"\n"1" "a" "b"\n"2" "b" "c"\n', [], "+a>b +b>c"),
    ("from;to\n1;2,0\n", [], "+1>2"),
    ("V1 V2\nV2 V3\n", [], "+V1>V2 +V2>V3"),
    ("01.03.2024 10:00;a;b\n13.03.2024 10:00;b;c\n", [], "+a>b +b>c"),
    ("#Fields: date time action src-ip dst-ip\n# more\n2024-03-01 10:00:00 ALLOW a b\n", [], "+a>b"),
    ("from,to,action\na,b,A\na,b,D\n", [], "+a>b -a>b"),
    ("2 1 110\n4 9 2\n4 9 1\n", ["--format", "metis"], "+1>2"),
    ("p edge 2 1\nn 2 7\ne 2 1\n", [], "+2>1"),
])
def test_what_is_clear_is_read(freshet, text, options, changes):
    found = inspect(freshet, text, *options)
    assert " ".join(map(spelled, found["first"])) == changes
    assert found["bad_lines"] == 0


@pytest.mark.parametrize("text, options, hint", [
    ("@a b\n%c d\n", [], "--comments none"),
    ("4 3\n1 2\n2 3\n3 4\n", [], "line 1"),
    ("from,to,operation\na,b,call\n", [], "--columns"),
    ("user friend\nann bob\nbob cy\n", [], "if it is a header"),
    ("from to\n1 ann bob\n2 bob cy\n", [], "_,src,dst"),
    ("(1, 2)\n(2, 3)\n", [], "'(1'"),
    ("from,to\n----,--\na,b\n", [], "'----'"),
    ("from,to,weight\na,b,3\na,b,4\n", ["-a", "pagerank:weighted=true"], "--repeat"),
    ("from,to,time\n" + "".join(f"1,{n},{n * 37 % 1000}\n" for n in range(1000)),
     ["--window", 100, "--order", "file"], "sort"),
])
def test_a_second_reading_gets_a_notice(freshet, text, options, hint):
    assert hint in " ".join(edges_of(freshet, text, *options)[1])


@pytest.mark.parametrize("text, options", [
    ("# A graph\n# of two edges\n1 2\n2 3\n", []),
    ("#my graph\n1 2\n2 3\n", []),
    ("ann bob\ncy dee\neve flo\n", []),
    ("from,to\n#a,b\nc,d\n", ["--comments", "#"]),
    ("from,to,weight\na,b,3\na,b,4\n", ["-a", "sssp:source=a", "--repeat", "last"]),
    ("from,to,time\n1,2,1500000000000\n", ["--window", "1h", "--time-unit", "ms"]),
    ("from,to,time\n1,2,44000\n", ["--window", "1d", "--time-unit", "s"]),
])
def test_what_is_settled_gets_none(freshet, text, options):
    assert [notice for notice in edges_of(freshet, text, *options)[1] if "weighted=true" not in notice] == []


@pytest.mark.parametrize("text, options, cause", [
    ("0 1 0 0\n1 0 1 0\n0 1 0 0\n0 0 0 0\n", [], "adjacency matrix"),
    (";a;b;c\na;0;1;0\nb;1;0;2\nc;0;2;0\n", [], "adjacency matrix"),
    ('Creator "x"\ngraph\n[\n', [], "GML"),
    ("digraph G {\na -> b\n}\n", [], "DOT"),
    ("nodedef>name VARCHAR\na\n", [], "GDF"),
    ("*Vertices 2\n*Edges\n1 2\n", [], "Pajek"),
    ('[\n  {"from": 1, "to": 2}\n]\n', [], "JSON"),
    ('{"u": 1, "v": 2}\n', [], "src=KEY,dst=KEY"),
    ('{"from": 1, "to": 2}\n{"from": 1, "to":\n', [], "line 2"),
    ('{"from": 1, "to": 2}\n{"from": 1, "to": null}\n', [], "no name in column 'to'"),
    ('{"from": 1, "to": 2}\n{"from": 1, "to": [2]}\n', [], "holds a list"),
    ("1 2\n3\n", [], "--on-bad-line skip"),
    ("from,to\n1,2\n", ["--where", "port=1"], "no column 'port'"),
    ("from,to,time\n1,2,5/6/2020\n", ["--window", 1], "--time-format"),
    ("from,to,time\n1,2,31/6/2020\n", ["--window", 1, "--time-format", "%d/%m/%Y"], "does not fit"),
])
def test_what_cannot_be_read_is_refused(freshet, text, options, cause):
    assert cause in freshet.error("run", "--stream", freshet.write("in.txt", text), *options)


@pytest.mark.parametrize("option, value", [
    ("--where", "port"), ("--where", "port<many"), ("--time-unit", "weeks"), ("--time-format", "dd/mm")])
def test_a_wrong_option_is_named(freshet, option, value):
    assert option in freshet.error("run", "--stream", freshet.write("in.txt", "1 2\n"), option, value,
                                   status=2)


@pytest.mark.parametrize("field, options", [
    ("1600000000500", ["--time-unit", "ms"]),
    ("1600000000500000000", ["--time-unit", "ns"]),
    ("18518.518524305557", ["--time-unit", "d"]),
    ("2020-09-13t12:26:40.5z", []),
    ("2020-09-13T14:26:40.500000+0200", []),
    ("13 Sep 2020 12:26:40.5", []),
    ("Sun, 13 Sep 2020 05:26:40.5 -0700", []),
    ("Sun, 13 Sep 2020 05:26:40.5 -0700 (PDT)", []),
    ("September 13, 2020 12:26:40.5", []),
    ("13.9.20 12:26:40.5", ["--time-format", "%d.%m.%y %H:%M:%S"]),
    ("09/13/2020 12:26:40,5 PM", ["--time-format", "%m/%d/%Y %I:%M:%S,%f %p"]),
])
def test_spellings_of_one_time(freshet, field, options):
    found = inspect(freshet, f"from\tto\ttime\n1\t2\t{field}\n", *options)
    assert found["latest"] == pytest.approx(1600000000.5, abs=1e-3)


def test_a_day_and_a_time_of_day_in_two_columns(freshet):
    assert inspect(freshet, "Time,from,to,Date\n12:26:40,a,b,2020-09-13\n")["latest"] == 1600000000


def test_weights_as_networkx_writes_them(freshet):
    found = inspect(freshet, "1 2 {'w': 9, 'weight': np.float64(0.5)}\n2 3 {}\n")
    assert [change["weight"] for change in found["first"]] == [0.5, 1]


def test_a_connection_that_outlasts_the_window_counts_from_its_end(freshet):
    log = "#fields\tts\tid.orig_h\tid.resp_h\tduration\n9000\ta\tb\t-\n10\tc\td\t8995\n20\te\tf\t5\n"
    assert edges_of(freshet, log, "--window", 60)[0] == "a>b c>d"


def test_inspect_counts(freshet):
    text = "# a log\nwho,whom,when,note\na,b,20,x\nb,a,10,x\noops\nb,c,30,y\nc,d,40,x\n"
    options = ("--columns", "src=who,dst=whom,time=when", "--where", "note!=y")
    found = inspect(freshet, text, *options, name="in.csv")
    assert found["columns"] == {"src": "who", "dst": "whom", "time": "when"}
    expected = {"format": "csv", "directed": False, "ignored": ["note"], "changes": 3, "repeats": 1,
                "comments": 1,
                "bad_lines": 1, "left_out": 1, "earliest": 10, "latest": 40, "in_order": False}
    assert expected.items() <= found.items()
    printed = freshet("inspect", "in.csv", *options).stdout
    assert "3 changes" in printed and "1 out of order" in printed and "line 5" in printed
    assert "cannot open" in freshet.error("inspect", "nowhere")


def test_a_run_says_how_each_source_is_read(freshet, ranks):
    graph = freshet.write("g.csv", "Source,Target,Type,Label\n1,2,Directed,x\n")
    printed = freshet("run", "--graph", graph, "--stream", "-", input='{"to": 1, "from": 2}\n',
                      ranks=ranks).stdout
    assert "g.csv: csv, directed, src=Source, dst=Target, direction=Type; ignores Label" in printed
    assert "jsonl, directed, src=from, dst=to" in printed


@pytest.mark.parametrize("ranks", [1, 2, 3, 4])
def test_json_lines_in_parallel_under_a_window_and_across_a_resume(freshet, ranks):
    flows = [{"event_type": "flow" if n % 3 else "alert", "timestamp": 1000 * n, "src_ip": f"h{n % 97}",
              "dest_ip": f"h{n * n % 89}", "note": "x" * (n % 50)} for n in range(9000)]
    text = "".join(json.dumps(flow) + "\n" for flow in flows)
    options = ("--window", 100, "--time-unit", "ms", "--where", "event_type=flow", "--checkpoint", "saved",
               "--resume")
    edges_of(freshet, text, *options, "--limit", 2500, ranks=5 - ranks)
    edges, notices = edges_of(freshet, text, *options, ranks=ranks)
    recent = {(flow["src_ip"], flow["dest_ip"]) for flow in flows[-100:] if flow["event_type"] == "flow"}
    assert (edges, notices) == (" ".join(f"{u}>{v}" for u, v in sorted(recent) if u != v), [])
    assert "results are right" in freshet("verify", "out").stdout


def test_json_lines_by_tcp(freshet):
    port = free_port()
    run = Served(freshet, "--stream", f"tcp://127.0.0.1:{port}", "--directed", "--on-bad-line", "skip")
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(b'{"event_type": "stats"}\n')
        connection.sendall(b'{"event_type": "flow", "src_ip": "a", "dest_ip": "b"}\n'
                           b'{"src_ip"\n{"dest_ip": "c", "src_ip": "a"}\n')
        status = run.status_when(lambda status: status["position"] == 2)
    assert (status["edges"], status["bad_lines"]) == (2, 1)
    assert run.job.wait_for("source")["format"] == "jsonl"
