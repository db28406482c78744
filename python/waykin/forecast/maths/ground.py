"""`waykin.geometry` for arrays with the coordinates first, and the flat map about a point."""

import numpy as np

from waykin import geometry
from waykin.forecast.maths.numerics import Floats


def offset_to(origin: Floats, point: Floats, lonlat: bool) -> Floats:
    """The offset of `point` from `origin`, east and north."""
    return geometry.to_local(origin.T, point.T, lonlat).T


def moved(origin: Floats, offset: Floats, lonlat: bool) -> Floats:
    """The point at `offset` from `origin`. Its longitude is within 180 degrees of the origin's."""
    return geometry.from_local(origin.T, offset.T, lonlat).T


def scale_at(point: Floats, lonlat: bool) -> Floats:
    """The length of a unit of each coordinate there."""
    scale = np.ones_like(point)
    if lonlat:
        scale[0] = np.cos(np.radians(point[1]))
        scale *= geometry.METRES_PER_DEGREE
    return scale


def distance_to_pole(point: Floats) -> Floats:
    """Metres to the nearer pole."""
    distance: Floats = (90 - np.abs(point[1])) * geometry.METRES_PER_DEGREE
    return distance


def wrapped(point: Floats, lonlat: bool) -> Floats:
    """The same point, with a longitude in [-180, 180] if it had left [-180, 360]."""
    if not lonlat:
        return point
    lon = point[0]
    return np.stack([np.where((lon < -180) | (lon > 360), (lon + 180) % 360 - 180, lon), point[1]])
