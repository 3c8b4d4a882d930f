"""The benchmark's figures, as text and as JSON."""
from dataclasses import asdict, dataclass, field
from statistics import median
from typing import Any

from harness import Run


@dataclass
class Figure:
    name: str
    unit: str
    trials: list[float]
    at_least: float | None = None
    at_most: float | None = None

    @property
    def value(self) -> float:
        return median(self.trials)

    def line(self) -> str:
        spread = f"{min(self.trials):.3g} to {max(self.trials):.3g}" if len(self.trials) > 1 else ""
        target = ""
        if self.at_least is not None:
            target = f"at least {self.at_least:g}: {'met' if self.value >= self.at_least else 'MISSED'}"
        if self.at_most is not None:
            target = f"at most {self.at_most:g}: {'met' if self.value <= self.at_most else 'MISSED'}"
        return f"  {self.name:<58} {self.value:>9.3f} {self.unit:<7} {spread:<18} {target}".rstrip()


@dataclass
class Table:
    """Prints each figure as it comes. A figure is the median of its trials."""

    figures: dict[str, list[Figure]] = field(default_factory=dict)
    section: str = ""

    def start(self, section: str) -> None:
        self.section = section
        self.figures[section] = []
        print(f"\n{section}", flush=True)

    def add(self, name: str, unit: str, trials: list[float], at_least: float | None = None,
            at_most: float | None = None) -> Figure:
        figure = Figure(name, unit, trials, at_least, at_most)
        self.figures[self.section].append(figure)
        print(figure.line(), flush=True)
        return figure

    def ratio(self, name: str, above: Figure, below: Figure, at_least: float | None = None,
              at_most: float | None = None) -> None:
        self.add(f"  {name}", "times", [above.value / below.value], at_least, at_most)

    def as_json(self) -> dict[str, list[dict[str, Any]]]:
        return {section: [{**asdict(figure), "value": figure.value} for figure in figures]
                for section, figures in self.figures.items()}


def rates(table: Table, name: str, runs: list[Run]) -> Figure:
    return table.add(name, "M/s", [run.rate / 1e6 for run in runs])
