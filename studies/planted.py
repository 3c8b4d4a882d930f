"""Two weeks of an office's flows, with floods, scans and fan-ins planted in the second half."""
import numpy as np
import pandas as pd
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
START, DAY, DAYS = 1_709_510_400, 86_400, 14
CLIENTS, SERVERS, SITES = 400, 30, 50_000
SIZES = (100, 300, 1000, 10_000)
KINDS = ("flood", "scan", "fan-in", "slow scan")


def flows(sources: Numbers, targets: Numbers, times: Numbers, attack: str) -> pd.DataFrame:
    return pd.DataFrame({"src": sources, "dst": targets, "time": START + times, "attack": attack})


def background(draw: np.random.Generator) -> pd.DataFrame:
    """Sessions of very different lengths, mostly by day, to servers and to ever-new sites."""
    sessions = 60_000
    starts = draw.integers(DAYS, size=sessions) * DAY + (draw.normal(13, 3.5, sessions) % 24 * 3600)
    lengths = np.minimum(1 + 4 * draw.pareto(1.3, sessions), 300).astype(np.int64)
    count = int(lengths.sum())
    clients = np.repeat((CLIENTS * draw.random(sessions) ** 2).astype(np.int64), lengths)
    servers = CLIENTS + (SERVERS * draw.random(count) ** 3).astype(np.int64)
    sites = CLIENTS + SERVERS + (SITES * draw.random(count) ** 4).astype(np.int64)
    times = (np.repeat(starts, lengths) + draw.exponential(120, count)).astype(np.int64)
    return flows(clients, np.where(draw.random(count) < 0.5, servers, sites), times, "")


def attack(draw: np.random.Generator, kind: str, size: int, number: int) -> pd.DataFrame:
    """Every other one comes from a client. Most take five minutes, and a slow scan a day."""
    strangers = 1_000_000 * (1 + number) + np.arange(size)
    attacker = np.full(size, draw.integers(CLIENTS) if number % 2 == 0 else strangers[0] - 1)
    victim = np.full(size, CLIENTS + draw.integers(SERVERS))
    times = draw.integers(DAYS // 2 * DAY, (DAYS - 1) * DAY) + draw.integers(
        DAY if kind == "slow scan" else 300, size=size)
    return flows(strangers if kind == "fan-in" else attacker, strangers if "scan" in kind else victim, times,
                 f"{kind} of {size} #{number}")


def traffic(seed: int = 1) -> pd.DataFrame:
    """As src, dst, time and attack, which is empty for most."""
    draw = np.random.default_rng(seed)
    plans = [(kind, size) for kind in KINDS for size in SIZES for _ in range(4)]
    parts = [background(draw), *(attack(draw, kind, size, n) for n, (kind, size) in enumerate(plans))]
    return pd.concat(parts).sort_values("time", kind="stable", ignore_index=True)
