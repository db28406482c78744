"""The distance from a normal point to a fixed `point`, which is relative to the mean."""

import numpy as np
from scipy.special import chndtr, i0e, i1e

from waykin.forecast.maths import discs
from waykin.forecast.maths.normal import CERTAIN, between, chord_angles, density, overshoot
from waykin.forecast.maths.numerics import Floats, Rows, integrate, norm, ratio, take

_SERIES = ((3.0, 25), (6.0, 53), (10.0, 104), (15.0, 191), (21.0, 328), (30.0, 600))
"""The largest radius, in narrow standard deviations, for which so many terms are good to 1e-11.

Beyond the last, the first weight may underflow though the chance is not small.
"""


def within(point: Floats, sd: Floats, radius: Floats) -> Floats:
    """The chance that the distance on the map is at most `radius`."""
    distance, widest = norm(point), sd.max(axis=0)
    chance = (distance <= radius).astype(np.float64)
    pending = np.abs(distance - radius) < CERTAIN * widest
    # The non-central chi-square takes longer the further off its centre is.
    rows = np.flatnonzero(pending & (sd[0] == sd[1]) & (distance < 100 * widest))
    reach, offset = (np.square(length[rows] / widest[rows]) for length in (radius, distance))
    chance[rows], pending[rows] = chndtr(reach, 2, offset), False
    if not pending.any():
        return chance

    point, sd = (np.where(sd[0] <= sd[1], a, a[::-1]) for a in (np.abs(point), sd))
    size = ratio(radius, sd[0], np.inf)
    for largest, terms in _SERIES:
        rows = np.flatnonzero(pending & (size <= largest))
        if len(rows) > terms:  # Each term costs a dozen calls, however few the rows.
            chance[rows], pending[rows] = _series(*take(rows, point, sd, size), terms=terms), False
    rows = np.flatnonzero(pending)
    chance[rows] = _integral(*take(rows, point, sd, radius))
    return chance


def _series(point: Floats, sd: Floats, size: Floats, *, terms: int) -> Floats:
    """Ruben's mixture of chi-squares. The narrow axis is first, and `size` is in its units.

    The squared distance is chi-square with 2 + 2K degrees of freedom, for a random K, so the chance
    is that of a Poisson count exceeding K. K's generating function gives a recurrence for its
    weights in which every term is positive.
    """
    roundness, (narrow, wide) = np.square(sd[0] / sd[1]), np.square(point / sd) / 2
    excess, rate = 1 - roundness, size * size / 2
    weight, poisson = np.sqrt(roundness) * np.exp(-narrow - wide), np.exp(-rate)
    once, twice, below, chance = np.zeros((4, len(size)))
    of_once, of_twice = excess / 2, wide * roundness
    for count in range(1, terms + 1):
        below += weight
        poisson *= rate / count
        chance += poisson * below
        once = weight + excess * once
        twice = once + excess * twice
        weight = (narrow * weight + of_once * once + of_twice * twice) / count
    total: Floats = chance
    return total


def _integral(point: Floats, sd: Floats, radius: Floats) -> Floats:
    """Sum the disc's chords across the second axis, which is the wider and never degenerate."""
    (y, x), (sd_y, sd_x) = point, sd

    def chords(rows: Rows, angle: Floats) -> Floats:
        across, half = radius[rows] * np.sin(angle), radius[rows] * np.cos(angle)
        z = np.stack([x[rows] - across, x[rows] + across]) / sd_x[rows]
        inside = between(y[rows] - half, y[rows] + half, sd_y[rows])
        heights: Floats = density(z).sum(axis=0) * half / sd_x[rows] * inside
        return heights

    sides = np.array([[-CERTAIN], [CERTAIN]])
    angles = chord_angles(x + sides * sd_x, y + sides * sd_y, radius)
    return integrate(chords, 0, np.pi / 2, angles, negligible=1e-11)


