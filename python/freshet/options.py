"""Keywords, as the options of `freshet run`."""
import datetime
import os
from collections.abc import Iterable, Mapping
from typing import Union

import numpy as np

from ._freshet import opposites, options_for_lines
from .errors import UsageError

Value = Union[str, bool, int, float, os.PathLike[str], datetime.timedelta, np.timedelta64, datetime.date,
              None]
Option = Union[Value, Iterable[Value]]

OPTION_OF = {"analyses": "analyze", "streams": "stream", "http_hosts": "http_host"}
SOURCES = ("graph", "stream", "streams")
ALSO_FOR_OTHERS = {"time_unit", "time_format", "time_zone",
                   "encoding"}  # what is inserted, and lists of names
FOR_SOURCES = ["max_time_jump", *sorted(set(options_for_lines) - ALSO_FOR_OTHERS)]


def check_sources(options: Mapping[str, Option]) -> None:
    sources = [options[keyword] for keyword in SOURCES if options.get(keyword) is not None]
    if any(hasattr(source, "ndim") for source in sources):
        raise UsageError("graph= and stream= name files; give columns to insert()")
    for keyword in FOR_SOURCES:
        if options.get(keyword) is not None and not sources:
            raise UsageError(f"{keyword}= is for the lines of graph= and stream=, not for what is inserted")


def spelled(value: Value) -> str:
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    if isinstance(value, np.timedelta64):
        return str(value / np.timedelta64(1, "s"))
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def as_words(options: Mapping[str, Option]) -> list[bytes]:
    words = []
    for keyword, given in options.items():
        option = "--" + OPTION_OF.get(keyword, keyword).replace("_", "-")
        for value in given if isinstance(given, Iterable) and not isinstance(given, str) else [given]:
            if value is True:
                words.append(option)
            elif value is False and keyword in opposites:
                words.append("--" + opposites[keyword])
            elif value is not False and value is not None:
                words += [f"{option}={spelled(value)}"] if value != "" else [option, ""]
    return [os.fsencode(word) for word in words]
