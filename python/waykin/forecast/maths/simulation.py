"""The chance of staying in a box, by simulation, for Gaussian paths that have no formula."""

from functools import cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from waykin.forecast.maths import discs
from waykin.forecast.maths.boxes import holds
from waykin.forecast.maths.normal import CERTAIN
from waykin.forecast.maths.numerics import Floats, Mask, ratio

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
    cuts = np.rint(np.cumsum([0, *weights]) * PATHS).astype(int)
    inside = np.ones((len(cloak), PATHS), bool)
    for sd, (first, last) in zip(sds, pairwise(cuts), strict=True):
        for axis, draws in enumerate(_draws()[..., first:last]):
            reach = cloak + CERTAIN * sd[axis]
            near = np.flatnonzero(~holds(lower[axis], upper[axis], reach))
            walls = lower[axis].T[near], upper[axis].T[near]
            scaled = sd[axis].T[near, :, None] * factor[near]
            inside[near, first:last] &= _stay_between(*walls, scaled, cloak[near], draws)
    share: Floats = inside.mean(axis=1)
    return share


def _stay_between(
    lower: Floats, upper: Floats, scaled: Floats, cloak: Floats, draws: NDArray[np.float32]
) -> Mask:
    """Which paths stay in on one axis. Single precision is ample, and twice as fast."""
    margin = _unwatched(scaled)
    mixing = np.dstack([scaled, np.broadcast_to(cloak[:, None], lower.shape)])
    unit = np.maximum(np.abs(mixing).max(axis=(1, 2), keepdims=True), 1e-200)
    low, high = (
        (np.clip(wall[..., None], -1e9 * unit, 1e9 * unit) / unit).astype(np.float32)
        for wall in (lower + margin, upper - margin)
    )
    offsets = (mixing / unit).astype(np.float32) @ draws
    stays: Mask = ((offsets >= low) & (offsets <= high)).all(axis=1)
    return stays


def _unwatched(scaled: Floats) -> Floats:
    """How far in to move the walls at each time, for what the paths do between times.

    A second difference has twice the variance of a Brownian step, and next to none if smooth.
    """
    step_sd = np.linalg.norm(np.diff(scaled, 2, axis=1), axis=2) / np.sqrt(2)
    margin: Floats = np.hstack([np.zeros_like(step_sd[:, :1]), step_sd, step_sd[:, -1:]])
    return _OVERSHOOT * margin


@cache
def _draws() -> NDArray[np.float32]:
    """For each axis, a normal per time and path, and then a row of starts in the unit disc.

    They are the same for every object, so that its answer does not depend on the rest of the fleet.
    """
    rng = np.random.default_rng(0)
    noise, start = rng.standard_normal((2, TIMES, PATHS)), discs.sample(np.ones(1), PATHS, rng)
    return np.hstack([noise, start.swapaxes(1, 2)], dtype=np.float32)
