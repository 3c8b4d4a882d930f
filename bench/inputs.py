"""The benchmark's inputs that are not R-MAT, as lines of text."""
import random
import re
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

from harness import output_of

Edge = tuple[int, int]


def address(number: int) -> str:
    return f"10.{number >> 16}.{number >> 8 & 255}.{number & 255}"


def host(number: int) -> str:
    return f"host-{number}.example"


def renamed(stream: Path, spelling: Callable[[int], str]) -> Iterator[str]:
    spell = cache(lambda word: spelling(int(word)))
    with stream.open() as lines:
        yield from (f"{op} {spell(u)} {spell(v)}\n" for op, u, v in map(str.split, lines))


def package_relations() -> list[Edge]:
    """A real and very skewed graph that needs no download: which of Debian's packages name which."""
    numbers: dict[str, int] = {}
    edges: list[Edge] = []
    package = 0
    for line in output_of(["apt-cache", "dumpavail"]).splitlines():
        field, _, value = line.partition(": ")
        if field == "Package":
            package = numbers.setdefault(value, len(numbers))
        elif field in ("Depends", "Pre-Depends", "Recommends", "Suggests"):
            names = re.findall(r"(?:^|[,|] )([^ ,:]+)", value)
            edges += [(package, numbers.setdefault(name, len(numbers))) for name in names]
    return edges


def grid(side: int) -> list[Edge]:
    across = [(v, v + 1) for v in range(side * side) if (v + 1) % side != 0]
    return across + [(v, v + side) for v in range(side * side - side)]


def listed(edges: list[Edge]) -> Iterator[str]:
    return (f"{u} {v}\n" for u, v in edges)


def turnover(edges: list[Edge], changes: int) -> Iterator[str]:
    """Each change deletes a random one of the edges, or puts it back if it is gone."""
    generator = random.Random(1)
    gone = bytearray(len(edges))
    for which in generator.choices(range(len(edges)), k=changes):
        gone[which] ^= 1
        u, v = edges[which]
        yield f"{'-' if gone[which] else '+'} {u} {v}\n"


def ever_new(changes: int) -> Iterator[str]:
    """As `source target time`, a second apart. Each source is new, each target among the last thousand."""
    draw = random.Random(1).random
    return (f"{1000 + time} {time + int(1000 * draw())} {time}\n" for time in range(changes))


def flow_log(changes: int) -> Iterator[str]:
    """As `source target time`, a thousand a second. Nineteen in twenty go between 20,000 usual pairs."""
    draw = random.Random(1)

    def pair() -> str:
        return f"{draw.randrange(50_000)} {int(50_000 * draw.random() ** 4)}"

    usual = [pair() for _ in range(20_000)]
    return (f"{pair() if draw.random() < 0.05 else draw.choice(usual)} {n // 1000}\n" for n in range(changes))


def flow_table(changes: int) -> Iterator[str]:
    """The same as CSV, with addresses, times in milliseconds and two more columns."""
    spell = cache(lambda word: address(int(word)))
    yield "time,src,dst,port,proto\n"
    for n, (u, v, _) in enumerate(map(str.split, flow_log(changes))):
        yield f"{1_700_000_000 + n // 1000}.{n % 1000:03},{spell(u)},{spell(v)},443,tcp\n"


def random_arcs(count: int, degree: int) -> list[Edge]:
    draw = random.Random(1).randrange
    return [(draw(count // degree), draw(count // degree)) for _ in range(count)]


def replacements(arcs: list[Edge]) -> Iterator[str]:
    """Gives half of the arcs another source."""
    return (f"- {u} {v}\n+ {w} {v}\n" for (u, v), (w, _) in zip(arcs[:len(arcs) // 2], reversed(arcs)))


def with_weights(path: Path) -> Iterator[str]:
    """From 1 to 100."""
    draw = random.Random(1).random
    with path.open() as lines:
        yield from (f"{line[:-1]} {1 + int(100 * draw())}\n" for line in lines if line[0] != "#")
