"""The best monotone coupling of two curves' fixes."""

import math
import operator

from .windows import allowed_pair, ends_forbid, in_band, valid_cell


def discrete_frechet(
    a, b, s=None, t=None, *, window=None, band=None, ends="wait", ground=math.dist
):
    """The least, over couplings, of the largest distance."""
    return _best_coupling(max, a, b, s, t, window, band, ends, ground)


def dtw(a, b, s=None, t=None, *, window=None, band=None, ends="wait", ground=math.dist):
    """The least, over couplings, of the sum of distances."""
    return _best_coupling(operator.add, a, b, s, t, window, band, ends, ground)


def _best_coupling(combine, a, b, s, t, window, band, ends, ground):
    if ends_forbid(s, t, window, ends):
        return math.inf
    n, m = len(a), len(b)
    best = {(-1, -1): 0.0}
    for i in range(n):
        for j in range(m):
            if in_band(n, m, i, j, band) and allowed_pair(s, t, i, j, window):
                steps = [(i - 1, j), (i, j - 1)]
                if valid_cell(s, t, i - 1, j - 1, window):
                    steps.append((i - 1, j - 1))
                before = min(best.get(step, math.inf) for step in steps)
                best[i, j] = combine(before, ground(a[i], b[j]))
    return best.get((n - 1, m - 1), math.inf)
