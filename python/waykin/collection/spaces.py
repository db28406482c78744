"""The plane and the globe behind one interface, so that each step is written once."""

import numpy as np

from waykin.collection import sphere
from waykin.collection.fixes import EARTH_RADIUS, Fixes
from waykin.collection.sphere import Floats, norm


class Plane:
    """Straight lines, in two or three dimensions."""

    rounding = 0.0
    """How far apart two spellings of one position can seem."""

    def embed(self, points: Floats) -> Floats:
        """The vectors that the other methods take."""
        return points

    def distance(self, a: Floats, b: Floats) -> Floats:
        return norm(a - b)

    def along(self, a: Floats, b: Floats, fraction: Floats) -> Floats:
        """The vectors at `fraction` of the way from `a` to `b`."""
        return a + (b - a) * fraction[:, None]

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

    def along(self, a: Floats, b: Floats, fraction: Floats) -> Floats:
        return sphere.along_arc(a, b, fraction)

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
