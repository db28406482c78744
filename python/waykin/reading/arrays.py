"""A table whose columns are in memory."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.reading.dates import may_be_dates
from waykin.reading.query_table import QueryTable
from waykin.reading.sql import database
from waykin.reading.table import Labels, Options, Times, as_floats, as_labels


class ArrayTable:
    """Arrays of any values, masked where they are empty. Their text is read as a file's is."""

    _axes: Sequence[str] = ()

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        self._columns = columns
        self.names = list(columns)
        self.instants: list[str] = []

    def load(self, *, labels: Sequence[str], numbers: Sequence[str], times: Sequence[str]) -> None:
        self._axes = numbers

    def close(self) -> None:
        """The arrays belong to the caller."""

    def labels(self, name: str) -> Labels:
        try:
            return as_labels(self._column(name))
        except TypeError as error:
            raise TypeError(f"the column {name!r} must hold text or numbers: {error}") from None

    def numbers(self, name: str, *, degrees: bool) -> NDArray[np.float64]:
        column = self._column(name)
        if column.dtype.kind in "iuf":
            return as_floats(column)
        beside = {axis: self._column(axis) for axis in self._axes if axis != name and not degrees}
        texts = {name: column} | {n: c for n, c in beside.items() if c.dtype.kind not in "iuf"}
        with _as_text(texts) as table:  # The other axes may settle the decimal mark.
            table.load(labels=[], numbers=list(texts), times=[])
            return table.numbers(name, degrees=degrees)

    def times(self, name: str, date: str | None, options: Options) -> Times:
        column = self._column(name)
        if column.dtype.kind in "iuf" and not may_be_dates(column):
            return Times(as_floats(column) if np.ma.is_masked(column) else np.asarray(column))
        if column.dtype.kind in "mM":
            return Times(np.ma.filled(column, column.dtype.type("NaT", "us")))
        columns = {name: column} if date is None else {name: column, date: self._column(date)}
        with _as_text(columns) as table:
            table.load(labels=[], numbers=[], times=list(columns))
            return table.times(name, date, options)

    def polylines(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        with _as_text({name: self._column(name)}) as table:
            table.load(labels=[name], numbers=[], times=[])
            return table.polylines(name)

    def _column(self, name: str) -> NDArray[Any]:
        return self._columns[name]


def objects(items: Sequence[Any]) -> NDArray[Any]:
    """A flat array of the items as they are, even if they are lists."""
    return np.fromiter(items, object, len(items))


@contextmanager
def _as_text(columns: Mapping[str, NDArray[Any]]) -> Iterator[QueryTable]:
    texts: dict[str, NDArray[Any]] = {}
    for column in columns.values():
        text = np.fromiter(map(str, np.ma.getdata(column)), object, len(column))
        text[np.ma.getmaskarray(column)] = ""
        texts[f"c{len(texts)}"] = text
    with database() as db:
        db.connection.register("arrays", texts)
        selected = ", ".join(f"CAST({key} AS VARCHAR) AS {key}" for key in texts)
        yield QueryTable(
            db, f"SELECT {selected} FROM arrays", list(zip(columns, texts, strict=True))
        )
