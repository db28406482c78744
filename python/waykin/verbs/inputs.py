"""What a verb accepts as trajectories, and whether a measure can compare them."""

from collections.abc import Sized
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_flag
from waykin.collection import arrays
from waykin.collection.arguments import need_points, need_times
from waykin.collection.concat import join
from waykin.collection.fixes import Clock, Fixes, read_only
from waykin.collection.labels import as_column
from waykin.collection.trajectories import Trajectories, Trajectory, fixes_of
from waykin.measures import Measure
from waykin.measures.base import check_limits

One: TypeAlias = Trajectory | ArrayLike
Many: TypeAlias = Trajectories | Trajectory | ArrayLike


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
    check_measure(measure)
    lonlat = as_flag(lonlat, "lonlat")
    if isinstance(value, Trajectory):
        batch = Batch(fixes_of(value), np.fromiter([value.id], object, 1))
    elif not isinstance(value, Trajectories):
        batch = _collect([value], name, measure, lonlat)
    elif len(value) == 1:
        batch = Batch(fixes_of(value), value.ids)
    else:
        raise TypeError(
            f"{name} is a collection of {len(value):,} trajectories: pick one, as in "
            "trips[0], or use cdist"
        )
    _check_needs(batch, measure)
    if lonlat and not batch.fixes.lonlat and "positions" in measure.needs:
        raise ValueError(
            f"lonlat=True is for arrays, and {name} is a planar trajectory: if it holds degrees, "
            "build its collection with lonlat=True"
        )
    return batch


def as_many(value: Many, name: str, measure: Measure, *, lonlat: bool = False) -> Batch:
    """A collection, one trajectory, or a list of those, of arrays or of strings of places."""
    check_measure(measure)
    value = joined(value, name)
    if isinstance(value, Trajectories):
        batch = Batch(fixes_of(value), value.ids)
    elif isinstance(value, Trajectory):
        batch = Batch(fixes_of(value), as_column([value.id]))
    elif hasattr(value, "columns"):
        raise TypeError(f"{name} is a table: pass wk.Trajectories.from_frame({name})")
    elif value is None or np.isscalar(value):
        raise TypeError(f"{name} must be trajectories, not {value!r:.60}")
    else:
        batch = _collect(value, None, measure, lonlat)
    if len(batch.ids):
        _check_needs(batch, measure)
    return batch


def joined(value: Any, name: str) -> Any:
    """A list of trajectories, as scikit-learn's splitters give, as a collection. Else `value`."""
    is_array_of_objects = isinstance(value, np.ndarray) and value.dtype == object and value.ndim
    items: Any = value if isinstance(value, list | tuple) or is_array_of_objects else ()
    if not any(isinstance(item, Trajectory) for item in items):
        return value
    if not all(isinstance(item, Trajectory) for item in items):
        raise TypeError(f"{name} mixes trajectories with other things: give only one kind")
    return join(items)


def _collect(items: Any, name: str | None, measure: Measure, lonlat: bool) -> Batch:
    if "places" not in measure.needs:
        listed = arrays.list_trajectories(items)
        ids = _ids_of(listed, name)
        return Batch(arrays.from_points(listed, ids, lonlat), ids)
    try:
        listed = arrays.list_sequences(items)
        ids = _ids_of(listed, name)
        return Batch(arrays.from_labels(listed, None, ids, lonlat=False), ids)
    except TypeError as error:
        raise TypeError(
            f"{measure!r} needs places, such as trips.to_cells(size) gives: {error}"
        ) from None


def _ids_of(listed: Sized, name: str | None) -> NDArray[Any]:
    """The argument's name if it is one trajectory, or else the numbers of its trajectories."""
    return read_only(np.arange(len(listed))) if name is None else np.array([name], object)


def _check_needs(batch: Batch, measure: Measure) -> None:
    fixes, needs = batch.fixes, measure.needs
    if "positions" in needs and fixes.points is None:
        need_points(fixes, repr(measure))
    if "times" in needs and fixes.times is None:
        need_times(fixes, repr(measure))
    if "places" in needs and fixes.places is None:
        raise ValueError(
            f"{measure!r} needs places, and these trajectories have none: name the place= "
            "column, use from_places, or turn positions into places with to_cells(size)"
        )
    check_limits(measure, fixes, batch.ids)


def check_comparable(a: Fixes, b: Fixes, measure: Measure) -> None:
    """Refuse two sides whose positions or times mean different things."""
    needs = measure.needs
    if "positions" in needs and a.points is not None and b.points is not None:
        if a.lonlat != b.lonlat:
            raise ValueError(
                "cannot compare longitude and latitude with planar x and y: if an array holds "
                "degrees, pass lonlat=True to distance, match or Trajectories.from_arrays"
            )
        if a.points.shape[1] != b.points.shape[1]:
            raise ValueError("cannot compare points with a height and points without: drop it")
    if "times" in needs and a.clock is not None and b.clock is not None and a.clock != b.clock:
        clocks = {a.clock, b.clock}
        if Clock.SECONDS not in clocks or not any(clock.is_retimed for clock in clocks):
            raise ValueError(
                f"cannot compare {a.clock.value} with {b.clock.value}: give both the same "
                "retime(), or read times that have no zone with tz="
            )
