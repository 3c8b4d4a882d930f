"""One figure for each study, from its data and its settings."""
from collections.abc import Callable, Iterable
from typing import Any

from matplotlib.axes import Axes  # type: ignore[import]
from matplotlib.figure import Figure  # type: ignore[import]
from matplotlib.ticker import (EngFormatter, LogLocator, MaxNLocator, NullLocator,  # type: ignore[import]
                               PercentFormatter)

Record = dict[str, Any]
SINGLE = (7.2, 3.4)  # inches
WAY_COLOURS = {"Concurrent": "C0", "--sync": "C1", "Alone": "C2"}


def doubling_axis(axes: Axes, ticks: Iterable[int], label: str) -> None:
    values = sorted(set(ticks))
    axes.set_xscale("log", base=2)
    axes.set_xticks(values, [f"{value:,}" for value in values])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel(label)


def log_axis(axes: Axes, unit: str = "") -> None:
    axes.set_yscale("log")
    low, high = axes.get_ylim()
    axes.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high < 1000 * low else (1,)))
    axes.yaxis.set_major_formatter(EngFormatter(unit))
    axes.yaxis.set_minor_formatter("")


def cores(layout: Record) -> int:
    return int(layout["ranks"] * layout["threads"])


def by_threads(axes: Axes, layouts: list[Record], key: str) -> None:
    for threads in sorted({layout["threads"] for layout in layouts}):
        line = [layout for layout in layouts if layout["threads"] == threads]
        axes.plot([cores(layout) for layout in line], [layout[key] for layout in line], "o-",
                  label=f"{threads} thread{'s' * (threads > 1)} a rank")
    doubling_axis(axes, map(cores, layouts), "cores")


def rate_and_efficiency(column: list[Axes], layouts: list[Record], what: str, title: str) -> None:
    rate, efficiency = column
    by_threads(rate, layouts, f"{what}_rate")
    each = layouts[0][f"{what}_rate"] / layouts[0][f"{what}_efficiency"] / cores(layouts[0])
    ends = [min(map(cores, layouts)), max(map(cores, layouts))]
    rate.plot(ends, [each * end for end in ends], ":", color="grey")
    log_axis(rate)
    rate.set_title(title)
    by_threads(efficiency, layouts, f"{what}_efficiency")
    efficiency.axhline(1, linestyle=":", color="grey", label="ideal")
    efficiency.set_ylim(0, 1.1 * max(layout[f"{what}_efficiency"] for layout in layouts))
    efficiency.yaxis.set_major_formatter(PercentFormatter(1))
    efficiency.set_title(f"Efficiency of {what}")
    efficiency.legend()


def layout_axis(axes: Axes, layouts: list[Record]) -> None:
    axes.set_xticks(range(len(layouts)), [f"{each['ranks']}×{each['threads']}" for each in layouts],
                    rotation=90 if len(layouts) > 8 else 0)
    axes.set_xlabel("ranks × threads")
    axes.xaxis.grid(False)


def phases(axes: Axes, layouts: list[Record]) -> None:
    below = [0.0] * len(layouts)
    for phase in layouts[0]["phases"]:
        heights = [layout["phases"][phase] for layout in layouts]
        axes.bar(range(len(layouts)), heights, bottom=below, label=phase)
        below = [a + b for a, b in zip(below, heights)]
    axes.plot([layout["seconds"] for layout in layouts], "k_", markersize=10, label="elapsed")
    layout_axis(axes, layouts)
    axes.set_title("Seconds, on the slowest rank")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def imbalance(axes: Axes, layouts: list[Record]) -> None:
    titles = {"edges": "edges", "ghosts": "ghosts", "bytes": "memory", "sent_bytes": "bytes sent",
              "apply_seconds": "apply", "sweep_seconds": "sweep"}
    for (name, title), marker in zip(titles.items(), "osD^vP"):
        axes.plot([layout["imbalance"].get(name, float("nan")) for layout in layouts], marker, label=title)
    layout_axis(axes, layouts)
    axes.set_xlim(-0.6, len(layouts) - 0.4)
    axes.set_title("Imbalance: most / least of a rank")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))


