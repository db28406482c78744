"""The rows that cannot be fixes, and the positions that cannot be what they were taken for."""

import re
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from waykin._warnings import warn
from waykin.collection.fixes import Fixes
from waykin.geometry import LARGEST_COORDINATE
from waykin.io.cells.labels import labels_of
from waykin.io.names import plain
from waykin.io.rows import Rows

_SEQUENCE = re.compile(
    "(shapept|stop|point|pt|vertex|fix)?(seq|sequence|order)(no|nr|num|number)?"
    "|(point|pt|vertex|fix)(index|idx|no|nr|num|number)"
)
_NEAR_ZERO = 1.0
"""Degrees from (0, 0) within which a trajectory may really have passed through it."""
_LONGEST_STEP = 20.0
"""Degrees. Fixes further apart than this are no path."""
_FASTEST = 0.005
"""Degrees a second, which no airliner reaches. As metres, it is slower than a snail."""


def usable_rows(rows: Rows) -> tuple[NDArray[np.bool_], dict[str, int]]:
    """Which rows to keep, and how many fail for each reason. A row counts under its first."""
    faults: dict[str, NDArray[np.bool_] | np.bool_] = {}
    if rows.axes:
        known = np.logical_and.reduce([np.isfinite(axis) for axis in rows.axes])
        if rows.lonlat:
            faults["no position"] = ~known | _stand_in_zeros(rows, known)
            faults["off the globe"] = _off_the_globe(rows, known)
        else:
            faults["no position"] = ~known
            _check_size(rows, known)
    if "place" in rows.labels:
        faults["no place"] = rows.labels["place"].is_null()
    if rows.times is not None:
        faults["no time"] = np.isnan(rows.times)
    faults |= {"no id": rows.labels["id"].is_null(), "marked as outlier": rows.outliers}

    usable, dropped = np.ones(len(rows.labels["id"]), bool), {}
    for reason, faulty in faults.items():
        if count := int(np.count_nonzero(usable & faulty)):
            dropped[reason] = count
            usable &= np.logical_not(faulty)
    if not usable.any():
        cause = describe(dropped) or "the table is empty"
        columns = ", ".join(f"{role}={name!r}" for role, name in rows.roles.items())
        remedy = ", or pass time=False" if "no time" in dropped else ""
        raise ValueError(f"no row is usable ({cause}): check the columns {columns}{remedy}")
    return usable, dropped


def describe(dropped: Mapping[str, int]) -> str:
    """The counts of rows left out, in words."""
    return ", ".join(f"{reason}: {count:,}" for reason, count in dropped.items())


def check_planar(fixes: Fixes, roles: Mapping[str, str]) -> None:
    """Refuse an x and a y that move as degrees do. Only warn if waykin may have written them."""
    if "x" not in roles or fixes.points is None or fixes.times is None:
        return
    points, times = fixes.points[:10_000, :2], fixes.times[:10_000]
    seconds = times.astype("M8[s]").astype(float) if times.dtype.kind == "M" else times
    lengths, durations = np.abs(np.diff(points, axis=0)).max(axis=1), np.diff(seconds)
    moves = ~fixes.is_first()[1:10_000] & (lengths > 0) & (durations > 0)
    if (
        seconds.min() > 1e8  # Logs on the globe have dates.
        and (np.abs(points) <= (360, 90)).all()
        and np.abs(points).max() > 1
        and (points != points.round(2)).any()
        and moves.any()
        and np.median(lengths[moves] / durations[moves]) < _FASTEST
        and np.median(lengths[moves]) < 0.5
    ):
        x, y = roles["x"], roles["y"]
        doubt = (
            f"the columns {x!r} and {y!r} seem to hold degrees: pass lon={x!r}, lat={y!r} if "
            f"they do, or x={x!r}, y={y!r} if they are on a plane"
        )
        if [roles.get(role) for role in ("id", "time", "x")] != ["id", "time", "x"]:
            raise ValueError(doubt)
        warn(f"reading x and y as planar, but {doubt}")


def check_order(fixes: Fixes) -> None:
    """Warn if fixes that have no times run against a column that seems to number them."""
    for name, column in fixes.columns.items():
        if column.kind in ("integer", "number") and _SEQUENCE.fullmatch(plain(name)):
            falls = np.ma.filled(np.diff(column.to_masked()) < 0, False)
            if (falls & ~fixes.is_first()[1:]).any():
                warn(
                    f"the rows have no times, and are not in the order of the column {name!r}: "
                    f"pass time={name!r} to sort them by it, or time=False to keep their order"
                )


def _stand_in_zeros(rows: Rows, known: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The (0, 0) that a receiver writes when it has no fix: far from the rest of its trajectory."""
    (lon, lat), ids = rows.axes, rows.labels["id"]
    zero: NDArray[np.bool_] = (lon == 0) & (lat == 0)
    real = known & ~zero
    # Whole degrees are no receiver's.
    if not zero.any() or not ((lon[real] % 1).any() or (lat[real] % 1).any()):
        return np.zeros_like(zero)
    nearest = np.full(len(labels_of(ids)) + 1, np.inf)
    np.minimum.at(nearest, ids.values[real], np.maximum(np.abs(lon[real]), np.abs(lat[real])))
    nearest[np.isinf(nearest)] = nearest.min()
    # Sparse fixes on both sides of both axes may pass through it in steps longer than that.
    low, high = np.full((2, len(nearest), 2), [[[np.inf]], [[-np.inf]]])
    for k, axis in enumerate(rows.axes):
        np.minimum.at(low[:, k], ids.values[real], axis[real])
        np.maximum.at(high[:, k], ids.values[real], axis[real])
    steps = np.maximum(np.bincount(ids.values[real] % len(nearest), minlength=len(nearest)) - 1, 1)
    surround = ((low <= 0) & (high >= 0)).all(axis=1)
    reach = np.where(surround, (high - low).max(axis=1) / steps, 0).clip(_NEAR_ZERO, _LONGEST_STEP)
    return np.asarray(zero & (nearest > reach)[ids.values])


def _off_the_globe(rows: Rows, known: NDArray[np.bool_]) -> NDArray[np.bool_]:
    lon, lat = rows.axes
    off: NDArray[np.bool_] = known & ((lon < -180) | (lon > 360) | (lat < -90) | (lat > 90))
    if 2 * np.count_nonzero(off) > np.count_nonzero(known):
        row = off.argmax()
        source = " and ".join(repr(rows.roles[r]) for r in ("lon", "lat") if r in rows.roles)
        raise ValueError(
            f"most positions are off the globe, such as longitude {lon[row]}, latitude {lat[row]} "
            f"in row {row + 1}: are {source or 'the coordinates'} swapped? Name the right columns "
            "with lon= and lat=, or with x= and y= if they are not degrees"
        )
    return off


def _check_size(rows: Rows, known: NDArray[np.bool_]) -> None:
    for axis in rows.axes:
        huge = known & ((axis > LARGEST_COORDINATE) | (axis < -LARGEST_COORDINATE))
        if huge.any():
            raise ValueError(
                f"the coordinate {axis[huge.argmax()]} in row {huge.argmax() + 1} is beyond "
                f"{LARGEST_COORDINATE:g}: empty it if it marks a missing value, or rescale"
            )
