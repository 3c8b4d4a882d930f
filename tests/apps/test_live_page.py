"""What someone on call does on the live page, against real runs, in real browsers."""

import http.server
import signal
import threading

import pytest
from selenium.webdriver import Keys

from browser import ALERTS, DESK, HOSTILE, LONG, PHONE, as_csv
from feeds import free_port
from served import Served

pytest_plugins = ["browser"]

START = 1709251200  # 2024-03-01
CSV = ("--stream", "-", "--directed", "--format", "csv", "--columns", "op,src,dst,weight,time")
REACH = ("-a", "reach:to=db,paths=true")
SAVED = ("--checkpoint", "saved", "--journal", "--resume")
OPEN, MEANWHILE = '[aria-label="Open now"]', '[aria-label="Meanwhile"]'
LISTED = ".alerts summary p > .vertex:first-of-type"
MEMBERS = ".members .vertex"


def fan(first, last, op="+"):
    """Each of those hosts and db, a second apart."""
    return as_csv((op, f"host{n}", "db", 1, START + n) for n in range(first, last))


def hosts(*numbers):
    return [f"host{n}" for n in numbers]


def watch(freshet, browser, *options, width=DESK, **others):
    run = Served(freshet, *CSV, *options, **others)
    browser.open(f"http://{run.address}/", width)
    browser.wait_for("#state", "Live.")
    return run


@pytest.mark.parametrize("ranks, width", [(1, PHONE), (3, DESK)])
def test_a_run_to_its_end(freshet, browser, ranks, width):
    run = watch(freshet, browser, *REACH, "-a", "pagerank:as=constructor", "--brief", ranks=ranks,
                width=width)
    run.feed(as_csv([("+", "web", "db", 1, START), ("+", HOSTILE, "web", 1, START + 1),
                     ("+", "..", LONG, 1, START + 1)]), 3)
    browser.wait_for(".cards table", HOSTILE)
    browser.wait_for(".count", "2")
    assert browser.texts(LISTED) == browser.texts(MEMBERS) == [HOSTILE, "web"]  # and not the target
    assert {"Changes": "3", "Data's time": "2024-03-01 00:00:01"}.items() <= browser.figures().items()
    assert "Todb" in browser.text(".facts") and "with a path to db" in browser.text(OPEN)

    browser.type(f"{ALERTS} input", "la")
    run.feed(f"+,laptop,web,1,{START + 2}\n", 4)
    browser.wait_for(".alerts", "laptop")
    browser.keys("st")  # the box has kept the focus
    run.job.send(fan(3, 25) + f"+,last,db,1,{START + 25}\n")
    run.job.process.stdin.close()
    browser.wait_for("#state", "The run has ended.")
    run.job.finish()
    assert browser.texts(LISTED) == ["last"]
    assert browser.texts(MEMBERS) == ["last", *hosts(*range(24, 2, -1)), "laptop", HOSTILE, "web"]
    assert browser.text(".count") == "26"
    browser.type(f"{OPEN} input", "ST2")
    assert browser.texts(MEMBERS) == hosts(24, 23, 22, 21, 20)
    browser.press(".members", "host24")
    assert "reach: it is among those with a path to db" in browser.text(".answers")
    browser.type(f"{ALERTS} input")
    assert not browser.all("img") and browser.overflowing() == []


@pytest.mark.parametrize("ranks, stop, warning, account", [
    (3, signal.SIGKILL, "cannot be reached", "had been killed or cut off"),
    (1, signal.SIGTERM, "it was stopped", "had been stopped")], ids=["kill", "term"])
def test_a_run_is_taken_up_again_with_its_alerts(freshet, browser, ranks, stop, warning, account):
    options = {"ranks": ranks, "port": free_port()}
    run = watch(freshet, browser, *REACH, *SAVED, width=PHONE, **options)
    run.feed(fan(0, 1700) + fan(0, 1699, "-") + fan(1700, 1701), 3400)
    run.status_when(lambda status: status["durable"] == 3400)
    browser.wait_for(f"{ALERTS} h2", "3,400 in all")
    browser.run("scrollTo(0, document.body.scrollHeight)")
    run.job.kill() if stop == signal.SIGKILL else run.job.process.send_signal(stop)
    browser.wait_for("#state", warning)
    assert browser.run("return scrollY") > 1000 and browser.is_in_view("#state")
    assert "DOWN" in browser.driver.title

    run.job.process.wait()
    freshet("run", *CSV, *REACH, *SAVED, input=fan(1700, 1701, "-") + fan(1701, 1703))  # out of its sight
    run = Served(freshet, *CSV, *REACH, *SAVED, **options)
    browser.wait_for("#state", "Live.")
    browser.wait_for(MEANWHILE, "reach had 2 open, and then 3. New: host1702, host1701. Gone: host1700.")
    assert f"{account} at position 3,400" in browser.text(MEANWHILE)
    assert "was resumed at 3,403. 3 alerts came meanwhile" in browser.text(MEANWHILE)
    run.feed(fan(1703, 1704), 3404)
    browser.wait_for(f"{ALERTS} h2", "3,404 in all")
    browser.driver.refresh()
    browser.wait_for(f"{ALERTS} h2", "3,404 in all")


