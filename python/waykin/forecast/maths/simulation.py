"""The chance of staying in a box, by simulation, for Gaussian paths that have no formula."""

from functools import cache

import numpy as np

from waykin.forecast.maths import discs
from waykin.forecast.maths.numerics import Floats, ratio

PATHS = 4000
TIMES = 97
_OVERSHOOT = 0.5826  # Watching a Brownian path at steps is as if walls were so many sd further out.


def simulate(
    lower: Floats,
    upper: Floats,
    covariance: Floats,
    sds: Floats,
    weights: tuple[float, ...],
    cloak: Floats,
) -> Floats:
    """The share of paths that stay inside, watched at `TIMES` even times.

    The walls, relative to the mean, have shape (2, times, n). So has each of `sds`, which a share
    `weights` of the paths follow. `covariance`, of shape (n, times, times), gives the correlation
    between times.
    """
    spread = np.sqrt(np.einsum("nii->ni", covariance))
    correlation = ratio(covariance, spread[:, :, None] * spread[:, None, :])
    correlation += np.eye(TIMES) * ((spread == 0) + 1e-9)[:, None]
    factor = np.linalg.cholesky(correlation)
    noise, start = _draws()
    shares = np.split(np.arange(PATHS), np.rint(np.cumsum(weights)[:-1] * PATHS).astype(int))
    inside = np.ones((len(cloak), PATHS), bool)
    for sd, paths in zip(sds, shares, strict=True):
        these = slice(paths[0], paths[-1] + 1)
        for axis in range(2):
            scaled = sd[axis].T[:, :, None] * factor
            margin = _unwatched(scaled)
            offsets = scaled @ noise[axis, :, these] + cloak[:, None, None] * start[axis, these]
            inside[:, these] &= (offsets >= (lower[axis].T + margin)[..., None]).all(axis=1)
            inside[:, these] &= (offsets <= (upper[axis].T - margin)[..., None]).all(axis=1)
    share: Floats = inside.mean(axis=1)
    return share


def _unwatched(scaled: Floats) -> Floats:
    """How far in to move the walls at each time, for what the paths do between times.

    A second difference has twice the variance of a Brownian step, and next to none if smooth.
    """
    step_sd = np.linalg.norm(np.diff(scaled, 2, axis=1), axis=2) / np.sqrt(2)
    margin: Floats = np.hstack([np.zeros_like(step_sd[:, :1]), step_sd, step_sd[:, -1:]])
    return _OVERSHOOT * margin


@cache
def _draws() -> tuple[Floats, Floats]:
    """The same for every object, so that its answer does not depend on the rest of the fleet."""
    rng = np.random.default_rng(0)
    return rng.standard_normal((2, TIMES, PATHS)), discs.sample(np.ones(1), PATHS, rng)[..., 0]
