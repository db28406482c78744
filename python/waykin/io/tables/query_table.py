"""A table whose rows come from a DuckDB query."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import Database, identifier
from waykin.io.options import Options
from waykin.io.tables.dates import may_be_dates, parse_times, quick_times, with_date
from waykin.io.tables.numbers import (
    decimal_mark,
    has_value,
    parse_numbers,
    quick_degrees,
    quick_numbers,
)
from waykin.io.tables.table import Labels, Times, Wanted, as_floats, as_labels, relabel

_NUMERIC = re.compile(r"U?(TINY|SMALL|BIG)?INT(EGER)?|FLOAT|DOUBLE")
_INSTANT = re.compile(r"DATE|TIMESTAMP\w*( WITH TIME ZONE)?")
_OTHER_SPELLING = "another spelling in column "
_ROUNDED = r"\d[.,]\d+E\+\d\d"


class QueryTable:
    """Loads the columns in one pass, converting text on the way if it is plainly written.

    A column with any other spelling is loaded as text, and judged as a whole.
    """

    def __init__(
        self,
        db: Database,
        query: str,
        columns: Sequence[tuple[str, str]] | None = None,
        *,
        typed_by_hand: bool = False,
    ) -> None:
        """`columns` pairs the name that users know with the query's own, if they differ.

        With `typed_by_hand`, empty rows and the spaces around labels mean nothing.
        """
        self._db, self._query, self._typed_by_hand = db, query, typed_by_hand
        self._source_types = self._describe(query)
        columns = columns or [(name, name) for name in self._source_types]
        self.names = [name for name, _ in columns]
        self._keys = dict(columns)
        self.instants = [
            name for name, key in columns if _INSTANT.fullmatch(self._source_types[key])
        ]
        self._types: Mapping[str, str] = {}
        self._uses: Counter[str] = Counter()
        self._marks: Mapping[str, str | None] = {}
        self._degrees = False

    @contextmanager
    def load(self, wanted: Wanted) -> Iterator[None]:
        unusual = self._fill(wanted)
        self._types = self._describe("FROM loaded")
        self._marks = self._decimal_marks(wanted, unusual)
        self._degrees, self._uses = wanted.degrees, Counter(wanted.names())
        yield
        self._db.connection.close()

    def labels(self, name: str) -> Labels:
        column, kind = self._loaded(name)
        if _NUMERIC.fullmatch(kind):
            return as_labels(self._fetch(column))
        text = f"CAST({column} AS VARCHAR)"
        self._db.run(
            f"CREATE OR REPLACE TABLE labels AS SELECT DISTINCT {text} AS text FROM loaded"
        )
        rounded = self._typed_by_hand and self._db.row(
            f"FROM labels WHERE regexp_full_match(text, '{_ROUNDED}')"
        )
        if rounded:
            raise ValueError(
                f"the column {name!r} holds {rounded[0]!r}, a long number that a spreadsheet has "
                "rounded, so that different ones may have merged: export it again as text"
            )
        rows, found = self._db.arrays(
            f"SELECT l.row::UINTEGER, labels.rowid::INTEGER "
            f"FROM ({_cells(column)}) AS l JOIN labels USING (text)"
        )
        codes = np.full(self._db.row("SELECT count(*) FROM loaded"), -1, np.int32)
        codes[rows] = found
        self._release(name)
        (values,) = self._db.arrays(
            f"SELECT {'trim(text)' if self._typed_by_hand else 'text'} FROM labels"
        )
        return relabel(codes, values)

    def numbers(self, name: str) -> NDArray[np.float64]:
        column, kind = self._loaded(name)
        if _NUMERIC.fullmatch(kind) or kind.startswith("DECIMAL"):
            numbers = as_floats(self._fetch(column))
        else:
            cells, mark = _cells(column), self._marks[name]
            numbers = parse_numbers(self._db, cells, name, degrees=self._degrees, mark=mark)
        self._release(name)
        return numbers

    def times(self, name: str, date: str | None, options: Options) -> Times:
        column, kind = self._loaded(name)
        if _INSTANT.fullmatch(kind):
            instants = np.ma.filled(self._fetch(column), np.datetime64("NaT", "us"))
            return Times(instants, "TZ" in kind or kind.endswith("ZONE"))
        if kind == "INTERVAL":
            return Times(as_floats(self._fetch(f"epoch({column})")))
        if _NUMERIC.fullmatch(kind) and not may_be_dates(numbers := self._fetch(column)):
            return Times(as_floats(numbers) if np.ma.is_masked(numbers) else np.asarray(numbers))
        if date is not None:
            column = with_date(f"{column}::VARCHAR", f"{self._loaded(date)[0]}::VARCHAR")
        return parse_times(self._db, _cells(column), name, options, self._marks[name])

    def polylines(self, name: str) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
        column, _ = self._loaded(name)
        self._db.run(
            f"CREATE TABLE lines AS SELECT TRY_CAST({column} AS DOUBLE[2][]) AS line, "
            f"line IS NULL AND regexp_matches({column}::VARCHAR, '[0-9]') AS unread FROM loaded"
        )
        if unread := self._db.row("SELECT rowid + 1 FROM lines WHERE unread"):
            raise ValueError(
                f"row {unread[0]} of the column {name!r} is not a list of [longitude, latitude] "
                "pairs: correct or empty that cell"
            )
        (counts,) = self._db.arrays("SELECT coalesce(len(line), 0) FROM lines")
        axes = self._db.arrays("SELECT v[1], v[2] FROM (SELECT unnest(line) AS v FROM lines)")
        return np.column_stack([as_floats(axis) for axis in axes]), counts

    def _fill(self, wanted: Wanted) -> set[str]:
        """Make the table `loaded`, trying each column's quick spellings in turn.

        Returns the axes that are not plain numbers.
        """
        import duckdb

        names = list(dict.fromkeys(wanted.names()))
        cells = {name: self._cell(name) for name in names}
        quick = {name: self._quick_spellings(name, wanted) for name in names}
        where = f"WHERE {_any_filled(list(cells.values()))}" if self._typed_by_hand else ""
        unusual: set[str] = set()
        while True:
            selected = ", ".join(
                f"{_or_stop(quick[name], cells[name], k)} AS {identifier(self._keys[name])}"
                for k, name in enumerate(names)
            )
            try:
                self._db.run(
                    f"CREATE OR REPLACE TABLE loaded AS SELECT {selected} "
                    f"FROM ({self._query}) {where}"
                )
                return unusual
            except duckdb.InvalidInputException as error:
                stopped = re.fullmatch(rf"[\w ]+: {_OTHER_SPELLING}(\d+)", str(error))
                if not stopped:
                    raise
                name = names[int(stopped[1])]
            quick[name].pop(0)
            if name in wanted.numbers:
                # Beside 2,5 a plain-looking 1.234 is over a thousand, unless it is degrees.
                unusual.add(name)
                quick.update((axis, []) for axis in wanted.numbers if not wanted.degrees)
                quick.update(
                    (time, quick_times(cells[time], decimals=False))
                    for time in wanted.times
                    if quick[time]
                )

    def _quick_spellings(self, name: str, wanted: Wanted) -> list[str]:
        if self._source_types[self._keys[name]] != "VARCHAR" or wanted.names().count(name) > 1:
            return []
        if name in wanted.numbers:
            return (quick_degrees if wanted.degrees else quick_numbers)(self._cell(name))
        return quick_times(self._cell(name)) if list(wanted.times) == [name] else []

    def _decimal_marks(self, wanted: Wanted, unusual: set[str]) -> dict[str, str | None]:
        """That of each axis and time: its own, or else the one that the axes agree on."""
        own = {name: self._own_mark(name, wanted.degrees, unusual) for name in wanted.numbers}
        settled = set(filter(None, own.values()))
        shared = settled.pop() if len(settled) == 1 else None
        return {name: own.get(name) or shared for name in wanted.names()}

    def _own_mark(self, axis: str, degrees: bool, unusual: set[str]) -> str | None:
        column, kind = self._loaded(axis)
        if kind == "VARCHAR":
            return None if degrees else decimal_mark(self._db, _cells(column))
        if axis in unusual:  # Only degrees have a second quick spelling, with a decimal comma.
            return ","
        if not (degrees and unusual):
            return None
        return "." if self._db.row(f"FROM loaded WHERE {column} != floor({column})") else None

    def _cell(self, name: str) -> str:
        return identifier(self._keys[name])

    def _loaded(self, name: str) -> tuple[str, str]:
        return self._cell(name), self._types[self._keys[name]]

    def _release(self, name: str) -> None:
        """Drop a column after its last use, so that few are ever held twice."""
        self._uses[name] -= 1
        if not self._uses[name] and self._uses.total():
            self._db.run(f"ALTER TABLE loaded DROP COLUMN {self._cell(name)}")

    def _fetch(self, expression: str) -> NDArray[Any]:
        return self._db.arrays(f"SELECT {expression} FROM loaded")[0]

    def _describe(self, query: str) -> dict[str, str]:
        return {name: kind for name, kind, *_ in self._db.rows(f"DESCRIBE {query}")}


def _or_stop(spellings: Sequence[str], cell: str, number: int) -> str:
    """SQL for the first spelling, which stops the query at a cell that has another."""
    if not spellings:
        return cell
    stop = f"CASE WHEN {has_value(cell)} THEN error('{_OTHER_SPELLING}{number}') END"
    return f"coalesce({spellings[0]}, {stop})"


def _any_filled(cells: Sequence[str]) -> str:
    """SQL for whether a row has anything in it, which its first cell nearly always settles."""
    filled = " OR ".join(f"trim({cell}) != ''" for cell in cells)
    return f"CASE WHEN {cells[0]} > '!' THEN true ELSE {filled} END"


def _cells(expression: str) -> str:
    """A query for the text of each row, as `parse_numbers` and `parse_times` take it."""
    return f"SELECT rowid AS row, CAST({expression} AS VARCHAR) AS text FROM loaded"
