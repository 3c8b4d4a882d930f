"""Lists, arrays, and columns of pandas and Arrow, as the arrays that the engine reads."""
import datetime
import re
from collections.abc import Iterable
from typing import Any, NamedTuple, NoReturn, Optional, Union

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _freshet, arrow
from .errors import Error, UsageError

Name = Union[str, int, "np.integer[Any]"]
Number = Union[float, "np.number[Any]"]
Time = Union[Number, str, datetime.date, datetime.timedelta, np.datetime64]
Names = Union[Name, Iterable[Name]]
Weights = Union[Number, Iterable[Number], None]
Times = Union[Time, Iterable[Time], None]

EXACT_IN_FLOAT = 2**53
NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "empty")
UNITS_IN_SECOND = {"s": 1, "ms": 1e3, "us": 1e6, "ns": 1e9, "d": 1 / 86400}
DAY_IN_DIGITS = re.compile(r"(19|20)[0-9]{2}[01][0-9][0-3][0-9]")
FARTHEST_IN_PANDAS = 9e9  # seconds from 1970


class Spelling(NamedTuple):
    """The options of these names, or empty texts."""

    time_unit: str
    time_format: str
    time_zone: str


def is_single(given: object) -> bool:
    return not (pd.api.types.is_list_like(given) or arrow.is_arrow(given))


def from_arrow(given: object, title: str) -> tuple[NDArray[Any], bool]:
    """Also says whether they are times in UTC."""
    values, missing, has_zone = arrow.read_column(given, title)
    if missing is not None:
        raise UsageError(f"{title}, row {missing}: the value is missing")
    return values, has_zone


def series_of(given: Any, title: str) -> pd.Series:
    if arrow.is_arrow(given):
        given, _ = from_arrow(given, title)
    if isinstance(given, (set, frozenset, dict)) or getattr(given, "ndim", 1) > 1:
        raise UsageError(f"{title} must be one value, or one column of values in order")
    series = pd.Series([given] if is_single(given) else given, dtype=None if hasattr(given, "dtype")
                       else object)
    refuse(series, series.isna(), title, "the value is missing")
    return series.astype(series.dtype.categories.dtype) if series.dtype == "category" else series


def refuse(series: pd.Series, wrong: Any, title: str, why: str) -> None:
    """Raises for the first row that is `wrong`, if there is one."""
    rows = np.flatnonzero(wrong)
    if len(rows) > 0:
        label = series.index[rows[0]]
        place = f"row {rows[0]}" + ("" if str(label) == str(rows[0]) else f" (index {label})")
        raise UsageError(f"{title}, {place}: {why.format(series.iloc[rows[0]])}")


def refuse_type(series: pd.Series, fitting: tuple[type, ...], title: str, wanted: str) -> NoReturn:
    types = series.astype(object).map(type)
    unfit = [kind for kind in types.unique() if kind is bool or not issubclass(kind, fitting)]
    refuse(series, types.isin(unfit), title, "{!r} is not " + wanted)
    raise UsageError(f"{title} mixes values of several types")


def names(given: Any, title: str) -> tuple[Union[NDArray[np.int64], tuple[str, ...]], bool]:
    """Also says whether all came as numbers."""
    if type(given) in (str, int):
        return (str(given),), isinstance(given, int)
    series = series_of(given, title)
    kind = pd.api.types.infer_dtype(series)
    return names_of_kind(series, kind, title), kind in NUMERIC or series.empty


def names_of_kind(series: pd.Series, kind: str, title: str) -> Union[NDArray[np.int64], tuple[str, ...]]:
    if kind in ("floating", "mixed-integer-float"):  # as pandas leaves integers beside a missing value
        real = series.to_numpy()
        exact = EXACT_IN_FLOAT if real.dtype == object else 2**(np.finfo(real.dtype).nmant + 1)
        refuse(series, (real % 1 != 0) | (abs(real) >= exact), title, "{} is not exactly an integer")
        return np.asarray(real, dtype=np.int64)
    if kind == "integer" and (series.empty or -2**63 <= int(series.min()) <= int(series.max()) < 2**63):
        return np.ascontiguousarray(series.to_numpy(np.int64))
    if kind in ("string", "empty"):
        return tuple(series.tolist())
    if not all(issubclass(each, (str, int, np.integer)) and each is not bool
               for each in set(map(type, series))):
        refuse_type(series, (str, int, np.integer), title, "a string or an integer")
    return tuple(map(str, series.tolist()))


def finite(series: pd.Series, title: str) -> NDArray[np.float64]:
    numbers = np.ascontiguousarray(series.to_numpy(np.float64))
    refuse(series, ~np.isfinite(numbers), title, "{} is not a finite number")
    return numbers


def weights(given: Weights) -> Optional[NDArray[np.float64]]:
    if given is None:
        return None
    series = series_of(given, "weight")
    if pd.api.types.infer_dtype(series) not in NUMERIC:
        refuse_type(series, (int, float, np.number), "weight", "a number")
    return finite(series, "weight")


