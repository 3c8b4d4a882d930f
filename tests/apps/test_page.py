"""What people do on a report, in real browsers."""

import csv
import random

import pytest
from selenium.webdriver import ActionChains, Keys

from attacks import WINDOW, traffic
from browser import ALERTS, DESK, HOSTILE, LONG, PHONE, TABLET, as_csv
from conftest import Freshet
from replay import COLUMNS, text
from served import Served

pytest_plugins = ["browser"]

START = 1709251200  # 2024-03-01
WEEK = 7 * 86400
LEADERS = '[aria-label="Leaders over time"]'
LISTED = ".alerts summary p > .vertex:first-of-type"
OPTIONS = ["--stream", "flows.csv", "--directed", "--columns", "src=u,dst=v,time=t,weight=w", "--window",
           "7d", "--step", "1d",
           "--limit", "9999", "-a", "reach:to=db,paths=true", "-a",
           "pagerank:history=true,top=5,weighted=false",
           "-a", "components", "-a", "diameter:limit=20,as=" + "very_long_label" * 6]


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


def open_report(browser, freshet, *folders, width=DESK):
    freshet("report", *folders)
    browser.open(report(freshet, folders[0]), width)


def test_find_a_host_with_its_dates_and_path(browser, runs):
    browser.open(report(runs))
    browser.type(f"{ALERTS} input", "<IMG")
    assert browser.texts(LISTED) == [HOSTILE]
    assert browser.texts(".alert p time") == ["2024-04-09 23:02:27"]
    browser.one(".alert summary").send_keys(Keys.ENTER)
    browser.wait_for(".drawing", "db")
    for part in (".chain", ".drawing"):
        assert browser.texts(f"{part} .vertex") == [HOSTILE, LONG, "gate", "db"]
    assert browser.texts(".drawing time") == [f"2024-04-09 23:02:{second}" for second in (27, 26, 25)]
    assert not browser.all("img")
    browser.press(".drawing", "gate")
    assert "1 about gate, 0 about names that hold it, and 2 with it on the path" in browser.text(ALERTS)
    for panel in ("Alerts", "Ingest rate", "Leaders over time"):
        assert "2024-0" in browser.text(f'[aria-label="{panel}"] svg text')


def test_page_through_all_alerts_by_keyboard(browser, runs):
    alerts = [event for event in runs.all_events if event["event"] == "alert" and event["vertex"] != "db"]
    browser.open(report(runs))
    browser.choose("Order", "Oldest first")
    seen = browser.texts(LISTED)
    browser.press(ALERTS, "Next")
    while len(seen) < len(alerts):
        seen += browser.texts(LISTED)
        browser.driver.switch_to.active_element.send_keys(Keys.ENTER)
    assert seen == [alert["vertex"] for alert in alerts] and len(seen) > 200
    browser.choose("Kind", "Losses")
    assert browser.text(".outcome") == f"{sum(not alert['reaches'] for alert in alerts)} alerts."


def test_zoom_by_mouse_and_by_keys(browser, runs):
    browser.open(report(runs))
    whole = browser.text(".outcome")
    chart = browser.one(f"{ALERTS} .chart")
    browser.point_at(chart)
    ActionChains(browser.driver, duration=0).click_and_hold().move_by_offset(100, 0).release().perform()
    assert " alerts from 2024-03-2" in browser.text(".outcome")
    browser.press(ALERTS, "Show all")
    assert browser.text(".outcome") == whole
    browser.keys(Keys.HOME, "+")
    assert "Near 2024-03-01" in browser.one("#tip").text and "from 2024-03-01" in browser.text(".outcome")
    browser.keys(Keys.ESCAPE)
    assert browser.text(".outcome") == whole


def test_the_answers(browser, runs):
    browser.open(report(runs))
    at_end = [row[0] for row in runs.rows("first/reach.csv") if row[0] != "db"]
    assert browser.texts("article summary") == ["With a path at the start: 1",
                                                f"With a path at the end: {len(at_end)}"]
    assert browser.texts("article details:first-of-type .vertex") == ["early"]
    assert browser.texts("article details:last-of-type .vertex") == at_end[:60]
    groups = [row[1] for row in runs.rows("first/components.csv")]
    assert sum(map(int, browser.texts(".sizes td:nth-child(2)"))) == len(set(groups))
    assert sum(map(int, browser.texts(".sizes td:nth-child(3)"))) == len(groups)
    assert browser.texts(f"{LEADERS} .legend span:not(.swatch)")[0] == "db"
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


@pytest.fixture(scope="module")
def weeks(tmp_path_factory):
    """Each of 28 has its own leader, whose degree is a sum of tenths. `steady` misses the fourth."""
    freshet = Freshet(tmp_path_factory.mktemp("weeks"))
    rows = [("u", "v", "t", "w")]
    for week in range(28):
        time = START + week * WEEK + 100
        rows += [(f"peer{n}", f"{LONG}{week}", time, 0.1) for n in range(3)]
        rows += [("peer0", "steady", time, 0.25)] * (week != 3)
    for folder, lines in (("first", rows), ("heavy", [*rows, ("peer0", "whale", time, 90)])):
        freshet("run", "--stream", freshet.write("in.csv", as_csv(lines)), "--directed", "--columns",
                "src=u,dst=v,time=t,weight=w", "--window", "7d", "--step", "7d", "--out", folder,
                "-a", "degree:history=true,side=in,weighted=true", "-a", "cycles:length=4",
                "-a", "reach:to=steady,exact=false")
    return freshet