def test_a_page_that_is_left_alone_makes_no_requests_and_keeps_its_title(freshet, browser):
    """Firefox's memory grows with each of either."""
    def traces(count):
        run.feed(fan(count - 100, count), count)
        browser.wait_for(".count", str(count))
        browser.wait_for(".answers", f"at position {count}")
        return browser.run("return [performance.getEntriesByType('resource').length, document.title]")

    port = free_port()
    run = watch(freshet, browser, *REACH, port=port)
    browser.run("location.hash = 'look=db'")
    for _ in range(2):
        assert traces(100)[1].startswith("(99+) ")
        assert traces(200) == traces(300)
        run.job.kill()
        run = Served(freshet, *CSV, *REACH, port=port)


def test_it_works_behind_a_proxy_that_passes_no_websocket(freshet, browser):
    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            upgrades.extend(self.headers.get_all("Upgrade", []))
            with run.ask(self.path.removeprefix("/freshet")).getresponse() as answer:
                self.send_response_only(answer.status)
                self.send_header("Content-Type", answer.headers["Content-Type"])
                self.end_headers()
                self.wfile.write(answer.read())

    run, upgrades = Served(freshet, *CSV, *REACH), []
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        browser.open(f"http://127.0.0.1:{proxy.server_port}/freshet/")
        for count in (1, 2, 3):
            run.feed(fan(count - 1, count), count)
            browser.wait_for(".count", str(count))
        assert upgrades == ["websocket"] and browser.text("#state") == "Live."
        browser.open("about:blank")  # which forgets the error that Chromium has logged for that
        proxy.shutdown()


def test_a_websocket_that_falls_silent_is_no_outage(freshet, browser):
    run = watch(freshet, browser, *REACH)
    run.feed(fan(0, 1), 1)
    browser.wait_for(".count", "1")
    browser.run("const script = document.createElement('script'); script.textContent = arguments[0];"
                "document.head.append(script)", "server.socket.socket.send = () => document.body.id = 'lost'")
    browser.wait_until(lambda: browser.all("#lost"))
    run.feed(fan(1, 2), 2)
    browser.wait_for(".count", "2")
    assert browser.text("#state") == "Live." and not browser.all(MEANWHILE)


def test_a_failure_and_a_fresh_start(freshet, browser):
    port = free_port()
    run = watch(freshet, browser, *REACH, "--on-bad-line", "stop", port=port)
    run.feed(fan(0, 2), 2)
    browser.wait_for(".count", "2")
    run.job.send("+,a,b,heavy,0\n")
    browser.wait_for("#state", "The run has failed")
    assert run.job.finish(1).strip().removeprefix("freshet: ") in browser.text("#state")
    Served(freshet, *CSV, *REACH, port=port).feed(fan(5, 6), 1)
    browser.wait_for(MEANWHILE, "was started again at position 0")
    browser.wait_until(lambda: browser.texts(LISTED) == hosts(5, 1, 0))
    browser.wait_until(lambda: browser.texts(MEMBERS) == hosts(5))
    browser.driver.refresh()
    browser.wait_for("#pulse button", "1 unseen")