def units_by_size(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """How many of each number's units make a second, if it is a time since 1970 and after 1973."""
    return np.array([1, 1e3, 1e6, 1e9])[np.searchsorted([1e11, 1e14, 1e17], numbers, side="right")]


def in_zone(seconds: NDArray[np.float64], zone: str) -> NDArray[np.float64]:
    """From the local clock's. An hour that comes twice in autumn is the first."""
    if not zone:
        return seconds
    whole = np.floor(seconds).clip(-FARTHEST_IN_PANDAS, FARTHEST_IN_PANDAS).astype(np.int64)
    local = pd.DatetimeIndex(whole.astype("M8[s]").astype("M8[ns]"))
    meant = local.tz_localize(zone, ambiguous=np.ones(len(local), dtype=bool),
                              nonexistent=pd.Timedelta(hours=1))
    return np.asarray(seconds + (meant.asi8 - local.asi8) / 1e9)


def seconds_in(values: NDArray[Any]) -> NDArray[np.float64]:
    """Of NumPy's datetimes or timedeltas, in any unit."""
    refuse(pd.Series(np.arange(len(values))), np.isnat(values), "time", "the value is missing")
    whole = values.astype(f"{values.dtype.kind}8[s]")
    return np.asarray(whole.astype(np.int64) + (values - whole) / np.timedelta64(1, "s"), dtype=np.float64)


def seconds_of_dates(series: pd.Series, zone: str) -> NDArray[np.float64]:
    if getattr(series.dtype, "tz", None) is not None:
        return seconds_in(series.dt.tz_convert(None).to_numpy())
    if isinstance(series.dtype, np.dtype) and series.dtype != object:
        return in_zone(seconds_in(series.to_numpy()), zone)
    dates = series.tolist()
    has_zone = np.array([getattr(date, "tzinfo", None) is not None for date in dates])
    local = [date.replace(tzinfo=None) - date.utcoffset() if aware else date
             for date, aware in zip(dates, has_zone)]
    seconds = seconds_in(np.array(local, "M8[us]"))
    return np.where(has_zone, seconds, in_zone(seconds, zone))


def times(given: Any, spelling: Spelling) -> Optional[NDArray[np.float64]]:
    """In seconds. Without a unit, numbers go by their size. A date without a zone is in the run's."""
    if given is None:
        return None
    is_in_utc = False
    if arrow.is_arrow(given):
        given, is_in_utc = from_arrow(given, "time")
    if isinstance(given, (np.ndarray, np.generic)) and given.dtype.kind in "mM" and given.ndim <= 1:
        seconds = seconds_in(np.atleast_1d(given))  # pandas would force them into nanoseconds
        return seconds if is_in_utc or given.dtype.kind == "m" else in_zone(seconds, spelling.time_zone)
    series = series_of(given, "time")
    kind = pd.api.types.infer_dtype(series)
    if kind == "string" or (kind == "integer" and spelling.time_format):
        texts = list(map(str, series))
        are_days = not spelling.time_unit and all(map(DAY_IN_DIGITS.fullmatch, texts))
        try:
            return np.array(_freshet.read_times(texts, spelling.time_unit or "any",
                                                spelling.time_format or "%Y%m%d" * are_days,
                                                spelling.time_zone))
        except Error as error:
            message = re.sub(r"--time-(\w+)", r"time_\1=", str(error))
            raise UsageError(f"time, {message}") from None
    if kind in NUMERIC:
        numbers = finite(series, "time")
        if not spelling.time_unit and (numbers.size == 0 or numbers.max() < 1e11):
            return numbers
        return numbers / (UNITS_IN_SECOND.get(spelling.time_unit) or units_by_size(numbers))
    if kind in ("datetime", "datetime64", "date"):
        return seconds_of_dates(series, spelling.time_zone)
    if kind not in ("timedelta", "timedelta64"):
        refuse_type(series, (int, float, np.number, str, datetime.date), "time", "a number or a date")
    return finite(pd.to_timedelta(series) / pd.Timedelta(seconds=1), "time")


def order_of(seconds: Optional[NDArray[np.float64]]) -> Optional[NDArray[np.intp]]:
    """The rows by time, or nothing if they are in that order."""
    return None if seconds is None or (np.diff(seconds) >= 0).all() else np.argsort(seconds, kind="stable")


def in_order(column: Any, order: NDArray[np.intp]) -> Any:
    if column is None or len(column) == 1:
        return column
    return tuple(column[row] for row in order.tolist()) if isinstance(column, tuple) else column[order]


def doubt_about(seconds: Optional[NDArray[np.float64]]) -> Optional[str]:
    """A notice, if the first of these times looks like a date such as 20240301."""
    if seconds is None or len(seconds) == 0:
        return None
    first = float(seconds[0])
    is_date = 19000101 <= first < 21000101 and 1 <= first // 100 % 100 <= 12 and 1 <= first % 100 <= 31
    if not is_date:
        return None
    return (f"times count as seconds, but {first:.0f} looks like a date; "
            "pass datetimes, or say with time_unit= what the numbers count")
