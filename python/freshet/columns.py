"""Lists, arrays and pandas columns, as the arrays that the engine reads."""
import datetime
from collections.abc import Iterable
from typing import Any, NoReturn, Optional, Union

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import UsageError

Name = Union[str, int, "np.integer[Any]"]
Number = Union[float, "np.number[Any]"]
Time = Union[Number, datetime.date, datetime.timedelta, np.datetime64]
Names = Union[Name, Iterable[Name]]
Weights = Union[Number, Iterable[Number], None]
Times = Union[Time, Iterable[Time], None]

EXACT_IN_FLOAT = 2**53
NUMERIC = ("integer", "floating", "mixed-integer-float", "decimal", "empty")


def is_single(given: object) -> bool:
    return not pd.api.types.is_list_like(given)


def series_of(given: Any, title: str) -> pd.Series:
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


def names(given: Any, title: str) -> Union[NDArray[np.int64], tuple[str, ...]]:
    if type(given) in (str, int):
        return (str(given),)
    series = series_of(given, title)
    kind = pd.api.types.infer_dtype(series)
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


def in_zone(series: pd.Series, zone: Optional[str]) -> pd.Series:
    """An hour that comes twice in autumn is the first."""
    if zone is None or series.empty or getattr(series.iloc[0], "tzinfo", None) is not None:
        return pd.to_datetime(series, utc=True)
    return pd.to_datetime(series).dt.tz_localize(zone, ambiguous=np.ones(len(series), dtype=bool),
                                                 nonexistent=pd.Timedelta(hours=1))


def times(given: Times, units_in_second: Optional[float],
          zone: Optional[str]) -> Optional[NDArray[np.float64]]:
    """In seconds. Without a unit, numbers go by their size. A date without a zone is in `zone`, or in UTC."""
    if given is None:
        return None
    series = series_of(given, "time")
    kind = pd.api.types.infer_dtype(series)
    if kind in NUMERIC:
        numbers = finite(series, "time")
        if units_in_second is None and (numbers.size == 0 or numbers.max() < 1e11):
            return numbers
        return numbers / (units_by_size(numbers) if units_in_second is None else units_in_second)
    if kind in ("datetime", "datetime64", "date"):
        series = in_zone(series, zone) - pd.Timestamp(0, tz="UTC")
    elif kind not in ("timedelta", "timedelta64"):
        refuse_type(series, (int, float, np.number, datetime.date), "time",
                    "a number or a datetime; pandas.to_datetime reads dates")
    return finite(pd.to_timedelta(series) / pd.Timedelta(seconds=1), "time")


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
