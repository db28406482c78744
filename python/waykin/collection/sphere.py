"""Geometry on the globe. Positions are degrees of longitude and latitude, on the last axis."""

import numpy as np
from numpy.typing import NDArray

from waykin.collection.fixes import EARTH_RADIUS

Floats = NDArray[np.float64]


def on_globe(lonlat: Floats) -> NDArray[np.bool_]:
    """Whether longitude is in [-180, 360] and latitude in [-90, 90]. NaN is not."""
    lon, lat = lonlat[..., 0], lonlat[..., 1]
    return (lon >= -180) & (lon <= 360) & (np.abs(lat) <= 90)


def to_unit_vectors(lonlat: Floats) -> Floats:
    """Points of the unit sphere, with z towards the north pole."""
    lon, lat = np.radians(lonlat[..., 0]), np.radians(lonlat[..., 1])
    from_axis = np.cos(lat)
    return np.stack([from_axis * np.cos(lon), from_axis * np.sin(lon), np.sin(lat)], axis=-1)


def to_lonlat(vectors: Floats) -> Floats:
    """The position that each vector, of any length, points at. Longitudes are in [-180, 180]."""
    x, y, z = vectors[..., 0], vectors[..., 1], vectors[..., 2]
    radians: Floats = np.stack([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))], axis=-1)
    return np.degrees(radians)


def dot(a: Floats, b: Floats) -> Floats:
    """Dot products along the last axis."""
    products: Floats = np.einsum("...i,...i->...", a, b)
    return products


def norm(vectors: Floats) -> Floats:
    """The length of each vector along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def angle_between(a: Floats, b: Floats) -> Floats:
    """Radians between unit vectors, accurate for neighbours and for antipodes alike."""
    return 2 * np.arctan2(norm(a - b), norm(a + b))


def great_circle(a: Floats, b: Floats) -> Floats:
    """Metres between positions, which broadcast.

    >>> import numpy as np
    >>> from waykin.collection.sphere import great_circle
    >>> round(great_circle(np.array([179.5, 0.0]), np.array([-179.5, 0.0])))
    111195
    """
    return EARTH_RADIUS * angle_between(to_unit_vectors(a), to_unit_vectors(b))


def tangent(a: Floats, b: Floats) -> Floats:
    """The unit direction in which the shortest arc leaves unit vector `a` for `b`."""
    chord = b - a
    towards = chord - a * dot(a, chord)[..., None]
    # To the same point or its antipode every direction is as short, so take any.
    undecided = norm(towards) <= 1e-8 * norm(chord)
    if undecided.any():
        start = np.broadcast_to(a, towards.shape)[undecided]
        towards[undecided] = np.cross(start, np.eye(3)[np.abs(start).argmin(axis=-1)])
    return towards / norm(towards)[..., None]


def along_arc(a: Floats, b: Floats, fraction: Floats) -> Floats:
    """The unit vectors at `fraction` of the shortest arcs from unit vectors `a` to `b`."""
    turn = (angle_between(a, b) * fraction)[..., None]
    return a * np.cos(turn) + tangent(a, b) * np.sin(turn)
