"""What a collection says of its own movement. Each answer has a module of its own."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection import resample, summary
from waykin.collection.container import Container
from waykin.collection.stops import Stops, find_stops
from waykin.durations import Duration
from waykin.io.writing import frames


class Measuring(Container):
    """Lengths are in metres for longitude and latitude, and otherwise in coordinate units."""

    def speeds(self) -> NDArray[np.float64]:
        """The speed at each fix: that of the step that leads to it.

        Fixes that share a time have the speed of the first of them, and those at a trajectory's
        start take the next. It is NaN in a trajectory that takes no time.

        Returns
        -------
        numpy.ndarray
            Metres, or coordinate units, per second.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (30, 40), (30, 50)]], [[0, 10, 20]])
        >>> trips.speeds().tolist()
        [5.0, 5.0, 1.0]
        """
        return summary.speeds(self._fixes)

    def summary(self, *, max_gap: Duration | None = None) -> Any:
        """A table with a row per trajectory.

        Parameters
        ----------
        max_gap : duration, optional
            As for `at`.

        Returns
        -------
        pandas.DataFrame
            ``id``, ``person``, ``fixes``, ``start``, ``end``, ``duration`` in seconds,
            ``distance`` outside gaps, ``max_speed`` (the highest of `speeds`), and the two ends as
            ``start_lon``, ``start_lat``, ``end_lon`` and ``end_lat``, or with x and y. What the
            fixes cannot tell is empty. Then comes each kept column that is constant within every
            trajectory, with ``_kept`` added to a name that is taken.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (30, 40), (30, 50)]], [[0, 10, 20]])
        >>> trips.summary()[["fixes", "duration", "distance", "max_speed"]]
           fixes  duration  distance  max_speed
        0      3      20.0      60.0        5.0
        """
        return frames.to_frame(
            summary.summarize(self._fixes, self._ids, self._persons, self._zone, max_gap)
        )

    def at(self, time: Any, *, max_gap: Duration | None = None) -> NDArray[np.float64]:
        """Where each trajectory is at a time.

        Between two fixes an object moves at constant speed, on the globe along a great circle.
        One with places stays at the last that was seen. Of fixes that share a time, the last
        counts.

        Parameters
        ----------
        time : time or array_like
            One time, or one for each trajectory. Text and datetimes without a zone are in the
            zone that the collection's times were given in; a ``numpy.datetime64`` is in UTC, as
            `Trajectory.times` are. For times that are not instants: a number, or text such as
            ``"8h"`` or ``"08:30"``, which after ``retime("day")`` count from its `day_starts`. On
            a day that wraps, a time before a trajectory's start is that of the next day.
        max_gap : duration, optional
            A longer step is a gap, in which there is no position. By default ten minutes or five
            times the trajectory's median step, whichever is longer. Steps that take no time do
            not count, and with fewer than five others the collection's median stands in. There
            is a warning if gaps are over a quarter of the time.

        Returns
        -------
        numpy.ndarray
            A position for each trajectory, or NaN before its start, after its end or in a gap.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (8, 4)], [(5, 5)]], [[0, 40], [0]])
        >>> trips.at(10).tolist()
        [[2.0, 1.0], [nan, nan]]
        """
        return resample.positions_at(self._fixes, time, max_gap, self._zone)

    def stops(self, radius: float, min_duration: Duration, *, max_gap: Duration = "24h") -> Stops:
        """Where each trajectory stays in one place.

        A stop is a longest stretch whose fixes are within `radius` of its own centre, a lone wild
        fix aside. It starts on arrival and ends on leaving, not at the rim of that disc. Steady
        movement that advances more than `radius` in `min_duration` is no stop. The centre is the
        mean position over time, in which a silence weighs no more than `min_duration`. The time
        taken follows the number of fixes, whatever the arguments.

        Parameters
        ----------
        radius : float
            Metres, or coordinate units.
        min_duration : duration
            The shortest stop.
        max_gap : duration, default "24h"
            Silence up to this long is part of a stop if it ends inside the disc.

        Returns
        -------
        Stops
            A row for each. ``split(stops=...)`` gives the legs between them.

        Examples
        --------
        >>> import waykin as wk
        >>> log = wk.Trajectories.from_arrays([[(0, 0), (4, 0), (900, 0)]], [[0, 600, 660]])
        >>> log.stops(radius=50, min_duration="5min").points.tolist()
        [[2.0, 0.0]]
        """
        return find_stops(
            self._fixes, self._ids, self._persons, self._zone, radius, min_duration, max_gap
        )
