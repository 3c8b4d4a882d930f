"""Names, times, amounts and logs are read as their owners mean them."""

import json
import socket

import pytest
from feeds import free_port
from served import Served
from test_files import edges_of, inspect, spelled

NOON = 1_655_294_400  # 2022-06-15 12:00 UTC


@pytest.mark.parametrize("given, rule, name", [
    ("FE80:0000:0:0:00a0:0:0:0001%en0", "", "fe80::a0:0:0:1%en0"),
    ("::FFFF:c633:6407", "", "198.51.100.7"),
    ("Jose\u0301\u2003", "", "Jos\u00e9"),
    ('" padded "', "", "padded"),
    ("17.00", "", "17"),
    ("1.700000000000000000e+01", "", "17"),
    ("3e+05", "", "300000"),
    ("17.5", "", "17.5"),
    ("007", "", "007"),
    ('"NA"', "", "NA"),
    ("0A:1B:2C:3D:4E:5F", "", "0a:1b:2c:3d:4e:5f"),
    ("123E4567-E89B-12D3-A456-426614174000", "", "123e4567-e89b-12d3-a456-426614174000"),
    ("Mia", "", "Mia"),
    ('="007"', "", "007"),
    ("[FD00::0:1]", "", "fd00::1"),
    ("20:00:00:25:B5:00:00:0F", "", "20:00:00:25:b5:00:00:0f"),
    ("17.00", "exact", "17.00"),
    ("NULL", "exact", "NULL"),
    ("STRA\u1e9eE", "lower", "strasse"),
    ("198.51.100.7.443", "host", "198.51.100.7"),
    ("[FD00::0:1]:53", "host", "fd00::1"),
    ("fd00::1", "host", "fd00::1"),
    ("Mail.Example:25", "host,lower", "mail.example"),
    ("7.0", "two-sets", "dst:7"),
])
def test_one_name_for_one_thing(freshet, given, rule, name):
    """Often enough that the fast path has its turn, where there is one."""
    found = inspect(freshet, "src,dst\n" + f"x,{given}\n" * 40, *(["--names", rule] if rule else []))
    assert (found["first"][0]["dst"], found["repeats"]) == (name, 39)


def test_keys_lists_and_requests_go_by_the_same_rule(freshet, ranks):
    freshet.write("targets.csv", 'sep=;\r\n"FD00:0::2";"main, old"\r\nMail\u00a0;spare\r\n')
    served = Served(freshet, "--stream", "-", "--directed", "--names", "lower", "-a", "reach:to=@targets.csv",
                    "-a", "bfs:source=ANN", ranks=ranks)
    served.feed("Ann fd00::2\nbo MAIL\n", 2)
    served.status_when(lambda status: {each.get("first") for each in status["analyses"].values()} == {2})
    assert {alert["vertex"] for alert in served.get("/alerts")["alerts"]} == {"ann", "bo", "fd00::2", "mail"}
    assert served.get("/reach?from=aNN&to=FD00:0:0::2")["path"] == ["ann", "fd00::2"]
    assert served.get("/vertex/bfs/FD00::02")["vertex"] == "fd00::2"


def test_a_resume_keeps_the_rule_for_names(freshet):
    run = ("--stream", "-", "--checkpoint", "saved", "--resume")
    freshet.events(*run, "--names", "lower", input="A B\n")
    assert freshet.events(*run, input="b C\n")[-1]["vertices"] == 3
    assert "--names lower" in freshet.error("run", *run, "--names", "exact", input="")


@pytest.mark.parametrize("name, text, edges", [
    ("out.films", "% bip unweighted\n1 1\n2 1\n", "src:1>dst:1 src:2>dst:1"),
    ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n1 3 2\n1 1\n1 3\n",
     "src:1>dst:1 src:1>dst:3"),
])
def test_two_sets(freshet, ranks, name, text, edges):
    assert "--names two-sets" in freshet.error("run", "--stream", freshet.write(name, text))
    assert edges_of(freshet, text, "--names", "two-sets", name=name, ranks=ranks)[0] == edges
    freshet("verify", "out")


