"""Reads a column through Arrow's C data interface, so that no Arrow library is needed."""
import ctypes
from collections.abc import Callable, Iterator
from ctypes import POINTER, c_char_p, c_int, c_int64, c_void_p
from typing import Any, Optional

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from .errors import UsageError

Values = NDArray[Any]

NUMBERS = dict(zip("cCsSiIlLefg", ("i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8")))
TIME_UNITS = {"s": "s", "m": "ms", "u": "us", "n": "ns"}
LONGEST_INLINE = 12  # bytes of a text that lie in its view


class Schema(ctypes.Structure):
    _fields_ = [("format", c_char_p), ("name", c_char_p), ("metadata", c_void_p), ("flags", c_int64),
                ("n_children", c_int64), ("children", c_void_p), ("dictionary", c_void_p),
                ("release", ctypes.PYFUNCTYPE(None, c_void_p)), ("private_data", c_void_p)]


class Array(ctypes.Structure):
    _fields_ = [("length", c_int64), ("null_count", c_int64), ("offset", c_int64), ("n_buffers", c_int64),
                ("n_children", c_int64), ("buffers", POINTER(c_void_p)), ("children", c_void_p),
                ("dictionary", c_void_p), ("release", ctypes.PYFUNCTYPE(None, c_void_p)),
                ("private_data", c_void_p)]


class Stream(ctypes.Structure):
    _fields_ = [("get_schema", ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)),
                ("get_next", ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)),
                ("get_last_error", ctypes.CFUNCTYPE(c_char_p, c_void_p)), ("release", c_void_p),
                ("private_data", c_void_p)]


address_in: Callable[[object, bytes], int] = ctypes.PYFUNCTYPE(c_void_p, ctypes.py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi))


def is_arrow(given: object) -> bool:
    return not isinstance(given, (pd.Series, pd.Index, pd.DataFrame)) and (
        hasattr(given, "__arrow_c_array__") or hasattr(given, "__arrow_c_stream__"))


def buffer(array: Array, number: int, kind: str, start: int, count: int) -> Values:
    """A copy of `count` items."""
    size = np.dtype(kind).itemsize
    if count == 0:
        return np.empty(0, kind)
    memory = (ctypes.c_char * (count * size)).from_address(array.buffers[number] + start * size)
    return np.frombuffer(memoryview(memory), kind).copy()


def texts_by_offsets(array: Array, kind: str) -> list[bytes]:
    ends = buffer(array, 1, kind, array.offset, array.length + 1 if array.length > 0 else 0)
    if len(ends) == 0:
        return []
    data = buffer(array, 2, "u1", int(ends[0]), int(ends[-1] - ends[0])).tobytes()
    places = (ends - ends[0]).tolist()
    return [data[start:end] for start, end in zip(places, places[1:])]


def texts_by_views(array: Array, is_there: Values) -> list[bytes]:
    views = buffer(array, 1, "i4", 4 * array.offset, 4 * array.length).reshape(-1, 4)
    views[~is_there] = 0
    inline = views.tobytes()
    return [inline[16 * row + 4:16 * row + 4 + size] if size <= LONGEST_INLINE
            else ctypes.string_at(array.buffers[2 + number] + start, size)
            for row, (size, _, number, start) in enumerate(views.tolist())]


def values_in(schema: Schema, array: Array, title: str) -> tuple[Values, Values]:
    """The values, and whether each is there."""
    form, span = schema.format.decode(), (array.offset, array.length)
    is_there = np.full(array.length, form != "n")
    if array.null_count != 0 and array.n_buffers > 0 and array.buffers[0]:
        bits = np.unpackbits(buffer(array, 0, "u1", 0, (sum(span) + 7) // 8), bitorder="little")
        is_there = bits[array.offset:sum(span)].astype(bool)
    if schema.dictionary:
        words, has_word = values_in(Schema.from_address(schema.dictionary),
                                    Array.from_address(array.dictionary), title)
        if len(words) == 0:
            return np.empty(array.length, words.dtype), is_there
        codes = np.where(is_there, buffer(array, 1, NUMBERS[form], *span), 0)
        return words[codes], is_there & has_word[codes]
    if form in ("u", "U", "vu"):
        texts = texts_by_views(array, is_there) if form == "vu" else texts_by_offsets(
            array, "i4" if form == "u" else "i8")
        return np.array([text.decode(errors="surrogateescape") for text in texts], object), is_there
    if form == "n":
        return np.zeros(array.length), is_there
    if form == "tdD":
        return buffer(array, 1, "i4", *span).astype("M8[D]"), is_there
    if form.startswith("d:") and form.split(",")[2:] in ([], ["128"]):
        low, high = buffer(array, 1, "i8", 2 * array.offset, 2 * array.length).reshape(-1, 2).T
        return ((high + (low < 0)) * 2.0**64 + low) / 10.0**int(form.split(",")[1]), is_there
    kinds = {**NUMBERS, "tdm": "M8[ms]",
             **{f"ts{short}:": f"M8[{unit}]" for short, unit in TIME_UNITS.items()},
             **{f"tD{short}": f"m8[{unit}]" for short, unit in TIME_UNITS.items()}}
    if form[:4] not in kinds:
        raise UsageError(f"{title} must be a column of numbers, texts or times, not Arrow's type '{form}'")
    return buffer(array, 1, kinds[form[:4]], *span), is_there


def chunks_in(given: Any, title: str) -> Iterator[tuple[Schema, Array]]:
    """Each lasts until the next is asked for. A capsule releases what it holds."""
    if hasattr(given, "__arrow_c_array__"):
        capsules = given.__arrow_c_array__()
        yield (Schema.from_address(address_in(capsules[0], b"arrow_schema")),
               Array.from_address(address_in(capsules[1], b"arrow_array")))
        return
    capsule = given.__arrow_c_stream__()
    address = address_in(capsule, b"arrow_array_stream")
    stream, schema, array = Stream.from_address(address), Schema(), Array()

    def fetch(call: Callable[[int, int], int], into: ctypes.Structure) -> bool:
        if into.release:
            into.release(ctypes.addressof(into))
        if call(address, ctypes.addressof(into)) != 0:
            raise UsageError(f"{title} cannot be read: {(stream.get_last_error(address) or b'').decode()}")
        return bool(into.release)

    try:
        fetch(stream.get_schema, schema)
        while fetch(stream.get_next, array):
            yield schema, array
    finally:
        for held in (array, schema):
            if held.release:
                held.release(ctypes.addressof(held))


def read_column(given: object, title: str) -> tuple[Values, Optional[int], bool]:
    """Its values, the first row that has none, and whether they are times with a zone, and so in UTC."""
    parts, has_zone = [], False
    for schema, array in chunks_in(given, title):
        parts.append(values_in(schema, array, title))
        has_zone = schema.format.startswith(b"ts") and len(schema.format) > len("tss:")
    if not parts:
        return np.empty(0, object), None, False
    values, is_there = (np.concatenate(each) for each in zip(*parts))
    return values, None if is_there.all() else int(np.argmin(is_there)), has_zone
