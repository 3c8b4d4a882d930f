"""Gives the names of vertices back as integers, if all that came were."""
import re
from typing import Optional

import numpy as np
import pandas as pd

from .errors import UsageError

NAME_COLUMNS = ("vertex", "source", "target", "component", "community", "parent", "peer", "via")
LIST_COLUMNS = ("path", "peers")
INTEGERS = re.compile(r"(?:(?:0|-?[1-9][0-9]{0,38}),)*")


def is_choice(ids: Optional[type]) -> bool:
    """Whether `ids=` leaves the choice open."""
    if ids not in (None, str):
        raise UsageError("ids= is str, or else is left out")
    return ids is None


def names_in(rows: pd.DataFrame) -> list[str]:
    names = [name for title in rows.columns.intersection(NAME_COLUMNS)
             for name in rows[title].dropna().unique()]
    for title in rows.columns.intersection(LIST_COLUMNS):
        names += {name for some in rows[title].dropna() for name in some}
    return names


def are_integers(rows: pd.DataFrame) -> bool:
    """As Python would print them, so that 007 stays apart from 7."""
    names = names_in(rows)
    parts = (names[start:start + 1000] for start in range(0, len(names), 1000))
    return all(INTEGERS.fullmatch(text := ",".join(map(str, part)) + ",") and text.count(",") == len(part)
               for part in parts)


def as_integers(names: pd.Series) -> pd.Series:
    there = names.dropna()
    numbers = list(map(int, there))
    least, most = min(numbers, default=0), max(numbers, default=0)
    fitting = (kind for kind in ("int64", "uint64") if np.iinfo(kind).min <= least
               and most <= np.iinfo(kind).max)
    kind = next(fitting, "object")
    if len(there) == len(names):
        return pd.Series(numbers, index=names.index, dtype=kind)
    nullable = {"int64": "Int64", "uint64": "UInt64"}.get(kind, kind)
    return pd.Series(numbers, index=there.index, dtype=nullable).reindex(names.index)


def with_integers(rows: pd.DataFrame) -> pd.DataFrame:
    for title in rows.columns.intersection(NAME_COLUMNS):
        rows[title] = as_integers(rows[title])
    for title in rows.columns.intersection(LIST_COLUMNS):
        rows[title] = rows[title].map(lambda names: list(map(int, names)), na_action="ignore")
    return rows
