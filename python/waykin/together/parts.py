"""Parts of trajectories that start and end between fixes."""

import numpy as np
from numpy.typing import NDArray

from waykin.collection.clip import cut
from waykin.collection.fixes import Fixes
from waykin.geometry import Floats, interpolate
from waykin.io.writing.sheet import Shapes


def parts_of(fixes: Fixes, rows: NDArray[np.int64], numbers: Floats) -> Fixes:
    """Of the trajectory at each row, the part between a pair of fractional fix numbers."""
    shares, wholes = np.modf(numbers.ravel())
    ends = fixes.offsets[rows].repeat(2) + wholes.astype(np.int64)
    cuts, between = np.full((len(ends), 4), np.nan), shares > 0
    if between.any():
        shares, bounds = shares[between], np.array([0, between.sum()])
        before, after = (fixes.take(ends[between] + step, bounds) for step in (0, 1))
        assert before.points is not None
        assert after.points is not None
        spans = 0 if fixes.times is None else after.exact_ticks() - before.exact_ticks()
        points = interpolate(before.points, after.points, shares, fixes.lonlat)
        cuts[between, : 1 + points.shape[1]] = np.column_stack([shares * spans, points])
    return cut(fixes, ends, cuts)[0]


def lines_of(fixes: Fixes) -> Shapes:
    """A line for each trajectory."""
    assert fixes.points is not None
    return Shapes.lines(fixes.points, fixes.offsets, fixes.lonlat, fixes.times)
