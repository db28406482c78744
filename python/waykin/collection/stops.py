"""Where trajectories stay in one place."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin.collection.arguments import (
    as_amount,
    length_unit,
    need_points,
    need_times,
    period_ticks,
)
from waykin.collection.episodes import (
    Episodes,
    Setting,
    names_at,
    own_points,
    point_columns,
    point_shapes,
    time_columns,
)
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.gaps import find_gaps
from waykin.geometry import Floats
from waykin.io.writing.sheet import Shapes


@dataclass(frozen=True, eq=False, repr=False)
class Stops(Episodes):
    """The stays that `Trajectories.stops` finds, in order of trajectory and time.

    A mask, a slice or a list of rows selects some of them.

    Attributes
    ----------
    i : ndarray of int
        The row of each stop's trajectory.
    start, end : ndarray
        The times of arrival and of leaving, in the collection's own form.
    points : ndarray of shape (n, 2) or (n, 3)
        The centres.
    first, last : ndarray of int
        The numbers, within the trajectory, of the fixes at `start` and `end`.
    ids, persons : ndarray or None
        Those of the whole collection, which `i` indexes.

    Examples
    --------
    >>> import waykin as wk
    >>> points = [(0, 0), (0, 0), (500, 0), (900, 0), (904, 0), (1500, 0)]
    >>> log = wk.Trajectories.from_arrays([points], [[0, 3600, 3660, 3720, 4320, 4380]])
    >>> stops = log.stops(radius=50, min_duration="5min")
    >>> stops[stops.duration < 1800].to_frame()
       i  id   start     end  duration      x    y  fixes
    0  0   0  3720.0  4320.0     600.0  902.0  0.0      2
    """

    i: NDArray[np.int64]
    first: NDArray[np.int64]
    last: NDArray[np.int64]
    points: Floats

    _PER_ROW = "i", "first", "last", "points"

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table as arrays, which any frame library takes.

        Returns
        -------
        dict of ndarray
            ``i``, ``id``, ``person`` if known, ``start``, ``end``, ``duration`` in seconds, the
            centre's coordinates, and the number of ``fixes``.

        Examples
        --------
        >>> import waykin as wk
        >>> log = wk.Trajectories.from_arrays([[(0, 0), (4, 0)]], [[0, 600]])
        >>> log.stops(50, "5min").to_columns()["x"].tolist()
        [2.0]
        """
        return {
            "i": self.i,
            **names_at(self.i, self.ids, self.persons),
            **time_columns(self),
            **point_columns(self, self.points),
            "fixes": self.last - self.first + 1,
        }

    def _shapes(self) -> Shapes:
        return point_shapes(self, self.points)


def find_stops(
    fixes: Fixes,
    ids: NDArray[Any],
    persons: NDArray[Any] | None,
    zone: tzinfo | None,
    radius: object,
    min_duration: object,
    max_gap: object,
) -> Stops:
    """The stops of a collection; see `Trajectories.stops`."""
    need_points(fixes, "stops")
    times = need_times(fixes, "stops")
    if fixes.clock is Clock.UNIT:
        raise ValueError('after retime("unit") there are no durations: call stops before it')
    reach = as_amount(radius, "radius", length_unit(fixes))
    least = period_ticks(min_duration, "min_duration", fixes)
    gaps = find_gaps(fixes, max_gap, quiet=True)
    (i, first, last), centers = _core.stops(fixes.to_log(), gaps, reach, least)
    start, end = times[fixes.offsets[i] + first], times[fixes.offsets[i] + last]
    points = own_points(centers, fixes)
    return Stops(start, end, ids, persons, i, first, last, points, _setting=Setting.of(fixes, zone))
