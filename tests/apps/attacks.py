"""Traffic with planted bursts, and what `bursts` and `features` should say of it, by docs/bursts.md."""

import collections
import math
import random

from replay import START, Graph

HALF_LIFE = 10
WINDOW = ("--window", 6 * HALF_LIFE)
PLANTED = {("10.9.9.9", "out"), ("h3", "out"), ("0", "in")}


def traffic(seed=1, seconds=900):
    """As (op, source, target, weight, time): a flood, a scan and a fan-in, the last two at one time."""
    draw = random.Random(seed)

    def host(number):
        return (str(number), f"10.0.{number // 256}.{number % 256}", f"h{number - 2}")[number % 3]

    lines = []
    for second in range(seconds):
        pairs = [(host(draw.randrange(24)), host(int(24 * draw.random() ** 2))) for _ in range(3)]
        pairs.append((host(100 + second), host(101 + second)))
        if 300 <= second < 315:
            pairs += [("10.9.9.9", draw.choice(("3", "3", "6")))] * 60
        if 600 <= second < 610:
            pairs += [("h3", host(2000 + draw.randrange(3000))) for _ in range(80)]
        if 605 <= second < 625:
            pairs += [(host(6000 + draw.randrange(20)), "0") for _ in range(70)]
        draw.shuffle(pairs)
        lines += [("-" if draw.random() < 0.03 else "+", u, v, draw.choice((1, 2)),
                   START + second - draw.choice((0,) * 30 + (5, 100))) for u, v in pairs]
    return lines


class Habit:
    def __init__(self, now):
        self.last = self.calm = self.kept_until = now
        self.level = self.quick = self.counted = self.peak = self.usual_peak = 0

    def count(self, now):
        """Gives the ratio, the level, and whether that is excessive."""
        if periods := now // 12 - self.last // 12:
            limit = 250 + 2 * self.usual_peak
            learnt = self.peak if self.peak <= limit else 0.3 * limit
            self.usual_peak, self.peak = max(self.usual_peak, learnt) * 0.5 ** (12 * periods / 4000), 0
        age, self.last = now - self.last, now
        self.level, self.quick = self.level * 0.5 ** age + 1, self.quick * 0.5 ** (8 * age) + 8
        self.counted *= 0.5 ** (age / 4000)
        self.peak = max(self.peak, self.level)
        self.kept_until = min(max(self.kept_until, now + 6) + 2, now + 4000)
        span = 1 + 4000 * (1 - 0.5 ** (now / 4000))
        mean = self.counted / span
        if self.level <= 10 + min(max(span / 2, 2), 10) * mean:
            self.counted, self.calm = self.counted + 1, now
        elif now - self.calm > 150:
            self.counted, self.calm = self.level * span, now
        is_excessive = min(self.level, self.quick) > 250 + max(10 * mean, 2 * self.usual_peak)
        return self.level / (mean + 0.01), self.level, is_excessive


def scores(changes, window=6 * HALF_LIFE, ignored=()):
    """Yields each position, its clock, and for a scored insertion what its two ends make of it."""
    habits, clock, seconds = {}, None, 0
    for position, (op, u, v, _, time) in enumerate(changes, 1):
        if time is not None and (clock is None or time > clock):
            seconds += 0 if clock is None else min(time - clock, 12 * HALF_LIFE)
            clock = time
        now, ends = seconds / HALF_LIFE, {}
        is_late = window and time is not None and time <= clock - window
        if op == "+" and u != v and clock is not None and not is_late and not {u, v} & set(ignored):
            for end in ((u, "out"), (v, "in")):
                if end not in habits or now > habits[end].kept_until:
                    habits[end] = Habit(now)
                ends[end] = habits[end].count(now)
        yield position, clock, ends


def incidents(changes, **options):
    """The alerts, as (position, vertex, side, bursting, score), and for an end also its changes and peers."""
    alerts, going, explained = [], {}, {}
    for position, clock, ends in scores(changes, **options):
        for end in [end for end, (until, _, _) in going.items() if clock - until > HALF_LIFE]:
            _, worst, peers = going.pop(end)
            alerts.append((position, *end, False, worst, sum(peers.values()), peers))
        if any(is_excessive for _, _, is_excessive in ends.values()):
            score = math.prod(ratio for ratio, _, _ in ends.values())
            explained = {end: each for end, each in explained.items() if clock - each["until"] <= HALF_LIFE}
            claims = {end: (3 if end in going else is_excessive * (2 - (end in explained)), level)
                      for end, (_, level, is_excessive) in ends.items()}
            end, other = sorted(ends, key=claims.get, reverse=True)
            if end in explained:
                explained[end] |= {"until": clock, "own": explained[end]["own"] + 1}
                if 2 * explained[end]["own"] <= explained[end]["others"]:
                    continue
                del explained[end]
            if claims[other][0] in (1, 2):
                before = explained.get(other, {"own": 0, "others": 0})
                explained[other] = before | {"until": clock, "others": before["others"] + 1}
            if end not in going:
                alerts.append((position, *end, True, score))
            _, worst, peers = going.get(end, (0, 0, collections.Counter()))
            peers[other[0]] += 1
            going[end] = (clock, max(worst, score), peers)
    return sorted(alerts, key=lambda alert: alert[:4])


def features(changes, window, length):
    graph, rows = Graph(window=window), []
    for (position, _, ends), (op, u, v, weight, time) in zip(scores(changes, window), changes):
        graph.apply(op, u, v, weight, time)
        if op != "+":
            continue
        numbers = [0] * 6
        if u != v and not graph.has_left(time):
            sources, targets = (collections.Counter(each) for each in zip(*graph.insertions))
            back = graph.hops([v], True).get(u, length)
            numbers = [sum(not graph.has_left(time) for _, time in graph.insertions[u, v]), targets[u],
                       sources[u], targets[v], sources[v], back + 1 if back < length else 0]
        rows.append(([str(position), u, v, *map(str, numbers)],
                     math.prod(ratio for ratio, _, _ in ends.values()) if ends else 0))
    return rows
