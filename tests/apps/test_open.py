"""/open: each analysis's current set, which is right for the position that it names."""

import itertools
import signal

import pytest
from attacks import WINDOW, traffic
from replay import COLUMNS, START, Graph, payments, text
from served import Served

SETS = ("--directed", *COLUMNS, "--window", 20, "--max-time-jump", 1e9,
        "-a", "reach:to=0", "-a", "reach:from=2,exact=false,as=rounds", "-a", "degree:above=1,side=out")


def true_sets(changes):
    """For each position, by label."""
    graph, sets = Graph(window=20), [{"reach": set(), "rounds": set(), "degree": set()}]
    for change in changes:
        graph.apply(*change)
        sets.append({"reach": graph.reach(["0"], False, False) - {"0"},
                     "rounds": graph.reach(["2"], True, False) - {"2"},
                     "degree": {v for v, degree in graph.degrees("out", False).items() if degree > 1}})
    return sets


def names(answer):
    return [member["vertex"] for member in answer["members"]]


def check(served, sets):
    for label in sets[0]:
        answer = served.get(f"/open/{label}")
        assert answer["count"] == answer["matches"] == len(answer["members"])
        assert set(names(answer)) == sets[answer["last"]][label], answer


@pytest.mark.parametrize("options", [(), ("--brief",)])
def test_sets_amid_changes_and_after_a_kill(freshet, ranks, options):
    changes = payments(600, hosts=9, drift=0.02)
    sets = true_sets(changes)
    assert all(sum(bool(each[label]) for each in sets) > 100 for label in sets[0])
    for begin, end in ((0, 300), (300, 600)):
        served = Served(freshet, "--stream", "-", *SETS, *options, "--checkpoint", "saved", "--journal",
                        "--resume", ranks=ranks)
        served.feed("", begin)
        check(served, sets)
        for position in range(begin, end, 10):
            served.job.send(text(changes[position:position + 10]))
            check(served, sets)
        served.feed("", end)
        served.status_when(lambda status: status["durable"] == end)
        assert all(served.get(f"/open/{label}")["last"] == end for label in sets[0])
        check(served, sets)
        served.job.kill()


def test_a_large_set_is_searched_and_paged_as_members_come_and_go(freshet):
    served = Served(freshet, "--stream", "-", "--directed", "-a", "reach:to=db")
    hosts = [f"Host{n}" for n in range(9000)]
    served.feed("".join(f"+ {host} db\n" for host in hosts), 9000)
    served.feed("".join(f"- {host} db\n" for n, host in enumerate(hosts) if n % 7) + "+ Host1 db\n", 16_715)
    newest_first = ["Host1", *reversed(hosts[::7])]
    pages = [served.get(f"/open/reach?k=500&skip={skip}") for skip in (0, 500, 1000, 1500)]
    assert list(itertools.chain(*map(names, pages))) == newest_first
    assert {page["count"] for page in pages} == {1287}
    assert pages[0]["members"][0].items() >= {"position": 16_715, "initial": False, "clock": None}.items()

    holders = [host for host in newest_first if "Host7" in host]
    found = served.get("/open/reach?search=hOST7&k=1000")
    assert (found["count"], found["matches"], names(found)) == (1287, len(holders), holders)
    assert names(served.get("/open/reach?search=Host7&k=2")) == ["Host7", holders[0]]
    answers = [served.get(f"/open/reach?vertex={name}") for name in ("Host7", "Host8", "db")]
    assert [(names(each), each["targets"]) for each in answers] == [(["Host7"], 0), ([], 0), ([], 1)]


def test_a_part_of_a_name_is_searched_as_typed_and_a_resume_lists_no_target(freshet):
    graph = freshet.write("graph", "10.0.0.1 db\n10.1.5.5 db\n")
    for _ in range(2):
        served = Served(freshet, "--graph", graph, "--stream", "-", "-a", "reach:to=db", "--resume",
                        "--checkpoint", "saved")
        served.feed("", 0)
        assert names(served.get("/open/reach?search=10.0")) == ["10.0.0.1"]
        listed = served.get("/news")["recent"]["alerts"]
        assert {alert["vertex"] for alert in listed} == {"10.0.0.1", "10.1.5.5"}
        served.job.process.terminate()
        served.job.finish(status=3)


def test_incidents_that_go_on(freshet, ranks):
    changes = traffic(seconds=614)
    served = Served(freshet, "--stream", "-", *COLUMNS, *WINDOW, "--max-time-jump", 1e9, "-a", "bursts",
                    ranks=ranks)
    served.feed(text(changes), len(changes))
    members = served.get("/open/bursts")["members"]
    assert [(member["vertex"], member["side"]) for member in members] == [("0", "in"), ("h3", "out")]
    assert all(START + 600 <= member["clock"] < START + 614 for member in members)


def test_a_label_that_is_used_again_and_wrong_requests(freshet):
    freshet.write("token", "secret")
    served = Served(freshet, "--graph", freshet.write("graph", "a b\nc d\n"), "--stream", "-", "-a",
                    "reach:to=a,as=r", "-a", "pagerank", "--http-token-file", "token")
    served.feed("", 0)
    assert [(each["vertex"], each["initial"]) for each in served.get("/open/r")["members"]] == [("b", True)]
    assert served.fetch("/analyses/r", "DELETE", token="secret")[0] == 200
    for target, status, hint in (("r", 404, "pagerank"), ("pagerank", 404, "keeps no set"),
                                 ("pagerank?k=x", 400, "k must"), ("pagerank?skip=-1", 400, "skip must")):
        assert hint in served.get(f"/open/{target}", status)["error"]
    assert served.fetch("/analyses", "POST", b"reach:to=c,as=r", "secret")[0] == 201
    served.status_when(lambda status: "first" in status["analyses"].get("r", {}))
    assert names(served.get("/open/r")) == ["d"]


def test_a_signal_leaves_the_last_sets_with_those_who_wait(freshet):
    served = Served(freshet, "--stream", "-", "-a", "reach:to=0")
    served.feed("".join(f"{n} 0\n" for n in range(1, 3001)), 3000)
    waiting = served.ask("/timeline?until=end")
    served.get("/status")
    served.job.process.send_signal(signal.SIGINT)
    assert waiting.getresponse().read().count(b'"heard"') == 6000  # the members, and their alerts
