"""Who took this road."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin import _core
from waykin._checks import as_threads
from waykin._progress import Progress
from waykin.collection.arguments import as_amount, length_unit
from waykin.collection.episodes import (
    Episodes,
    Setting,
    names_at,
    time_columns,
)
from waykin.collection.fixes import Fixes
from waykin.collection.gaps import find_gaps
from waykin.collection.trajectories import Trajectories, Trajectory, fixes_of, pieces_of, zone_of
from waykin.durations import Duration
from waykin.geometry import Floats, embed
from waykin.io.writing.sheet import Shapes
from waykin.measures import DTW, DiscreteFrechet, Edit, Frechet, Measure
from waykin.together.parts import lines_of, parts_of
from waykin.verbs.inputs import Many, One, as_many, as_one, check_comparable, check_measure, joined


@dataclass(frozen=True, eq=False, repr=False)
class Passes(Episodes):
    """The passes that `find` finds, in order of trajectory and time.

    A mask, a slice or a list of rows selects some of them.

    Attributes
    ----------
    i : ndarray of int
        The row of each pass's trajectory.
    start, end : ndarray
        Times in the collection's own form or, if it has none, fractional numbers of fixes.
    distance : ndarray of float
        From the route to the pass, under the measure.
    trajectories : Trajectories
        The passes themselves, with their kept columns.
    ids, persons : ndarray or None
        Those of the whole collection, which `i` indexes.

    Examples
    --------
    >>> import waykin as wk
    >>> taxi = wk.Trajectories.from_arrays([[(0, 3), (800, 3)]], [[0, 80]], ids=["taxi"])
    >>> wk.find([(200, 0), (600, 0)], taxi, wk.Frechet(), radius=20).to_frame()
       i    id  start   end  duration  distance
    0  0  taxi   20.0  60.0      40.0       3.0
    """

    i: NDArray[np.int64]
    distance: Floats
    trajectories: Trajectories

    _PER_ROW = "i", "distance", "trajectories"

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The table as arrays, which any frame library takes.

        Returns
        -------
        dict of ndarray
            ``i``, ``id``, ``person`` if known, ``start``, ``end``, ``duration`` in seconds if
            there are times, and ``distance``.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.find("bc", ["abcd"], wk.Edit(), radius=0).to_columns()["end"].tolist()
        [2.0]
        """
        times = time_columns(self)
        if fixes_of(self.trajectories).times is None:
            del times["duration"]
        names = names_at(self.i, self.ids, self.persons)
        return {"i": self.i, **names, **times, "distance": self.distance}

    def _shapes(self) -> Shapes | None:
        fixes = fixes_of(self.trajectories)
        return None if fixes.points is None else lines_of(fixes)