def mean_distance(point: Floats, sd: Floats, cloak: Floats) -> Floats:
    """The mean distance, when a uniform point of the cloak is added to the normal one."""
    distance, moving, cloaked = norm(point), sd.any(axis=0), cloak > 0
    is_round = (sd == sd[0]).all(axis=0) & (len(sd) == 2)
    mean = np.empty(len(cloak))
    rows = np.flatnonzero(~moving)
    mean[rows] = discs.mean_distance(distance[rows], cloak[rows])
    rows = np.flatnonzero(moving & is_round & ~cloaked)
    mean[rows] = _rice_mean(distance[rows], sd[0, rows])
    rows = np.flatnonzero(moving & is_round & cloaked)
    mean[rows] = _mean_by_arcs(*take(rows, distance, sd[0], cloak))
    rows = np.flatnonzero(moving & ~is_round & ~cloaked)
    mean[rows] = _mean_by_transform(*take(rows, point, sd))
    rows = np.flatnonzero(moving & ~is_round & cloaked)
    mean[rows] = _mean_by_projection(*take(rows, point[:2], sd[:2], cloak))
    return mean


def _rice_mean(distance: Floats, sd: Floats) -> Floats:
    """For equal axes, in closed form."""
    sd = np.maximum(sd, 1e-9 * distance)  # Any less adds nothing, and its square may overflow.
    q = np.square(distance / sd) / 4
    mean: Floats = sd * np.sqrt(np.pi / 2) * ((1 + 2 * q) * i0e(q) + 2 * q * i1e(q))
    return mean


def _mean_by_arcs(distance: Floats, sd: Floats, cloak: Floats) -> Floats:
    """For equal axes: the starts on one arc about the point all have the same `_rice_mean`."""
    cloak = np.maximum(cloak, 1e-9 * distance)
    middle = distance / cloak

    def arcs(rows: Rows, beyond: Floats) -> Floats:
        radius = np.maximum(middle[rows] + beyond, 0)
        sine = np.sqrt(ratio(np.abs(1 - beyond * beyond), 4 * radius * middle[rows], 1.0))
        length: Floats = 4 * radius * np.arcsin(np.minimum(sine, 1))
        return length * _rice_mean(radius * cloak[rows], sd[rows])

    kinks = np.stack([1 - 2 * middle, ratio(6 * sd - distance, cloak)])
    return integrate(arcs, -np.minimum(middle, 1), 1, kinks, negligible=0) / np.pi


def _mean_by_transform(point: Floats, sd: Floats) -> Floats:
    """|x| is an integral of 1 - exp(-s |x|²) over s, and a normal's mean of that is known."""
    total = (point**2 + sd**2).sum(axis=0)
    offset, variance = point**2 / total, sd**2 / total

    def transform(rows: Rows, angle: Floats) -> Floats:
        s = np.tan(angle) ** 2
        widened = 2 * s * variance[:, rows]
        exponent = (np.log1p(widened) / 2 + s * offset[:, rows] / (1 + widened)).sum(axis=0)
        heights: Floats = -np.expm1(-exponent) / np.sin(angle) ** 2
        return heights

    middle = np.full((1, len(total)), 1.0)
    mean: Floats = np.sqrt(total / np.pi) * integrate(transform, 0, np.pi / 2, middle)
    return mean


def _mean_by_projection(point: Floats, sd: Floats, cloak: Floats) -> Floats:
    """A length is half the integral of its projections, and a disc projects to a semicircle."""

    def projected(rows: Rows, direction: Floats) -> Floats:
        unit = np.stack([np.cos(direction), np.sin(direction)])
        offset, spread = (point[:, rows] * unit).sum(axis=0), norm(sd[:, rows] * unit)
        radius = cloak[rows]

        def semicircle(inner: Rows, angle: Floats) -> Floats:
            x = offset[inner] - radius[inner] * np.cos(angle)
            mean: Floats = np.abs(x) + 2 * overshoot(x, spread[inner])
            return np.square(np.sin(angle)) * mean

        kinks = ratio(np.stack([offset - 6 * spread, offset, offset + 6 * spread]), radius)
        return integrate(semicircle, 0, np.pi, np.arccos(np.clip(kinks, -1, 1)), negligible=0)

    side_on = (np.arctan2(point[1], point[0]) + np.pi / 2) % np.pi
    return integrate(projected, 0, np.pi, side_on[None], negligible=0) / np.pi
