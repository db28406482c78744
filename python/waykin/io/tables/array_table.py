"""A table whose columns are in memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import Database, database
from waykin.io.options import Options
from waykin.io.tables.dates import may_be_dates
from waykin.io.tables.query_table import QueryTable
from waykin.io.tables.table import Labels, Times, Wanted, as_floats, as_labels


class ArrayTable:
    """Arrays of any values, masked where they are empty. Their text is read as a file's is."""

    _spelled: QueryTable

    def __init__(self, columns: Mapping[str, NDArray[Any]]) -> None:
        self._columns = columns
        self.names = list(columns)
        self.instants: list[str] = []

    @contextmanager
    def load(self, wanted: Wanted) -> Iterator[None]:
        has_text_times = wanted.times and _is_spelled_time(self._columns[wanted.times[0]])
        spelled = wanted._replace(
            labels=(),
            numbers=[name for name in wanted.numbers if not _is_numeric(self._columns[name])],
            times=wanted.times if has_text_times else (),
        )
        if not spelled.names():
            yield
            return
        texts = {
            name: _texts(self._columns[name], _line_text if name in spelled.polylines else str)
            for name in spelled.names()
        }
        with database() as db:
            self._spelled = _query_table(db, texts)
            with self._spelled.load(spelled):
                yield

    def labels(self, name: str) -> Labels:
        return column_labels(self._columns[name], name)

    def numbers(self, name: str) -> NDArray[np.float64]:
        column = self._columns[name]
        return as_floats(column) if _is_numeric(column) else self._spelled.numbers(name)

    def times(self, name: str, date: str | None, options: Options) -> Times:
        column = self._columns[name]
        if _is_spelled_time(column):
            return self._spelled.times(name, date, options)
        if _is_numeric(column):
            return Times(as_floats(column) if np.ma.is_masked(column) else np.asarray(column))
        return Times(np.ma.filled(column, column.dtype.type("NaT", "us")))

    def polylines(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        return self._spelled.polylines(name)


def column_labels(column: NDArray[Any], name: str) -> Labels:
    """`as_labels`, with an error that names the column."""
    try:
        return as_labels(column)
    except TypeError as error:
        raise TypeError(f"the column {name!r} must hold text or numbers: {error}") from None


def objects(items: Sequence[Any]) -> NDArray[Any]:
    """A flat array of the items as they are, even if they are lists."""
    return np.fromiter(items, object, len(items))


def _is_numeric(column: NDArray[Any]) -> bool:
    return column.dtype.kind in "iuf"


def _is_spelled_time(column: NDArray[Any]) -> bool:
    return may_be_dates(column) if _is_numeric(column) else column.dtype.kind not in "mM"


def _texts(column: NDArray[Any], spell: Callable[[Any], str]) -> NDArray[Any]:
    texts = np.fromiter(map(spell, np.ma.getdata(column)), object, len(column))
    texts[np.ma.getmaskarray(column)] = ""
    return texts


def _line_text(line: Any) -> str:
    """NumPy's own text for an array is rounded and shortened."""
    if isinstance(line, list | tuple | np.ndarray):
        return str([np.asarray(vertex).tolist() for vertex in line])
    return str(line)


def _query_table(db: Database, texts: Mapping[str, NDArray[Any]]) -> QueryTable:
    keys = {name: f"c{k}" for k, name in enumerate(texts)}
    db.connection.register("arrays", {keys[name]: column for name, column in texts.items()})
    selected = ", ".join(f"CAST({key} AS VARCHAR) AS {key}" for key in keys.values())
    return QueryTable(db, f"SELECT {selected} FROM arrays", list(keys.items()))
