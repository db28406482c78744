"""Douglas-Peucker simplification, run on every open span of a batch at once.

A span runs between two kept fixes. Each fix inside it is paired with a point on the shortcut
between them, in order. If some pair is further apart than the tolerance, the worst fix is kept
and the two halves are examined in the next round.
"""

from itertools import count

import numpy as np
from numpy.typing import NDArray

from waykin.collection.arguments import as_amount, length_unit, need_points
from waykin.collection.fixes import Fixes, offsets_of, ranges
from waykin.collection.spaces import Plane, share, space_of
from waykin.collection.sphere import Floats

Rows = NDArray[np.int64]

_FREE_ROUNDS = 20
"""A zigzag sheds one fix a round, which takes quadratic time. Later rounds also halve spans."""


def simplify(fixes: Fixes, tolerance: object) -> Fixes:
    """The fixes needed to stay within `tolerance` of every fix."""
    need_points(fixes, "simplify")
    limit = as_amount(tolerance, "tolerance", length_unit(fixes), zero=True)
    return fixes.keep(np.concatenate([_needed(batch, limit) for batch in fixes.batches()]))


def _needed(fixes: Fixes, tolerance: float) -> NDArray[np.bool_]:
    assert fixes.points is not None
    space = space_of(fixes)
    vectors = space.embed(fixes.points)
    ticks = np.zeros(len(vectors)) if fixes.times is None else fixes.elapsed_ticks()
    keep = np.zeros(len(vectors), bool)
    starts, ends = fixes.offsets[:-1], fixes.offsets[1:] - 1
    keep[starts] = keep[ends] = True
    for depth in count():
        has_inside = ends - starts > 1
        starts, ends = starts[has_inside], ends[has_inside]
        if not len(starts):
            break
        worst, error = _worst_fixes(space, vectors, ticks, starts, ends)
        too_far = error > tolerance
        starts, worst, ends = starts[too_far], worst[too_far], ends[too_far]
        middle = worst if depth < _FREE_ROUNDS else (starts + ends) // 2
        keep[worst] = keep[middle] = True
        cuts = np.minimum(worst, middle), np.maximum(worst, middle)
        starts, ends = np.concatenate([starts, *cuts]), np.concatenate([*cuts, ends])
    return keep


def _worst_fixes(
    space: Plane, vectors: Floats, ticks: Floats, starts: Rows, ends: Rows
) -> tuple[Rows, Floats]:
    """In each span, the first of the fixes furthest from the shortcut, and how far that is."""
    sizes = ends - starts - 1
    rows = ranges(starts + 1, sizes)
    first, last = np.repeat(starts, sizes), np.repeat(ends, sizes)
    a, b, inside = (vectors.take(which, axis=0) for which in (first, last, rows))

    duration = ticks[last] - ticks[first]
    fraction = share(ticks[rows] - ticks[first], duration)
    untimed = np.flatnonzero(duration == 0)
    if len(untimed):
        nearest = space.nearest_fraction(a[untimed], b[untimed], inside[untimed])
        fraction[untimed] = _running_maximum(
            nearest, np.repeat(np.arange(len(sizes)), sizes)[untimed]
        )

    errors = space.distance(inside, space.along(a, b, fraction))
    bounds = offsets_of(sizes)[:-1]
    largest = np.maximum.reduceat(errors, bounds)
    ties = np.flatnonzero(errors == np.repeat(largest, sizes))
    return rows[ties[np.searchsorted(ties, bounds)]], largest


def _running_maximum(values: Floats, spans: Rows) -> Floats:
    """Within each span. Pairing never goes backwards, so that a U-turn counts as an error."""
    return np.maximum.accumulate(spans + 1j * values).imag  # Complex numbers order by real part.
