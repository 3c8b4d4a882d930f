"""Debian's Chromium and Firefox, which fail a test if a page logs an error.

Chromium also does if the page asks another host for anything.
"""

import csv
import io
import json
import os
import shutil
import time
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.actions.pointer_input import PointerInput
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from conftest import PATIENCE
from marionette import Marionette

FLAGS = ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server",
         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PHONE, TABLET, DESK = 360, 768, 1400
HEIGHT = 900
ALERTS = '[aria-label="Alerts"]'
LONG = "a-long-name." * 30
HOSTILE = "</script><img/src=http://example.invalid/x onerror=alert(1)>"


def as_csv(rows):
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()


class Browser:
    def open(self, url, width=DESK):
        self.driver.get("about:blank")
        self.start_afresh(width)
        self.host = urlsplit(url).netloc
        self.driver.get(url)
        assert self.run("return innerWidth") == width

    def run(self, script, *arguments):
        return self.driver.execute_script(script, *arguments)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)"
        return self.run(script, selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def wait_until(self, condition, selector="main"):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, self.text(selector)
            time.sleep(0.05)

    def wait_for(self, selector, text):
        self.wait_until(lambda: text in self.text(selector), selector)

    def figures(self):
        return dict(zip(self.texts(".figures dt"), self.texts(".figures dt + dd")))

    def type(self, selector, *text):
        """In place of what the box holds."""
        self.one(selector).send_keys(Keys.CONTROL, "a")
        self.one(selector).send_keys(Keys.BACKSPACE, *text)

    def choose(self, title, text):
        Select(self.one(f'select[aria-label="{title}"]')).select_by_visible_text(text)

    def press(self, within, text):
        """The button that starts with that text, by keyboard."""
        self.run("[...document.querySelectorAll(arguments[0] + ' button')]"
                 ".find((each) => each.textContent.startsWith(arguments[1])).focus()", within, text)
        self.keys(Keys.ENTER)

    def keys(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()
        self.settle()

    def point_at(self, element):
        self.run("arguments[0].scrollIntoView({block: 'nearest'})", element)
        ActionChains(self.driver, duration=0).move_to_element(element).perform()

    def touch(self, element):
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        self.settle()
        finger = ActionBuilder(self.driver, mouse=PointerInput("touch", "finger"), duration=0)
        finger.pointer_action.move_to(element).pointer_down().pointer_up()
        finger.perform()
        self.settle()

    def box(self, selector):
        return self.run("return arguments[0].getBoundingClientRect().toJSON()", self.one(selector))

    def is_in_view(self, selector):
        box = self.box(selector)
        width, height = self.run("return [innerWidth, innerHeight]")
        margins = (box["top"], box["left"], width - box["right"], height - box["bottom"])
        return box["height"] > 0 and min(margins) >= 0

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def overflowing(self):
        """The elements that reach past the window's side, or hide some of their width."""
        self.run("for (const details of document.querySelectorAll('details')) details.open = true;")
        self.settle()
        return self.run("""
            const width = document.documentElement.clientWidth;
            return [...document.querySelectorAll('body, body *:not(svg *, input, select, .actions *)')]
                .filter((node) => node.getBoundingClientRect().right > width + 1
                    || node.scrollWidth > node.clientWidth + 1 && node.clientWidth > 0)
                .map((node) => node.outerHTML.slice(0, 80));""")


class Chromium(Browser):
    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.ignore_local_proxy_environment_variables()
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.driver.set_page_load_timeout(PATIENCE)
        self.quit = self.driver.quit

    def start_afresh(self, width):
        for log in ("browser", "performance"):
            self.driver.get_log(log)
        screen = {"width": width, "height": HEIGHT, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": width < DESK})

    def check_logs(self):
        errors = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] != "INFO"]
        assert all(self.host and "net::ERR_" in error for error in errors), errors  # of a run that has gone
        messages = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        asked = {urlsplit(message["params"]["request"]["url"]).netloc for message in messages
                 if message["method"] == "Network.requestWillBeSent"}
        assert asked <= {self.host, ""}


class Firefox(Browser):
    def __init__(self, profile):
        self.marionette = Marionette(profile)
        self.driver = webdriver.Remote(self.marionette, options=webdriver.FirefoxOptions())
        self.quit = self.marionette.quit

    def start_afresh(self, width):
        self.driver.set_window_rect(width=width, height=HEIGHT)

    def check_logs(self):
        assert self.marionette.take_errors() == []


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def program(request, tmp_path_factory):
    if os.environ.get("FRESHET_SANITIZE"):
        pytest.skip("the page is the same")
    made = Chromium() if request.param == "chromium" else Firefox(tmp_path_factory.mktemp("profile"))
    yield made
    made.quit()


@pytest.fixture
def browser(program):
    yield program
    program.check_logs()
    program.driver.get("about:blank")
