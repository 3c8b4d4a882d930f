"""A run inside this process."""
import atexit
import functools
import json
import os
import warnings
import weakref
from collections.abc import Iterable
from pathlib import Path
from types import TracebackType
from typing import Any, Optional, Protocol, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _freshet, columns
from .errors import Error, Notice, UsageError
from .folder import Run
from .frames import ALERT_COLUMNS, Event, described, events_in, frame_of, with_dates
from .ids import are_integers, is_choice, with_integers
from .options import SOURCES, Option, as_words, check_sources
from .row_labels import RowLabels

T = TypeVar("T")

runs: "weakref.WeakSet[_freshet.Run]" = weakref.WeakSet()


class Communicator(Protocol):
    """What is used of `mpi4py.MPI.Comm`."""

    def py2f(self) -> int: ...

    def Get_rank(self) -> int: ...

    def allgather(self, sendobj: Any) -> list[Any]: ...


@functools.cache
def start_runtimes() -> None:
    runtimes, process = _freshet.Runtimes(), os.getpid()

    @atexit.register
    def end() -> None:
        if os.getpid() != process:
            return
        for run in list(runs):
            run.cancel()
        runtimes.end()


def frame_in(result: _freshet.Result) -> pd.DataFrame:
    return pd.DataFrame({title: np.array(cells, object)
                         if isinstance(cells, list) else np.frombuffer(cells, kind)
                         for title, kind, cells in result.columns()})