def test_alerts_that_no_longer_hold_are_marked(freshet, browser):
    options = ("-a", "reach:to=db,as=r", "--checkpoint", "saved", "--no-journal", "--resume", "--out", "out",
               "--http-token-file", freshet.write("token", "secret"))
    port = free_port()
    run = watch(freshet, browser, *options, port=port)
    run.feed(fan(0, 3), 3)
    browser.wait_for(".count", "3")
    run.job.kill()  # before any of them is saved
    run = Served(freshet, *CSV, *options, port=port)
    run.feed(fan(0, 1) + fan(7, 8), 2)
    for _ in range(2):
        browser.wait_for(f"{ALERTS} h2", "2 in all, and 2 undone by a resume")
        browser.wait_until(lambda: browser.texts(LISTED)[:1] == ["host7"])
        assert {line.split()[2] for line in browser.texts(".alert p") if "undone" in line} == {*hosts(1, 2)}
        browser.driver.refresh()

    assert run.fetch("/analyses/r", "DELETE", token="secret")[0] == 200
    assert run.fetch("/analyses", "POST", b"reach:from=db,as=r", "secret")[0] == 201
    run.feed(f"+,db,out,1,{START + 9}\n", 3)
    freshet("report", "out")
    for page in (f"http://{run.address}/", (freshet.folder / "out/report.html").as_uri()):
        browser.open(page)
        browser.wait_for(".alerts", "out has a path")
        browser.overflowing()  # which opens them all
        assert browser.texts(".why > .drawing .vertex") == ["db", "out"]
        assert sum("that has ended" in line for line in browser.texts(".alert summary")) == 4


def test_the_bar_tells_of_silence_bad_lines_and_destinations(freshet, browser):
    hook = f"http://127.0.0.1:{free_port()}"
    run = watch(freshet, browser, *REACH, "--window", "1h", "--tick", "100ms", "--alerts", hook, width=PHONE)
    assert "No line yet" in browser.text("#pulse")
    browser.wait_for(OPEN, "The graph has no such target now.")
    run.job.send(fan(0, 1) + f"+,a,b,heavy,{START}\n+,a,b,1,{START - 7200}\n")
    browser.wait_for("#pulse", "No line for ")
    assert run.get("/status")["ticks"] > 0 and "0 changes/s" in browser.texts("#pulse li")
    bad, late, destination = browser.texts("#pulse .alarm")
    assert (bad, late) == ("1 bad line", "1 late") and destination.startswith(f"{hook}: down, 1 waiting (")
    assert "destination of alerts is slow or down" in browser.text("#pulse.doubt #state")
    assert browser.is_in_view("#pulse") and browser.overflowing() == []
    run.job.send(fan(1, 2))
    browser.wait_for("#pulse", "Last line just now")


def test_the_list_holds_still_and_marks_what_is_new(freshet, browser):
    def come(number, waiting=1):
        run.feed(fan(number, number + 1), number + 1)
        browser.wait_for(".actions", f"Show {waiting} new")

    run = watch(freshet, browser, *REACH)
    run.feed(fan(0, 2), 2)
    browser.wait_for("#pulse button", "2 unseen")
    browser.press(".actions", "Mark as seen")
    assert not browser.all(".unseen") and not browser.is_in_view(".new")

    browser.run("getSelection().selectAllChildren(document.querySelector(arguments[0]))", LISTED)
    place = browser.box(".alert")
    come(2)
    assert (browser.box(".alert"), browser.run("return String(getSelection())")) == (place, "host1")
    browser.run("getSelection().empty()")
    browser.wait_until(lambda: browser.texts(".unseen summary p .vertex") == ["host2"])

    browser.point_at(browser.one(".alert"))
    come(3)
    browser.press(".actions", "Pause")
    browser.point_at(browser.one("h1"))
    come(4, 2)
    assert browser.texts(LISTED) == hosts(2, 1, 0) and browser.driver.title.startswith("(3) ")
    browser.press(".actions", "Go on")
    assert browser.texts(LISTED) == hosts(4, 3, 2, 1, 0)
    browser.one(".alert summary").send_keys(Keys.ENTER)  # to open one is to see it
    come(5)
    assert browser.texts(".unseen summary p .vertex") == hosts(3, 2)
    browser.driver.refresh()
    browser.wait_until(lambda: browser.texts(".unseen summary p .vertex") == hosts(5, 3, 2))

    browser.one(".members button").send_keys(Keys.TAB)
    run.feed(fan(6, 60), 60)
    browser.wait_for(".count", "60")
    assert browser.driver.switch_to.active_element.text == "host4" and "holds still" in browser.text(OPEN)


