"""The verbs that find near trajectories without the matrix."""

from functools import partial
from typing import Any

import numpy as np

from waykin import _core, _memory
from waykin._checks import as_count, as_threads
from waykin._progress import Progress
from waykin.collection.trajectories import Trajectories
from waykin.durations import is_plain_number
from waykin.measures import Measure
from waykin.verbs.inputs import Batch, Many, as_many
from waykin.verbs.prepared import Prepared
from waykin.verbs.results import Neighbors, Pairs

_BYTES_PER_PAIR = 48
"""At the peak of a radius search, when its rows become columns."""


class Index:
    """Trajectories arranged for many searches under one measure.

    Its answers equal those of the full matrix exactly. A pickle holds the trajectories, and the
    index is built again on loading.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> index = wk.Index(trips, wk.Frechet())
    >>> index.knn([[(0, 4), (9, 4)]], k=2).indices.tolist()
    [[2, 1]]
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
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Neighbors:
        """The `k` nearest to each query; see `waykin.knn`."""
        k, (batch, curves) = as_count(k, "k", 1), self._queries(queries)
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
                self._index.knn(curves, k, indices.reshape(-1), distances.reshape(-1), control)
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
        threads: int | None = None,
        progress: bool | None = None,
    ) -> Pairs:
        """All that are at most `radius` from each query; see `waykin.within`."""
        radius, (batch, curves) = _as_radius(radius), self._queries(queries)
        rows = len(batch.ids)
        counts, j, distances = np.zeros(rows, np.int64), np.empty(0, np.int64), np.empty(0)
        most = rows * len(self)
        if most * _BYTES_PER_PAIR > _memory.SURELY_FITS:
            most = _memory.available() // _BYTES_PER_PAIR
        with Progress(rows, "queries", progress) as report:
            control = as_threads(threads) or self._threads, report
            try:
                if len(self) and rows:
                    counts, j, distances = self._index.within(curves, radius, most, control)
            except MemoryError:
                raise _memory.TooLargeError(
                    f"radius={radius:g} matches more than {most:,} pairs, which is all that "
                    f"{_memory.in_words(most * _BYTES_PER_PAIR)} of free memory holds: lower it, "
                    "use knn, or write the whole matrix with pdist_to_zarr"
                ) from None
        i = np.repeat(np.arange(rows), counts)
        return Pairs(i, j, distances, self._batch.ids, None if queries is None else batch.ids)

    def _queries(self, queries: Many | None) -> tuple[Batch, _core.Curves | None]:
        if queries is None:
            return self._batch, None
        batch = as_many(queries, "queries", self._measure)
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
    threads: int | None = None,
    progress: bool | None = None,
) -> Neighbors:
    """The `k` nearest of `trips` to each query, as ``(indices, distances)``, nearest first.

    Without `queries`, each trajectory is one and is not its own neighbour. Ties go to the lower
    index. Where fewer than `k` are at a finite distance, the rest are -1 at infinity. `threads`
    and `progress` are as for `pdist`.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> indices, distances = wk.knn(trips, wk.Frechet(), k=1)
    >>> indices.tolist(), distances.tolist()
    ([[1], [0], [1]], [[1.0], [1.0], [4.0]])
    """
    as_count(k, "k", 1)
    return Index(trips, measure, threads=threads).knn(queries, k, progress=progress)


def within(
    trips: Many,
    measure: Measure,
    radius: float,
    *,
    queries: Many | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Pairs:
    """Every pair at most `radius` apart, ordered by ``i`` and then ``j``.

    Without `queries` each pair comes once, with ``i < j``. With them, ``i`` is the query's row.
    `threads` and `progress` are as for `pdist`.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 5)])
    >>> pairs = wk.within(trips, wk.Frechet(), radius=4)
    >>> pairs.i.tolist(), pairs.j.tolist(), pairs.distance.tolist()
    ([0, 1], [1, 2], [1.0, 4.0])
    """
    _as_radius(radius)
    return Index(trips, measure, threads=threads).within(queries, radius, progress=progress)


def _as_radius(radius: Any) -> float:
    if not is_plain_number(radius):
        raise TypeError(f"radius must be a number, in the unit of the measure, not {radius!r}")
    if not float(radius) >= 0:
        raise ValueError(f"radius must be zero or more, not {radius!r}")
    return float(radius)
