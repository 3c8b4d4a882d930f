"""The index of the rows that went in, so that those of `features` line up with them."""
import re
from typing import Optional

import numpy as np
import pandas as pd
from numpy.typing import NDArray

MOST_CALLS = 10_000


class RowLabels:
    def __init__(self) -> None:
        self._indexes: dict[str, Optional[list[pd.Index]]] = {}  # None once some rows have had none

    def follow(self, spec: str) -> None:
        if spec.partition(":")[0] == "features":
            label = re.search(r'[:,]as="?([\w-]+)', spec)
            self._indexes[label[1] if label else "features"] = []

    def forget(self, label: str) -> None:
        self._indexes.pop(label, None)

    def note(self, order: Optional[NDArray[np.intp]], *given: object) -> None:
        """The columns of one insertion, and the order in which its rows went in if that was not theirs."""
        index = next((column.index for column in given if isinstance(column, pd.Series)), None)
        if order is not None:
            index = pd.Index(order) if index is None else index[order]
        for label, earlier in self._indexes.items():
            if index is None or earlier is None or len(earlier) == MOST_CALLS:
                self._indexes[label] = None
            else:
                earlier.append(index)

    def index(self, label: str, rows: int, takes: bool) -> pd.Index:
        """Theirs, unless other rows came too, or several calls have shared a label."""
        parts = self._indexes.get(label)
        if takes and label in self._indexes:
            self._indexes[label] = []
        if not parts or sum(map(len, parts)) != rows:
            return pd.RangeIndex(rows)
        joined = parts[0].append(parts[1:])
        return joined if len(parts) == 1 or joined.is_unique else pd.RangeIndex(rows)
