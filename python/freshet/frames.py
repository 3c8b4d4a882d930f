"""Events and rows, as DataFrames."""
import json
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

Event = dict[str, Any]

ALERT_COLUMNS = ["analysis", "vertex", "position", "clock", "initial", "reaches", "via", "path", "times",
                 "id", "date"]
RESULT_COLUMNS = ["analysis", "kind", "mode", "round", "first", "last", "clock", "final"]


def events_in(lines: str) -> list[Event]:
    events: list[Event] = json.loads("[" + lines.rstrip("\n").replace("\n", ",") + "]")
    return events


def frame_of(events: Iterable[Event], first_columns: list[str]) -> pd.DataFrame:
    """It has those columns even without a row."""
    frame = pd.DataFrame(list(events)).drop(columns=["event", "leaders"], errors="ignore")
    frame = frame.reindex(columns=first_columns + [name for name in frame if name not in first_columns])
    return frame.astype({"clock": float, "analysis": object})


def with_dates(history: pd.DataFrame, rounds: pd.DataFrame, zone: str) -> pd.DataFrame:
    """Adds `date`. Under steps of the calendar it adds `step`, and keeps only the last round of each."""
    history = history.assign(date=pd.to_datetime(history["clock"], unit="s", errors="coerce"))
    if "step_start" not in rounds or rounds["step_start"].isna().all():
        return history
    rounds = rounds.dropna(subset="step_start").drop_duplicates("step_start", keep="last")
    starts = pd.to_datetime(rounds["step_start"], unit="s", utc=True, errors="coerce")
    steps = starts.dt.tz_convert(zone or "UTC").dt.tz_localize(None).dt.normalize()
    history = history.merge(rounds[["round", "first"]].assign(step=steps), on=["round", "first"])
    history.attrs["steps"] = steps.tolist()
    return history


def described(rows: pd.DataFrame, result: Mapping[str, Any]) -> pd.DataFrame:
    rows.attrs = {field: value for field, value in result.items() if field not in ("event", "leaders")}
    return rows
