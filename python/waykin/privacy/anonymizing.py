"""Publishing groups of trips in place of the trips."""

from __future__ import annotations

from datetime import tzinfo
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count, as_flag, as_threads
from waykin.collection.arguments import need_points
from waykin.collection.fixes import Fixes, offsets_of, ranges, read_only
from waykin.collection.trajectories import Trajectories, fixes_of, zone_of
from waykin.durations import Duration
from waykin.measures import Measure
from waykin.privacy.grouping import group
from waykin.privacy.people import (
    as_crowd,
    check_enough,
    number_people,
    people_in_groups,
    persons_of,
)
from waykin.privacy.release import Release
from waykin.privacy.snapping import (
    BOUNDS,
    MIDDLE,
    RADIUS,
    Ints,
    Resolution,
    Snapped,
    rank_by_content,
)
from waykin.verbs.inputs import check_measure

_USUAL_BOXES, _MOST_BOXES = 8, 128


def anonymize(
    trips: Trajectories,
    measure: Measure,
    *,
    k: int,
    cell: float | None = None,
    slot: Duration = "15min",
    outliers: float = 0,
    ids_are_persons: bool = False,
    fixes: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Release:
    """Publish trips as groups of at least `k` people, each a sequence of boxes.

    Every member's trip starts in its group's first box, has a fix in each of the others in order,
    and ends in the last, all within the boxes' times. Each fix is first replaced by its cell and
    slot, and nothing else is read: not heights, places, kept columns, names or the order of rows.

    Parameters
    ----------
    trips : Trajectories
        They need positions, and persons that you named or that came from a column whose name
        means a person, such as ``user_id``. One such as ``vehicle_id`` or ``device_id`` is refused,
        also after any step or a save, unless you named it with ``person=``. Labels that differ only
        in case, spacing or Unicode form are one person, and so are ``7`` and ``"7"``.
    measure : Measure
        Forms the first groups, by `k_gather`, and picks the outliers. Trips are then traded between
        groups to make the boxes small. Give it a window if the published times matter: it is
        rounded up to whole slots, and trips with too few others at their hour get longer time
        ranges, or with ``ends="strict"`` are an error. A measure on places compares cells.
    k : int
        The fewest different people in a group; at least 2.
    cell : float, optional
        The least side of a box: metres on the globe, where it is 250 by default. Planar data must
        give it, in coordinate units.
    slot : duration, default "15min"
        The shortest time range. After ``retime("day")`` it must divide a day, and after
        ``retime("unit")`` it is a fraction such as 0.1.
    outliers : int or float, default 0
        The most trips to leave out for being far from all others, as a count or a fraction.
    ids_are_persons : bool, default False
        States that no two ids, as they were before any `split`, are the same person. Trips that
        share a person or a vehicle still count as one.
    fixes : int, optional
        The most boxes that a group has, from 2 to 128; by default 8. Each further box tells more
        about a member who is far from the rest.
    threads : int, optional
        As for `pdist`.
    progress : bool, optional
        As for `pdist`.

    Returns
    -------
    Release
        The boxes, with each group's numbers of people and trips.

    Notes
    -----
    A box is 2**j cells a side, with its corner at a multiple of a quarter of that, or of one cell.
    It is the smallest that holds one chosen fix of each member and, among those, the most coarsely
    aligned. Time ranges are built from slots in the same way. On the globe a power of two of cells
    go round each parallel, so away from the poles a cell is from one to two times `cell` wide.

    An inner box is dropped if it holds the one before or after it, or if it is over four cells a
    side and without some one person would have a quarter of that side or less. Groups with the
    same boxes are published as one.

    Examples
    --------
    >>> import waykin as wk
    >>> roads = [[(10, y), (950, y)] for y in (10, 20, 30, 60, 130)]
    >>> trips = wk.Trajectories.from_arrays(roads, persons=["ann", "ann", "Ann", "bo", "cy"])
    >>> release = wk.anonymize(trips, wk.Frechet(), k=3, cell=100)
    >>> release.boxes[["step", "xmin", "ymin", "xmax", "ymax", "people", "trips"]]
       step   xmin  ymin    xmax   ymax  people  trips
    0     0    0.0   0.0   200.0  200.0       3      5
    1     1  800.0   0.0  1000.0  200.0       3      5
    """
    if not isinstance(trips, Trajectories):
        raise TypeError(
            f"trips must be a collection that knows its persons, not {type(trips).__name__}: "
            "use wk.read or Trajectories.from_arrays"
        )
    check_measure(measure)
    need_points(fixes_of(trips), "anonymize")
    k, threads = as_crowd(k), as_threads(threads)
    most = _USUAL_BOXES if fixes is None else as_count(fixes, "fixes", 2)
    if most > _MOST_BOXES:
        raise ValueError(f"fixes, the most boxes of a group, is at most {_MOST_BOXES}, not {most}")
    persons = persons_of(trips, as_flag(ids_are_persons, "ids_are_persons"))
    people = number_people(persons, len(trips))
    check_enough(people, k, "trips")
    resolution = Resolution.of(fixes_of(trips), cell, slot)

    snapped = Snapped.of(fixes_of(trips), people, resolution)
    order = snapped.order()
    snapped = snapped.select(order)
    labels = group(
        snapped,
        resolution,
        measure,
        ids=trips.ids[order],
        k=k,
        outliers=outliers,
        threads=threads,
        progress=progress,
    )
    routes = resolution.grid.routes(snapped, labels, most, (threads, None))
    return _release(*routes, labels, snapped.people, resolution, zone_of(trips))


def _release(
    lengths: Ints,
    squares: NDArray[np.float64],
    slots: Ints,
    labels: Ints,
    people: Ints,
    resolution: Resolution,
    zone: tzinfo | None,
) -> Release:
    """From the boxes of the groups, in the order of their labels. It never sees a trip."""
    offsets, kept = offsets_of(lengths), labels >= 0
    content = rank_by_content(np.column_stack([slots, squares[:, BOUNDS]]), offsets)
    distinct = np.unique(content, return_index=True)[1]
    firsts = offsets[distinct]
    order = np.lexsort((squares[firsts, 1], squares[firsts, 0], slots[firsts, 0]))
    members = order.argsort()[content][np.unique(labels[kept], return_inverse=True)[1]]
    rows = ranges(firsts[order], lengths[distinct[order]])
    offsets, squares, slots = offsets_of(lengths[distinct[order]]), squares[rows], slots[rows]

    times = resolution.times(_rising_middles(slots, offsets))
    middles = Fixes(offsets, squares[:, MIDDLE].copy(), resolution.lonlat, times, resolution.clock)
    trips = np.bincount(members)
    radii = np.maximum.reduceat(squares[:, RADIUS], offsets[:-1])
    seconds = (slots[:, 1] - slots[:, 0]) * (resolution.slot / 1e6)
    shifts = np.maximum(seconds[offsets[:-1]], seconds[offsets[1:] - 1]) / 2
    return Release(
        Trajectories(middles, np.arange(len(trips)), zone=zone),
        read_only(people_in_groups(members, people[kept])),
        distortion=float(np.average(radii, weights=trips)),
        max_distortion=float(radii.max()),
        time_shift=None if times is None else float(np.average(shifts, weights=trips)),
        left_out=int((~kept).sum()),
        people_left_out=len(np.setdiff1d(people, people[kept])),
        _bounds=squares[:, BOUNDS].copy(),
        _periods=resolution.times(slots),
        _trips=trips,
    )


def _rising_middles(slots: Ints, offsets: Ints) -> NDArray[np.float64]:
    """The middle of what the ranges before and after leave of each range. These never go back."""
    middles = np.empty(len(slots))
    for start, stop in pairwise(offsets.tolist()):
        earliest = np.maximum.accumulate(slots[start:stop, 0])
        latest = np.minimum.accumulate(slots[start:stop, 1][::-1])[::-1]
        middles[start:stop] = (earliest + latest) / 2
    return middles
