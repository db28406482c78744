"""A model that follows the routes that a fleet has taken before."""

import numpy as np

from waykin.forecast.calibration import at_horizon
from waykin.forecast.gaussian import Momentum
from waykin.forecast.maths.mixtures import Mixture
from waykin.forecast.maths.numerics import Floats, norm
from waykin.forecast.tracks import Tracks

ANALOGUES = 16
_TIMING = 0.15  # Two objects on one road drift apart with this share of the way that they go.
_WEISZFELD_STEPS = 5


class RouteMixture(Momentum):
    """A normal about where each similar past movement went next, and momentum besides.

    Only `fit` makes one. It holds the past tracks from each analogue on, uncloaked.
    """

    tracks: Tracks
    lookahead: float
    """The seconds over which an analogue's unlikeness to the object comes to show."""
    horizons: Floats = np.ones(1)
    blend: Floats = np.ones((2, 1))
    """At each horizon, the `prior` and the `scale` of `blended`."""

    _TOLERANCE = 1e-3  # The mixture jumps whenever an analogue ends.

    def _futures(self, elapsed: Floats) -> Mixture:
        """The analogues' normals and then momentum's, about the report and not yet `blended`."""
        columns, base = self._columns, self._normals(elapsed)
        weights = columns["analogue_weight"] * (columns["analogue_life"] >= elapsed)
        analogue, rows = np.nonzero(weights)
        moves = np.zeros((2, *weights.shape))
        fix = columns["analogue"][analogue, rows].astype(np.intp)
        moves[:, analogue, rows] = self.tracks.move(fix, elapsed[rows])
        unlikeness = columns["analogue_distance"] * np.expm1(-elapsed / self.lookahead)
        sd = np.hypot(np.hypot(unlikeness, _TIMING * norm(moves)) / 2, self.noise)
        return Mixture(
            0 * base.center,
            np.vstack([sd[:, None].repeat(2, axis=1), base.size]),
            base.cloak,
            np.vstack([moves.swapaxes(0, 1), base.center + base.shift]),
            np.vstack([weights, base.weights]),
        )

    def _law(self, elapsed: Floats) -> Mixture:
        return blended(self._futures(elapsed), *at_horizon(elapsed, self.horizons, self.blend))

    def _detour(self, start: Floats, end: Floats) -> Floats:
        return np.full(1, 1e50)

    def _turning_times(self, lower: Floats, upper: Floats, end: Floats) -> Floats:
        return np.linspace(0 * end, end, 7)


def blended(futures: Mixture, prior: Floats | float, scale: Floats | float) -> Mixture:
    """With weight `prior` on momentum and spreads times `scale`, centred near the median."""
    means, weights = futures.shift, futures.weights.copy()
    weights[ANALOGUES:] *= prior
    pull = weights = weights / weights.sum(axis=0)
    for _ in range(_WEISZFELD_STEPS):
        center = np.einsum("kn,kan->an", pull, means) / pull.sum(axis=0)
        pull = weights / np.sqrt(np.square(means - center).sum(axis=1) + futures.size[:, 0] ** 2)
    return Mixture(center, scale * futures.size, futures.cloak, means - center, weights)