def test_each_week_has_its_leader_and_a_missing_row_is_a_gap(browser, weeks):
    open_report(browser, weeks, "first")
    browser.type(f"{LEADERS} input", "steady")
    assert len(browser.all(f'{LEADERS} path[stroke-width="3"]')) == 2
    assert len(browser.all(f"{LEADERS} circle.leader")) == 28
    browser.one(f"{LEADERS} .chart").send_keys(Keys.HOME)
    tips = []
    for _ in range(28):
        tips.append(browser.text("#tip"))
        browser.driver.switch_to.active_element.send_keys(Keys.RIGHT)
    assert all(tip.startswith("The step that ends at 2024-") for tip in tips)
    assert all(f"name.{week}: 0.3\n" in tip.partition("Leader: ")[2] for week, tip in enumerate(tips))
    assert [week for week, tip in enumerate(tips) if "steady: no row" in tip] == [3]


def test_any_vertex_is_drawn_and_rounds_are_searched(browser, weeks):
    open_report(browser, weeks, "first")
    assert f"{LONG}27" not in browser.texts(f"{LEADERS} .legend span")
    browser.type(f"{LEADERS} input", "name.27")
    assert f"{LONG}27" in browser.texts(f"{LEADERS} .legend span")
    browser.one(f"{LEADERS} summary").send_keys(Keys.ENTER)
    browser.type(f"{LEADERS} details input", "name.19")
    assert browser.texts(f"{LEADERS} tbody .vertex:first-child") == [f"{LONG}19"]


def test_ends_and_limits_are_called_so_and_sums_are_rounded(browser, weeks):
    open_report(browser, weeks, "first")
    assert "Each step stands at its end." in browser.text(LEADERS)
    assert all(time.startswith("by 2024-") for time in browser.texts(".alert time"))
    assert "the end of its round" in browser.text(ALERTS)
    assert "Limit on a cycle's length4" in browser.text(".facts")
    assert "0.30000" in (weeks.folder / "first/degree.csv").read_text()
    assert "0.3" in browser.texts(".cards td")


def test_a_month_has_its_date_in_the_zone_of_the_run(browser, freshet):
    freshet("run", "--stream", "-", "--columns", "src,dst,time", "--step", "month", "--out", "first",
            "--time-zone", "Asia/Tokyo", "-a", "degree:history=true", "-a", "communities:history=true",
            input=f"a b {START}\nb c {START + 5 * WEEK}\n")
    open_report(browser, freshet, "first")
    browser.type(f"{LEADERS} input[placeholder*=vertex]", "c")
    assert browser.texts(f"{LEADERS} td:first-child") == ["2024-03-01 00:00:00", "2024-04-01 00:00:00"] * 2
    assert "at its start, in Asia/Tokyo" in browser.text(LEADERS) and not browser.all(f"{LEADERS} .alarm")


def test_runs_side_by_side_have_the_same_scales(browser, weeks):
    open_report(browser, weeks, "first", "heavy")
    for panel in ("Leaders over time", "Alerts", "Ingest rate", "Memory", "Ingest lag"):
        ticks = browser.texts(f'section[aria-label="{panel}"] [text-anchor=end]')
        assert ticks[:len(ticks) // 2] == ticks[len(ticks) // 2:] != [], panel


def test_values_by_touch_stay_on_a_phones_screen(browser, weeks):
    open_report(browser, weeks, "first", width=PHONE)
    browser.touch(browser.one(f"{LEADERS} .chart"))
    assert "steady: 0.25" in browser.text("#tip") and browser.is_in_view("#tip")
    browser.touch(browser.one("h1"))
    assert not browser.is_in_view("#tip")


def test_an_empty_a_failed_and_a_killed_run_say_why(browser, freshet):
    freshet("run", "--stream", "-", "-a", "pagerank:history=true", "--out", "empty", input="a a\n- b c\n")
    cause = freshet.error("run", "--stream", "-", "--on-bad-line", "stop", "--out", "failed", input="c\n")
    job = freshet.start("--stream", "-", "-a", "reach:to=a", "--out", "killed")
    job.wait_for("result")
    open_report(browser, freshet, "killed")
    assert "was still going" in browser.text(".alarm")
    job.kill()
    open_report(browser, freshet, "empty", "failed", "killed")
    assert browser.texts(".figures ~ .alarm") == [
        "This run ended without edges: 1 deletion of an absent edge, 1 loop.", f"This run failed: {cause}",
        "This run has no summary, and recorded no failure: it was killed, or its machine went down."]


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
