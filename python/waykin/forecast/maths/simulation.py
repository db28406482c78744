"""Seeded paths, for the chance of staying in a zone where there is no formula."""

from collections.abc import Iterator
from functools import cache
from itertools import pairwise

import numpy as np

from waykin.forecast.maths import discs
from waykin.forecast.maths.mixtures import Mixture
from waykin.forecast.maths.numerics import Floats, ratio

PATHS = 4000
TIMES = 97
_OVERSHOOT = 0.5826  # Watching a Brownian path at steps is as if walls were so many sd further out.


def normal_paths(law: Mixture, covariance: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Each normal's share of the paths, of shape (axes, times, paths), given the law at each time.

    With them comes how far in to move the walls on each axis, for what paths do between times.
    A second difference has twice the variance of a Brownian step, and next to none if smooth.
    """
    spread = np.sqrt(np.diag(covariance))
    correlation = ratio(covariance, np.outer(spread, spread)) + np.diag((spread == 0) + 1e-9)
    factor, (noise, start) = np.linalg.cholesky(correlation), draws(len(law.center))
    cuts = np.rint(PATHS * np.append(0, np.cumsum(law.weights[:, -1]))).astype(int)
    for shift, sd, (first, last) in zip(law.shift, law.size, pairwise(cuts), strict=True):
        scaled = sd[..., None] * factor
        step_sd = np.median(np.linalg.norm(np.diff(scaled, 2, axis=1), axis=2), axis=1) / np.sqrt(2)
        offsets = scaled @ noise[..., first:last] + law.cloak[0] * start[..., first:last]
        if first < last:
            yield shift[..., None] + offsets, _OVERSHOOT * step_sd


@cache
def draws(axes: int) -> tuple[Floats, Floats]:
    """A normal per axis, time and path, and each path's start in the unit cloak.

    They are the same for every object, so that its answer does not depend on the rest of the fleet.
    """
    rng = np.random.default_rng(0)
    start = discs.sample(np.ones(1), PATHS, rng, axes).swapaxes(1, 2)
    return rng.standard_normal((axes, TIMES, PATHS)), start
