"""Common routes: groups of trips that do not chain."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin._checks import as_count, as_threads
from waykin._progress import Progress
from waykin._tables import Tabular
from waykin.collection.display import counted
from waykin.measures import Measure
from waykin.verbs.inputs import Many, as_many
from waykin.verbs.prepared import Prepared
from waykin.verbs.search import as_radius, room_for_pairs

_BYTES_PER_PAIR = 12
"""A 32-bit index each way, of which one is in a list that grew by doubling."""


class Grouping(Tabular):
    """Rows in groups, each around one of its members."""

    labels: NDArray[np.int64]
    centers: NDArray[np.int64]
    ids: NDArray[Any]

    @property
    def sizes(self) -> NDArray[np.int64]:
        """The number of rows in each group."""
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.centers))

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table, for any frame library.

        Returns
        -------
        dict of arrays
            Each row's ``id``, its ``label`` and the id of its ``center``, or None if it has none.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.routes([[(0, 0)], [(0, 1)]], wk.Frechet(), 1, min_size=2).to_columns()["center"]
        array([0, 0])
        """
        center = self.ids[self.centers]
        if (self.labels < 0).any():
            center = np.append(center.astype(object), np.array([None]))
        return {"id": self.ids, "label": self.labels, "center": center[self.labels]}


def groups_in_words(sizes: NDArray[np.int64], one: str, many: str) -> str:
    """How many groups there are and how large, as in "3 routes of 5 to 9"."""
    words = counted(len(sizes), one, many)
    if not len(sizes):
        return words
    least, most = sizes.min(), sizes.max()
    return f"{words} of {least:,}" + ("" if least == most else f" to {most:,}")


@dataclass(frozen=True, eq=False, repr=False)
class Routes(Grouping):
    """Common routes, each with a real trip as its representative. Busier routes come first.

    Attributes
    ----------
    labels : array of int
        Each trip's route, from 0 up, or -1 if it is on none.
    centers : array of int
        For each route, the row of its representative.
    radius : float
        No trip is farther than this from its route's representative.
    ids : array
        Each trip's id.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0)], [(0, 1)], [(0, 9)]], ids=["a", "b", "c"])
    >>> routes = wk.routes(trips, wk.Frechet(), radius=2, min_size=2)
    >>> routes
    <Routes: 1 route of 2, 1 trip on none, radius 2>
    >>> routes.to_frame()["label"].tolist()
    [0, 0, -1]
    """

    labels: NDArray[np.int64]
    centers: NDArray[np.int64]
    radius: float
    ids: NDArray[Any]

    def __repr__(self) -> str:
        found = groups_in_words(self.sizes, "route", "routes")
        rest = counted(int((self.labels < 0).sum()), "trip", "trips")
        return f"<Routes: {found}, {rest} on none, radius {self.radius:,.6g}>"


def routes(
    trips: Many,
    measure: Measure,
    radius: float,
    *,
    min_size: int = 5,
    threads: int | None = None,
    progress: bool | None = None,
) -> Routes:
    """Group trips into common routes, each within `radius` of one real trip.

    The free trip with the most free trips within `radius` becomes a centre and takes them; in a
    tie, the lower row does. That repeats while a centre would have `min_size`. So routes do not
    chain, as DBSCAN's clusters do. A trip near two centres belongs to the busier, not the nearer.
    No matrix is built: memory follows the pairs within `radius`, at about 12 bytes each.

    Parameters
    ----------
    trips : Trajectories or list of arrays
        Single journeys, such as the legs between stops.
    measure : Measure
        How to compare them. Trips that are infinitely far apart never share a centre.
    radius : float
        The farthest that a trip may be from its centre, in the unit of the measure.
    min_size : int, default 5
        The fewest trips on a route, its centre included.
    threads : int, optional
        The most threads to use. By default, one per core.
    progress : bool, optional
        Whether to show a bar. By default one appears after a second, in a terminal or notebook.

    Returns
    -------
    Routes
        With ``labels``, ``centers`` and ``sizes``.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, y), (9, y)] for y in (0, 1, 2, 3, 4, 50)])
    >>> routes = wk.routes(trips, wk.Frechet(), radius=1, min_size=2)
    >>> routes.labels.tolist(), routes.centers.tolist(), routes.sizes.tolist()
    ([0, 0, 0, 1, 1, -1], [1, 3], [3, 2])
    """
    radius, min_size = as_radius(radius), as_count(min_size, "min_size", 1)
    batch, threads = as_many(trips, "trips", measure), as_threads(threads)
    count = len(batch.ids)
    if not count:
        return Routes(np.empty(0, np.int64), np.empty(0, np.int64), radius, batch.ids)
    prepared = Prepared(batch, measure, threads)
    index = _core.Index(prepared.kernel, prepared.curves, (threads, None))
    remedy = "lower it, or find the routes of a sample and give the rest the nearest centre by knn"
    with (
        room_for_pairs(count * count // 2, _BYTES_PER_PAIR, radius, remedy) as most,
        Progress(count, "trips", progress) as report,
    ):
        labels, centers = index.routes(radius, min_size, most, (threads, report))
    return Routes(labels, centers, radius, batch.ids)