@pytest.mark.parametrize("fields, options", [
    ([NOON * 10**3], []),
    ([NOON * 10**6], []),
    ([NOON * 10**9], []),
    (["202206151200"], []),
    (["15/06/2022 12:00"], []),
    (["6/15/2022 12:00:00 PM"], []),
    (["01.02.2022", "15.06.2022 12:00"], []),
    (["01/06/2022"] * 20_000 + ["15/06/2022 12:00"], []),
    (["06/01/2022"] * 20_000 + ["06/15/2022 12:00"], []),
    (["2022-06-15 21:00:00"], ["--time-zone", "Asia/Tokyo"]),
    (["2022-06-15T12:00:00Z"], ["--time-zone", "Asia/Tokyo"]),
    (["2022-06-15 14:00:00 +0200 CEST"], []),
    (["Wed Jun 15 05:00:00 PDT 2022"], ["--time-zone", "America/Los_Angeles"]),
], ids=lambda value: str(value[-1:]))
def test_times_as_people_write_them(freshet, fields, options):
    found = inspect(freshet, "src,dst,time\n" + "".join(f"a,b,{field}\n" for field in fields), "--window", 1,
                    *options)
    assert (found["latest"], found["bad_lines"]) == (NOON, 0)


def test_a_zone_s_name_picks_the_hour_that_comes_twice(freshet):
    found = inspect(freshet, "src,dst,time\na,b,2022-10-30 02:30 CET\na,b,2022-10-30 02:30 CEST\n",
                    "--time-zone", "Europe/Rome")
    assert found["latest"] - found["earliest"] == 3600 and not found["in_order"]


def test_a_log_goes_on_through_the_hour_that_comes_twice(freshet):
    text = "src,dst,time\n" + "".join(f"a,b,2022-10-30 02:{minute}\n" for minute in (40, 55, 10, 25))
    found = inspect(freshet, text, "--time-zone", "Europe/Rome")
    assert found["latest"] - found["earliest"] == 45 * 60 and found["in_order"]


@pytest.mark.parametrize("separator, fields, weights", [
    (",", ['"$2,500.25"', "(7.50)"], [2500.25, -7.5]),
    (",", ['"1,000,000"', '"2,500"'], [1e6, 2500]),
    (",", ['"0,5"', '"2,500"'], [0.5, 2.5]),
    (";", ["2.500,25 \u20ac", "1.200"], [2500.25, 1200]),
    ("\t", ["2\u00a0500,25", "3"], [2500.25, 3]),
    (";", ["2'500.25", "1.200"], [2500.25, 1.2]),
])
def test_amounts(freshet, separator, fields, weights):
    rows = [["src", "dst", "weight"], *(["a", "b", field] for field in fields), ["Grand Total", "", "9"]]
    found = inspect(freshet, "".join(separator.join(row) + "\n" for row in rows))
    assert ([change["weight"] for change in found["first"]], found["bad_lines"]) == (weights, 0)


ZEEK = "#separator \\x09\n#fields\tts\tid.orig_h\tid.resp_h\n5\ta\tb\n"