def find(
    route: One,
    trips: Many,
    measure: Measure,
    radius: float,
    *,
    max_gap: Duration | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Passes:
    """Every pass along a route: each part of a trajectory that is within `radius` of it.

    Parameters
    ----------
    route : Trajectory or array_like
        Positions in the coordinates of `trips`, or under `Edit` places. Its direction counts, and
        its times do not.
    trips : Trajectories
        Or a list of trajectories, of planar arrays or of strings of places.
    measure : Frechet, DiscreteFrechet, DTW or Edit
        With no window, band or `normalize`. Under `Frechet` a pass may start and end between
        fixes; under the others it is a run of fixes.
    radius : float
        The largest distance, in the unit of the measure. Under `DTW` that is a sum over fixes.
    max_gap : duration, optional
        No pass includes a longer step. By default ten minutes or five times the trajectory's
        median step, whichever is longer.
    threads : int, optional
        The most to use. By default, all cores.
    progress : bool, optional
        Whether to show a bar. By default, in a notebook or terminal if the work is long.

    Returns
    -------
    Passes
        A row for each, and the passes as a collection.

    Notes
    -----
    The passes of a trajectory do not overlap, and are as many as can be. They are settled from
    first to last: each is the part with the least distance that leaves room for the rest, and of
    equals, the one whose ends are nearest the route's.

    So that a pass lasts as long as the travel, a wait at either end is then trimmed, and the
    distance is that of what is left. A wait is movement at under a quarter of the pass's speed,
    no farther from the route's end than the pass strays anyway, give or take a tenth of `radius`.
    It stays if what is left would be beyond `radius`.

    Examples
    --------
    >>> import waykin as wk
    >>> shuttle = [(0, 0), (1000, 0), (0, 0), (1000, 0)]
    >>> trips = wk.Trajectories.from_arrays([shuttle], [[0, 100, 200, 300]])
    >>> passes = wk.find([(250, 5), (750, 5)], trips, wk.Frechet(), radius=20)
    >>> passes.start.tolist(), passes.end.tolist()
    ([25.0, 225.0], [75.0, 275.0])
    """
    _check_free_ends(measure)
    trips = joined([trips] if isinstance(trips, Trajectory) else trips, "trips")
    batch = as_many(trips, "trips", measure)
    trips = trips if isinstance(trips, Trajectories) else Trajectories(*batch)
    fixes, is_array = batch.fixes, not isinstance(route, Trajectory | Trajectories)
    line = as_one(route, "route", measure, lonlat=fixes.lonlat and is_array).fixes
    check_comparable(line, fixes, measure)
    unit = "edits" if isinstance(measure, Edit) else length_unit(fixes)
    radius, threads = as_amount(radius, "radius", unit, zero=True), as_threads(threads)
    _check_radius(line, measure, radius)
    gaps = find_gaps(fixes, max_gap)
    i, (first, last, distance) = np.empty(0, np.int64), np.empty((3, 0))
    if len(trips):
        own, theirs = _logs(line, fixes, measure)
        with Progress(len(trips), "trajectories", progress) as report:
            found = _core.passes(
                own, theirs, gaps, type(measure).__name__, radius, (threads, report)
            )
        i, (first, last, distance) = found[0], np.array(found[1])
    parts = parts_of(fixes, i, np.column_stack([first, last]))
    if parts.times is not None:
        first, last = parts.times[parts.offsets[:-1]], parts.times[parts.offsets[1:] - 1]
    setting, pieces = Setting.of(fixes, zone_of(trips)), pieces_of(trips, parts, i)
    return Passes(first, last, trips.ids, trips.persons, i, distance, pieces, _setting=setting)


def _check_free_ends(measure: Measure) -> None:
    check_measure(measure)
    if type(measure) not in (Frechet, DiscreteFrechet, DTW, Edit):
        raise ValueError(
            f"find cannot use {measure!r}: use Frechet(), DiscreteFrechet(), DTW() or Edit()"
        )
    for option in "window", "band", "normalize":
        if (value := getattr(measure, option, None)) is not None and value is not False:
            raise ValueError(
                f"find takes no {option}=, since a pass may come at any time and have any length: "
                f"use {type(measure).__name__}()"
            )


def _check_radius(route: Fixes, measure: Measure, radius: float) -> None:
    """Refuse a radius at which a pass need go nowhere."""
    if isinstance(measure, Edit) and radius >= (length := route.offsets[-1]):
        raise ValueError(
            f"radius={radius:g} allows deleting all {length} places of the route: lower it"
        )
    if isinstance(measure, Frechet):
        assert route.points is not None
        if _fits_in_a_ball(embed(route.points, route.lonlat), radius):
            raise ValueError(
                f"one point is within radius={radius:g} of the whole route, so standing there "
                "would be a pass: lower it, give a longer route, or use clip for who was there"
            )


def _fits_in_a_ball(points: Floats, radius: float) -> bool:
    """To within a thousandth, by Frank-Wolfe steps towards the smallest ball's centre.

    The centre is a weighted mean of the points, whose variance no squared radius is below.
    """
    center, variance = points[0], 0.0
    while variance <= radius * radius:
        squares = ((points - center) ** 2).sum(axis=1)
        farthest = squares.max()
        if farthest <= (1.001 * radius) ** 2:
            return True
        share = (1 - variance / farthest) / 2
        center = center + share * (points[squares.argmax()] - center)
        variance = (1 - share) * (variance + share * farthest)
    return False


def _logs(route: Fixes, trips: Fixes, measure: Measure) -> tuple[Any, Any]:
    """Under `Edit` the one coordinate is a place's number. All places off the route share one."""
    if not isinstance(measure, Edit):
        return route.to_log(), trips.to_log()
    numbers: dict[Any, int] = {}
    own = route.recode_places(lambda place: numbers.setdefault(place, len(numbers)))
    theirs = trips.recode_places(lambda place: numbers.get(place, len(numbers)))
    table = _core.Geometry.TABLE
    return (
        (route.offsets, (table, own.astype(np.float64)[:, None]), None),
        (trips.offsets, (table, theirs.astype(np.float64)[:, None]), None),
    )
