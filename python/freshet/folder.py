"""What a run has written to its `--out` folder."""
import json
import os
from collections import defaultdict
from pathlib import Path
from typing import Optional, Union

import pandas as pd

from .errors import Error, UsageError
from .frames import ALERT_COLUMNS, RESULT_COLUMNS, Event, described, frame_of, with_dates
from .ids import NAME_COLUMNS, are_integers, is_choice, with_integers

# Before a name that a spreadsheet would take for a formula. A negative number has none.
MARK = r"^'(?='*(?:[=+@\t\r]|-(?!(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?\Z)))"


def table_in(path: Path) -> pd.DataFrame:
    rows = pd.read_csv(path, dtype=dict.fromkeys(NAME_COLUMNS, object), keep_default_na=False,
                       na_values=dict.fromkeys(("clock", "alpha", "id", "weight", "time"), [""]),
                       float_precision="round_trip")
    for column in rows.columns.intersection(NAME_COLUMNS):
        rows[column] = rows[column].str.replace(MARK, "", regex=True)
    return rows.astype(dict.fromkeys(rows.columns.intersection(["burst", "weight", "time"]), float))


class Run:
    """A run's events and rows. Of a resumed run, what the resume has gone back on is left out."""

    results: pd.DataFrame
    """The `result` events, one in each row."""
    alerts: pd.DataFrame
    """The `alert` events, likewise."""
    notices: list[str]
    summary: Optional[Event]
    """The fields of the `summary` event, if the run has ended."""

    def __init__(self, folder: Path, ids: Optional[type] = None) -> None:
        self.folder = folder
        self._may_be_integers = is_choice(ids)
        self.summary = None
        events: dict[str, list[Event]] = defaultdict(list)
        for event in self._events():
            if event["event"] == "start":
                self.summary = None
                events["result"] = [old for old in events["result"] if old["last"] <= event["position"]]
                events["alert"] = [old for old in events["alert"] if old["position"] <= event["position"]]
            elif event["event"] == "summary":
                self.summary = {field: value for field, value in event.items() if field != "event"}
            events[event["event"]].append(event)
        self._results = events["result"]
        self.results = frame_of(self._results, RESULT_COLUMNS)
        self.alerts = self._typed(frame_of(events["alert"], ALERT_COLUMNS))
        self._zone: str = (events["start"] or [{}])[-1].get("time_zone") or ""
        self.notices = [event["message"] for event in events["notice"]]

    def rows(self, label: str, round: Optional[int] = None) -> pd.DataFrame:
        """The final rows of an analysis, or those of a kept round. `attrs` has its `result` event."""
        found = [event for event in self._results if event["analysis"] == label
                 and (event["final"] if round is None else event["round"] == round)]
        path = self.folder / (f"{label}.csv" if round is None else f"{label}.{round}.csv")
        if not found or not path.exists():
            which = "final rows" if round is None else f"kept round {round}"
            raise UsageError(f"{self.folder} has no {which} of '{label}'; its analyses are "
                             + (", ".join(self.results["analysis"].unique()) or "none"))
        return described(self._typed(table_in(path)), found[-1])

    def history(self, label: str) -> pd.DataFrame:
        """The rows of every round of an analysis with `history=true`. `date` is `clock`, in UTC.

        Under steps of the calendar, `step` is each one's first day. `attrs["steps"]` has empty ones too.
        """
        path = self.folder / f"{label}.history.csv"
        if not path.exists():
            raise UsageError(f"{self.folder} has no history of '{label}'; give that analysis history=true")
        rounds = self.results[self.results["analysis"] == label]
        return with_dates(self._typed(table_in(path)), rounds, self._zone)

    def _typed(self, rows: pd.DataFrame) -> pd.DataFrame:
        return with_integers(rows) if self._may_be_integers and are_integers(rows) else rows

    def _events(self) -> list[Event]:
        path = self.folder / "events.jsonl"
        if not path.exists():
            raise UsageError(f"{self.folder} has no events.jsonl; give the folder of a run's --out")
        events = []
        with path.open("rb") as lines:
            for number, line in enumerate(lines, 1):
                try:
                    events.append(json.loads(line))
                except ValueError as error:
                    if line.endswith(b"\n"):  # or else it is still being written
                        raise Error(f"{path}, line {number}: this is not an event") from error
        return events


def read(folder: Union[str, os.PathLike[str]], *, ids: Optional[type] = None) -> Run:
    """Opens the folder of a run's `--out` or `out=`. The run may still be going on.

    Where all names of a table are integers, they come as integers, unless `ids=str`.
    """
    return Run(Path(folder), ids)