@pytest.mark.parametrize("text, options, changes, directed", [
    ("sep=|\na,1|b\n", [], "+a,1>b", False),
    ("from,to\n#a,#b\n# a note\n", [], "+#a>#b", False),
    ("from,to\na,b\n#part two, friends\n", [], "+a>b", False),
    ("2 1 eni-1 a b 1 2 6 1 1 5 6 ACCEPT OK\n2 1 eni-1 - - - - - - - 5 6 - NODATA\n", [], "+a>b", True),
    ('src,dst,sum\na,b,"1,234.50"\nb,c,20\n', ["--where", "sum>100"], "+a>b", False),
    ("src,dst,port\na,b,22.0\nb,c,23\n", ["--where", "port NOT IN (22, 80)"], "+b>c", False),
    ("src,dst\n010.001.000.009,a\nx,b\n", ["--where", "src=10.1.0.0/16"], "+010.001.000.009>a", False),
    ("src,dst,time\na,b,2022-06-15 10:00\nb,c,2022-06-16\n", ["--where", "time<=2022-06-15"], "+a>b", False),
    ("\ufeffsrc,dst\n\u0416,b\n", ["--encoding", "koi8-r"], "+\u0416>b", False),
    ("a #b\n#b c\n", [], "+a>#b +#b>c", False),
    ("a <- b\nb <- c\n", [], "+b>a +c>b", True),
    ("a -- b\nb -- c\n", [], "+a>b +b>c", False),
    ('src,dst\na,b\n"Src","DST"\nb,c\n', [], "+a>b +b>c", False),
    ("time,acct,acct\n5,a,b\n", ["--columns", "src=3,dst=2"], "+b>a", False),
    ("9,a,b\n8,b,c\n", ["--columns", "src=3,dst=2"], "+b>a +c>b", False),
    ("from,to,status\na,b,deleted\n", ["--columns", "op=_"], "+a>b", False),
    ("payer,payee\na,b\n", [], "+a>b", True),
    ("From_Address,To_Address\na,b\n", ["--undirected"], "+a>b", False),
    ("src_ip,dst_ip\na,b\n", [], "+a>b", True),
    ("#fields\tts\tid.orig_h\tid.resp_h\tmethod\torigin\n5\ta\tb\tDELETE\tx\n", [], "+a>b", True),
    ("#fields\tts\tid.orig_h\tid.resp_h\tdate\tfrom\tto\n5\ta\tb\tnow\tx\ty\n", [], "+a>b", True),
    ("StartTime,Proto,SrcAddr,DstAddr\n5,man,0,0\n6,tcp,a,b\n", [], "+a>b", True),
    ('{"time_flow_end_ns":1655294400000000000,"src_addr":"a","dst_addr":"b"}\n', ["--window", 1], "+a>b",
     True),
    ('{"event_type":"dns","src_ip":"a","dest_ip":"b"}\n' * 2 +
     '{"event_type":"alert","src_ip":"c","dest_ip":"a",'
     '"direction":"to_client"}\n', [], "+a>b +a>b +a>c", True),
    ("src,dst\n10.1.0.1,a\n10.2.0.1,b\nfd00::1,c\n", ["--where", "src not in 10.0.0.0/15, FD00::/8"],
     "+10.2.0.1>b", False),
    ("src,dst\nFD00::1,a\nx,b\n", ["--where", "src=fd00:0::1"], "+fd00::1>a", False),
    (f"src,dst,time\na,b,{NOON - 1}\nb,c,{NOON}\n", ["--where", "time<2022-06-15 14:00", "--time-zone",
                                                     "Europe/Rome"], "+a>b", False),
    ("src,dst\n\u0416,b\n".encode("koi8-r"), ["--encoding", "koi8-r"], "+\u0416>b", False),
], ids=lambda value: None if isinstance(value, bool) else ascii(value)[:30])
def test_what_a_file_says_of_itself(freshet, text, options, changes, directed):
    found = inspect(freshet, text, *options)
    assert " ".join(map(spelled, found["first"])) == changes
    assert (found["directed"], found["bad_lines"]) == (directed, 0)


MANY = 6000


@pytest.mark.parametrize("text, options, hint", [
    ("from,to\na,b\nc,null\n", [], "--names exact"),
    ("from,to\n7,9.87654E+12\n", [], "rounded"),
    ('from,to,weight\na,b,"2,500"\n', [], "--decimal-mark"),
    ("from,to,time\na,b,05/06/2022\n", ["--window", 1], "--time-format '%d/%m/%Y'"),
    ("from,to,time\na,b,2022-06-15 12:00 CST\n", ["--window", 1], "--time-zone"),
    ("from,to,date\n1,2,2019\n", ["--window", "1h"], "--time-format %Y,"),
    ("from,to,date\n1,2,44000\n", ["--window", "1h"], "--time-unit d"),
    ("from,to,status\na,b,ok\na,b,deleted\n", [], "op=status"),
    ("from,to,type\na,b,+\nb,c,-\n", [], "op=type"),
    ("from,to,id,km\na,b,1,3\n", ["-a", "sssp:source=a"], "weight=km"),
    ("a b 3\nb c 4\n", ["-a", "sssp:source=a"], "src,dst,weight"),
    ("from,to\na,b\n#c,d\n", [], "--comments none"),
    ("a <- b\nb -> c\n", [], "the arrow"),
    ("a pp b\nb pp c\n", [], "src,_,dst"),
    ("1500000000 1 2\n1500000020 2 3\n", [], "--columns time,src,dst"),
    ("from,to,action\n" + "abc,def,seen\n" * MANY + "abc,def,remove\n" + "abc,def,seen\n" * 9, [],
     "op=action"),
    ('{"from":1,"to":2}\n' * MANY + '{"from":1,"to":2,"action":"delete"}\n', [], "op=action"),
    ("src,dst\n" + "abc,def\n" * MANY + "id,dst,src\n1,a,b\n", ["--on-bad-line", "skip"], "another header"),
    ("src,dst\n" + "abc,def\n" * MANY + "to,from\n" + "abc,def\n" * 9, [], "another header"),
    ("x,y,y\nn,a,b\n", ["--columns", "src=y,dst=x"], "or its number"),
    ("src,dst,port\na,b,80\n", ["--where", "port=22"], "no line passes"),
    (b"src,dst\na,\xe9\n", [], "--encoding"),
    (b"src,dst\na,b \xa3\n", [], "--encoding"),
], ids=lambda value: ascii(value)[-30:])
def test_two_readings_stop_the_run_and_name_the_option(freshet, text, options, hint):
    assert hint in freshet.error("run", "--stream", freshet.write("in.txt", text), *options)


