"""What people do on a report and on the live page, in a real browser."""

import csv
import io
import os
import random
import signal

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.select import Select

from attacks import WINDOW, traffic
from browser import DESK, PHONE, TABLET, Browser
from conftest import Freshet
from replay import COLUMNS, text
from served import Served

pytestmark = pytest.mark.skipif(bool(os.environ.get("FRESHET_SANITIZE")), reason="the page is the same")

START = 1709251200  # 2024-03-01
LONG = "a-long-name." * 30
HOSTILE = "</script><img/src=http://example.invalid/x onerror=alert(1)>"
ALERTS = '[aria-label="Alerts"]'
OPTIONS = ["--stream", "flows.csv", "--directed", "--columns", "src=u,dst=v,time=t,weight=w", "--window",
           "7d", "--step", "1d",
           "--limit", "9999", "-a", "reach:to=db,paths=true", "-a",
           "pagerank:history=true,top=5,weighted=false",
           "-a", "components", "-a", "diameter:limit=20,as=" + "very_long_label" * 6]


@pytest.fixture(scope="module")
def chromium():
    made = Browser()
    yield made
    made.driver.quit()


@pytest.fixture
def browser(chromium):
    yield chromium
    chromium.check_logs()


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """Forty days of flows, as one report and beside another run. The diameter fails at its limit."""
    freshet = Freshet(tmp_path_factory.mktemp("runs"))
    draw = random.Random(1).randrange
    flows = [(f"h{draw(300)}", f"h{draw(30)}" if draw(9) else "db", START + 3456 * n, 1) for n in range(1000)]
    end = flows[-1][2]
    flows += [("gate", "db", end + 1, 1), (LONG, "gate", end + 2, 1), (HOSTILE, LONG, end + 3, 1)]
    freshet.write("flows.csv", as_csv([("u", "v", "t", "w"), *flows]))
    freshet.write("start.txt", "early db\n")
    freshet.all_events = freshet.events(*OPTIONS, "--graph", "start.txt", "--out", "first", status=1)
    freshet("run", "--stream", "rmat:scale=6,changes=500", "-a", "communities", "--out", "second")
    freshet("report", "first")
    freshet("report", "second", "first")
    return freshet


def report(runs, folder="first"):
    return (runs.folder / folder / "report.html").as_uri()


def press(browser, text):
    next(each for each in browser.all(f"{ALERTS} button") if each.text == text).send_keys(Keys.ENTER)


def test_find_a_host_with_its_dates_and_path(browser, runs):
    browser.open(report(runs))
    browser.one(f"{ALERTS} input").send_keys("<IMG")
    assert browser.texts(".alert p .vertex") == [HOSTILE]
    assert browser.texts(".chain .vertex") == [HOSTILE, LONG, "gate", "db"]
    assert browser.texts(".chain time") == [f"2024-04-09 23:02:{second}" for second in (27, 26, 25)]
    assert browser.texts(".alert p time") == ["2024-04-09 23:02:27"]
    assert not browser.all("img")
    browser.one(f"{ALERTS} input").send_keys(Keys.BACKSPACE * 4, "gate")
    assert "1 about gate, 0 about names that hold it, and 2 with it on the path" in browser.text(ALERTS)
    for panel in ("Alerts", "Ingest rate", "Leaders over time"):
        assert "2024-0" in browser.text(f'[aria-label="{panel}"] svg text')


def test_page_through_all_alerts_by_keyboard(browser, runs):
    alerts = [event for event in runs.all_events if event["event"] == "alert"]
    browser.open(report(runs))
    Select(browser.one('[aria-label="Order"]')).select_by_visible_text("Oldest first")
    seen = browser.texts(".alert p .vertex")
    press(browser, "Next")
    while len(seen) < len(alerts):
        seen += browser.texts(".alert p .vertex")
        browser.driver.switch_to.active_element.send_keys(Keys.ENTER)
    assert seen == [alert["vertex"] for alert in alerts] and len(seen) > 200
    Select(browser.one('[aria-label="Kind"]')).select_by_visible_text("Losses")
    assert f"{sum(not alert['reaches'] for alert in alerts)} alerts." in browser.text(ALERTS)


def test_zoom_by_mouse_and_by_keys(browser, runs):
    browser.open(report(runs))
    whole = browser.text(f"{ALERTS} [role=status]")
    chart = browser.one(f"{ALERTS} .chart")
    ActionChains(browser.driver).click_and_hold(chart).move_by_offset(100, 0).release().perform()
    assert " alerts from 2024-03-2" in browser.text(f"{ALERTS} [role=status]")
    press(browser, "Show all")
    assert browser.text(f"{ALERTS} [role=status]") == whole
    chart.send_keys(Keys.HOME, "+")
    assert "Near 2024-03-01" in browser.one("#tip").text and "from 2024-03-01" in browser.text(ALERTS)
    chart.send_keys(Keys.ESCAPE)
    assert browser.text(f"{ALERTS} [role=status]") == whole


def test_the_answers(browser, runs):
    browser.open(report(runs))
    at_end = [row[0] for row in runs.rows("first/reach.csv")]
    assert browser.texts("article summary") == ["With a path at the start: 2",
                                                f"With a path at the end: {len(at_end)}"]
    assert browser.texts("article details:first-of-type .vertex") == ["db", "early"]
    assert browser.texts("article details:last-of-type .vertex") == at_end[:60]
    groups = [row[1] for row in runs.rows("first/components.csv")]
    assert sum(map(int, browser.texts(".sizes td:nth-child(2)"))) == len(set(groups))
    assert sum(map(int, browser.texts(".sizes td:nth-child(3)"))) == len(groups)
    assert browser.texts('[aria-label="Leaders over time"] .legend span:not(.swatch)')[0] == "db"
    assert "Failed: " in browser.text("article.failed") and "limit" in browser.text("article.failed")
    assert not any("_" in title for title in browser.texts("dt"))


