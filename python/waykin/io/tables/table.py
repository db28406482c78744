"""What every source of rows offers, and the columns that it hands over."""

from collections.abc import Container, Sequence
from contextlib import AbstractContextManager
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from waykin.io.options import Options

FILE = "<file>"
"""The column in which a table of files says where each row came from."""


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


class Wanted(NamedTuple):
    """The columns that will be asked for, by the method that will be called."""

    labels: Sequence[str] = ()
    numbers: Sequence[str] = ()
    times: Sequence[str] = ()
    polylines: Sequence[str] = ()
    degrees: bool = False
    """Whether the numbers are longitude and latitude, which have no thousands."""
    optional: Container[str | None] = ()
    """The labels that some of several files may lack."""

    def names(self) -> list[str]:
        """Each column, once for each use."""
        return [*self.labels, *self.numbers, *self.times, *self.polylines]


class Table(Protocol):
    """Named columns of equal length."""

    names: list[str]
    instants: list[str]
    """The columns known to hold instants, whatever their names."""

    def load(self, wanted: Wanted) -> AbstractContextManager[None]:
        """Read the columns in one pass, and free them after the block to make room for sorting."""

    def labels(self, name: str) -> Labels: ...

    def numbers(self, name: str) -> NDArray[np.float64]: ...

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
