"""Lets Selenium drive Debian's Firefox, which comes without geckodriver, by its own protocol, Marionette."""

import json
import os
import re
import socket
import subprocess
import time

import pytest
from selenium.webdriver.remote.command import Command

from conftest import PATIENCE

PREFERENCES = {"marionette.port": 0, "network.dns.disabled": True, "network.proxy.type": 0,
               "browser.dom.window.dump.enabled": True,  # so that it prints a page's errors
               "toolkit.legacyUserProfileCustomizations.stylesheets": True}
COMMANDS = {
    Command.NEW_SESSION: "NewSession", Command.GET: "Navigate", Command.REFRESH: "Refresh",
    Command.FIND_ELEMENT: "FindElement", Command.FIND_ELEMENTS: "FindElements",
    Command.FIND_CHILD_ELEMENTS: "FindElements", Command.W3C_GET_ACTIVE_ELEMENT: "GetActiveElement",
    Command.W3C_EXECUTE_SCRIPT: "ExecuteScript", Command.W3C_EXECUTE_SCRIPT_ASYNC: "ExecuteAsyncScript",
    Command.SEND_KEYS_TO_ELEMENT: "ElementSendKeys", Command.CLICK_ELEMENT: "ElementClick",
    Command.CLEAR_ELEMENT: "ElementClear", Command.GET_ELEMENT_TEXT: "GetElementText",
    Command.GET_ELEMENT_TAG_NAME: "GetElementTagName", Command.IS_ELEMENT_SELECTED: "IsElementSelected",
    Command.IS_ELEMENT_ENABLED: "IsElementEnabled", Command.GET_ELEMENT_ATTRIBUTE: "GetElementAttribute",
    Command.W3C_ACTIONS: "PerformActions", Command.SET_WINDOW_RECT: "SetWindowRect",
    Command.GET_CURRENT_URL: "GetCurrentURL", Command.GET_TITLE: "GetTitle",
    Command.SCREENSHOT: "TakeScreenshot"}


class Marionette:
    """Starts Firefox with that folder as its profile. It is a `command_executor` for webdriver.Remote."""

    def __init__(self, profile):
        (profile / "user.js").write_text("".join(f"user_pref({json.dumps(name)}, {json.dumps(value)});\n"
                                                 for name, value in PREFERENCES.items()))
        (profile / "chrome").mkdir()  # a window may be as narrow as a phone
        (profile / "chrome/userChrome.css").write_text(
            ":root, body { min-width: 0 !important } #navigator-toolbox { display: none !important }")
        self.log = profile / "log"
        command = ["firefox-esr", "--headless", "--marionette", "--no-remote", "--profile", profile]
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log,
                                            env={"HOME": profile, "PATH": os.environ["PATH"]})
        port = profile / "MarionetteActivePort"
        deadline = time.monotonic() + PATIENCE
        while not (port.exists() and port.read_text()):
            assert time.monotonic() < deadline and self.process.poll() is None, self.log.read_text()
            time.sleep(0.05)
        connection = socket.create_connection(("127.0.0.1", int(port.read_text())), PATIENCE)
        self.stream = connection.makefile("rwb")
        self.receive()  # its greeting

    def receive(self):
        length = b"".join(iter(lambda: self.stream.read(1) or pytest.fail("Firefox has gone"), b":"))
        return json.loads(self.stream.read(int(length)))

    def execute(self, command, parameters):
        if command == Command.NEW_SESSION:
            parameters = {}
        if command == Command.FIND_CHILD_ELEMENTS:
            parameters["element"] = parameters.pop("id")
        message = json.dumps([0, 1, f"WebDriver:{COMMANDS[command]}", parameters]).encode()
        self.stream.write(b"%d:%s" % (len(message), message))
        self.stream.flush()
        _, _, error, result = self.receive()
        if error:
            return {"status": error["error"], "value": error}
        return result if isinstance(result, dict) and "value" in result else {"value": result}

    def take_errors(self):
        lines = self.log.read_text(errors="replace").splitlines()
        self.log.write_bytes(b"")
        return [line for line in lines if re.match("JavaScript error: (http|file)", line)]

    def quit(self):
        self.process.terminate()
        self.process.wait(PATIENCE)
