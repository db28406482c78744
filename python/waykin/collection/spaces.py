"""The plane and the globe behind one interface, so that each step is written once."""

import math
from collections.abc import Sequence

import numpy as np

from waykin.collection import sphere
from waykin.collection.fixes import EARTH_RADIUS, Fixes
from waykin.collection.sphere import Floats, dot, norm


class Plane:
    """Straight lines, in two or three dimensions."""

    rounding = 0.0
    """How far apart two spellings of one position can seem."""

    def embed(self, points: Floats) -> Floats:
        """The vectors that the other methods take."""
        return points

    def distance(self, a: Floats, b: Floats) -> Floats:
        return norm(a - b)

    def one_distance(self, a: Sequence[float], b: Sequence[float]) -> float:
        """`distance` for a single pair, without the cost of a NumPy call."""
        return math.dist(a, b)

    def along(self, a: Floats, b: Floats, fraction: Floats) -> Floats:
        """The vectors at `fraction` of the way from `a` to `b`."""
        return a + (b - a) * fraction[:, None]

    def nearest_fraction(self, a: Floats, b: Floats, point: Floats) -> Floats:
        """How far along the way from `a` to `b` is nearest to `point`."""
        return share(dot(point - a, b - a), dot(b - a, b - a))

    def interpolate(self, a: Floats, b: Floats, fraction: Floats) -> Floats:
        """`along`, from points to points."""
        return self.along(a, b, fraction)


class Globe(Plane):
    """Great circles, in metres."""

    rounding = 1e-6

    def embed(self, points: Floats) -> Floats:
        return sphere.to_unit_vectors(points)

    def distance(self, a: Floats, b: Floats) -> Floats:
        return EARTH_RADIUS * sphere.angle_between(a, b)

    def one_distance(self, a: Sequence[float], b: Sequence[float]) -> float:
        return 2 * EARTH_RADIUS * math.asin(min(math.dist(a, b) / 2, 1))

    def along(self, a: Floats, b: Floats, fraction: Floats) -> Floats:
        return sphere.along_arc(a, b, fraction)

    def nearest_fraction(self, a: Floats, b: Floats, point: Floats) -> Floats:
        turn = np.arctan2(dot(point, sphere.tangent(a, b)), dot(point, a))
        return share(turn, sphere.angle_between(a, b))

    def interpolate(self, a: Floats, b: Floats, fraction: Floats) -> Floats:
        points = sphere.to_lonlat(self.along(self.embed(a), self.embed(b), fraction))
        points[(a[:, 0] > 180) | (b[:, 0] > 180), 0] %= 360  # Keep the data's own convention.
        unmoved = (fraction == 0) | (a == b).all(axis=1)
        return np.where(unmoved[:, None], a, points)


def space_of(fixes: Fixes) -> Plane:
    """The space that the positions of `fixes` are in."""
    return Globe() if fixes.lonlat else Plane()


def share(part: Floats, whole: Floats) -> Floats:
    """``part / whole`` held within [0, 1]; 0 where the whole is 0."""
    shares = np.zeros(part.shape)
    np.divide(part.clip(0, whole), whole, out=shares, where=whole > 0)
    return shares
