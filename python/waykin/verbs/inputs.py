"""What a verb accepts as trajectories, and whether a measure can compare them."""

from typing import Any, NamedTuple, TypeAlias

from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_flag
from waykin.collection.arguments import need_points, need_times
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.labels import as_column
from waykin.collection.trajectories import Trajectories, Trajectory
from waykin.measures import Measure

One: TypeAlias = Trajectory | ArrayLike
Many: TypeAlias = Trajectories | Trajectory | ArrayLike

_NO_ORIGIN = {Clock.START, Clock.DAY, Clock.UNIT}
"""Plain numbers can stand for any of these."""


class Batch(NamedTuple):
    """Trajectories that a measure can read."""

    fixes: Fixes
    ids: NDArray[Any]


def check_measure(measure: object) -> None:
    """Refuse anything but a measure."""
    if not isinstance(measure, Measure):
        meant = measure.__name__ if isinstance(measure, type) else "Frechet"
        raise TypeError(f"measure must be a measure such as wk.{meant}(), not {measure!r:.60}")


def as_one(value: One, name: str, measure: Measure, lonlat: bool) -> Batch:
    """One trajectory, or one array of points or string of places."""
    lonlat = as_flag(lonlat, "lonlat")
    if not isinstance(value, Trajectories | Trajectory):
        return as_many(_collect([value], measure, lonlat, [name]), name, measure)
    if isinstance(value, Trajectories) and len(value) != 1:
        raise TypeError(
            f"{name} is a collection of {len(value):,} trajectories: pick one, as in "
            "trips[0], or use cdist"
        )
    batch = as_many(value, name, measure)
    if lonlat and "positions" in measure.needs and not batch.fixes.lonlat:
        raise ValueError(
            f"lonlat=True is for arrays, and {name} is a planar trajectory: if it holds degrees, "
            "build its collection with lonlat=True"
        )
    return batch


def as_many(value: Many, name: str, measure: Measure) -> Batch:
    """A collection, one trajectory, or a list of planar arrays or of strings of places."""
    check_measure(measure)
    if isinstance(value, Trajectory):
        batch = Batch(value._fixes, as_column([value.id]))
    else:
        if hasattr(value, "columns"):
            raise TypeError(f"{name} is a table: pass wk.Trajectories.from_frame({name})")
        if isinstance(value, list | tuple) and any(isinstance(v, Trajectory) for v in value):
            raise TypeError(f"{name} is a list of trajectories: select them as in trips[[0, 5]]")
        trips = value if isinstance(value, Trajectories) else _collect(value, measure, False, None)
        batch = Batch(trips._fixes, trips.ids)
    if len(batch.ids):
        _check_needs(batch.fixes, measure)
        measure._check(*batch)
    return batch


def _collect(items: Any, measure: Measure, lonlat: bool, ids: list[str] | None) -> Trajectories:
    check_measure(measure)
    if "places" not in measure.needs:
        return Trajectories.from_arrays(items, ids=ids, lonlat=lonlat)
    try:
        return Trajectories.from_places(items, ids=ids)
    except TypeError as error:
        raise TypeError(
            f"{measure!r} needs places, such as trips.to_cells(size) gives: {error}"
        ) from None


def _check_needs(fixes: Fixes, measure: Measure) -> None:
    needs = measure.needs
    if "positions" in needs and fixes.points is None:
        need_points(fixes, repr(measure))
    if "times" in needs and fixes.times is None:
        need_times(fixes, repr(measure))
    if "places" in needs and fixes.places is None:
        raise ValueError(
            f"{measure!r} needs places, and these trajectories have none: name the place= "
            "column, use from_places, or turn positions into places with to_cells(size)"
        )


def check_comparable(a: Fixes, b: Fixes, measure: Measure) -> None:
    """Refuse two sides whose positions or times mean different things."""
    needs = measure.needs
    if "positions" in needs and a.points is not None and b.points is not None:
        if a.lonlat != b.lonlat:
            raise ValueError(
                "cannot compare longitude and latitude with planar x and y: if an array holds "
                "degrees, pass lonlat=True"
            )
        if a.points.shape[1] != b.points.shape[1]:
            raise ValueError("cannot compare points with a height and points without: drop it")
    if "times" in needs and a.clock is not None and b.clock is not None and a.clock != b.clock:
        clocks = {a.clock, b.clock}
        if Clock.SECONDS not in clocks or not clocks & _NO_ORIGIN:
            raise ValueError(
                f"cannot compare {a.clock.value} with {b.clock.value}: give both the same "
                "retime(), or read times that have no zone with tz="
            )
