"""The one kind of table that is written."""

import json
from collections.abc import Container, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column

Cells = NDArray[Any] | Column
"""A flat array, in which None, NaN, NaT and masked cells are empty, or a kept column."""


@dataclass(frozen=True)
class Shapes:
    """A point, a line or a box for each row of a sheet."""

    kind: Literal["points", "lines", "boxes"]
    coordinates: NDArray[np.float64]
    """A row for each point, each vertex of the lines, or each box."""
    lonlat: bool
    offsets: NDArray[np.int64] | None = None
    """Line k has the vertices ``offsets[k]:offsets[k + 1]``: at least one."""
    along: Mapping[str, Cells] = field(default_factory=dict)
    """Columns with a value for each vertex. That of their times is called ``time``."""

    @classmethod
    def points(cls, positions: NDArray[np.float64], lonlat: bool) -> Self:
        return cls("points", positions, lonlat)

    @classmethod
    def lines(
        cls,
        vertices: NDArray[np.float64],
        offsets: NDArray[np.int64],
        lonlat: bool,
        times: NDArray[Any] | None = None,
    ) -> Self:
        return cls("lines", vertices, lonlat, offsets, {} if times is None else {"time": times})

    @classmethod
    def boxes(cls, bounds: NDArray[np.float64], lonlat: bool) -> Self:
        """From rows of xmin, ymin, xmax and ymax. On the globe, a box runs east from xmin."""
        return cls("boxes", bounds, lonlat)


@dataclass(frozen=True)
class Sheet:
    """Named columns of equal length."""

    columns: Mapping[str, Cells]
    zone: tzinfo | None = None
    """If given, the arrays of instants are in UTC and are shown in this zone."""
    shapes: Shapes | None = None
    derived: Sequence[str] = ()
    """The columns that only sum up the shapes, and that reading should leave out."""

    def typed(self, columns: Mapping[str, Cells] | None = None) -> dict[str, Column]:
        """Its columns, or others on the same clock, each with one type."""
        return {
            name: typed(cells, utc=self.zone is not None)
            for name, cells in (self.columns if columns is None else columns).items()
        }


def unused_name(name: str, taken: Container[str]) -> str:
    """`name`, with a suffix if it is taken. Databases ignore case, so `taken` is in lower case."""
    while not name or name.lower() in taken:
        name += "_kept"
    return name


def typed(cells: Cells, *, utc: bool = False) -> Column:
    """The cells with one type. Mixtures, such as the ids 1 and "a", become text; lists, JSON."""
    if isinstance(cells, Column):
        return cells
    if cells.dtype == object:
        items = cells.tolist()
        kinds = set(map(type, items)) - {type(None)}
        if kinds == {list}:
            encode = json.JSONEncoder(ensure_ascii=False, default=str).encode
            return Column.from_texts([None if item is None else encode(item) for item in items])
        if kinds in ({int}, {float}, {bool}):
            with suppress(OverflowError):
                values: NDArray[Any] = np.array([item or 0 for item in items], kinds.pop())
                cells = np.ma.array(values, mask=[item is None for item in items])
    return Column.from_numpy(cells, utc=utc and cells.dtype.kind == "M")
