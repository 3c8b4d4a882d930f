"""The expected shape of an undirected R-MAT graph whose vertices are dealt to ranks at random."""
from dataclasses import dataclass
from math import comb, expm1, log1p

EDGE_FACTOR = 16


@dataclass(frozen=True)
class Rmat:
    scale: int

    def chances(self, ones: int) -> list[tuple[int, float]]:
        """For a vertex with this many 1 bits: classes of vertices, and the chance of an edge to each."""
        zeros = self.scale - ones
        draws = 2 * (EDGE_FACTOR << self.scale)
        return [
            (comb(zeros, i) * comb(ones, j),
             -expm1(-draws * 0.57 ** (zeros - i) * 0.19 ** (i + ones - j) * 0.05**j))
            for i in range(zeros + 1) for j in range(ones + 1)
        ]

    def degree(self, ones: int) -> float:
        return sum(count * chance for count, chance in self.chances(ones))

    def edges(self) -> float:
        return sum(comb(self.scale, ones) * self.degree(ones) for ones in range(self.scale + 1)) / 2

    def neighbours(self, ranks: int) -> float:
        """The vertices that have a neighbour on a given rank."""
        def has_one(ones: int) -> float:
            return -expm1(sum(count * log1p(-min(chance / ranks, 1 - 1e-12))
                              for count, chance in self.chances(ones)))
        return sum(comb(self.scale, ones) * has_one(ones) for ones in range(self.scale + 1))

    def ghosts(self, ranks: int) -> float:
        return self.neighbours(ranks) * (1 - 1 / ranks)

    def held(self, ranks: int) -> float:
        """A rank's owned vertices and ghosts."""
        return self.neighbours(1) / ranks + self.ghosts(ranks)
