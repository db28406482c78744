"""Who met whom."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin._checks import as_threads
from waykin.collection.episodes import (
    Episodes,
    Setting,
    counted_trajectories,
    names_at,
    own_points,
    own_times,
    point_columns,
    point_shapes,
    time_columns,
)
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.trajectories import Trajectories, zone_of
from waykin.durations import Duration
from waykin.geometry import Floats
from waykin.io.writing.sheet import Shapes
from waykin.together.days import starting_in_the_day, timelines
from waykin.together.terms import (
    as_side,
    as_terms,
    number_alike,
    owners_of,
    searching,
    timed_fixes,
)


@dataclass(frozen=True, eq=False, repr=False)
class Encounters(Episodes):
    """The intervals that `encounters` finds, in order of `i`, `j` and `start`.

    A mask, a slice or a list of rows selects some of them.

    Attributes
    ----------
    i, j : ndarray of int
        The rows of the two trajectories. Within one collection ``i < j``; between two, `j` is a
        row of the second.
    start, end : ndarray
        When each begins and ends, in the collection's own form.
    distance, time : ndarray
        How near the two come, and when they first do.
    points : ndarray of shape (n, 2) or (n, 3)
        Midway between them at that time.
    ids, persons : ndarray or None
        Those of the whole collection that `i` indexes.
    other_ids, other_persons : ndarray or None
        Those of the second collection, if there was one.

    Examples
    --------
    >>> import waykin as wk
    >>> paths = [[(0, 0), (100, 0)], [(100, 6), (0, 6)]]
    >>> ships = wk.Trajectories.from_arrays(paths, [[0, 100]] * 2, ids=["tug", "ferry"])
    >>> wk.encounters(ships, radius=10).to_frame()
       i  j id_i   id_j  start   end  duration  distance  time     x    y
    0  0  1  tug  ferry   46.0  54.0       8.0       6.0  50.0  50.0  3.0
    """

    i: NDArray[np.int64]
    j: NDArray[np.int64]
    distance: Floats
    time: NDArray[Any]
    points: Floats
    other_ids: NDArray[Any] | None
    other_persons: NDArray[Any] | None

    _PER_ROW = "i", "j", "distance", "time", "points"

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table as arrays, which any frame library takes.

        Returns
        -------
        dict of ndarray
            ``i`` and ``j``, their ids and persons, ``start``, ``end``, ``duration`` in seconds,
            and the ``distance``, ``time`` and coordinates of the closest approach.

        Examples
        --------
        >>> import waykin as wk
        >>> pair = wk.Trajectories.from_arrays([[(0, 0), (0, 0)], [(3, 4), (3, 4)]], [[0, 60]] * 2)
        >>> wk.encounters(pair, radius=10).to_columns()["duration"].tolist()
        [60.0]
        """
        own = self.ids, self.persons
        theirs = own if self.other_ids is None else (self.other_ids, self.other_persons)
        names = names_at(self.i, *own, "_i") | names_at(self.j, *theirs, "_j")
        return {
            "i": self.i,
            "j": self.j,
            **{name: names[name] for name in sorted(names)},
            **time_columns(self),
            "distance": self.distance,
            "time": self.time,
            **point_columns(self, self.points),
        }

    def _shapes(self) -> Shapes:
        return point_shapes(self, self.points)

    def _scope(self) -> str:
        if self.other_ids is None:
            return f"among {counted_trajectories(self.ids)}"
        return f"between {len(self.ids):,} and {counted_trajectories(self.other_ids)}"


