"""Integrals and roots for a whole fleet at once.

Inside this package the objects run along the last axis of every array. A vector per object has
shape (axes, n), and so broadcasts against a number per object.
"""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray
from scipy.optimize.elementwise import find_root

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]

_NODES, _WEIGHTS = legendre.leggauss(32)
_LAST_COEFFICIENTS = legendre.legvander(_NODES, 31)[:, -2:] * _WEIGHTS[:, None] * 31
_TOLERANCE = 1e-8  # Of a coefficient of degree 31. The rule itself is exact up to degree 63.
_PANELS_AT_ONCE = 512
_MOST_HALVINGS = 32
_MOST_OPEN_PANELS = 64  # More than this for one object is rounding noise, not structure.


def batches(count: int, size: int) -> Iterator[slice]:
    """Slices that cover `count` rows, `size` at a time."""
    return (slice(first, first + size) for first in range(0, count, size))


def take(rows: Rows, *arrays: Floats) -> list[Floats]:
    """These objects' entries of each array. It is several times faster than indexing."""
    return [array.take(rows, axis=-1) for array in arrays]


def ratio(top: Floats | float, bottom: Floats, otherwise: float = 0.0) -> Floats:
    """`top / bottom`, or `otherwise` where `bottom` is zero."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        return np.where(bottom != 0, top / bottom, otherwise)


def norm(vectors: Floats) -> Floats:
    """The length of each object's vector."""
    lengths: Floats = np.sqrt(np.square(vectors).sum(axis=0))
    return lengths


def integrate(
    integrand: Callable[[Rows, Floats], Floats],
    start: Floats | float,
    end: Floats | float,
    breaks: Floats,
    *,
    negligible: float = 1e-13,
) -> Floats:
    """The integral of ``integrand(rows, x)`` over x for each object, to about 1e-10 relative.

    `breaks`, of shape (..., n), holds the places where an integrand has a kink or where a narrow
    feature starts or ends; those outside the range are ignored. Each piece between them is mapped
    by 3u² - 2u³, which smooths square roots at its ends, and halved until Gauss-Legendre resolves
    it. Integrands smaller than `negligible` are not resolved.
    """
    count = breaks.shape[-1]
    total = np.zeros(count)
    if count == 0:
        return total
    ends = np.stack([np.broadcast_to(start, count), np.broadcast_to(end, count)])
    cuts = np.sort(np.vstack([ends, np.clip(breaks.reshape(-1, count), *ends)]), axis=0)
    piece, rows = np.nonzero(cuts[1:] > cuts[:-1])
    left, right = cuts[piece, rows], cuts[piece + 1, rows]
    panels = np.stack([left, right - left, np.full(len(rows), 0.5)])
    floor = negligible * (ends[1] - ends[0])
    for halvings in range(_MOST_HALVINGS + 1):
        half = 0.5 ** (halvings + 1)
        value, error = _apply_rule(integrand, rows, panels, half)
        estimate = np.abs(total + np.bincount(rows, value, count))
        rough = error > (_TOLERANCE * estimate + floor)[rows]
        rough &= np.bincount(rows[rough], minlength=count)[rows] <= _MOST_OPEN_PANELS
        rough &= halvings < _MOST_HALVINGS
        total += np.bincount(rows[~rough], value[~rough], count)
        if not rough.any():
            break
        rows, panels = np.repeat(rows[rough], 2), np.repeat(panels[:, rough], 2, axis=1)
        panels[2] += np.tile([-half / 2, half / 2], len(rows) // 2)
    return total


def _apply_rule(
    integrand: Callable[[Rows, Floats], Floats], rows: Rows, panels: Floats, half: float
) -> tuple[Floats, Floats]:
    """Each panel's integral and error. A panel is its piece's start and width, and its middle u."""
    value, error = np.empty((2, len(rows)))
    for batch in batches(len(rows), _PANELS_AT_ONCE):
        left, width, middle = panels[:, batch, None]
        u = middle + half * _NODES
        x = left + width * u * u * (3 - 2 * u)
        heights = integrand(np.repeat(rows[batch], len(_NODES)), x.ravel()).reshape(x.shape)
        heights = heights * (6 * half * width * u * (1 - u))
        value[batch] = heights @ _WEIGHTS
        error[batch] = np.abs(heights @ _LAST_COEFFICIENTS).max(axis=1)
    return value, error


def integrate_periodic(
    integrand: Callable[[Rows, Floats], Floats], end: float, rows: Rows, nodes: Rows
) -> Floats:
    """For these objects, the integral from 0 to `end` by so many evenly spaced nodes each.

    For an analytic integrand that is even about both ends, no rule converges faster.
    """
    total = np.empty(len(rows))
    for batch in batches(len(rows), _PANELS_AT_ONCE):
        counts = nodes[batch]
        first, step = np.cumsum(counts) - counts, end / counts
        x = (np.arange(counts.sum()) - np.repeat(first - 0.5, counts)) * np.repeat(step, counts)
        total[batch] = step * np.add.reduceat(integrand(np.repeat(rows[batch], counts), x), first)
    return total


def solve(rising: Callable[[Rows, Floats], Floats], low: Floats, high: Floats) -> Floats:
    """Where each object's ``rising(rows, x)`` reaches zero, which it has done by `high`."""
    root = low.copy()
    rows = np.flatnonzero(high > low)
    rows = rows[rising(rows, low[rows]) < 0]
    root[rows] = high[rows]  # Stands where the range is so narrow that rounding hides the rise.
    rows = rows[rising(rows, high[rows]) > 0]

    def at(x: Any, rows: Any) -> Any:
        return rising(rows.astype(np.intp), x)

    if len(rows):
        root[rows] = find_root(
            at, (low[rows], high[rows]), args=(rows,), tolerances={"xrtol": 1e-11}
        ).x
    return root
