"""Between the data's own coordinates and offsets, east and north, from a point.

On the globe an offset is that of the azimuthal equidistant projection: its length is the
great-circle distance in metres, and its direction the initial bearing.
"""

from dataclasses import dataclass

import numpy as np

from waykin.collection.fixes import EARTH_RADIUS, LARGEST_COORDINATE
from waykin.forecast.maths.numerics import Floats, norm, ratio

_METRES_PER_DEGREE = EARTH_RADIUS * np.pi / 180


def offset_to(origin: Floats, point: Floats, lonlat: bool) -> Floats:
    """The offset of `point` from `origin`."""
    if not lonlat:
        return point - origin
    turn, rise = np.radians(_wrap(point[0] - origin[0])), np.radians(point[1] - origin[1])
    latitude = np.radians(origin[1])
    from_axis = np.cos(latitude + rise)
    sag = 2 * from_axis * np.sin(turn / 2) ** 2
    east, north = from_axis * np.sin(turn), np.sin(rise) + np.sin(latitude) * sag
    sine = np.hypot(east, north)
    distance = EARTH_RADIUS * np.arctan2(sine, np.cos(rise) - np.cos(latitude) * sag)
    offset: Floats = distance * np.stack([ratio(east, sine), ratio(north, sine, 1.0)])
    return offset


def moved(origin: Floats, offset: Floats, lonlat: bool) -> Floats:
    """The point at `offset` from `origin`. Its longitude is within 180 degrees of the origin's."""
    if not lonlat:
        return origin + offset
    angle, latitude = norm(offset) / EARTH_RADIUS, np.radians(origin[1])
    east, north = offset / EARTH_RADIUS * np.sinc(angle / np.pi)
    outward = np.cos(angle) * np.cos(latitude) - north * np.sin(latitude)
    up = np.cos(angle) * np.sin(latitude) + north * np.cos(latitude)
    lon = origin[0] + np.degrees(np.arctan2(east, outward))
    lat = np.degrees(np.arctan2(up, np.hypot(east, outward)))
    # An object at rest on an edge must not be rounded off it.
    return np.where(angle == 0, origin, np.stack([lon, lat]))


def _wrap(degrees: Floats) -> Floats:
    turns: Floats = np.rint(degrees / 360)
    return degrees - 360 * turns


@dataclass(frozen=True)
class Box:
    """A closed box in the data's coordinates. On the globe, `upper` is east of `lower`."""

    lower: Floats
    upper: Floats
    lonlat: bool
    long_way: bool = False
    """Whether this is the box as reached by going the longer way round the globe."""

    def copies(self) -> list["Box"]:
        """The disjoint images of this box that an object may be near."""
        if self.lonlat and 180 < self.upper[0, 0] - self.lower[0, 0] < 360:
            return [self, Box(self.lower, self.upper, True, long_way=True)]
        return [self]

    def shorter_side(self) -> float:
        """Its length on the map, at the scale of the box's middle."""
        sides = (self.upper - self.lower)[:2, 0]
        if self.lonlat:
            parallel = np.cos(np.radians(self.lower[1, 0] + sides[1] / 2))
            sides = sides * [parallel, 1] * _METRES_PER_DEGREE
        return float(sides.min())

    def seen_from(self, center: Floats) -> tuple[Floats, Floats]:
        """The corners as offsets from `center`, at the scale of the map there."""
        lower, upper = self.lower - center, self.upper - center
        if not self.lonlat:
            return lower, upper
        middle = (lower[0] + upper[0]) / 2
        turns = np.rint(middle / 360)
        if self.long_way:
            turns += np.where(middle > 360 * turns, 1, -1)
        parallel = np.cos(np.radians(center[1]))
        for corner in (lower, upper):
            corner[0] = (corner[0] - 360 * turns) * parallel
            corner *= _METRES_PER_DEGREE
        # Neither a pole nor the seam of a box that goes all the way round is a wall.
        if self.upper[0, 0] - self.lower[0, 0] >= 360:
            lower[0], upper[0] = -LARGEST_COORDINATE, LARGEST_COORDINATE
        if self.lower[1, 0] == -90:
            lower[1] = -LARGEST_COORDINATE
        if self.upper[1, 0] == 90:
            upper[1] = LARGEST_COORDINATE
        return lower, upper


def distance_to_pole(point: Floats) -> Floats:
    """Metres to the nearer pole."""
    distance: Floats = (90 - np.abs(point[1])) * _METRES_PER_DEGREE
    return distance


def wrapped(point: Floats, lonlat: bool) -> Floats:
    """The same point, with a longitude in [-180, 180] if it had left [-180, 360]."""
    if not lonlat:
        return point
    lon = point[0]
    return np.stack([np.where((lon < -180) | (lon > 360), _wrap(lon), lon), point[1]])


def box_about(origin: Floats, lower: Floats, upper: Floats, lonlat: bool) -> Floats:
    """The box, as users write it, whose corners are at these offsets from one point."""
    offsets = np.hstack([lower, upper])
    if not lonlat:
        return (origin + offsets).T.ravel()
    degrees = offsets / _METRES_PER_DEGREE
    degrees[0] = np.clip(degrees[0] / np.cos(np.radians(origin[1])), -90, 90)
    lon, lat = wrapped(origin + degrees, lonlat)
    return np.stack([lon, np.clip(lat, -90, 90)]).T.ravel()