def test_options_and_figures(browser, runs):
    browser.open(report(runs))
    assert " ".join(OPTIONS) in browser.text("code")
    summary = runs.all_events[-1]
    value, unit = browser.figures()["Most lag"].split()
    assert float(value) * {"s": 1, "ms": 1e-3, "µs": 1e-6}[unit] == pytest.approx(summary["longest_lag"],
                                                                                  rel=0.01)
    assert f"{summary['changes']:,} in " in browser.text(".figures")


@pytest.mark.parametrize("folder, width", [("first", PHONE), ("first", DESK), ("second", 390),
                                           ("second", TABLET), ("second", DESK)])
def test_nothing_overflows_or_is_cut(browser, runs, folder, width):
    browser.open(report(runs, folder), width)
    assert browser.overflowing() == []
    if folder == "second":
        assert all("first" in title or "second" in title for title in browser.texts("section h2"))


def test_values_by_touch(browser, runs):
    browser.open(report(runs), PHONE)
    browser.touch(browser.one('[aria-label="Leaders over time"] .chart'))
    assert "The round at 2024-03-" in browser.one("#tip").text and "db: 0." in browser.one("#tip").text
    browser.touch(browser.one("h1"))
    assert not browser.one("#tip").is_displayed()


def watch(freshet, browser, ranks=1, width=DESK):
    run = Served(freshet, "--stream", "-", "--directed", "--format", "csv", "--columns", "src,dst,time", "-a",
                 "reach:to=db,paths=true",
                 "-a", "pagerank", ranks=ranks)
    browser.open(f"http://{run.address}/", width)
    browser.wait_for("#state", "Live")
    return run


@pytest.mark.parametrize("ranks, width", [(1, PHONE), (3, DESK)])
def test_a_live_run_to_its_end(freshet, browser, ranks, width):
    run = watch(freshet, browser, ranks, width)
    run.feed(as_csv([("web", "db", START), (HOSTILE, "web", START + 1), ("..", LONG, START + 1)]), 3)
    browser.wait_for(".chain", HOSTILE)
    browser.wait_for("article:last-child table", HOSTILE)
    assert not browser.all("img") and browser.overflowing() == []
    assert {"Changes": "3", "Data's time": "2024-03-01 00:00:01"}.items() <= browser.figures().items()
    assert browser.figures()["Memory"].endswith(" MB")

    for name, answer in ((HOSTILE, "is in it"), ("..", "score 0."), ("nobody", "nobody")):
        browser.one("form input").clear()
        browser.one("form input").send_keys(name, Keys.ENTER)
        browser.wait_for('[aria-label="A vertex"] p', answer)

    browser.one(f"{ALERTS} input").send_keys("la")
    run.feed(f"laptop,web,{START + 2}\n", 4)
    browser.wait_for(".alerts", "laptop")
    browser.driver.switch_to.active_element.send_keys("st")  # the box has kept the focus
    run.job.send(f"last,db,{START + 3}\n")
    run.job.process.stdin.close()
    browser.wait_for("#state", "The run has ended.")
    assert browser.texts(".alert p .vertex") == ["last"]
    run.job.finish()


def test_a_silent_feed_and_then_a_run_that_is_gone(freshet, browser):
    run = watch(freshet, browser)
    run.feed(f"web,db,{START}\n", 1)
    since = run.get("/status")["time"]
    run.status_when(lambda status: status["time"] > since + 3)
    browser.wait_for(".figures", "Changes a second0now")
    browser.one('[aria-label="Ingest rate"] .chart').send_keys(Keys.END)
    assert browser.one("#tip").text.endswith("rate: 0")
    run.job.process.send_signal(signal.SIGKILL)
    browser.wait_for("#state", "cannot be reached")
    assert browser.figures()["Changes"] == "1"


def test_incidents_are_shown_worst_first_in_the_report_and_live(browser, freshet):
    incidents = '[aria-label="Incidents"]'
    changes = [(op, HOSTILE.replace(" ", "") if u == "h3" else u, *rest) for op, u,
               *rest in traffic(seconds=622)]
    options = (*COLUMNS, *WINDOW, "--max-time-jump", 1e9, "-a", "bursts")
    freshet("run", "--stream", freshet.write("flows", text(changes)), *options, "--out", "first")
    freshet("report", "first")
    rows = list(csv.DictReader((freshet.folder / "first/bursts.csv").open()))
    served = Served(freshet, "--stream", "-", *options)
    served.feed(text(changes), len(changes))
    for address, width in ((report(freshet), PHONE), (f"http://{served.address}/", DESK)):
        browser.open(address, width)
        browser.wait_for(f"{incidents} tbody", f"{int(rows[-1]['changes']):,}")
        assert browser.texts(f"{incidents} td:first-child") == [row["vertex"] for row in rows]
        assert len(browser.all(f"{incidents} rect.bars")) == 2
        assert len(browser.all(f"{incidents} rect.mark")) == 1
        assert browser.texts(f"{incidents} .alarm") == ["goes on"] and not browser.overflowing()
        assert "sends far more than usual" in browser.text(ALERTS)
