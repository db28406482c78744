"""Cells and slots: all that is ever read of positions and times."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.arguments import as_amount, length_unit, period_ticks
from waykin.collection.fixes import Clock, Fixes, offsets_of, ranges

Ints = NDArray[np.int64]

BOUNDS, MIDDLE, RADIUS = slice(4), slice(4, 6), 6
"""The columns in which a grid gives squares: the four edges, then the circle about them."""

_USUAL_CELL = 250.0
"""Metres."""

_DAY = 86_400_000_000
_SHORTEST_SLOT, _LONGEST_SLOT = 1000, 36_525 * _DAY
"""Ticks. Within these, the slots of any date can be counted, and their ends are dates too."""


@dataclass(frozen=True)
class Resolution:
    """A grid and a length of slot, neither of which depends on anything in the data."""

    grid: _core.Grid
    cell: float
    lonlat: bool
    slot: int
    """Ticks."""
    clock: Clock | None

    @classmethod
    def of(cls, fixes: Fixes, cell: object, slot: object) -> Self:
        """From the user's options, for positions and times of the kind that `fixes` has."""
        if cell is None and not fixes.lonlat:
            raise ValueError(
                "the unit of planar coordinates is unknown, so give cell=, the finest detail to "
                "publish: cell=250 suits metres. For degrees, load the data as lon/lat"
            )
        side = as_amount(_USUAL_CELL if cell is None else cell, "cell", length_unit(fixes))
        ticks = round(period_ticks(slot, "slot", fixes))
        if not _SHORTEST_SLOT <= ticks <= _LONGEST_SLOT:
            raise ValueError(f"slot must be from a millisecond to a century, not {slot!r}")
        if fixes.clock is Clock.WRAPPING_DAY and _DAY % ticks:
            raise ValueError(
                f'slot={slot!r} does not divide the day, which wraps after retime("day"): '
                'use one that does, such as "15min", or retime("day", wrap=False)'
            )
        return cls(_core.Grid(side, fixes.lonlat), side, fixes.lonlat, ticks, fixes.clock)

    @property
    def day(self) -> int | None:
        """The slots in a day, if it wraps."""
        return _DAY // self.slot if self.clock is Clock.WRAPPING_DAY else None

    def visits(self, fixes: Fixes) -> Ints:
        """The column, row and slot of each fix. Heights are dropped."""
        assert fixes.points is not None
        cells = self.grid.cells(np.ascontiguousarray(fixes.points[:, :2]))
        if fixes.times is None:
            return np.pad(cells, [(0, 0), (0, 1)])
        ticks = fixes.times.view(np.int64) if fixes.times.dtype.kind == "M" else fixes.ticks()
        return np.column_stack([cells, (ticks // self.slot).astype(np.int64)])

    def times(self, slots: NDArray[Any]) -> NDArray[Any] | None:
        """The times at these numbers of slots, which may end in a half, in the data's own form."""
        if self.clock is None:
            return None
        ticks: Ints = (2 * slots).astype(np.int64) * self.slot // 2
        return ticks.view("M8[us]") if self.clock in (Clock.ZONED, Clock.UNZONED) else ticks / 1e6


class Snapped(NamedTuple):
    """Trips as rows of column, row and slot, in the form that the kernels take."""

    visits: Ints
    offsets: Ints
    people: Ints
    day: int | None

    @classmethod
    def of(cls, fixes: Fixes, people: Ints, resolution: Resolution) -> Self:
        """Without repeats, which would tell how often a device reports."""
        visits, day = resolution.visits(fixes), resolution.day
        if day is not None:
            visits[:, 2] -= fixes.per_fix(visits[fixes.offsets[:-1], 2] // day * day)
        is_new = fixes.is_first()
        for column in visits.T:
            is_new[1:] |= column[1:] != column[:-1]
        rows = np.flatnonzero(is_new)
        return cls(visits.take(rows, axis=0), np.searchsorted(rows, fixes.offsets), people, day)

    def select(self, trips: Ints) -> Self:
        """These trips, with their people numbered in order of appearance."""
        lengths, people = np.diff(self.offsets)[trips], self.people[trips]
        visits = self.visits.take(ranges(self.offsets[trips], lengths), axis=0)
        _, firsts, people = np.unique(people, return_index=True, return_inverse=True)
        return type(self)(visits, offsets_of(lengths), firsts.argsort().argsort()[people], self.day)

    def order(self) -> Ints:
        """An order of the trips that owes nothing to the rows' order or to anybody's name."""
        content, people = rank_by_content(self.visits, self.offsets), self.people
        # Equal trips go by what else their people did. People who did all the same are alike.
        histories = content[np.lexsort((content, people))]
        history = rank_by_content(histories, offsets_of(np.bincount(people)))
        return np.lexsort((people, history[people], content))

    def to_fixes(self, resolution: Resolution) -> Fixes:
        """Trips through the middles of the cells, at the starts of the slots."""
        points, times = resolution.grid.middles(self.visits), resolution.times(self.visits[:, 2])
        return Fixes(self.offsets, points, resolution.lonlat, times, resolution.clock)


def rank_by_content(rows: NDArray[Any], offsets: Ints) -> Ints:
    """For each run of rows, its place in an order of the different runs."""
    portable = rows.astype(rows.dtype.newbyteorder(">"))
    runs = [portable[start:stop].tobytes() for start, stop in pairwise(offsets.tolist())]
    ranks = {run: rank for rank, run in enumerate(sorted(set(runs)))}
    return np.array([ranks[run] for run in runs], np.int64)
