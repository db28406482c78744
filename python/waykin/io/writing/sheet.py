"""The one kind of table that is written."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True)
class Shapes:
    """A point, a line or a box for each row of a sheet."""

    kind: Literal["points", "lines", "boxes"]
    coordinates: NDArray[np.float64]
    """A row for each point, each vertex of the lines, or each box."""
    lonlat: bool
    offsets: NDArray[np.int64] | None = None
    """Line k has the vertices ``offsets[k]:offsets[k + 1]``: at least one."""
    along: Mapping[str, NDArray[Any]] = field(default_factory=dict)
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
    """Flat columns of equal length, in which None, NaN, NaT and masked cells are empty."""

    columns: Mapping[str, NDArray[Any]]
    zone: tzinfo | Mapping[str, tzinfo] | None = None
    """The zone of all the columns of instants, or of some by name. Those hold UTC."""
    shapes: Shapes | None = None

    def zone_of(self, name: str) -> tzinfo | None:
        """The zone of a column of instants, if it has one."""
        return self.zone.get(name) if isinstance(self.zone, Mapping) else self.zone


def typed(column: NDArray[Any]) -> NDArray[Any]:
    """The column as numbers, flags, microseconds or objects that are text, masked where empty.

    Objects that are not all of one plain type, such as the ids 1 and "a", become text.
    """
    cells, empty = np.ma.getdata(column), np.ma.getmaskarray(column)
    if cells.dtype.kind in "mM":
        cells = cells.astype(f"{cells.dtype.kind}8[us]", copy=False)
    if cells.dtype.kind in "biufmM":
        return np.ma.array(np.ascontiguousarray(cells), mask=empty | (cells != cells))
    cells = cells.astype(object, copy=False)
    empty = empty | np.fromiter((cell is None for cell in cells), bool, len(cells))
    known = cells[~empty].tolist()
    kinds = set(map(type, known))
    if kinds <= {str}:
        return np.ma.array(np.where(empty, "", cells), mask=empty)
    if kinds not in ({int}, {float}, {bool}) or not _holds(values := np.array(known), kinds):
        values = np.array([str(cell) for cell in known], object)
    filled = np.full(len(cells), "" if values.dtype == object else 0, values.dtype)
    filled[~empty] = values
    return typed(np.ma.array(filled, mask=empty))


def _holds(values: NDArray[Any], kinds: set[type]) -> bool:
    """NumPy makes floats or objects of integers that are too wide."""
    return kinds != {int} or values.dtype.kind in "iu"
