"""A run inside this process."""
import atexit
import functools
import json
import warnings
import weakref
from collections.abc import Iterable
from types import TracebackType
from typing import Any, Optional, Protocol, TypeVar

import numpy as np
import pandas as pd

from . import _freshet, columns
from .errors import Error, Notice, UsageError
from .frames import ALERT_COLUMNS, Event, described, events_in, frame_of
from .options import Option, as_words, check_sources
from .row_labels import RowLabels

T = TypeVar("T")

UNITS_IN_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "d": 1 / 86400}

runs: "weakref.WeakSet[_freshet.Run]" = weakref.WeakSet()


class Communicator(Protocol):
    """What is used of `mpi4py.MPI.Comm`."""

    def py2f(self) -> int: ...

    def allgather(self, sendobj: Any) -> list[Any]: ...


@functools.cache
def start_runtimes() -> None:
    runtimes = _freshet.Runtimes()

    @atexit.register
    def end() -> None:
        for run in list(runs):
            run.cancel()
        runtimes.end()


class Engine:
    """A graph, and analyses that follow it on threads of their own. Call it from one thread at a time.

    `analyses` are as after `-a`. The other keywords are the options of `freshet run`, with `_` for `-`.
    With `comm`, an mpi4py communicator, its ranks share one graph, and all must make the same calls, but for
    `insert` and `remove`. Without it, the graph is this process's alone.

    Leaving a `with` block calls `close()`, or `cancel()` after an exception. Notices come as warnings.
    """

    summary: Optional[Event]
    """The fields of the `summary` event, once the run has ended well."""

    def __init__(self, *, analyses: Iterable[str] = (), comm: Optional[Communicator] = None,
                 **options: Option) -> None:
        start_runtimes()
        check_sources(options)
        self.summary = None
        self._comm = comm
        self._is_open = True
        self._failures: list[str] = []
        self._raised: set[str] = set()
        self._doubts_times = "time_unit" not in options and any(options.get(key)
                                                                for key in ("window", "step"))
        self._row_labels = RowLabels()
        analyses = [analyses] if isinstance(analyses, str) else list(analyses)
        self._run = _freshet.Run(as_words({"analyses": analyses, **options}),
                                 None if comm is None else comm.py2f())
        self._units_in_second = UNITS_IN_SECOND.get(str(options.get("time_unit")))
        self._zone = None if options.get("time_zone") is None else str(options["time_zone"])
        runs.add(self._run)
        for spec in analyses:
            self._row_labels.follow(str(spec))
        try:
            if not self._run.wait_for_start():
                self.close()
        except KeyboardInterrupt:
            self.cancel()
            raise
        self._tell_news()

    def __enter__(self) -> "Engine":
        return self

    def __exit__(self, kind: Optional[type[BaseException]], error: Optional[BaseException],
                 trace: Optional[TracebackType]) -> None:
        if kind is None:
            self.close()
        else:
            self.cancel()

    def insert(self, source: columns.Names, target: columns.Names, *, weight: columns.Weights = None,
               time: columns.Times = None) -> None:
        """Inserts an edge for each row. Each argument is a column, or one value for all rows.

        Names are integers or strings, and times are seconds or datetimes. If a value is missing or wrong, the
        `UsageError` names its row, and no row goes in.
        """
        self._push(False, source, target, weight, time)
        self._row_labels.note(source, target, weight, time)

    def remove(self, source: columns.Names, target: columns.Names, *, time: columns.Times = None) -> None:
        """Removes an edge for each row, if it is there. The arguments are those of `insert`."""
        self._push(True, source, target, None, time)

    def result(self, label: str, *, local: bool = False) -> pd.DataFrame:
        """Waits for a round that covers all changes so far, and gives its rows; after `close()`, the last.

        `attrs` has the fields of the `result` event, among them `first`, `last` and `clock`. Every rank gets
        all rows, or with `local` its own share. Those of `features` are all that `features()` has not taken.
        """
        return self._result(label, local, False)

    def features(self, label: str = "features") -> pd.DataFrame:
        """Waits for the rows of all insertions so far, and gives those since the last call, in order.

        They have the index of the pandas columns that went in.
        """
        rows = self._result(label, False, True)
        if rows.attrs["kind"] != "features":
            raise UsageError(f"'{label}' is no analysis of the kind features; result() gives its rows")
        return rows

    def _result(self, label: str, local: bool, takes: bool) -> pd.DataFrame:
        try:
            result = self._run.wait_for_result(label) if self._is_open else None
        except Error as error:
            self._raised.add(str(error))
            raise
        if result is None:
            self.close()
            result = self._run.final_result(label)
        if result is None:
            raise UsageError(f"the run has ended, and has no final result of '{label}'")
        self._tell_news()
        kept = self._run.kept_rows(label, takes)
        rows = pd.DataFrame({title: np.array(cells, object) if isinstance(cells, list)
                             else np.frombuffer(cells, kind)
                             for title, kind, cells in (kept or result).columns()})
        if kept is not None:
            rows.index = self._row_labels.index(label, len(rows), takes)
        if self._comm is not None and not local:
            rows = pd.concat(self._comm.allgather(rows), ignore_index=True)
        return described(rows, json.loads(result.event))

    def alerts(self) -> pd.DataFrame:
        """Waits for the alerts of all changes so far, and gives those since the last call, a row each."""
        if self._is_open and not self._run.wait_for_alerts():
            self.close()
        self._tell_news()
        lines, dropped = self._from_root(self._run.take_alerts())
        if dropped > 0:
            warnings.warn(f"the oldest {dropped} alerts are lost, since they waited too long for alerts()",
                          Notice, stacklevel=2)
        return frame_of(events_in(lines), ALERT_COLUMNS)

    def add_analysis(self, spec: str) -> None:
        """Starts an analysis, given as after `-a`, on the graph as it is."""
        self._run.add_analysis(spec)
        self._row_labels.follow(spec)
        self._tell_news()

    def remove_analysis(self, label: str) -> None:
        """Ends an analysis without a final result, and frees its memory."""
        self._run.remove_analysis(label)
        self._row_labels.forget(label)
        self._tell_news()

    def close(self) -> None:
        """Waits for the final results, writes `out` and `checkpoint`, and frees the graph.

        Raises `Error` if the run has failed, or an analysis whose failure has not been raised yet.
        """
        if not self._is_open:
            return
        self._is_open = False
        try:
            summary = json.loads(self._run.finish())
        finally:
            self._tell_news()
        del summary["event"]
        self.summary = summary
        failures = self._from_root(self._failures) if summary["failed_analyses"] > 0 else []
        if unraised := [failure for failure in failures if failure not in self._raised]:
            raise Error("; ".join(unraised))

    def cancel(self) -> None:
        """Ends the run on all ranks at once, without final results."""
        self._is_open = False
        self._run.cancel()

    def _push(self, removes: bool, source: columns.Names, target: columns.Names, weight: columns.Weights,
              time: columns.Times) -> None:
        given = {"source": source, "target": target, "weight": weight, "time": time}
        made = (columns.names(source, "source"), columns.names(target, "target"), columns.weights(weight),
                columns.times(time, self._units_in_second, self._zone))
        lengths = {title: len(column) for (title, value), column in zip(given.items(), made)
                   if column is not None and not columns.is_single(value)}
        if len(set(lengths.values())) > 1:
            raise UsageError("the columns differ in length: "
                             + ", ".join(f"{title} has {length}" for title, length in lengths.items()))
        if self._doubts_times and (doubt := columns.doubt_about(made[3])):
            self._doubts_times = False
            warnings.warn(doubt, Notice, stacklevel=3)
        if not self._run.push(removes, *made, max(lengths.values(), default=1)):
            self.close()
            raise Error("the run has ended, at its limit or its time, and takes no more changes")
        self._tell_news()

    def _from_root(self, value: T) -> T:
        values: list[T] = [value] if self._comm is None else self._comm.allgather(value)
        return values[0]

    def _tell_news(self) -> None:
        lines, dropped = self._run.take_news()
        messages = [f"{dropped} notices are left out"] if dropped > 0 else []
        for event in events_in(lines) if lines else ():
            if event["event"] == "error":
                self._failures.append(f"{event['analysis']} failed: {event['message']}")
                messages.append(self._failures[-1])
            elif event["event"] == "restart":
                messages.append(f"{event['analysis']} {event['message']}")
            elif event["event"] == "notice" and event.keys().isdisjoint(("added", "removed", "repeat")):
                messages.append(event["message"])
        for message in messages:
            warnings.warn(message, Notice, stacklevel=3)
