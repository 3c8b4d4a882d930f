"""A run under --http, and a client for it."""

import http.client
import json
import socket
import time

import websocket


class Served:
    def __init__(self, freshet, *arguments, port=0, **options):
        self.job = freshet.start(*arguments, "--http", port, **options)
        self.start = self.job.wait_for("start")
        self.address = self.start["http"]

    def ask(self, target, method="GET", body=None, token=None):
        connection = http.client.HTTPConnection(self.address, timeout=60)
        connection.request(method, target, body, {"Authorization": f"Bearer {token}"} if token else {})
        return connection

    def fetch(self, *request, **options):
        with self.ask(*request, **options).getresponse() as response:
            return response.status, response.read().decode()

    def get(self, target, status=200):
        got, body = self.fetch(target)
        assert got == status, body
        return json.loads(body)

    def open_socket(self, **headers):
        """With the Origin of the server's own page, unless one is given."""
        plain = socket.create_connection(self.address.split(":"), timeout=60)
        return websocket.create_connection(f"ws://{self.address}/", socket=plain, **headers)

    def status_when(self, condition):
        deadline = time.monotonic() + 60
        while not condition(status := self.get("/status")):
            assert time.monotonic() < deadline, status
            time.sleep(0.01)
        return status

    def feed(self, text, position):
        self.job.send(text)
        return self.status_when(lambda status: status["position"] == position and {position} >= {
            analysis.get("first") for analysis in status["analyses"].values()})
