"""The plane and the globe, as the Rust core computes them.

Coordinates are on the last axis, and the other axes broadcast. With `lonlat` they are degrees of
longitude and latitude, and lengths are metres along great circles.
"""

from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin import _core

Floats: TypeAlias = NDArray[np.float64]

EARTH_RADIUS = _core.EARTH_RADIUS
"""Metres."""

METRES_PER_DEGREE = EARTH_RADIUS * np.pi / 180
"""Of latitude, or of longitude on the equator."""

LARGEST_COORDINATE = 1e100
"""Beyond this, sums of squared distances could overflow."""


def kind_of(axes: int, lonlat: bool) -> _core.Geometry:
    """What Rust calls positions with this many coordinates."""
    if lonlat:
        return _core.Geometry.SPHERE
    return _core.Geometry.SOLID if axes == 3 else _core.Geometry.PLANE


def on_globe(points: Floats) -> NDArray[np.bool_]:
    """Whether longitude is in [-180, 360] and latitude in [-90, 90]. NaN is not."""
    lon, lat = points[..., 0], points[..., 1]
    return (lon >= -180) & (lon <= 360) & (np.abs(lat) <= 90)


def distance(a: ArrayLike, b: ArrayLike, lonlat: bool) -> Floats:
    """The length of the shortest way between positions.

    >>> from waykin.geometry import distance
    >>> distance((179.5, 0), [(-179.5, 0), (179.5, 0)], lonlat=True).round().tolist()
    [111195.0, 0.0]
    """
    return _by_row(partial(_core.distances, kind_of(np.shape(a)[-1], lonlat)), a, b)[..., 0]


def interpolate(a: ArrayLike, b: ArrayLike, fraction: ArrayLike, lonlat: bool) -> Floats:
    """The positions at `fraction` of the shortest ways from `a` to `b`, in their own longitudes."""
    along = partial(_core.interpolate, kind_of(np.shape(a)[-1], lonlat))
    return _by_row(along, a, b, np.expand_dims(fraction, -1))


def embed(points: Floats, lonlat: bool) -> Floats:
    """Vectors whose straight distances grow with the true ones: on the globe, metres in space."""
    return _by_row(_core.to_space, points) if lonlat else points


def to_local(origin: ArrayLike, points: ArrayLike, lonlat: bool) -> Floats:
    """Offsets east and north, whose length is the distance and whose direction is the bearing."""
    return _by_row(_core.to_local, origin, points) if lonlat else np.subtract(points, origin)


def from_local(origin: ArrayLike, offsets: ArrayLike, lonlat: bool) -> Floats:
    """The inverse of `to_local`. Longitudes are within 180 degrees of the origin's."""
    return _by_row(_core.from_local, origin, offsets) if lonlat else np.add(origin, offsets)


def _by_row(compute: Callable[..., Floats], *inputs: ArrayLike) -> Floats:
    arrays = [np.asarray(values, np.float64) for values in inputs]
    shape = np.broadcast_shapes(*(array.shape[:-1] for array in arrays))
    spread = (np.broadcast_to(array, shape + array.shape[-1:]) for array in arrays)
    results = compute(*(np.require(a.reshape(-1, a.shape[-1]), None, ["C", "A"]) for a in spread))
    return results.reshape(shape + results.shape[1:])