@pytest.mark.parametrize("text, edges", [
    ('{"from":1,"to":2}\n' * MANY + '{"from":1,"to":2,"op":"del"}\n{"from":2,"to":3}\n', "2>3"),
    (ZEEK + "5\ta\tb\n" * 10 * MANY + "#fields\tid.resp_h\tts\tid.orig_h\n" + "c\t6\td\n" * 10 * MANY,
     "a>b d>c"),
], ids=["keys", "fields"])
def test_later_keys_and_fields_are_understood(freshet, ranks, text, edges):
    assert edges_of(freshet, text, "--writers", 2, ranks=ranks)[0] == edges
    freshet("verify", "out")


def test_a_later_weight_counts(freshet):
    text = '{"from":1,"to":1}\n' * MANY + '{"from":2,"to":3,"weight":4}\n'
    freshet.events("--stream", freshet.write("in.txt", text), "-a", "sssp:source=2", "--out", "out")
    assert [row[:2] for row in freshet.rows("out/sssp.csv")] == [["2", "0"], ["3", "4"]]


def test_a_later_part_needs_no_header(freshet, ranks):
    freshet.write("first.csv", "note,to,from\nx,a,b\n")
    freshet.write("second.csv", "y,c,d\n")
    freshet.events("--stream", "first.csv", "second.csv", "--directed", "-a", "subgraph", "--out", "out",
                   ranks=ranks)
    assert freshet.edges() == [["b", "a"], ["d", "c"]]
    freshet("verify", "out")


def test_a_feed_takes_a_probe_and_a_new_header(freshet, ranks):
    job = freshet.start("--stream", "-", "--directed", "-a", "subgraph", "--out", "out", ranks=ranks)
    job.send("ping\n")
    job.wait_for("notice")
    job.send("src,dst\na,b\nid,to,from\n1,c,d\n")
    job.process.stdin.close()
    job.wait_for("summary", bad_lines=1)
    assert freshet.edges() == [["a", "b"], ["d", "c"]]


def test_a_feed_of_flows_is_never_taken_as_undirected(freshet):
    assert freshet.events("--stream", "-", input=ZEEK)[0]["directed"]
    port = free_port()
    run = ("--stream", f"tcp://127.0.0.1:{port}", "--checkpoint", "saved", "--resume")
    for options in ((), (), ("--directed", "--limit", 1)):
        job = freshet.start(*run, *options)
        job.wait_for("start")
        with socket.create_connection(("127.0.0.1", port)) as connection:
            connection.sendall(ZEEK.encode())
        assert ("give --directed" in job.finish(0 if options else 1)) != bool(options)


def test_a_duration_stays_in_seconds_and_local_dates_are_pointed_out(freshet):
    text = json.dumps({"ts": NOON * 1000, "id.orig_h": "a", "id.resp_h": "b", "duration": 90})
    assert inspect(freshet, text, "--window", 60, "--time-unit", "ms")["latest"] == NOON + 90
    found = inspect(freshet,
                    "firstSeen,duration,srcAddr,dstAddr\n2022-06-15 12:00:00.000,1,a,b\nNo matching flows\n")
    assert (found["latest"], found["bad_lines"]) == (NOON, 0) and "--time-zone" in found["notices"][0]
