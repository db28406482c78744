"""The verbs that find near trajectories without the matrix."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np

from waykin import _core, _memory
from waykin._checks import as_count, as_flag, as_threads
from waykin._progress import Progress
from waykin.collection.trajectories import Trajectories
from waykin.durations import is_plain_number
from waykin.measures import Measure
from waykin.verbs.inputs import Batch, Many, as_many
from waykin.verbs.prepared import Prepared
from waykin.verbs.results import Neighbors, Pairs

_BYTES_PER_PAIR = {True: 48, False: 24}
"""At the peak of a radius search, when its rows become columns: with distances, and without."""


class Index:
    """Trajectories arranged for many searches under one measure.

    Its answers equal those of the full matrix exactly. A pickle holds the trajectories, and the
    index is built again on loading.

    Parameters
    ----------
    trips : Trajectories or list of arrays
        What to search.
    measure : Measure
        How to compare them.
    threads : int, optional
        The most threads to build and search with. By default, one per core.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> wk.Index(trips, wk.Hausdorff())
    <Index of 3 trajectories by Hausdorff()>
    """

    def __init__(self, trips: Many, measure: Measure, *, threads: int | None = None) -> None:
        self._batch, self._measure = as_many(trips, "trips", measure), measure
        self._threads = as_threads(threads)
        if len(self):
            self._prepared = Prepared(self._batch, measure, self._threads)
            control = self._threads, None
            self._index = _core.Index(self._prepared.kernel, self._prepared.curves, control)

    @property
    def measure(self) -> Measure:
        """The measure that it searches by."""
        return self._measure

    def knn(
        self,
        queries: Many | None,
        k: int,
        *,
        radius: float = math.inf,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Neighbors:
        """The `k` nearest indexed trajectories to each query.

        Parameters
        ----------
        queries : Trajectories, list of arrays or None
            With None, each indexed trajectory is a query against the others.
        k, radius, threads, progress
            As for `waykin.knn`.

        Returns
        -------
        Neighbors
            A row for each query.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
        >>> wk.Index(trips, wk.Frechet()).knn([[(0, 4), (9, 4)]], k=2).indices.tolist()
        [[2, 1]]
        """
        k, radius = as_count(k, "k", 1), as_radius(radius)
        batch, curves = self._queries(queries)
        shape = len(batch.ids), k
        _memory.check_room(
            16 * shape[0] * k,
            f"{k:,} neighbours for each of {shape[0]:,} trajectories",
            "lower k, or pass queries= in slices",
        )
        indices, distances = np.empty(shape, np.int64), np.empty(shape)
        with Progress(shape[0], "queries", progress) as report:
            control = as_threads(threads) or self._threads, report
            if len(self) and shape[0]:
                self._index.knn(curves, k, radius, indices.ravel(), distances.ravel(), control)
            else:
                indices[:], distances[:] = -1, np.inf
        return Neighbors(
            indices, distances, self._batch.ids, None if queries is None else batch.ids
        )

    def within(
        self,
        queries: Many | None,
        radius: float,
        *,
        distances: bool = True,
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Pairs:
        """The indexed trajectories that are at most `radius` from each query.

        Parameters
        ----------
        queries : Trajectories, list of arrays or None
            With None, the indexed trajectories are paired among themselves.
        radius, distances, threads, progress
            As for `waykin.within`.

        Returns
        -------
        Pairs
            Ordered by ``i`` and then ``j``.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
        >>> wk.Index(trips, wk.Frechet()).within([[(0, 2), (9, 2)]], radius=2).j.tolist()
        [0, 1]
        """
        radius, distances = as_radius(radius), as_flag(distances, "distances")
        # Only their distances tell the infinitely far pairs, which graphs omit, from the others.
        distances |= radius == math.inf
        batch, curves = self._queries(queries)
        rows = len(batch.ids)
        counts, j = np.zeros(rows, np.int64), np.empty(0, np.int64)
        distance = np.empty(0) if distances else None
        remedy = "lower it, use knn, or write the whole matrix with pdist_to_zarr"
        with (
            room_for_pairs(rows * len(self), _BYTES_PER_PAIR[distances], radius, remedy) as most,
            Progress(rows, "queries", progress) as report,
        ):
            control = as_threads(threads) or self._threads, report
            if len(self) and rows and distances:
                counts, j, distance = self._index.within(curves, radius, most, control)
            elif len(self) and rows:
                counts, j = self._index.decide(curves, radius, most, control)
        i, query_ids = np.repeat(np.arange(rows), counts), None if queries is None else batch.ids
        return Pairs(i, j, distance, self._batch.ids, query_ids, radius)

    def _queries(self, queries: Many | None) -> tuple[Batch, _core.Curves | None]:
        if queries is None:
            return self._batch, None
        batch = as_many(queries, "queries", self._measure, lonlat=self._batch.fixes.lonlat)
        return batch, self._prepared.other(batch) if len(self) and len(batch.ids) else None

    def __len__(self) -> int:
        return len(self._batch.ids)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Index, threads=self._threads), (Trajectories(*self._batch), self._measure)

    def __repr__(self) -> str:
        return f"<Index of {len(self):,} trajectories by {self._measure!r}>"


def knn(
    trips: Many,
    measure: Measure,
    k: int,
    *,
    queries: Many | None = None,
    radius: float = math.inf,
    threads: int | None = None,
    progress: bool | None = None,
) -> Neighbors:
    """The `k` nearest of `trips` to each query, exactly as the full matrix would give them.

    Ties go to the lower index. Where fewer than `k` are at a finite distance, as under a time
    window, the rest are -1 at infinity.

    Parameters
    ----------
    trips : Trajectories or list of arrays
        What to search.
    measure : Measure
        How to compare them.
    k : int
        How many neighbours each query gets.
    queries : Trajectories or list of arrays, optional
        Arrays are in the coordinates of `trips`. By default each of `trips` is a query, and is not
        its own neighbour.
    radius : float, optional
        Look no farther than this, in the unit of the measure. That spares the search for the
        neighbours of a trip that has no near ones.
    threads : int, optional
        The most threads to use. By default, one per core.
    progress : bool, optional
        Whether to show a bar. By default one appears after a second, in a terminal or notebook.

    Returns
    -------
    Neighbors
        It unpacks as ``(indices, distances)``, with a row for each query, nearest first.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> indices, distances = wk.knn(trips, wk.Frechet(), k=1)
    >>> indices.tolist(), distances.tolist()
    ([[1], [0], [1]], [[1.0], [1.0], [4.0]])
    """
    as_count(k, "k", 1)
    as_radius(radius)
    return Index(trips, measure, threads=threads).knn(queries, k, radius=radius, progress=progress)


def within(
    trips: Many,
    measure: Measure,
    radius: float,
    *,
    queries: Many | None = None,
    distances: bool = True,
    threads: int | None = None,
    progress: bool | None = None,
) -> Pairs:
    """Every pair at most `radius` apart, exactly as the full matrix would give them.

    A radius that matches more pairs than memory holds raises `TooLargeError`.

    Parameters
    ----------
    trips : Trajectories or list of arrays
        What to search.
    measure : Measure
        How to compare them.
    radius : float
        In the unit of the measure. A pair exactly this far apart is included.
    queries : Trajectories or list of arrays, optional
        Arrays are in the coordinates of `trips`. Without queries each pair of `trips` comes once,
        with ``i < j``. With them, ``i`` is the query's row.
    distances : bool, default True
        False gives the same pairs with no ``distance``, in half the memory. Under `Frechet`,
        `DiscreteFrechet`, `DTW` and `ERP` that is also quicker, since most pairs can be decided
        without measuring them exactly. At an infinite `radius` the distances are always given.
    threads : int, optional
        The most threads to use. By default, one per core.
    progress : bool, optional
        Whether to show a bar. By default one appears after a second, in a terminal or notebook.

    Returns
    -------
    Pairs
        Ordered by ``i`` and then ``j``.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> pairs = wk.within(trips, wk.Frechet(), radius=4)
    >>> pairs.i.tolist(), pairs.j.tolist(), pairs.distance.tolist()
    ([0, 1], [1, 2], [1.0, 4.0])
    """
    as_radius(radius)
    index = Index(trips, measure, threads=threads)
    return index.within(queries, radius, distances=distances, progress=progress)


def as_radius(radius: Any) -> float:
    """A distance of zero or more, which may be infinite."""
    if not is_plain_number(radius):
        raise TypeError(f"radius must be a number, in the unit of the measure, not {radius!r}")
    if not float(radius) >= 0:
        raise ValueError(f"radius must be zero or more, not {radius!r}")
    return float(radius)


@contextmanager
def room_for_pairs(possible: int, size: int, radius: float, remedy: str) -> Iterator[int]:
    """The most pairs of `size` bytes that a search may find, and the error if it finds more."""
    most = possible if possible * size <= _memory.SURELY_FITS else _memory.available() // size
    try:
        yield most
    except MemoryError:
        raise _memory.TooLargeError(
            f"radius={radius:g} matches more than {most:,} pairs, which is all that "
            f"{_memory.in_words(most * size)} of free memory holds: {remedy}"
        ) from None
