"""Checking users' arrays and lists, and copying them into columns."""

from collections import defaultdict
from dataclasses import replace
from datetime import tzinfo
from itertools import chain, count
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.clock import clock_of
from waykin.collection.fixes import Fixes, offsets_of
from waykin.collection.labels import as_column, as_list, as_python
from waykin.columns import is_missing
from waykin.geometry import LARGEST_COORDINATE, Floats, on_globe
from waykin.io.formats.frames import is_frame
from waykin.io.sources import frame_points
from waykin.times import parse_times, to_stored
from waykin.times.text import Spelling

Ids = NDArray[Any]

_PLAIN = list, tuple, str


def list_trajectories(points: Any) -> Any:
    """`points` as something with a length and an array for each trajectory."""
    if isinstance(points, np.ndarray) and points.ndim == 3:
        return points
    if is_frame(points):
        raise TypeError(
            "points is one data frame: use Trajectories.from_frame, or pass it as [frame]"
        )
    return as_list(points, "points", "arrays of shape (n, 2)")


def list_sequences(sequences: Any) -> list[Any]:
    """`sequences` as a list with the places of each trajectory."""
    if isinstance(sequences, np.ndarray) and sequences.ndim == 2 and sequences.dtype.kind in "iuU":
        return list(sequences.tolist())
    return as_list(sequences, "sequences", "lists of places")


def from_points(trajectories: Any, ids: Ids, lonlat: bool) -> Fixes:
    """Fixes from the result of `list_trajectories`."""
    if len(trajectories) == 0:
        return Fixes(np.zeros(1, np.int64), np.empty((0, 2)), lonlat)
    if isinstance(trajectories, np.ndarray):
        _, length, axes = trajectories.shape
        _check_shape(trajectories[0], ids, 0, axes)
        points = np.array(_as_floats(trajectories, ids, 0), order="C").reshape(-1, axes)
        lengths = np.full(len(trajectories), length)
    else:
        trajectories, lonlat = _without_frames(trajectories, lonlat)
        arrays = [_as_floats(values, ids, k) for k, values in enumerate(trajectories)]
        axes = arrays[0].shape[-1] if arrays[0].ndim else 0
        for k, array in enumerate(arrays):
            _check_shape(array, ids, k, axes)
        points = np.ascontiguousarray(np.concatenate(arrays))
        lengths = _lengths(arrays)
    fixes = Fixes(offsets_of(lengths), points, lonlat)
    if fault := first_fault(points, lonlat):
        raise ValueError(f"{_locate(fixes, ids, fault[0])} {fault[1]}")
    return fixes


def _without_frames(trajectories: list[Any], lonlat: bool) -> tuple[list[Any], bool]:
    """The coordinates of any data frames, whose names may say that they are on the globe."""
    if not any(map(is_frame, trajectories)):
        return trajectories, lonlat
    named = list(map(frame_points, trajectories))
    in_degrees = {found[1] for found in named if found}
    if len(in_degrees) > 1 and not lonlat:
        raise ValueError("some frames have lon and lat and others x and y: name them all alike")
    arrays = [found[0] if found else one for found, one in zip(named, trajectories, strict=True)]
    return arrays, lonlat or True in in_degrees


def from_labels(sequences: list[Any], coords: Any, ids: Ids, lonlat: bool) -> Fixes:
    """Fixes from lists of places, with their positions if there are `coords`."""
    lists = [
        places
        if isinstance(places, _PLAIN)
        else as_list(places, f"{_name(ids, k)} of sequences", "places")
        for k, places in enumerate(sequences)
    ]
    lengths = _lengths(lists)
    if not lengths.all():
        raise ValueError(f"{_name(ids, int(lengths.argmin()))} is empty: leave it out")
    fixes = Fixes(offsets_of(lengths))
    visits = list(chain.from_iterable(lists))
    codes: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        places = np.fromiter(map(codes.__getitem__, visits), np.int32, len(visits))
    except TypeError:
        row = next(row for row, label in enumerate(visits) if not _is_hashable(label))
        raise TypeError(
            f"{_locate(fixes, ids, row)} is {visits[row]!r}, which cannot name a place: "
            "use a number, text or a tuple"
        ) from None
    labels = list(codes)
    fixes = replace(fixes, places=places, place_labels=as_column(labels))

    for code, label in enumerate(labels):
        if is_missing(label):
            row = int((places == code).argmax())
            raise ValueError(f"{_locate(fixes, ids, row)} has no place ({label}): leave it out")
    if coords is None:
        return fixes
    return replace(fixes, points=_positions(labels, coords, lonlat)[places], lonlat=lonlat)


def with_times(
    fixes: Fixes, times: Any, ids: Ids, tz: str | tzinfo | None, time_unit: str | None
) -> tuple[Fixes, str | tzinfo | None]:
    """The fixes with their times and stably sorted by them, and the zone that those were in."""
    if times is None:
        return fixes, None
    joined = _join_times(fixes, times, ids)
    owners = fixes.owners()
    written = parse_times(joined, Spelling(digits_may_be_dates=time_unit is None))
    flat, in_utc = to_stored(written, tz, time_unit, owners)
    unusable = ~np.isfinite(flat)
    if unusable.any():
        raise ValueError(
            f"{_locate(fixes, ids, int(unusable.argmax()))} has a missing or infinite time: "
            "leave that point out"
        )
    fixes = replace(fixes, times=flat, clock=clock_of(flat, in_utc))
    if ((flat[1:] < flat[:-1]) & (owners[1:] == owners[:-1])).any():
        fixes = fixes.take(np.lexsort((flat, owners)), fixes.offsets)
    return fixes, tz or written.zone


