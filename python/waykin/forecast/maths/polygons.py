"""The chance of being in a polygon, as a signed sum over its edges.

Edges run from `start` to `end` with the inside on their left. Both have shape (2, edges, n), and
are relative to each object's centre.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import owens_t

from waykin.forecast.maths.normal import CERTAIN
from waykin.forecast.maths.numerics import Floats, Rows, norm, ratio

_STAIRS = 96  # On an edge that crosses a law's whole extent. The error falls as its square.


def normal_share(start: Floats, end: Floats) -> Floats:
    """For a standard normal, exactly: each edge's triangle with the centre is two of Owen's T."""
    way = ratio(end - start, norm(end - start))
    aside = start[0] * way[1] - start[1] * way[0]
    along, height = (np.stack([start, end]) * way).sum(axis=1), np.abs(aside)
    wedges = np.arctan2(along, height) / (2 * np.pi)
    near = np.hypot(height, np.clip(0, *along)) < CERTAIN + 1
    wedges[:, near] -= owens_t(height[near], ratio(along[:, near], height[near]))
    share: Floats = (np.sign(aside) * (wedges[1] - wedges[0])).sum(axis=0)
    return share


def staircase_share(
    in_box: Callable[[Rows, Floats, Floats], Floats], extent: Floats, start: Floats, end: Floats
) -> Floats:
    """For any law, to 1e-3, from ``in_box(rows, lower, upper)`` beneath stairs along each edge."""
    left, right = (np.clip(x, -extent[0], extent[0]) for x in (start[0], end[0]))
    edge, rows = np.nonzero((left != right) & (np.maximum(start[1], end[1]) > -extent[1]))
    a, b, (wide, high) = start[:, edge, rows], end[:, edge, rows], extent[:2, rows]
    sign = np.sign(a[0] - b[0])
    low, top = np.where(a[1] <= b[1], [a, b], [b, a])
    # Going up an edge, it is below the extent, then within it, and then above it.
    enter, leave = np.sort((np.stack([-wide, wide]) - low[0]) / (top - low)[0], axis=0).clip(0, 1)
    levels = np.stack([-high, high]) - low[1]
    rises = np.where(top[1] > low[1], ratio(levels, (top - low)[1]), levels > 0)
    first, last = np.clip(rises, enter, leave)
    slant = np.abs((top - low) * (last - first) / [wide, high]).prod(axis=0)
    stairs = np.ceil(_STAIRS / 2 * np.sqrt(slant)).astype(np.intp).clip(1)
    pair = np.repeat(np.arange(len(rows)), stairs + 1)
    step = np.arange(len(pair)) - (np.cumsum(stairs + 1) - stairs - 1)[pair]
    shares = first[pair] + (step + np.arange(2)[:, None]) * ((last - first) / stairs)[pair]
    shares[1] = np.where(step == stairs[pair], leave[pair], shares[1])
    x, y = low[:, None, pair] + shares * (top - low)[:, None, pair]
    floor = -2 * high[pair]
    roof = np.maximum(y.mean(axis=0), floor)
    chances = in_box(rows[pair], np.stack([x.min(axis=0), floor]), np.stack([x.max(axis=0), roof]))
    return np.bincount(rows[pair], sign[pair] * chances, extent.shape[1]).astype(np.float64)
