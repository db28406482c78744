"""A box per object, given by its `lower` and `upper` corners as offsets from an origin."""

import numpy as np

from waykin.forecast.maths.numerics import Floats, Mask, norm


def holds(lower: Floats, upper: Floats, extent: Floats | float = 0.0) -> Mask:
    """Whether the box holds everything within `extent` of the origin on each axis."""
    inside: Mask = np.logical_and.reduce((lower <= -extent) & (upper >= extent))
    return inside


def misses(lower: Floats, upper: Floats, extent: Floats) -> Mask:
    """Whether the box holds nothing within `extent` of the origin on each axis."""
    outside: Mask = np.logical_or.reduce((lower > extent) | (upper < -extent))
    return outside


def gap(lower: Floats, upper: Floats) -> Floats:
    """The distance from the origin to the box."""
    return norm(np.maximum(np.maximum(lower, -upper), 0))


def corners(lower: Floats, upper: Floats) -> Floats:
    """The four corners, of shape (2, 4, n)."""
    (left, bottom), (right, top) = lower[:2], upper[:2]
    return np.array([[left, right, left, right], [bottom, bottom, top, top]])