def test_a_link_has_the_filters_and_the_open_alert_with_its_cycle(freshet, browser):
    run = watch(freshet, browser, *REACH, "-a", "cycles")
    ring = [("+", "ann", "bob", 1250.5, START + 60), ("+", "bob", HOSTILE, 1200, START + 120),
            ("+", HOSTILE, "ann", 1100, START + 180)]
    run.feed(fan(0, 30) + as_csv([*ring, ("+", "ann", "db", 1, START + 240)]), 34)
    browser.wait_for(f"{ALERTS} h2", "34 in all")
    browser.type('[aria-label="From"]', "2024-03-01 00:00:10")
    browser.type('[aria-label="To"]', "2024-03-01 00:03")
    browser.wait_for(".outcome", "21 alerts from 2024-03-01 00:00:10")
    browser.choose("Analysis", "cycles")
    browser.type(f"{ALERTS} input", "bob")
    browser.one(".alert summary").send_keys(Keys.ENTER)
    browser.wait_until(lambda: "alert=" in browser.driver.current_url)

    browser.open(browser.driver.current_url, PHONE)
    browser.wait_for(".cycle", "bob")
    assert browser.text(".outcome").startswith("1 alert from 2024-03-01 00:00:10 to 2024-03-01 00:03:59")
    drawn = list(zip(*(browser.texts(f".cycle {part}") for part in (".vertex", "time", "b"))))
    assert sorted(drawn, key=lambda hop: hop[1]) == [
        ("ann", "2024-03-01 00:01:00", "1,250.5"), ("bob", "2024-03-01 00:02:00", "1,200"),
        (HOSTILE, "2024-03-01 00:03:00", "1,100")]
    assert "has a path" in browser.text(".why .history") and "closes a cycle" in browser.text(".why .history")
    assert browser.is_in_view(".cycle") and not browser.all("img") and browser.overflowing() == []
    browser.run("location.hash = 'alert=1+reach+gone&look=bob'")
    browser.wait_for(ALERTS, "does not have the alert of its link")
    browser.wait_for(".answers", "closes a cycle")


def test_a_vertex_is_followed_and_a_wrong_name_is_said_to_be(freshet, browser):
    run = watch(freshet, browser, "-a", "reach:to=db", "-a", "degree:above=1,side=out", "--keep-times")
    run.feed(as_csv([("+", "gate", "db", 7, START), ("+", LONG, "gate", 2.5, START + 1)]), 2)
    browser.wait_for(".count", "2")
    browser.press(".members", LONG)
    browser.wait_for(".answers .drawing", "gate2024-03-01 00:00:00 7db")
    browser.wait_for(".answers", "degree: it is not among those with out-degree above 1")
    run.feed(as_csv([("-", "gate", "db", 7, START + 2), ("+", LONG, "x", 1, START + 3)]), 4)
    for news in ("reach: it is not among", "degree: it is among", "2 edges out and 0 in", "lost its path"):
        browser.wait_for(".answers", news)
    assert not browser.all(".answers > div .drawing")
    browser.type("form input", "gaet", Keys.ENTER)
    browser.wait_for(".answers", "No such vertex")
    assert "among" not in browser.text(".answers")
    run.feed(fan(4, 5), 5)
    browser.type("form input", "db", Keys.ENTER)
    browser.wait_for(".answers", "reach: it is a target")


def test_alerts_that_a_flood_left_out_come_in_order_at_the_end(freshet, browser):
    run = watch(freshet, browser, "-a", "reach:to=db")
    for first, last in ((0, 1), (1, 10_000), (10_000, 19_000)):
        run.feed(fan(first, last), last)
        browser.wait_for(".count", f"{last:,}")
    run.job.process.stdin.close()
    browser.wait_for("#state", "The run has ended.")
    browser.press(".actions", "Pause")
    browser.press(".actions", "Go on")
    assert browser.texts(LISTED)[0] == "host18999" and "19,000 in all" in browser.text(f"{ALERTS} h2")
    assert "leaves out" not in browser.text(ALERTS)


def test_a_large_set_is_paged_and_searched_by_the_server(freshet, browser):
    run = watch(freshet, browser, "-a", "reach:to=db")
    run.feed(fan(0, 2000), 2000)
    browser.wait_for(".count", "2,000")
    browser.press(OPEN, "Last")
    browser.wait_until(lambda: browser.texts(MEMBERS) == hosts(*range(19, -1, -1)))
    browser.type(f"{OPEN} input", "host12")
    browser.wait_for(OPEN, "111 of them")
    assert browser.texts(MEMBERS)[:2] == hosts(12, 1299)
    run.feed(fan(12, 13, "-"), 2001)
    browser.wait_for(OPEN, "110 of them")
    assert browser.texts(MEMBERS)[0] == "host1299"