def _join_times(fixes: Fixes, times: Any, ids: Ids) -> NDArray[Any]:
    is_grid = type(times) is np.ndarray and times.ndim == 2 and len(times) == len(ids)
    if is_grid and (fixes.lengths() == times.shape[1]).all():
        return np.ravel(times)
    arrays = [_as_time_array(values) for values in as_list(times, "times", "arrays")]
    if len(arrays) != len(ids):
        raise ValueError(
            f"times has {len(arrays):,} entries for {len(ids):,} trajectories: "
            "give one array of times for each"
        )
    for k, (array, length) in enumerate(zip(arrays, fixes.lengths().tolist(), strict=True)):
        if array.shape != (length,):
            raise ValueError(
                f"{_name(ids, k)} has {length:,} points but times of shape {array.shape}: "
                "give one time for each point"
            )
    dtypes = {array.dtype for array in arrays}
    if len(dtypes) > 1 and not all(dtype.kind in "iuf" for dtype in dtypes):
        if all(dtype.kind == "M" for dtype in dtypes):
            return np.concatenate(arrays, dtype="M8[us]")
        # NumPy would join seconds with text or time deltas by changing what they mean.
        return as_column(list(chain.from_iterable(map(as_python, arrays))))
    return np.concatenate(arrays) if arrays else np.empty(0)


def _as_time_array(values: Any) -> NDArray[Any]:
    if type(values) is np.ndarray:
        return values
    # NumPy drops masks, and the zone of a Polars or Arrow column.
    has_zone = getattr(getattr(values, "dtype", None), "time_zone", None)
    if has_zone or hasattr(values, "to_pylist") or np.ma.is_masked(values):
        return np.array(as_python(values), dtype=object)
    return np.asarray(values)


def _positions(labels: list[Any], coords: Any, lonlat: bool) -> Floats:
    if not hasattr(coords, "keys"):
        raise TypeError(
            f"coords must map each place to its position, and is a {type(coords).__name__}: "
            "try dict(zip(places, positions))"
        )
    if absent := [label for label in labels if label not in coords]:
        others = f" and {len(absent) - 1:,} more" if len(absent) > 1 else ""
        raise ValueError(f"coords has no position for the place {absent[0]!r}{others}: add it")
    positions: list[Floats] = []
    for label in labels:
        position = to_floats(coords[label])
        shapes = [positions[0].shape] if positions else [(2,), (3,)]
        if position is None or position.shape not in shapes:
            raise ValueError(
                f"the place {label!r} is at {coords[label]!r}: "
                "give every place two numbers, or every place three"
            )
        positions.append(position)
    table = np.array(positions) if positions else np.empty((0, 2))
    if fault := first_fault(table, lonlat):
        raise ValueError(f"the place {labels[fault[0]]!r} {fault[1]}")
    return table


def to_floats(values: Any) -> Floats | None:
    """Real numbers as floats, with NaN where masked; None for anything else."""
    if is_frame(values) and (named := frame_points(values)):
        return named[0]
    try:
        array = np.asarray(values)
        if array.dtype.kind not in "iufO":
            return None
        floats = array.astype(np.float64, copy=False)
    except (TypeError, ValueError, OverflowError):
        return None
    return np.where(values.mask, np.nan, floats) if np.ma.isMaskedArray(values) else floats


def _as_floats(values: Any, ids: Ids, k: int) -> Floats:
    floats = to_floats(values)
    if floats is None:
        raise ValueError(
            f"{_name(ids, k)} is not an array of real numbers: give two or three for each point"
        )
    return floats


def _check_shape(array: NDArray[Any], ids: Ids, k: int, axes: int) -> None:
    if array.size == 0:
        raise ValueError(f"{_name(ids, k)} is empty: leave it out")
    if array.ndim != 2 or array.shape[1] not in (2, 3):
        remedy = "pass one trajectory as [points]" if array.ndim == 1 else "give a row per point"
        raise ValueError(f"{_name(ids, k)} has shape {array.shape}, not (n, 2) or (n, 3): {remedy}")
    if array.shape[1] != axes:
        raise ValueError(
            f"{_name(ids, k)} has {array.shape[1]} coordinates and the first has {axes}: "
            "give them all the same number"
        )


def first_fault(points: Floats, lonlat: bool) -> tuple[int, str] | None:
    """The first unusable row, and what is wrong with it."""
    if lonlat and points.shape[1] != 2:
        return 0, "has three coordinates: with lonlat=True give only longitude and latitude"
    usable = on_globe(points)[:, None] if lonlat else np.abs(points) <= LARGEST_COORDINATE
    if usable.all():
        return None
    row = int(usable.all(axis=1).argmin())
    if not np.isfinite(points[row]).all():
        cause = "NaN, masked or infinite: leave it out"
    elif lonlat:
        cause = "off the globe: give longitude in [-180, 360] first, then latitude in [-90, 90]"
    else:
        cause = f"too large: keep coordinates within {LARGEST_COORDINATE:g}"
    return row, f"is at {tuple(points[row].tolist())}, which is {cause}"


def _is_hashable(label: object) -> bool:
    try:
        hash(label)
    except TypeError:
        return False
    return True


def _lengths(items: list[Any]) -> NDArray[np.int64]:
    return np.fromiter(map(len, items), np.int64, len(items))


def _name(ids: Ids, k: int) -> str:
    label = ids.item(k)
    return f"trajectory {k}" if label == k else f"trajectory {k} (id {label!r})"


def _locate(fixes: Fixes, ids: Ids, row: int) -> str:
    k = int(np.searchsorted(fixes.offsets, row, side="right")) - 1
    return f"{_name(ids, k)}, point {row - fixes.offsets[k]}"
