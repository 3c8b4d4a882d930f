"""Debian's Chromium, which fails a test if a page logs an error or asks another host for anything."""

import json
import os
import shutil
from urllib.parse import urlsplit

from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

from conftest import PATIENCE

FLAGS = ["--headless=new", "--disable-gpu", "--disable-dev-shm-usage", "--no-proxy-server",
         "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
PHONE, TABLET, DESK = 360, 768, 1400


class Browser:
    def __init__(self):
        options = webdriver.ChromeOptions()
        for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
            options.add_argument(flag)
        options.ignore_local_proxy_environment_variables()
        options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
        self.driver = webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)
        self.driver.set_page_load_timeout(PATIENCE)
        self.host = ""

    def open(self, url, width=DESK):
        self.driver.get("about:blank")
        for log in ("browser", "performance"):
            self.driver.get_log(log)
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride",
                                    {"width": width, "height": 900, "deviceScaleFactor": 1, "mobile": False})
        self.driver.execute_cdp_cmd("Emulation.setTouchEmulationEnabled", {"enabled": width < DESK})
        self.host = urlsplit(url).netloc
        self.driver.get(url)

    def all(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return self.driver.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent)", selector)

    def text(self, selector):
        return " ".join(self.texts(selector))

    def wait_for(self, selector, text):
        WebDriverWait(self.driver, PATIENCE, 0.05).until(lambda _: text in self.text(selector),
                                                         f"no {text} in {selector}")

    def figures(self):
        return dict(zip(self.texts(".figures dt"), self.texts(".figures dt + dd")))

    def touch(self, element):
        x, y = self.driver.execute_script("""arguments[0].scrollIntoView({block: 'center'});
            const box = arguments[0].getBoundingClientRect();
            return [box.x + box.width / 2, box.y + box.height / 2];""", element)
        self.settle()
        for kind, points in (("touchStart", [{"x": x, "y": y}]), ("touchEnd", [])):
            self.driver.execute_cdp_cmd("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        self.settle()

    def settle(self):
        self.driver.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def overflowing(self):
        """The elements that reach past the window's side, or hide some of their width."""
        self.settle()
        return self.driver.execute_script("""
            for (const details of document.querySelectorAll('details')) details.open = true;
            const width = document.documentElement.clientWidth;
            return [...document.querySelectorAll('body, body *:not(svg *, input, select)')]
                .filter((node) => node.getBoundingClientRect().right > width + 1
                    || node.scrollWidth > node.clientWidth + 1 && node.clientWidth > 0)
                .map((node) => node.outerHTML.slice(0, 80));""")

    def check_logs(self):
        errors = [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] != "INFO"]
        assert all(self.host and "net::ERR_" in error for error in errors), errors  # of a run that has gone
        messages = (json.loads(entry["message"])["message"] for entry in self.driver.get_log("performance"))
        asked = {urlsplit(message["params"]["request"]["url"]).netloc for message in messages
                 if message["method"] == "Network.requestWillBeSent"}
        assert asked <= {self.host, ""}
