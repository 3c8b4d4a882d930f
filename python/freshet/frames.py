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


def described(rows: pd.DataFrame, result: Mapping[str, Any]) -> pd.DataFrame:
    rows.attrs = {field: value for field, value in result.items() if field not in ("event", "leaders")}
    return rows
