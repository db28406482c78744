"""The three questions that gathering asks about distances, answered by a matrix or by searches."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from waykin._memory import check_room
from waykin.collection.trajectories import Trajectories
from waykin.measures import Measure
from waykin.verbs.matrix import pdist
from waykin.verbs.search import Index

Rows: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Mask: TypeAlias = NDArray[np.bool_]

FINITE = float(np.finfo(np.float64).max)
"""The radius that admits every distance but infinity."""

_CELLS_AT_ONCE = 1 << 21


def slices(count: int, width: int) -> Iterator[slice]:
    """Cut `count` rows of `width` cells into pieces that are quick and small."""
    step = max(1, _CELLS_AT_ONCE // max(1, width))
    return (slice(start, start + step) for start in range(0, count, step))


class Distances(Protocol):
    """Arguments are rows of the whole set, distinct and in rising order."""

    @property
    def has_far_ties(self) -> bool:
        """Whether far rows are all about equally far, so that finding the nearest takes a scan."""

    def nearest(
        self, queries: Rows, targets: Rows, count: int, radius: float = FINITE
    ) -> tuple[Rows, Floats]:
        """The rows of the `count` nearest targets, nearest first. Those at infinity are any.

        A distance beyond `radius` may be given as infinity.
        """

    def near_pairs(self, queries: Rows, targets: Rows, radius: float) -> tuple[Rows, Rows]:
        """The positions in `queries` (rising) and `targets` of all pairs at most `radius` apart."""

    def among(self, rows: Rows, radius: float) -> Floats:
        """The square matrix of a few rows. A distance beyond `radius` may be given as infinity."""


@dataclass(frozen=True)
class Matrix:
    """Every distance is known."""

    square: Floats
    has_far_ties = False

    def nearest(
        self, queries: Rows, targets: Rows, count: int, radius: float = FINITE
    ) -> tuple[Rows, Floats]:
        shape = len(queries), min(count, len(targets))
        rows, gaps = np.empty(shape, np.int64), np.empty(shape)
        for piece in slices(len(queries), len(targets)):
            block = self.square[np.ix_(queries[piece], targets)]
            # Partitioning alone breaks ties differently on different CPUs.
            last = np.partition(block, shape[1] - 1, axis=1)[:, shape[1] - 1, None]
            sure, tied = block < last, block == last
            sure |= tied & (tied.cumsum(axis=1) <= shape[1] - sure.sum(axis=1, keepdims=True))
            best = np.nonzero(sure)[1].reshape(len(block), -1)
            order = np.take_along_axis(block, best, 1).argsort(axis=1, kind="stable")
            best = np.take_along_axis(best, order, 1)
            rows[piece], gaps[piece] = targets[best], np.take_along_axis(block, best, 1)
        return rows, gaps

    def near_pairs(self, queries: Rows, targets: Rows, radius: float) -> tuple[Rows, Rows]:
        i, j = np.nonzero(self.square[np.ix_(queries, targets)] <= radius)
        return i, j

    def among(self, rows: Rows, radius: float) -> Floats:
        return self.square[np.ix_(rows, rows)]


@dataclass(frozen=True)
class Searches:
    """Distances are computed when they are asked for."""

    trips: Trajectories
    measure: Measure
    threads: int | None
    progress: bool | None

    @property
    def has_far_ties(self) -> bool:
        """As with the departures on one route, if each waits for the others."""
        return "times" in self.measure.needs and getattr(self.measure, "ends", None) == "wait"

    def nearest(
        self, queries: Rows, targets: Rows, count: int, radius: float = FINITE
    ) -> tuple[Rows, Floats]:
        count = min(count, len(targets))
        # A set searches itself faster, since it then takes the queries in the order of its tree.
        itself = count > 1 and np.array_equal(queries, targets)
        # A search is one step of many, so its bar appears only if it is long.
        progress = False if self.progress is False else None
        asked = None if itself else self._take(queries)
        found, gaps = self._index(targets).knn(
            asked, count - itself, radius=radius, progress=progress
        )
        if itself:
            found = np.column_stack([np.arange(len(queries)), found])
            gaps = np.column_stack([np.zeros(len(queries)), gaps])
        return (found if len(targets) == len(self.trips) else targets[found]), gaps

    def near_pairs(self, queries: Rows, targets: Rows, radius: float) -> tuple[Rows, Rows]:
        pairs = self._index(targets).within(
            self._take(queries), radius, distances=False, progress=False
        )
        return pairs.i, pairs.j

    def among(self, rows: Rows, radius: float) -> Floats:
        pairs = self._index(rows).within(None, radius, progress=False)
        square = np.full((len(rows), len(rows)), np.inf)
        square[pairs.i, pairs.j] = square[pairs.j, pairs.i] = pairs.distance
        np.fill_diagonal(square, 0)
        return square

    def to_matrix(self) -> Matrix:
        """Compute every distance."""
        from scipy.spatial.distance import squareform

        count = len(self.trips)
        what = f"the distances among {count:,} trajectories"
        check_room(12 * count**2, what, "lower k, or gather the set in parts")
        condensed = pdist(self.trips, self.measure, threads=self.threads, progress=self.progress)
        return Matrix(np.asarray(squareform(condensed), np.float64))

    def _index(self, rows: Rows) -> Index:
        if len(rows) == len(self.trips):
            return self._whole_index
        return Index(self.trips[rows], self.measure, threads=self.threads)

    @cached_property
    def _whole_index(self) -> Index:
        return Index(self.trips, self.measure, threads=self.threads)

    def _take(self, rows: Rows) -> Trajectories:
        return self.trips if len(rows) == len(self.trips) else self.trips[rows]
