"""Columns from the records of structured files, which need not share their fields."""

from collections.abc import Collection, Mapping, Sequence
from itertools import chain
from typing import Any

from waykin._memory import check_room

Record = dict[str, Any]

MOST_FIELDS = 2_000


def to_columns(records: Sequence[Mapping[str, Any]]) -> dict[str, list[Any]]:
    """A list for each field, with None where a record lacks it."""
    rows = Records()
    rows.extend(records)
    return rows.columns()


class Records:
    """Gathers records a batch at a time, so that those of only one file need be held."""

    def __init__(self) -> None:
        self.count = 0
        self._columns: dict[str, list[Any]] = {}

    def extend(self, records: Sequence[Mapping[str, Any]]) -> None:
        names = dict.fromkeys(chain.from_iterable(records))
        self._make_room(names, len(records))
        self.extend_columns({n: [record.get(n) for record in records] for n in names}, len(records))

    def extend_columns(self, columns: Mapping[str, list[Any]], count: int) -> None:
        self._make_room(columns, count)
        for name, cells in columns.items():
            self._padded(name).extend(cells)
        self.count += count

    def _make_room(self, names: Collection[str], count: int) -> None:
        self._columns |= {name: [] for name in names if name not in self._columns}
        if len(self._columns) > MOST_FIELDS:
            raise ValueError(
                f"the records have more than {MOST_FIELDS:,} different fields, such as "
                f"{next(reversed(self._columns))[:60]!r}: save only those that you need"
            )
        check_room(16 * len(names) * count, "the table", "read fewer rows at a time")

    def columns(self) -> dict[str, list[Any]]:
        return {name: self._padded(name) for name in self._columns}

    def _padded(self, name: str) -> list[Any]:
        column = self._columns[name]
        column += [None] * (self.count - len(column))
        return column


def repeated(cells: Sequence[Any], counts: Sequence[int]) -> list[Any]:
    """Each cell as many times as its count."""
    return list(chain.from_iterable([cell] * n for cell, n in zip(cells, counts, strict=True)))


def points_are_the_fixes(points: int, vertices: int) -> bool:
    """In a file that has both: whether the lines only join the points, or the points mark them.

    A line for each step has twice as many vertices as there are points.
    """
    return points > 2 and 2 * points >= vertices
