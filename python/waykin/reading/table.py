"""What every source of rows offers, and the columns that it hands over."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import tzinfo
from typing import Any, Literal, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from waykin.collection.clock import as_times

FILE = "<file>"
"""The column in which a table of files says where each row came from."""

Columns = str | Sequence[str] | Literal[False] | None
"""One column, several that are read together, False for none, or None for the usual one."""


@dataclass(frozen=True)
class Options:
    """What the caller said about a table."""

    id: Columns = None
    time: Columns = None
    lon: str | None = None
    lat: str | None = None
    x: str | None = None
    y: str | None = None
    place: str | Literal[False] | None = None
    person: str | Literal[False] | None = None
    tz: str | tzinfo | None = None
    time_unit: str | None = None
    day_first: bool | None = None

    def __post_init__(self) -> None:
        if self.day_first not in (None, True, False):
            raise TypeError(f"day_first= is True, False or None, not {self.day_first!r}")
        # Let a wrong zone or unit fail now, and not after a long read.
        as_times(np.empty(0), tz=self.tz, time_unit=self.time_unit)


class Labels(NamedTuple):
    """A column as indices into its distinct values, with -1 for an empty cell."""

    codes: NDArray[np.int32]
    values: NDArray[Any]

    def take(self, rows: NDArray[Any]) -> "Labels":
        return Labels(self.codes[rows], self.values)


class Times(NamedTuple):
    """Instants or numbers, with NaT or NaN for an empty cell."""

    values: NDArray[Any]
    in_utc: NDArray[np.bool_] | bool = False
    """Which of the instants came with a zone."""
    zone: str | None = None
    """That zone, if it has a name. A bare offset has none, as it does not know the seasons."""


class Table(Protocol):
    """Named columns of equal length."""

    names: list[str]
    instants: list[str]
    """The columns known to hold instants, whatever their names."""

    def load(self, *, labels: Sequence[str], numbers: Sequence[str], times: Sequence[str]) -> None:
        """Hear which columns will be asked for, so that a file is read only once."""

    def close(self) -> None:
        """Free whatever `load` holds, before sorting needs the room."""

    def labels(self, name: str) -> Labels: ...

    def numbers(self, name: str, *, degrees: bool) -> NDArray[np.float64]: ...

    def times(self, name: str, date: str | None, options: Options) -> Times:
        """The times in `name`; those that are only a time of day take their day from `date`."""

    def polylines(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        """The vertices in a column of lists of pairs, and how many each row has."""


def as_labels(column: NDArray[Any]) -> Labels:
    """Number the distinct values of an array, in which masked cells, None and NaN are empty."""
    cells = np.ma.getdata(column)
    known = ~np.ma.getmaskarray(column)
    codes = np.full(len(cells), -1, np.int32)
    if cells.dtype.kind in "OUT":
        items = cells[known].tolist()
        index = dict.fromkeys(items, -1)
        distinct = [item for item in index if item is not None and item == item and item != ""]
        index.update(zip(distinct, range(len(distinct)), strict=True))
        codes[known] = np.fromiter(map(index.__getitem__, items), np.int32, len(items))
        return Labels(codes, np.fromiter(distinct, object, len(distinct)))
    known &= cells == cells
    values, codes[known] = np.unique(cells[known], return_inverse=True)
    return Labels(codes, values)


def relabel(codes: NDArray[np.int32], values: NDArray[Any]) -> Labels:
    """Labels from indices into values, some of which may be equal or empty."""
    merged = as_labels(values)
    return Labels(np.append(merged.codes, np.int32(-1))[codes], merged.values)


def as_floats(column: NDArray[Any]) -> NDArray[np.float64]:
    """Numbers as floats, with NaN for masked cells."""
    floats: NDArray[np.float64] = np.ma.filled(column.astype(np.float64, copy=False), np.nan)
    return floats