class Engine:
    """A graph, and analyses that follow it on threads of their own. Call it from one thread at a time.

    `analyses` are as after `-a`. The other keywords are the options of `freshet run`, with `_` for `-`.
    With `comm`, an mpi4py communicator, its ranks share one graph, and all must make the same calls, but for
    `insert` and `remove`. Without it, the graph is this process's alone. Names come back as
    integers if all that came were, unless `ids=str`.

    Leaving a `with` block calls `close()`, or `cancel()` after an exception. Notices come as warnings.
    """

    summary: Optional[Event]
    """The fields of the `summary` event, once the run has ended well."""

    def __init__(self, *, analyses: Iterable[str] = (), comm: Optional[Communicator] = None,
                 ids: Optional[type] = None, **options: Option) -> None:
        start_runtimes()
        check_sources(options)
        self.summary = None
        self._comm = comm
        self._is_open = True
        self._failures: list[str] = []
        self._raised: set[str] = set()
        self._doubts_times = "time_unit" not in options and any(options.get(key)
                                                                for key in ("window", "step"))
        self._start: Event = {}
        self._row_labels = RowLabels()
        self._has_integers = is_choice(ids)
        self._has_unseen_names = any(options.get(key) for key in (*SOURCES, "resume", "names"))
        out = options.get("out")
        self._folder = Path(out).absolute() if isinstance(out, (str, os.PathLike)) and out else None
        analyses = [analyses] if isinstance(analyses, str) else list(analyses)
        self._run = _freshet.Run(as_words({"analyses": analyses, **options}),
                                 None if comm is None else comm.py2f())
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
        start = self._from_root(self._start)  # which has the options that a resume takes over
        self._spelling = columns.Spelling(*(start.get(key) or "" for key in columns.Spelling._fields))
        is_by_calendar = isinstance(start.get("step"), str) or start.get("window") == "step"
        self._sorts = options.get("order") == "time" or (is_by_calendar and start.get("order") == "time")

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

        Names are integers or strings, and times are numbers, datetimes or dates as text. If a value is
        missing or wrong, the `UsageError` names its row, and no row goes in.
        """
        self._row_labels.note(self._push(False, source, target, weight, time), source, target, weight, time)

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

    def history(self, label: str) -> pd.DataFrame:
        """Waits as `result` does, and gives the rows of all rounds of an analysis with `history=true`.

        The columns are those of `freshet.read(folder).history(label)`.
        """
        event = json.loads(self._wait_for(label).event)
        if not event.get("history") or event.get("top") == 0:
            raise UsageError(f"'{label}' keeps no history; give that analysis history=true, and no top=0")
        if self._folder is not None:
            is_root = self._comm is None or self._comm.Get_rank() == 0
            return self._typed(self._from_root(Run(self._folder, str).history(label) if is_root else None))
        rows, rounds = (self._run.kept_rows(f"{label}.{part}", False) for part in ("history", "rounds"))
        assert rows is not None and rounds is not None
        whole = self._of_all_ranks(frame_in(rows)).sort_values("round", kind="stable", ignore_index=True)
        return self._typed(with_dates(whole, frame_in(rounds), self._spelling.time_zone))

    def to_networkx(self) -> Any:
        """The graph with all changes so far. Edges have `weight` and `time` if the graph has any."""
        import networkx
        if not self._is_open:
            raise UsageError("the graph is gone; call to_networkx() before close(), inside the `with` block")
        vertices, edges = self._once("degree", "weighted=false"), self._once("subgraph", "mode=copy")
        graph = networkx.DiGraph() if "in" in vertices else networkx.Graph()
        graph.add_nodes_from(vertices["vertex"].tolist())
        titles = edges.columns[2:].tolist()
        graph.add_edges_from((u, v, {title: value for title, value in zip(titles, values) if value == value})
                             for u, v, *values in zip(*(edges[title].tolist() for title in edges)))
        return graph

    def _once(self, kind: str, key: str) -> pd.DataFrame:
        label = f"{kind}-for-networkx"
        self.add_analysis(f"{kind}:as={label},every=1d,{key}")
        try:
            return self.result(label)
        finally:
            self.remove_analysis(label)

    def _wait_for(self, label: str) -> _freshet.Result:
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
        return result

    def _result(self, label: str, local: bool, takes: bool) -> pd.DataFrame:
        result = self._wait_for(label)
        kept = self._run.kept_rows(label, takes)
        rows = frame_in(kept or result)
        if kept is not None:
            rows.index = self._row_labels.index(label, len(rows), takes)
        return described(self._typed(rows if local else self._of_all_ranks(rows)), json.loads(result.event))

    def _of_all_ranks(self, rows: pd.DataFrame) -> pd.DataFrame:
        return rows if self._comm is None else pd.concat(self._comm.allgather(rows), ignore_index=True)

    def _typed(self, rows: pd.DataFrame) -> pd.DataFrame:
        self._has_integers = self._has_integers and (not self._has_unseen_names or are_integers(rows))
        if self._comm is not None:
            self._has_integers = all(self._comm.allgather(self._has_integers))
        return with_integers(rows) if self._has_integers else rows

    def alerts(self) -> pd.DataFrame:
        """Waits for the alerts of all changes so far, and gives those since the last call, a row each."""
        if self._is_open and not self._run.wait_for_alerts():
            self.close()
        self._tell_news()
        lines, dropped = self._from_root(self._run.take_alerts())
        if dropped > 0:
            warnings.warn(f"the oldest {dropped} alerts are lost, since they waited too long for alerts()",
                          Notice, stacklevel=2)
        return self._typed(frame_of(events_in(lines), ALERT_COLUMNS))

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
              time: columns.Times) -> Optional[NDArray[np.intp]]:
        """Returns the order in which the rows went in, unless it is theirs."""
        given = {"source": source, "target": target, "weight": weight, "time": time}
        sources, are_sources_numbers = columns.names(source, "source")
        targets, are_targets_numbers = columns.names(target, "target")
        made = (sources, targets, columns.weights(weight), columns.times(time, self._spelling))
        lengths = {title: len(column) for (title, value), column in zip(given.items(), made)
                   if column is not None and not columns.is_single(value)}
        if len(set(lengths.values())) > 1:
            raise UsageError("the columns differ in length: "
                             + ", ".join(f"{title} has {length}" for title, length in lengths.items()))
        if self._doubts_times and (doubt := columns.doubt_about(made[3])):
            self._doubts_times = False
            warnings.warn(doubt, Notice, stacklevel=3)
        order = columns.order_of(made[3]) if self._sorts else None
        pushed = made if order is None else tuple(columns.in_order(column, order) for column in made)
        if not self._run.push(removes, pushed[0], pushed[1], pushed[2], pushed[3],
                              max(lengths.values(), default=1)):
            self.close()
            raise Error("the run has ended, at its limit or its time, and takes no more changes")
        self._has_integers &= removes or (are_sources_numbers and are_targets_numbers)
        self._tell_news()
        return order

    def _from_root(self, value: T) -> T:
        values: list[T] = [value] if self._comm is None else self._comm.allgather(value)
        return values[0]

    def _tell_news(self) -> None:
        lines, dropped = self._run.take_news()
        messages = [f"{dropped} notices are left out"] if dropped > 0 else []
        for event in events_in(lines) if lines else ():
            if event["event"] == "start":
                self._start = event
            elif event["event"] == "error":
                self._failures.append(f"{event['analysis']} failed: {event['message']}")
                messages.append(self._failures[-1])
            elif event["event"] == "restart":
                messages.append(f"{event['analysis']} {event['message']}")
            elif event["event"] == "notice" and event.keys().isdisjoint(("added", "removed", "repeat")):
                messages.append(event["message"])
        for message in messages:
            warnings.warn(message, Notice, stacklevel=3)