def scaling(data: Record, settings: Record) -> Figure:
    layouts = data["layouts"]
    figure = Figure(figsize=(11, 6))
    ingest, analysis, where = figure.subplots(2, 3, width_ratios=(1, 1, 1.15)).T
    rate_and_efficiency(ingest, layouts, "ingest", "Ingest, changes/s")
    rate_and_efficiency(analysis, layouts, "analysis", "Analysis, edges/s")
    phases(where[0], layouts)
    imbalance(where[1], layouts)
    scales = sorted({layout["scale"] for layout in layouts})
    span = f"scale {scales[0]}" if len(scales) == 1 else f"scales {scales[0]} to {scales[-1]}"
    figure.suptitle(f"{settings['study'].capitalize()} scaling: R-MAT {span}, {settings['analysis']}")
    return figure


def batch(data: Record, settings: Record) -> Figure:
    axes = Figure(figsize=SINGLE).subplots()
    for way, rates in data["rates"].items():
        axes.plot(data["batches"], rates, "o-", color=WAY_COLOURS[way],
                  label=way if way == "Alone" else f"{way}, with {settings['analysis']}")
    doubling_axis(axes, data["batches"], "changes in a batch")
    log_axis(axes)
    axes.set_title(f"Changes ingested a second, R-MAT scale {settings['scale']}")
    axes.legend()
    return axes.figure


def delay(data: Record, settings: Record) -> Figure:
    axes = Figure(figsize=SINGLE).subplots()
    for way, records in data["delays"].items():
        for key, style, name in (("mean", "o-", "mean"), ("p99", ":", "99th percentile")):
            axes.plot(data["kernels"], [record[key] for record in records], style, color=WAY_COLOURS[way],
                      label=f"{way}, {name}")
    doubling_axis(axes, data["kernels"], f"kernels of {settings['analysis']}")
    log_axis(axes, "s")
    axes.set_title(f"Delay of a change, at {settings['rate']:,} a second")
    axes.legend(loc="upper left", bbox_to_anchor=(1, 1))
    return axes.figure


def iterations(data: Record, settings: Record) -> Figure:
    axes = Figure(figsize=SINGLE).subplots()
    for solver, rounds in data["rounds"].items():
        axes.step(*zip(*rounds), where="pre", label=solver)
    for name, span in data["planted"].items():
        axes.axvspan(span["first"], span["last"], color="#dddddd")
        axes.annotate(name, (span["last"], 0.97), xycoords=axes.get_xaxis_transform(), va="top",
                      xytext=(8, 0), textcoords="offset points")
    axes.set(title=f"Iterations in a round of {settings['batch']:,} changes", xlabel="position")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.legend(loc="upper right")
    return axes.figure


def diameter(data: Record, settings: Record) -> Figure:
    axes = Figure(figsize=SINGLE).subplots()
    axes.step(range(len(data["diameters"])), data["diameters"], where="post", linewidth=0.8,
              label="after every change")
    axes.plot(*zip(*data["ends"]), "o-", markersize=6, label=f"at the ends of batches of {data['batch']:,}")
    axes.set(title=f"Diameter of a network of {settings['vertices']:,} vertices whose links fail and return",
             xlabel="position", ylabel="hops", ymargin=0.15)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="upper right", ncols=2)
    return axes.figure


FIGURES: dict[str, Callable[[Record, Record], Figure]] = {
    "strong": scaling, "weak": scaling, "batch": batch, "delay": delay, "iterations": iterations,
    "diameter": diameter,
}


def draw_soak(data: Record) -> Figure:
    figure = Figure(figsize=(SINGLE[0], 5.2), layout="constrained")
    memory, rounds = figure.subplots(2, sharex=True)
    samples = data["samples"]
    memory.plot([sample["position"] for sample in samples], [sample["bytes"] for sample in samples], ".",
                ms=2)
    memory.plot(data["kills"], [0] * len(data["kills"]), "C3|", ms=12,
                label="killed, and resumed on 1 to 4 ranks")
    memory.set(ylabel="Memory, all ranks", ylim=0)
    memory.yaxis.set_major_formatter(EngFormatter("B"))
    memory.legend(loc="lower right")
    for label in sorted({label for sample in samples for label in sample["rounds"]}):
        known = [sample for sample in samples if label in sample["rounds"]]
        rounds.plot([sample["position"] for sample in known], [sample["rounds"][label] for sample in known],
                    ".", ms=2, label=label)
    log_axis(rounds, "s")
    rounds.set(xlabel="Position", ylabel="Median round")
    rounds.xaxis.set_major_formatter(EngFormatter())
    rounds.legend(ncols=6, markerscale=4, fontsize="small", loc="upper center", bbox_to_anchor=(0.5, -0.22))
    return figure
