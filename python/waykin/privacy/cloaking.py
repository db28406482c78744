"""Replacing positions with discs or boxes."""

from __future__ import annotations

import hashlib
import math
import secrets
from collections.abc import Hashable, Iterable
from dataclasses import replace
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin import _core
from waykin._checks import as_count, as_flag, one_of
from waykin._warnings import warn
from waykin.collection.arguments import as_amount, length_unit
from waykin.collection.arrays import first_fault, to_floats
from waykin.collection.clock import as_times
from waykin.collection.fixes import Fixes
from waykin.durations import Duration
from waykin.geometry import EARTH_RADIUS, LARGEST_COORDINATE, Floats
from waykin.io.sources import frame_points
from waykin.privacy.people import as_crowd, check_enough, number_people
from waykin.privacy.snapping import BOUNDS, MIDDLE, RADIUS, Resolution


@overload
def cloak(
    positions: ArrayLike, *, shape: Literal["disc"] = "disc", **options: Any
) -> tuple[Floats, Floats]: ...
@overload
def cloak(positions: ArrayLike, *, shape: Literal["box"], **options: Any) -> Floats: ...
def cloak(  # type: ignore[misc]
    positions: ArrayLike,
    *,
    radius: float | None = None,
    key: str | bytes | None = None,
    k: int | None = None,
    persons: Iterable[Hashable] | None = None,
    times: ArrayLike | None = None,
    time_unit: str | None = None,
    cell: float | None = None,
    slot: Duration = "15min",
    rows_are_persons: bool = False,
    shape: Literal["disc", "box"] = "disc",
    lonlat: bool = False,
    seed: int | None = None,
) -> tuple[Floats, Floats] | Floats:
    """Give a disc or a box to report in place of each position.

    With `radius`, each position gets the first disc that covers it in an endless secret sequence of
    random discs. So one disc, seen alone, holds the position uniformly, and a place gets the same
    disc every time. The rows may all be one person's. Noisy fixes of one place can get two discs,
    which shows that it is near a rim: give a stay one position, the same at each visit.

    With `k`, in each slot and from small boxes to large, a box that holds rows of `k` people that
    are not yet placed takes them. Boxes are 2**j cells a side with corners at multiples of that, so
    they nest, and on the plane none crosses x = 0 or y = 0. A row that no box takes gets NaN, with
    a warning. Publish the slot, never the time.

    Cloaks hide places, not movement. To publish tracks, use `anonymize`.

    Parameters
    ----------
    positions : array_like of shape (n, 2)
        Rows of x and y, or with `lonlat` of longitude and latitude. A data frame's columns are
        found by their names, and those of longitude and latitude imply `lonlat`.
    radius : float, optional
        The radius of every disc, in metres with `lonlat`. One that rounding could swallow is
        refused: below 1 mm on the globe, or about 2e-13 of the largest coordinate.
    key : str or bytes, optional
        With `radius`, a secret such as ``secrets.token_hex()`` that keeps the discs the same from
        call to call. Without it each call draws new discs, which can be intersected with the old.
    k : int, optional
        Instead of `radius`, the fewest different people who share a disc in one slot.
    persons : sequence, optional
        Whose each row is, which `k` needs. Labels are compared as in `anonymize`.
    times : array_like, optional
        The time of each row, as instants or seconds. `k` needs them if anybody has several rows.
    time_unit : {"s", "ms", "us", "ns"}, optional
        The unit of `times` that are numbers since 1970.
    cell : float, optional
        With `k`, the least side of a box: metres with `lonlat`, and then 250 by default. Planar
        data must give it, in coordinate units.
    slot : duration, default "15min"
        With `times`, the length of a slot. Slots count from zero, or from 1970 in UTC.
    rows_are_persons : bool, default False
        In place of `persons`, states that no two rows are the same person.
    shape : {"disc", "box"}, default "disc"
        With `k`, whether to give the circle about each box or the box itself.
    lonlat : bool, default False
        Whether positions are degrees.
    seed : int, optional
        A `key` for tests. Anyone can guess it.

    Returns
    -------
    centers : ndarray of shape (n, 2)
        Row i is the centre of a disc that holds position i.
    radii : ndarray of shape (n,)
        In metres or coordinate units. With ``shape="box"`` the result is instead one array of
        shape (n, 4), with xmin, ymin, xmax and ymax.

    Examples
    --------
    >>> import waykin as wk
    >>> centers, radii = wk.cloak([(0, 0), (9000, 0), (0, 0)], radius=500)
    >>> centers[0].tolist() == centers[2].tolist(), radii.tolist()
    (True, [500.0, 500.0, 500.0])
    >>> wk.cloak([(10, 10), (150, 30)], k=2, persons=["ann", "bo"], cell=100, shape="box")
    array([[  0.,   0., 200., 200.],
           [  0.,   0., 200., 200.]])
    """
    if (radius is None) == (k is None):
        raise ValueError("give either radius= (a disc's size) or k= (how many people share one)")
    one_of(shape, "shape", "disc", "box")
    fixes = _as_fixes(positions, as_flag(lonlat, "lonlat"))
    if k is None:
        if shape == "box" or cell is not None:
            raise ValueError('cell= and shape="box" belong to k=: leave them out with radius=')
        return _of_radius(fixes, radius, _as_secret(key, seed))
    if key is not None:
        raise ValueError("key= belongs to radius=, since k= draws nothing at random: leave it out")
    squares = _shared(
        _with_times(fixes, times, time_unit),
        as_crowd(k),
        _as_people(fixes, persons, as_flag(rows_are_persons, "rows_are_persons")),
        cell,
        slot,
    )
    if shape == "box":
        return squares[:, BOUNDS].copy()
    return squares[:, MIDDLE].copy(), squares[:, RADIUS].copy()