def encounters(
    trips: Trajectories,
    others: Trajectories | None = None,
    *,
    radius: float,
    min_duration: Duration = 0,
    min_speed: float = 0,
    max_break: Duration | None = None,
    max_gap: Duration | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Encounters:
    """Every interval in which two movers are within `radius` of each other.

    Between fixes a mover keeps a constant speed, along a line or a great circle, so two that pass
    each other are found however they were sampled. The answer is exact on the plane, where height
    counts too, and right to a millimetre on the globe.

    Parameters
    ----------
    trips : Trajectories
        With positions and times.
    others : Trajectories, optional
        If given, each of `trips` is paired with each of these, and not with the rest of `trips`.
    radius : float
        In metres for longitude and latitude, else in the unit of the coordinates.
    min_duration : duration, default 0
        Shorter encounters are left out, after those with a short break are joined.
    min_speed : float, default 0
        Both must be on a step at least this fast, in that unit per second. It leaves out
        neighbours at rest.
    max_break : duration, optional
        Encounters of one pair that are less than this apart are one, whatever came between. By
        default 60 seconds if there is a `min_speed`, else none.
    max_gap : duration, optional
        A mover has no position during a longer step. By default ten minutes or five times the
        trajectory's median step, whichever is longer.
    threads : int, optional
        The most to use. By default, all cores.
    progress : bool, optional
        Whether to show a bar. By default, in a notebook or terminal if the work is long.

    Returns
    -------
    Encounters
        A row for each longest such interval, with its closest approach.

    Raises
    ------
    TooLargeError
        If there are more encounters than memory holds.

    Notes
    -----
    Nobody meets themselves: trajectories of one person are not paired, nor, without persons, are
    pieces of one source. Two collections may use one id for different movers, so unless both have
    persons, namesakes are taken for one mover only where their tracks coincide. If one names its
    movers by text and the other by numbers, ``"7"`` is ``7``.

    Only steps that take time count, so a fix with a gap or nothing on both sides meets nobody.

    After ``retime("day")`` the result is who is in one place at one time of day, on whatever dates
    and across midnight: each starts within the day, and may end after it. After
    ``retime("start")`` it is who would meet had all set out together.

    Examples
    --------
    >>> import waykin as wk
    >>> paths = [[(0, 0), (100, 0)], [(100, 6), (0, 6)]]
    >>> ships = wk.Trajectories.from_arrays(paths, [[0, 100], [0, 100]])
    >>> met = wk.encounters(ships, radius=10)
    >>> met.start.tolist(), met.end.tolist(), met.distance.tolist()
    ([46.0], [54.0], [6.0])
    """
    sides = [timed_fixes(trips, "trips", "encounters")]
    fixes, threads = sides[0], as_threads(threads)
    terms = as_terms(fixes, radius, min_duration, min_speed, max_break)
    labels = [owners_of(trips)]
    if others is not None:
        sides.append(timed_fixes(others, "others", "encounters"))
        _check_alike(*sides)
        if trips.persons is not None and others.persons is not None:
            labels.append(others.persons)
        else:
            labels, terms = [trips.sources, others.sources], terms._replace(owners_are_sure=False)
    lines = timelines(sides, max_gap)
    own, *theirs = (
        as_side(line, owners, threads)
        for line, owners in zip(lines, number_alike(*labels), strict=True)
    )
    with searching(terms, "lower it, raise min_duration or min_speed", progress) as report:
        (i, j), (start, end, time, distance, points) = _core.encounters(
            own, theirs[0] if theirs else None, fixes.geometry, terms, (threads, report)
        )
    del own, theirs  # Their copies of the fixes are the largest thing held.
    points = own_points(points, fixes)
    if fixes.clock is Clock.WRAPPING_DAY:
        i, j, kept = lines[0].rows[i], lines[-1].rows[j], starting_in_the_day(start)
        kept = kept[np.lexsort((start[kept], j[kept], i[kept]))]
        i, j, points = i[kept], j[kept], points[kept]
        start, end, time, distance = (column[kept] for column in (start, end, time, distance))
    return Encounters(
        start=own_times(start, fixes),
        end=own_times(end, fixes),
        ids=trips.ids,
        persons=trips.persons,
        i=i,
        j=j,
        distance=distance,
        time=own_times(time, fixes),
        points=points,
        other_ids=None if others is None else others.ids,
        other_persons=None if others is None else others.persons,
        _setting=Setting.of(fixes, zone_of(trips)),
    )


def _check_alike(trips: Fixes, others: Fixes) -> None:
    if trips.geometry != others.geometry:
        kinds = [", ".join(Setting.of(fixes, None).axes) for fixes in (trips, others)]
        raise ValueError(
            f"trips have {kinds[0]} and others have {kinds[1]}: give both the same coordinates"
        )
    if trips.clock is not others.clock:
        assert trips.clock is not None
        assert others.clock is not None
        raise ValueError(
            f"the times of trips are {trips.clock.value} and those of others are "
            f"{others.clock.value}: read both with tz=, or give both the same retime()"
        )
