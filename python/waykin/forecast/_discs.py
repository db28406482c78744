"""Geometry of a point that is uniform on a disc about the origin.

A box is given by its `lower` and `upper` corners, relative to the disc's centre.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import hyp2f1

from waykin.forecast._numerics import Floats, Mask, Rows, integrate, norm, ratio, take


def holds(lower: Floats, upper: Floats, extent: Floats | float = 0.0) -> Mask:
    """Whether the box holds everything within `extent` of the origin on each axis."""
    inside: Mask = np.logical_and.reduce((lower <= -extent) & (upper >= extent))
    return inside


def misses(lower: Floats, upper: Floats, extent: Floats) -> Mask:
    """Whether the box holds nothing within `extent` of the origin on each axis."""
    outside: Mask = np.logical_or.reduce((lower > extent) | (upper < -extent))
    return outside


def corners(lower: Floats, upper: Floats) -> Floats:
    """The four corners, of shape (2, 4, n)."""
    (left, bottom), (right, top) = lower, upper
    return np.array([[left, right, left, right], [bottom, bottom, top, top]])


def contact_radii(lower: Floats, upper: Floats) -> Floats:
    """The radii at which a growing disc meets each edge's line and each corner."""
    return np.vstack([np.abs(lower), np.abs(upper), norm(corners(lower, upper))])


def contact_travels(
    lower: Floats, upper: Floats, to_lower: Floats, to_upper: Floats, radius: Floats
) -> tuple[Floats, Floats]:
    """The times at which a moving disc meets an edge's line or a corner, and at what speed.

    The disc has velocity `to_lower` against the lower walls and `to_upper` against the upper ones.
    A wall that it does not move against gives a speed of zero.
    """
    edges, across = np.vstack([lower, upper]), np.vstack([to_lower, to_upper])
    if not radius.any():
        return ratio(edges, across), np.abs(across)
    velocity = corners(to_lower, to_upper)
    speed = norm(velocity)
    (x, y), (east, north) = corners(lower, upper), ratio(velocity, speed)
    along, aside = x * east + y * north, np.abs(x * north - y * east)
    half_chord = np.sqrt(np.maximum(radius**2 - aside**2, 0))
    rates = np.vstack([across, across, *[speed * (aside < radius)] * 2])
    ways = np.vstack([edges - radius, edges + radius, along - half_chord, along + half_chord])
    return ratio(ways, rates), np.abs(rates)


def share_in_box(lower: Floats, upper: Floats, radius: Floats) -> Floats:
    """The share of the disc that lies in the box. A disc of radius zero is a point."""
    share = holds(lower, upper, radius).astype(np.float64)
    gap = norm(np.maximum(np.maximum(lower, -upper), 0))
    cut = np.flatnonzero((share == 0) & (gap < radius) & (lower < upper).all(axis=0))
    if len(cut):
        size = radius[cut]
        unit = np.clip(corners(*take(cut, lower, upper)), -size, size) / size
        area = _area_to_corner(*unit)
        share[cut] = np.clip((area[0] - area[1] - area[2] + area[3]) / np.pi, 0, 1)
    return share


def _area_to_corner(x: Floats, y: Floats) -> Floats:
    """The signed area of the unit disc in the rectangle from the origin to (x, y)."""
    sign, x, y = np.sign(x * y), np.abs(x), np.abs(y)
    rim_y, rim_x = np.sqrt((1 - x) * (1 + x)), np.sqrt((1 - y) * (1 + y))
    sector = np.arctan2(x * y - rim_x * rim_y, x * rim_x + y * rim_y)
    area: Floats = sign * np.where(y <= rim_y, x * y, (x * rim_y + y * rim_x + sector) / 2)
    return area


def swept_share(
    lower: Floats, upper: Floats, first: Floats, last: Floats, radius: Floats
) -> Floats:
    """The chance that the disc's point is in the box when moved by u `first` and by u `last`.

    u is uniform on [0, 1]. Each wall binds only the move that goes further towards it.
    """
    least, most = np.minimum(first, last), np.maximum(first, last)
    # The centre is within `radius` of the inside of each wall where u * rate <= room.
    rate, room = np.vstack([-least, most]), np.vstack([-lower, upper]) + radius
    limit = ratio(room, rate)
    enter = np.where(rate < 0, limit, 0).max(axis=0, initial=0)
    leave = np.where(rate > 0, limit, (rate < 0) | (room >= 0)).min(axis=0, initial=1)
    chance: Floats = np.maximum(leave - enter, 0)
    if not radius.any():
        return chance
    sure = holds(lower - np.minimum(least, 0), upper - np.maximum(most, 0), radius)
    cut = np.flatnonzero((chance > 0) & (radius > 0) & ~sure)
    lower, upper, least, most, radius = take(cut, lower, upper, least, most, radius)

    def share(rows: Rows, u: Floats) -> Floats:
        low, high, slow, fast, size = take(rows, lower, upper, least, most, radius)
        return share_in_box(low - u * slow, high - u * fast, size)

    kinks = contact_travels(lower, upper, least, most, radius)[0]
    closes = ratio(upper - lower, most - least)
    chance[cut] = integrate(share, enter[cut], leave[cut], np.vstack([kinks, closes]))
    return chance


def mean_distance(distance: Floats, radius: Floats) -> Floats:
    """The mean distance to the disc from a point `distance` away from its centre."""
    far = distance >= radius
    squared = ratio(np.minimum(distance, radius), np.maximum(distance, radius)) ** 2
    series = hyp2f1(np.where(far, -0.5, -1.5), -0.5, np.where(far, 2.0, 1.0), squared)
    mean: Floats = np.where(far, distance, 2 / 3 * radius) * series
    return mean


def over_sum_of_discs(
    answer: Callable[[Rows, Floats], Floats], first: Floats, second: Floats, kinks: Floats
) -> Floats:
    """An answer for the sum of two uniform discs, from ``answer(rows, radius)`` for one disc.

    The sum is a mixture of discs of radius sqrt(r² + R² - 2rR cos a), with weight 2/pi sin²a.
    `kinks` holds the radii at which the answer is not smooth.
    """
    result = np.empty(len(first))
    both = (first > 0) & (second > 0)
    single, mixed = np.flatnonzero(~both), np.flatnonzero(both)
    result[single] = answer(single, (first + second)[single])
    least, spread = (first - second)[mixed] ** 2, 4 * (first * second)[mixed]

    def weighted(rows: Rows, angle: Floats) -> Floats:
        radius = np.sqrt(least[rows] + spread[rows] * np.sin(angle / 2) ** 2)
        heights: Floats = np.sin(angle) ** 2 * answer(mixed[rows], radius)
        return heights

    angles = 2 * np.arcsin(np.sqrt(np.clip(ratio(kinks[:, mixed] ** 2 - least, spread), 0, 1)))
    result[mixed] = 2 / np.pi * integrate(weighted, 0, np.pi, angles)
    return result


def sample(radius: Floats, draws: int, rng: np.random.Generator) -> Floats:
    """Points of each disc, of shape (2, draws, n)."""
    area, turn = rng.random((2, draws, len(radius)))
    angle = 2 * np.pi * turn
    points: Floats = radius * np.sqrt(area) * np.stack([np.cos(angle), np.sin(angle)])
    return points
