"""Made-up inputs, and ways to send them."""

import random
import socket

COUNTERS = ("changes", "inserted", "deleted", "expired", "repeated", "absent", "loops", "vertices", "edges")


def timed_stream(changes, vertices=300, seed=1):
    """CSV with deletions, weights, names of every kind, and times that are out of order or missing."""
    draw = random.Random(seed)
    names = [(str(v), f"10.0.{v // 256}.{v % 256}", f"Zoë {v}")[v % 3] for v in range(vertices)]
    lines = ["op,source,target,weight,time"]
    recent = [(names[0], names[1])]
    for position in range(changes):
        known = names[: 5 + position // 4]
        deletes = draw.random() < 0.2
        ends = draw.choice(recent[-500:]) if deletes or draw.random() < 0.2 else draw.choices(known, k=2)
        recent.append(ends)
        time = "" if draw.random() < 0.02 else position - draw.choice((0, 0, 30, 700))
        lines.append(f"{'-' if deletes else '+'},{ends[0]},{ends[1]},{draw.choice((1, 2, 0.25))},{time}")
    return "\n".join(lines) + "\n"


def path(first, last):
    """The edges first → first + 1 → ... → last."""
    return "".join(f"{v} {v + 1}\n" for v in range(first, last))


def counters(summary):
    return {name: summary[name] for name in COUNTERS}


def notices(events):
    return [event["message"] for event in events if event["event"] == "notice"]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def send(port, text):
    with socket.create_connection(("127.0.0.1", port), timeout=60) as connection:
        connection.sendall(text.encode())


def flows(changes, seed=1):
    """Lines of `op src dst weight time`, whose names are ever new but for a few servers, 0 to 4."""
    draw = random.Random(seed)
    lines, recent = [], [("0", "1")]
    for position in range(changes):
        names = [5 + position // 2 + draw.randrange(60) for _ in range(2)]
        if draw.random() < 0.05:
            names[draw.randrange(2)] = draw.randrange(5)
        ends = [(str(v), f"10.0.{v // 256 % 256}.{v % 256}", f"host-{v}")[v % 3 if v > 4 else 0]
                for v in names]
        kind = draw.random()
        recent.append(draw.choice(recent[-200:]) if kind < 0.3 else ends)
        time = position - draw.choice((0, 0, 0, 40, 900))
        op = "-" if kind < 0.1 else "+"
        lines.append(f"{op} {' '.join(recent[-1])} {draw.choice((1, 1, 2.5))} {time}\n")
    return lines


FLOWS = ("--columns", "op,src,dst,weight,time", "--window", 400, "--order", "file")
