"""The commands of the tutorials work as typed, but for the ports, and print what the pages say."""

import os
import re
import signal
import subprocess
from pathlib import Path

import pytest
from conftest import ENVIRONMENT, PROGRAM
from feeds import free_port

DOCS = Path(__file__).resolve().parents[2] / "docs"
# Waits until both analyses of the run in the background have read the log, and later the live flow too.
SLEEP = """
sleep() {
  until curl -s http://127.0.0.1:8080/status | grep -Eq "(round[^}]*first.:${caught_up:-26257}.*){2}"; do
    command sleep 0.1
  done
  caught_up=26258
}
"""


def follow(name, tmp_path):
    page = (DOCS / name).read_text()
    (tmp_path / "build").symlink_to(Path(PROGRAM).parent)
    script = SLEEP + "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL))
    ports = {"7000": str(free_port()), "8080": str(free_port())}
    script = re.sub(r"\b(7000|8080)\b", lambda match: ports[match[1]], script)
    environment = {**ENVIRONMENT, "TMPDIR": str(tmp_path), "no_proxy": "127.0.0.1"}
    with subprocess.Popen(["bash", "-ec", script], cwd=tmp_path, env=environment, stdout=subprocess.PIPE,
                          encoding="utf-8", start_new_session=True) as shell:
        try:
            printed = shell.communicate(timeout=120)[0]
        except subprocess.TimeoutExpired:
            os.killpg(shell.pid, signal.SIGKILL)
            raise
    assert shell.returncode == 0, printed
    shown = "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL))
    assert shown and set(shown.splitlines()) <= set(printed.splitlines()), printed
    return printed


def test_payments(tmp_path):
    printed = follow("tutorial-payments.md", tmp_path)
    assert printed.count("closes a cycle") == 3 and "2 alerts are right" in printed


def test_weeks(tmp_path):
    if not list((Path(PROGRAM).parent / "python" / "freshet").glob("_freshet*.so")):
        pytest.skip("this build has no Python module")
    assert "14 of 14 results are right" in follow("tutorial-weeks.md", tmp_path)


def test_network(tmp_path):
    printed = follow("tutorial.md", tmp_path)
    assert printed.count("far more than usual") == printed.count("is calm again") == 3
    assert "4 alerts are right" in printed
    assert '"position":26258,"latency"' in printed
    assert '"distance":1' in printed and '"checkpoint":26258' in printed
    assert printed.count("exit status 3") == 2
