"""Geometry of a point that is uniform on a disc about the origin.

A box is given by its `lower` and `upper` corners, relative to the disc's centre.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import hyp2f1, roots_sh_legendre

from waykin.forecast.maths.boxes import corners, gap, holds
from waykin.forecast.maths.numerics import Floats, Rows, batches, integrate, norm, ratio, take

_CORNER_SIGNS = np.array([1.0, -1, -1, 1])
_EDGES_OF_CORNERS = np.array([[0, 2, 0, 2], [1, 1, 3, 3]])
"""The two edges that meet at each of the `corners`, of the left, bottom, right and top ones."""
_CORNERS_OF_EDGES = np.eye(4)[_EDGES_OF_CORNERS].sum(axis=0).T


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
    cut = np.flatnonzero((share == 0) & (gap(lower, upper) < radius) & (lower < upper).all(axis=0))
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
    lower, upper, rate, radius, enter, leave = take(cut, lower, upper, rate, radius, enter, leave)
    closes = ratio(upper - lower, rate[:2] + rate[2:], np.inf).min(axis=0)
    span = np.maximum(np.minimum(leave, closes) - enter, 0)
    # Neither a wall out of reach nor a vanishing cloak may overflow in units of the radius.
    travel = np.abs(rate).max(axis=0)
    radius = np.maximum(radius, 1e-100 * travel)
    far = travel + 2 * radius
    start = np.clip(np.vstack([-lower, upper]) - enter * rate, -far, far) / radius
    chance[cut] = span * np.clip(_mean_area_within(start, rate * (-span / radius)) / np.pi, 0, 1)
    return chance


def _mean_area_within(start: Floats, move: Floats) -> Floats:
    """The unit disc's mean area in a box whose four edges go from `start` to `start + move` away.

    It is the disc, less what lies beyond each edge, plus what lies beyond two. Only that last term
    is dear, and it is zero unless both edges cut the disc at one time.
    """
    cuts, caps = np.minimum(start, start + move) < 1, np.zeros(start.shape)
    at = np.flatnonzero(cuts)
    caps.ravel()[at] = _mean_half_cap(start.take(at) + move.take(at) / 2, np.abs(move.take(at)))
    touches = ratio(1 - start, move)
    since, until = np.where(cuts, touches * (move < 0), np.inf), np.where(move > 0, touches, 1)
    x, y = _EDGES_OF_CORNERS
    corner, rows = np.nonzero(np.maximum(since[x], since[y]) < np.minimum(until[x], until[y]))
    at = _EDGES_OF_CORNERS[:, corner] * start.shape[1] + rows
    both = _mean_area_to_corner(start.take(at), move.take(at)) + caps.take(at).sum(axis=0)
    area: Floats = np.pi - 2 * caps.sum(axis=0)
    return area + np.bincount(rows, both - np.pi / 4, len(area))


def _mean_area_to_corner(start: Floats, move: Floats) -> Floats:
    """The mean of `_area_to_corner` as each corner goes from `start` to `start + move`.

    The way is cut where it crosses an axis or the rim. On each piece the area is xy, or a quarter
    of the disc less two half caps, and both have elementary means.
    """
    length = norm(move)
    (x, y), (east, north) = start, ratio(move, length)
    half_chord = np.sqrt(np.maximum(1 - (x * north - y * east) ** 2, 0))
    rim = ratio(-(x * east + y * north) + np.stack([-half_chord, half_chord]), length)
    kinks = np.sort(np.clip(np.vstack([rim * (half_chord > 0), ratio(-start, move)]), 0, 1), axis=0)
    cuts = np.pad(kinks, ((1, 1), (0, 0)), constant_values=(0, 1))
    piece, rows = np.nonzero(cuts[1:] > cuts[:-1])
    begin, end = cuts[piece, rows], cuts[piece + 1, rows]
    origin, way = take(rows, start, move)
    middle, step = origin + way * ((begin + end) / 2), way * (end - begin)
    caps = _mean_half_cap(np.abs(middle), np.abs(step)).sum(axis=0)
    area = np.where(
        norm(middle) < 1,
        middle.prod(axis=0) + step.prod(axis=0) / 12,
        np.sign(middle).prod(axis=0) * (np.pi / 4 - caps),
    )
    return np.bincount(rows, area * (end - begin), len(length)).astype(np.float64, copy=False)


def _half_cap(x: Floats) -> Floats:
    """The area of the unit disc that is above the x axis and beyond x, for x from 0 to 1."""
    area: Floats = (np.arccos(x) - x * np.sqrt((1 - x) * (1 + x))) / 2
    return area


def _mean_half_cap(middle: Floats, width: Floats) -> Floats:
    """The mean of `_half_cap` over an interval, which may reach past 1."""
    is_over_half, middle = middle < 0, np.abs(middle)
    x = np.clip(np.stack([middle - width / 2, middle + width / 2]), -1, 1)
    rim = np.sqrt((1 - x) * (1 + x))
    beyond = (rim * (1 - rim * rim / 3) - x * np.arccos(x)) / 2
    mean = ratio(beyond[0] - beyond[1], width)
    short = width <= 2e-6  # Over these the difference is all rounding.
    mean[short] = _half_cap(np.minimum(middle[short], 1))
    return np.where(is_over_half, np.pi / 2 - mean, mean)


def blurred_share(lower: Floats, upper: Floats, first: Floats, second: Floats) -> Floats:
    """The chance, to 1e-10, that the sum of two discs' points is in the box.

    The box is a signed sum of four rectangles from the origin to its corners. One that stays clear
    of the blurred rim has even density. Any other is a quadrant, less what lies beyond each of its
    two edges, plus what lies beyond both. Most of these terms cancel or are empty.
    """
    flat, reach, corner = np.abs(first - second), first + second, corners(lower, upper)
    distance = norm(corner)
    is_flat = distance < flat
    even = np.where(is_flat, corner.prod(axis=0), 0) / (np.pi * np.maximum(first, second) ** 2)
    signs = _CORNER_SIGNS[:, None] * np.sign(corner).prod(axis=0) * ~is_flat
    chance: Floats = _CORNER_SIGNS @ even + signs.sum(axis=0) / 4

    edges = np.abs(np.vstack([lower, upper]))
    uses = _CORNERS_OF_EDGES @ signs
    edge, rows = np.nonzero((uses != 0) & (edges < reach))
    beyond = _beyond(edges[edge, rows][None], flat[rows], reach[rows])
    chance -= np.bincount(rows, uses[edge, rows] * beyond, len(chance))
    which, rows = np.nonzero((signs != 0) & (distance < reach))
    beyond = _beyond(np.abs(corner[:, which, rows]), flat[rows], reach[rows])
    chance += np.bincount(rows, signs[which, rows] * beyond, len(chance))
    return np.clip(chance, 0, 1)


def _beyond(corner: Floats, flat: Floats, reach: Floats) -> Floats:
    """The chance that a sum of two discs is beyond (x, y), or beyond (x, 0) if given only x.

    In the mixture of `over_sum_of_discs`, the squared radius follows the semicircle law from
    `flat`² to `reach`². Only the discs that reach the corner count, so there is no kink.
    """
    corner, least = corner / reach, (flat / reach) ** 2
    squared = np.square(corner).sum(axis=0)
    start = np.maximum(squared, least)
    # What slows convergence is a singularity just short of the start: the corner's, or zero's.
    needs = np.select([least - squared > 1 - least, start > 0.08, start > 0.004], [0, 1, 2], 3)
    chance = np.empty(len(reach))
    for need, (nodes, weights) in enumerate(_MIXTURE_RULES):
        suited = np.flatnonzero(needs == need)
        for batch in batches(len(suited), 8192 // len(nodes)):
            point, low, begin = take(suited[batch], corner, least, start)
            rise = nodes[:, None] * (1 - begin)
            unit = point[:, None] / np.sqrt(begin + rise)
            area = _half_cap(unit[0])
            if len(unit) == 2:
                area += _half_cap(unit[1]) + unit[0] * unit[1] - np.pi / 4
            area *= np.sqrt(begin - low + rise)
            chance[suited[batch]] = weights @ area * (1 - begin) ** 1.5 / (1 - low) ** 2
    return chance * (8 / np.pi**2)


def _mixture_rule(count: int, *, periodic: bool = False) -> tuple[Floats, Floats]:
    """Nodes t = sin²a and weights for the integral of f(t) sqrt(1 - t) from 0 to 1."""
    if periodic:  # The trapezium rule is Gauss's when f is sqrt(t) times something smooth.
        shares, weights = np.arange(1, count + 1) / (count + 1), np.full(count, 1 / (count + 1))
    else:
        shares, weights = roots_sh_legendre(count)
    angle = np.pi / 2 * shares
    return np.sin(angle) ** 2, np.pi * weights * np.sin(angle) * np.cos(angle) ** 2


_MIXTURE_RULES = (_mixture_rule(6, periodic=True), *map(_mixture_rule, (20, 32, 96)))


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


def sample(radius: Floats, draws: int, rng: np.random.Generator, axes: int = 2) -> Floats:
    """Points of each disc, or with three axes of each ball, of shape (axes, draws, n)."""
    way = rng.standard_normal((axes, draws, len(radius)))
    points: Floats = way * (radius * rng.random(way.shape[1:]) ** (1 / axes) / norm(way))
    return points