def _as_fixes(positions: ArrayLike, lonlat: bool) -> Fixes:
    """A trajectory of one fix for each position."""
    points, in_degrees = frame_points(positions) or (to_floats(positions), False)
    lonlat = lonlat or in_degrees
    if points is None:
        raise TypeError("positions must be an array of real numbers, with two in each row")
    if points.ndim != 2 or points.shape[1] != 2:
        raise ValueError(
            f"positions has shape {points.shape}, not (n, 2): give a row for each, as in [(x, y)]"
        )
    if fault := first_fault(points, lonlat):
        raise ValueError(f"position {fault[0]} {fault[1]}")
    return Fixes(np.arange(len(points) + 1), np.require(points, "f8", ["C", "A"]), lonlat)


def _as_secret(key: object, seed: object) -> bytes:
    if key is None:
        return secrets.token_bytes() if seed is None else b"%d" % as_count(seed, "seed", 0)
    if seed is not None:
        raise ValueError("give key= or seed=, not both")
    if not isinstance(key, str | bytes):
        raise TypeError(f"key must be text or bytes, not {type(key).__name__}")
    if not key:
        raise ValueError("key is empty: make one with secrets.token_hex(), and keep it secret")
    return key.encode() if isinstance(key, str) else key


def _of_radius(fixes: Fixes, radius: object, secret: bytes) -> tuple[Floats, Floats]:
    assert fixes.points is not None
    size = as_amount(radius, "radius", length_unit(fixes))
    rounding = float(np.spacing(np.abs(fixes.points).max(initial=1e-100)))
    least, most = (
        (1e-3, math.pi * EARTH_RADIUS) if fixes.lonlat else (1024 * rounding, LARGEST_COORDINATE)
    )
    if not least <= size <= most:
        raise ValueError(
            f"radius must be from {least:.3g} to {most:.3g} {length_unit(fixes)} for these "
            f"positions, not {radius!r}"
        )
    key = hashlib.blake2b(secret, digest_size=16).digest()
    centers = _core.first_discs(fixes.points, size, fixes.lonlat, key)
    return centers, np.full(len(centers), size)


def _with_times(fixes: Fixes, times: ArrayLike | None, time_unit: str | None) -> Fixes:
    if times is None:
        return fixes
    if np.shape(times) != (count := len(fixes.offsets) - 1,):
        raise ValueError(f"times has shape {np.shape(times)}: give one for each of {count:,} rows")
    values, clock = as_times(times, time_unit=time_unit)
    if len(unknown := np.flatnonzero(~np.isfinite(values))):
        raise ValueError(f"times[{unknown[0]}] is missing or infinite: leave that row out")
    return replace(fixes, times=values, clock=clock)


def _as_people(fixes: Fixes, persons: object, rows_are_persons: bool) -> NDArray[np.int64]:
    if persons is None and not rows_are_persons:
        raise ValueError(
            "k= counts people, and these rows could all be one person's: give persons=, or pass "
            "rows_are_persons=True if no two rows are the same person"
        )
    return fixes.owners() if persons is None else number_people(persons, len(fixes.offsets) - 1)


def _shared(fixes: Fixes, k: int, people: NDArray[np.int64], cell: object, slot: object) -> Floats:
    check_enough(people, k, "positions")
    if fixes.times is None and people.max() + 1 < len(people):
        raise ValueError(
            "some people have several rows, so those who share a disc might never have been there "
            "together: give times=, with the time of each row"
        )
    resolution = Resolution.of(fixes, cell, slot)
    squares = resolution.grid.crowded_squares(resolution.visits(fixes), people, k)
    if unplaced := int(np.isnan(squares[:, 0]).sum()):
        warn(
            f"{unplaced:,} of {len(squares):,} rows could share no box with k={k:,} people, and "
            "are NaN: leave them out of what you publish, or lower k or lengthen slot"
        )
    return squares
