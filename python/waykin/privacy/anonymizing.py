"""Publishing groups of trips in place of the trips."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._checks import as_count, as_flag
from waykin._memory import check_room
from waykin._progress import Progress
from waykin.collection.arguments import need_points
from waykin.collection.fixes import BATCH, Fixes, offsets_of, read_only
from waykin.collection.trajectories import Trajectories
from waykin.gather.inputs import as_people
from waykin.gather.solve import k_gather
from waykin.measures import Frechet, Measure
from waykin.privacy.average import Runs, average
from waykin.privacy.people import as_crowd, people_in_groups
from waykin.privacy.release import Release
from waykin.verbs.inputs import check_measure
from waykin.verbs.matrix import cdist

_FEWEST_FIXES = 32
_PEAK_BYTES_PER_SAMPLE = 300


def anonymize(
    trips: Trajectories,
    measure: Measure,
    *,
    k: int,
    outliers: float = 0,
    ids_are_persons: bool = False,
    fixes: int | None = None,
    threads: int | None = None,
    progress: bool | None = None,
) -> Release:
    """Group the trips so that each group has `k` different people, and average each group.

    Each person counts once in an average, however many of its trips are theirs. Nobody's distance,
    bends, detours, duration or stops count for more than twice those of the group's median person.

    Args:
        measure: Decides which trips are grouped; see `k_gather`, also for `outliers`.
        ids_are_persons: For trips with no `persons`, states that each id, as it was before any
            `split`, is a different person.
        fixes: How many fixes each average has. By default the median trip's, rounded up to a
            power of two, and at least 32.

    >>> import waykin as wk
    >>> roads = [[(0, y), (90, y)] for y in (0, 0, 0, 30, 60)]
    >>> trips = wk.Trajectories.from_arrays(roads, persons=["ann", "ann", "ann", "bo", "cy"])
    >>> release = wk.anonymize(trips, wk.Frechet(), k=3, fixes=2)
    >>> release.trajectories[0].points.tolist(), release.sizes.tolist()
    ([[0.0, 30.0], [90.0, 30.0]], [3])
    """
    if not isinstance(trips, Trajectories):
        raise TypeError(
            f"trips must be a collection that knows its persons, not {type(trips).__name__}: "
            "use wk.read or Trajectories.from_arrays"
        )
    check_measure(measure)
    need_points(trips._fixes, "averaging trips")
    k = as_crowd(k)
    people = as_people(_persons_of(trips, ids_are_persons), len(trips), k)
    count = _usual_length(trips) if fixes is None else as_count(fixes, "fixes", 2)
    _check_room(len(trips) // k, count)

    labels = k_gather(
        trips, measure, k=k, outliers=outliers, persons=people, threads=threads, progress=progress
    ).labels
    kept = np.flatnonzero(labels >= 0)
    rows = kept[np.lexsort((people[kept], labels[kept]))]
    members, labels = trips._fixes.select(rows), labels[rows]
    averages = _averages(members, labels, people[rows], count)
    distances = _distances(members, labels, averages, threads, progress)
    order = _by_content(averages)
    return Release(
        Trajectories(averages.select(order), np.arange(len(order)), zone=trips._zone),
        read_only(people_in_groups(labels, people[rows])[order]),
        distortion=float(distances.mean()),
        max_distortion=float(distances.max()),
        time_shift=_time_shift(members, labels, averages),
        left_out=len(trips) - len(rows),
        people_left_out=len(np.setdiff1d(people, people[rows])),
    )


def _persons_of(trips: Trajectories, ids_are_persons: object) -> NDArray[Any]:
    if not as_flag(ids_are_persons, "ids_are_persons") and trips.persons is None:
        raise ValueError(
            "these trips do not say who made them, so a group could be one person's: name the "
            "person= column, give persons=, or pass ids_are_persons=True if no two ids are the "
            "same person"
        )
    return trips.sources if trips.persons is None else trips.persons


def _usual_length(trips: Trajectories) -> int:
    """One round number for all groups, which tells nothing of anyone's own number of fixes."""
    return max(_FEWEST_FIXES, 1 << (int(np.median(trips.lengths)) - 1).bit_length())


def _check_room(routes: int, count: int) -> None:
    size = routes * count * _PEAK_BYTES_PER_SAMPLE
    check_room(size, f"averages of {count:,} fixes", "give a smaller fixes=")


def _averages(
    members: Fixes, labels: NDArray[np.int64], people: NDArray[np.int64], count: int
) -> Fixes:
    """The average of each group, from trips sorted by group and then by person."""
    bounds = offsets_of(np.bincount(labels))
    cuts = np.searchsorted(bounds, np.arange(0, len(labels), max(1, BATCH // count)))
    points, ticks = [], []
    for start, stop in pairwise(np.union1d(bounds[cuts], len(labels)).tolist()):
        _check_room(stop - start, count)
        group, who = labels[start:stop] - labels[start], people[start:stop]
        trips_each = np.unique(group * (who.max() + 1) + who, return_counts=True)[1]
        runs = Runs(trips_each), Runs(people_in_groups(group, who))
        routes, paces = average(members.between(start, stop), *runs, count)
        points.append(routes.reshape(-1, routes.shape[-1]))
        if paces is not None:
            ticks.append(paces.ravel())
    times = None
    if members.times is not None:
        flat = np.concatenate(ticks)
        times = np.rint(flat).astype("M8[us]") if members.times.dtype.kind == "M" else flat / 1e6
    offsets = np.arange(len(bounds)) * count
    return Fixes(offsets, np.concatenate(points), members.lonlat, times, members.clock)


def _by_content(averages: Fixes) -> NDArray[np.int64]:
    """An order that owes nothing to the order of the input."""
    assert averages.points is not None
    first, last = averages.offsets[:-1], averages.offsets[1:] - 1
    points = averages.points
    keys = [*points[first].T, *points[last].T, *np.add.reduceat(points, first).T]
    if averages.times is not None:
        keys = [averages.times[first], averages.times[last], *keys]
    return np.lexsort(keys[::-1])


def _distances(
    members: Fixes,
    labels: NDArray[np.int64],
    averages: Fixes,
    threads: int | None,
    progress: bool | None,
) -> NDArray[np.float64]:
    """The Fréchet distance from each trip to its group's average."""
    distances, measure = np.empty(len(labels)), Frechet()
    with Progress(len(labels), "trips", progress) as report:
        for label, (start, stop) in enumerate(pairwise(offsets_of(np.bincount(labels)).tolist())):
            mean = Trajectories(averages.between(label, label + 1), np.arange(1))
            group = Trajectories(members.between(start, stop), np.arange(stop - start))
            distances[start:stop] = cdist(mean, group, measure, threads=threads, progress=False)[0]
            report(stop)
    return distances


def _time_shift(members: Fixes, labels: NDArray[np.int64], averages: Fixes) -> float | None:
    if members.times is None:
        return None
    real, published = (
        fixes.ticks()[np.stack([fixes.offsets[:-1], fixes.offsets[1:] - 1], axis=1)]
        for fixes in (members, averages)
    )
    return float(np.abs(real - published[labels]).max(axis=1).mean() / 1e6)
