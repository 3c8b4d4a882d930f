"""One life of `freshet run` as a service: its feed, its events, its HTTP, and its end."""
import contextlib
import http.client
import json
import os
import shlex
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from harness import Event
from launch import MPIRUN, Failure

PATIENCE = 120  # seconds


def wait_until(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE
    while not condition():
        if time.monotonic() > deadline:
            raise Failure(f"waited {PATIENCE} s for {what}")
        time.sleep(0.02)


class Service:
    def __init__(self, freshet: Path, options: list[object], ranks: int, token: str,
                 listener: Callable[[Event], None]) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]
        command = [*shlex.split(MPIRUN.format(ranks=ranks)), freshet, "run", "--json", "--http", 0,
                   "--stream", f"tcp://127.0.0.1:{port}", *options]
        self.process = subprocess.Popen([str(word) for word in command], stdin=subprocess.DEVNULL,
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.token = token
        self.start: Event = {}
        self.errors: list[str] = []
        self.readers = [threading.Thread(target=self.read_events, args=(listener,)),
                        threading.Thread(target=self.errors.extend, args=(self.process.stderr,))]
        for reader in self.readers:
            reader.start()
        wait_until(lambda: self.is_alive() and self.start, "the run to start")
        self.feed = socket.create_connection(("127.0.0.1", port), timeout=PATIENCE)

    def read_events(self, listener: Callable[[Event], None]) -> None:
        for line in self.process.stdout or ():
            if line.endswith("\n"):
                event = json.loads(line)
                listener(event)
                self.start = self.start or event

    def is_alive(self) -> bool:
        """Raises Failure if not."""
        if self.process.poll() is not None:
            raise Failure(f"the run ended by itself: {''.join(self.errors[-5:])}")
        return True

    def ask(self, target: str, method: str = "GET", body: str | None = None, status: int = 200) -> Any:
        connection = http.client.HTTPConnection(self.start["http"], timeout=PATIENCE)
        connection.request(method, target, body, {"Authorization": f"Bearer {self.token}"})
        with connection.getresponse() as response:
            answer = json.load(response)
        if response.status != status:
            raise Failure(f"{method} {target} gave {response.status}: {answer}")
        return answer

    def ranks(self) -> list[int]:
        """The processes that this mpirun has started."""
        lists = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [int(pid) for children in lists for pid in children.read_text().split()]

    def resident_bytes(self) -> int:
        pages = (int(Path(f"/proc/{pid}/statm").read_text().split()[1]) for pid in self.ranks())
        return sum(pages) * os.sysconf("SC_PAGE_SIZE")

    def end(self, how: signal.Signals, pids: list[int]) -> int:
        """Returns the exit status, once all events have been read."""
        for pid in pids:
            with contextlib.suppress(ProcessLookupError):
                os.kill(pid, how)
        status = self.process.wait(PATIENCE)
        for reader in self.readers:
            reader.join()
        self.feed.close()
        return status
