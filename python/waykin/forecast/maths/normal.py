"""The chance that a normal point, plus a uniform point of its cloak, lies in a box.

The box's corners `lower` and `upper` are relative to the mean. Any `sd` may be zero.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from scipy.special import factorial, ndtr

from waykin.forecast.maths import boxes, discs
from waykin.forecast.maths.numerics import (
    Floats,
    Rows,
    batches,
    integrate,
    integrate_periodic,
    ratio,
    take,
)

CERTAIN = 6.5
"""Beyond this many standard deviations lies less than 1e-10."""

_VANISHING = 31.0  # Beyond this many lies less than 1e-200.
_NEGLIGIBLE = {False: 3e-7, True: 1e-210}
"""Without and with the tails. The integrands are analytic, so their error is about its square."""
_SERIES = ((0.25, 4), (0.9, 8), (1.7, 14), (2.7, 22), (3.8, 33), (5.0, 48))
"""The largest cloak, in standard deviations, for which so many terms are good to 1e-11."""
_SMOOTH = 32
"""The largest for which evenly spaced nodes are cheaper than cutting the integral at its kinks."""


def density(z: Floats) -> Floats:
    """The standard normal density."""
    with np.errstate(over="ignore"):  # An infinite square gives 0, which is right.
        heights: Floats = np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi)
    return heights


def between(lower: Floats, upper: Floats, sd: Floats) -> Floats:
    """P(lower <= sd Z <= upper), taken in the lower tail, where small values keep their digits."""
    near, far = np.minimum(upper, -lower), np.minimum(lower, -upper)
    chance: Floats = ndtr(ratio(near, sd, np.inf)) - ndtr(ratio(far, sd, -np.inf))
    return chance if sd.all() else np.where((sd == 0) & (near < 0), 0.0, chance)


def overshoot(x: Floats, sd: Floats) -> Floats:
    """E max(sd Z - |x|, 0)."""
    z = np.minimum(ratio(np.abs(x), sd), 40)
    mean: Floats = sd * (density(z) - z * ndtr(-z))
    return mean


def along_chord(lower: Floats, upper: Floats, sd: Floats, half: Floats) -> Floats:
    """The integral of `between` as the mean runs from -half to half."""
    overlap = np.maximum(np.minimum(upper, half) - np.maximum(lower, -half), 0)
    a, b, c, d = overshoot(np.stack([upper + half, upper - half, lower + half, lower - half]), sd)
    total: Floats = overlap + (a - b) - (c - d)
    return total


def chord_angles(across: Floats, along: Floats, radius: Floats) -> Floats:
    """The angles a in [0, pi/2] at which R sin a is one of `across` or R cos a one of `along`."""
    sines, cosines = (np.clip(ratio(lengths, radius), 0, 1) for lengths in (across, along))
    return np.vstack([np.arcsin(sines), np.arccos(cosines)])


def in_box(lower: Floats, upper: Floats, sd: Floats, cloak: Floats, *, tails: bool) -> Floats:
    """The chance, to 1e-10. With `tails`, small chances keep their relative accuracy too."""
    if not cloak.any():
        return _exact_start(lower, upper, sd)
    chance = boxes.holds(lower, upper, cloak + CERTAIN * sd).astype(np.float64)
    reach = cloak + (_VANISHING if tails else CERTAIN) * sd
    pending = np.flatnonzero((chance == 0) & ~boxes.misses(lower, upper, reach))
    lower, upper, sd, cloak = fleet = take(pending, lower, upper, sd, cloak)
    found = np.full(len(pending), np.nan)

    rows = np.flatnonzero(cloak == 0)
    found[rows] = _exact_start(*take(rows, lower, upper, sd))
    rows = np.flatnonzero(np.maximum(*sd) == 0)
    found[rows] = discs.share_in_box(*take(rows, lower, upper, cloak))
    size = ratio(cloak, np.minimum(*sd), np.inf)
    # The longest series cost more than `_along_rim`, unless that must resolve the tails.
    for largest, terms in _SERIES if tails else _SERIES[:-2]:
        suited = np.flatnonzero(np.isnan(found) & (size <= largest))
        for batch in batches(len(suited), 32_768 // terms):
            rows = suited[batch]
            found[rows] = _series(*take(rows, *fleet), terms=terms, tails=tails)
    is_clear = np.minimum(-lower, upper) >= cloak + CERTAIN * sd
    rows = np.flatnonzero(np.isnan(found) & is_clear.any(axis=0))
    cut = is_clear[0, rows].astype(np.intp), rows
    found[rows] = _in_strip(lower[cut], upper[cut], sd[cut], cloak[rows], tails=tails)
    rows = np.flatnonzero(np.isnan(found))
    found[rows] = _integral(*take(rows, *fleet), tails=tails)
    chance[pending] = np.clip(found, 0, 1)
    return chance


def _exact_start(lower: Floats, upper: Floats, sd: Floats) -> Floats:
    chance: Floats = between(lower, upper, sd).prod(axis=0)
    return chance


def _series(
    lower: Floats, upper: Floats, sd: Floats, cloak: Floats, *, terms: int, tails: bool
) -> Floats:
    """Average Taylor's series of px(u) py(v) over the cloak; NaN for a tail not yet converged.

    Only even derivatives survive. They are odd Hermite polynomials times the density, so each
    term costs a few multiplications, where each node of an integral costs twelve special functions.
    """
    z = np.clip(np.stack([lower, upper]) / sd, -38, 38)
    squared, scale = z * z, (cloak / (2 * sd)) ** 2
    derivatives = np.empty((2, terms + 1, len(cloak)))
    derivatives[:, 0] = between(lower, upper, sd)
    before, hermite, power = np.zeros_like(z), z * density(z), scale.copy()
    for term in range(1, terms + 1):
        np.multiply(hermite[0] - hermite[1], power, out=derivatives[:, term])
        degree = 2 * term - 1
        before *= -degree * (degree - 1)
        before += (squared - (2 * degree + 1)) * hermite
        before, hermite = hermite, before
        power *= scale
    (x, y), moments = derivatives, _disc_moments(terms)
    by_x = x * (moments @ y)
    chance: Floats = by_x.sum(axis=0)
    if tails:
        last = np.abs(by_x[-2:]).sum(axis=0) + np.abs(y[-2:] * (moments[-2:] @ x)).sum(axis=0)
        chance[last > 1e-9 * chance] = np.nan
    return chance


@cache
def _disc_moments(terms: int) -> Floats:
    """E[u^2j v^2k] / ((2j)! (2k)!) over a disc of radius 2."""
    j, k = np.ogrid[: terms + 1, : terms + 1]
    return np.asarray(1 / (factorial(j) * factorial(k) * factorial(j + k + 1)), np.float64)


def _in_strip(lower: Floats, upper: Floats, sd: Floats, cloak: Floats, *, tails: bool) -> Floats:
    """The chance when only one axis matters. Seen along the other, the cloak is a semicircle."""

    def semicircle(rows: Rows, angle: Floats) -> Floats:
        cosine = np.cos(angle)
        x = cloak[rows] * cosine
        weight: Floats = 1 - cosine * cosine
        return weight * between(lower[rows] - x, upper[rows] - x, sd[rows])

    blur = np.stack([edge + side * CERTAIN * sd for edge in (lower, upper) for side in (-1, 1)])
    angles = np.arccos(np.clip(blur / cloak, -1, 1))
    return 2 / np.pi * _along_rim(semicircle, np.pi, angles, ratio(cloak, sd, np.inf), tails)


def _integral(lower: Floats, upper: Floats, sd: Floats, cloak: Floats, *, tails: bool) -> Floats:
    """Sum the cloak's north-south chords, two at a time."""

    def chords(rows: Rows, angle: Floats) -> Floats:
        (left, bottom), (right, top), (sd_x, sd_y) = take(rows, lower, upper, sd)
        radius, cosine = cloak[rows], np.cos(angle)
        x = radius * np.sin(angle)
        across = between(left - x, right - x, sd_x) + between(left + x, right + x, sd_x)
        return across * along_chord(bottom, top, sd_y, radius * cosine) * cosine / radius

    blur = np.stack(
        [np.abs(edge) + side * CERTAIN * sd for edge in (lower, upper) for side in (-1, 1)]
    )
    angles = chord_angles(blur[:, 0], blur[:, 1], cloak)
    size = ratio(cloak, np.minimum(*sd), np.inf)
    return _along_rim(chords, np.pi / 2, angles, size, tails) / np.pi


def _along_rim(
    integrand: Callable[[Rows, Floats], Floats],
    end: float,
    kinks: Floats,
    size: Floats,
    tails: bool,
) -> Floats:
    """The integral over the angles up to `end` of a cloak of `size` standard deviations."""
    total, is_smooth = np.empty(len(size)), (size <= _SMOOTH) & (not tails)
    smooth, rough = np.flatnonzero(is_smooth), np.flatnonzero(~is_smooth)
    # A node for each standard deviation along the rim is good to 1e-11.
    nodes = np.ceil(end * (size[smooth] + 2)).astype(np.intp)
    total[smooth] = integrate_periodic(integrand, end, smooth, nodes)
    total[rough] = integrate(
        lambda rows, angle: integrand(rough[rows], angle),
        0,
        end,
        kinks[:, rough],
        negligible=_NEGLIGIBLE[tails],
    )
    return total
