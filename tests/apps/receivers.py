"""Destinations of alerts on loopback: a webhook that fails and stalls, syslog, and a Kafka broker."""

import ctypes
import http.server
import json
import socket
import subprocess
import threading
import time


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def lines_in(path):
    """The whole ones, as JSON."""
    return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []


def ids(alerts):
    return [alert["id"] for alert in alerts]


def first_of_each(alerts):
    return list(dict.fromkeys(ids(alerts)))


class Webhook:
    """`answer(alerts)` gives a request's status, and may take its time. None closes the connection."""

    def __init__(self, answer=lambda alerts: 200, port=0, tls=None):
        self.answer, self.alerts, self.requests = answer, [], []
        hook = self

        class Handler(http.server.BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"

            def do_POST(self):
                length = int(self.headers["Content-Length"])
                body = self.rfile.read(length)
                alerts = [json.loads(line) for line in body.splitlines()] if len(body) == length else []
                hook.requests.append((self.path, self.headers))
                self.close_connection = (status := hook.answer(alerts)) is None
                if status == 200:
                    hook.alerts += alerts
                if status:
                    self.send_response(status)
                    self.send_header("Content-Length", "0")
                    self.end_headers()

            def log_message(self, *arguments):
                pass

        self.server = http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.server.handle_error = lambda *arguments: None  # a run has been killed
        if tls:
            self.server.socket = tls.wrap_socket(self.server.socket, server_side=True)
        self.address = f"{'https' if tls else 'http'}://127.0.0.1:{self.server.server_port}"
        threading.Thread(target=self.server.serve_forever, daemon=True).start()


class Syslog:
    def __init__(self, path):
        self.socket = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
        self.socket.bind(str(path))
        self.messages = []
        threading.Thread(target=self._listen, daemon=True).start()

    def _listen(self):
        while True:
            self.messages.append(self.socket.recv(1 << 16).decode())

    @property
    def alerts(self):
        return [json.loads(message[message.index("{"):]) for message in self.messages]


class Broker:
    """librdkafka's mock, in this process. kcat feeds and reads it."""

    def __init__(self):
        self.library = ctypes.CDLL("librdkafka.so.1")
        self.library.rd_kafka_new.restype = self.library.rd_kafka_mock_cluster_new.restype = ctypes.c_void_p
        self.library.rd_kafka_mock_cluster_bootstraps.restype = ctypes.c_char_p
        self.handle = ctypes.c_void_p(self.library.rd_kafka_new(0, None, None, 0))
        self.cluster = ctypes.c_void_p(self.library.rd_kafka_mock_cluster_new(self.handle, 1))
        self.address = self.library.rd_kafka_mock_cluster_bootstraps(self.cluster).decode()

    def create(self, topic, partitions=1):
        assert self.library.rd_kafka_mock_topic_create(self.cluster, topic.encode(), partitions, 1) == 0
        return f"kafka://{self.address}/{topic}"

    def set_up(self, is_up):
        change = getattr(self.library, f"rd_kafka_mock_broker_set_{'up' if is_up else 'down'}")
        assert change(self.cluster, 1) == 0

    def kcat(self, topic, *words, text=None):
        return subprocess.run(["kcat", "-q", "-b", self.address, "-t", topic, *map(str, words)], input=text,
                              stdout=subprocess.PIPE, check=True, text=True, timeout=60).stdout

    def send(self, topic, text, partition=0, *words):
        self.kcat(topic, "-P", "-p", partition, *words, text=text)

    def alerts(self, topic):
        lines = self.kcat(topic, "-C", "-e", "-X", "fetch.wait.max.ms=10").splitlines()
        return [json.loads(line) for line in lines]

    def close(self):
        self.library.rd_kafka_mock_cluster_destroy(self.cluster)
        self.library.rd_kafka_destroy(self.handle)
