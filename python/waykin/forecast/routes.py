"""A model that follows the routes that a fleet has taken before."""

from dataclasses import dataclass, replace

import numpy as np

from waykin.forecast.calibration import at_horizon
from waykin.forecast.gaussian import Momentum
from waykin.forecast.maths.mixtures import Mixture
from waykin.forecast.maths.numerics import Floats, norm
from waykin.forecast.tracks import Tracks

_TIMING = 0.15  # Two objects on one road drift apart with this share of the way that they go.
_WEISZFELD_STEPS = 5


@dataclass(frozen=True)
class Futures:
    """Where momentum and each analogue would take each object, at one time for each."""

    momentum: Mixture
    moves: Floats
    """Of shape (analogues, axes, n)."""
    weights: Floats
    unlikeness: Floats
    """A length to which each analogue's error is taken to be proportional."""
    noise: float

    def mixture(self, prior: Floats | float, width: Floats | float) -> Mixture:
        """With weight `prior` on momentum, and centred near the median, which errs least."""
        base = self.momentum
        weights = np.vstack([prior * base.weights, self.weights])
        sd = np.hypot(width * self.unlikeness, self.noise)[:, None].repeat(2, axis=1)
        sd, means = np.vstack([base.size, sd]), np.vstack([base.center + base.shift, self.moves])
        pull = weights = weights / weights.sum(axis=0)
        for _ in range(_WEISZFELD_STEPS):
            center = np.einsum("kn,kan->an", pull, means) / pull.sum(axis=0)
            pull = weights / np.sqrt(np.square(means - center).sum(axis=1) + sd[:, 0] ** 2)
        return Mixture(center, sd, base.cloak, means - center, weights)


class RouteMixture(Momentum):
    """A normal about where each similar past movement went next, and momentum besides.

    Only `fit` makes one. It holds the past tracks from each analogue on, uncloaked.
    """

    tracks: Tracks
    lookahead: float
    unit: float
    """Of the lengths in the analogues' columns."""
    horizons: Floats
    blend: Floats
    """At each horizon: momentum's weight, the analogues' width, and a factor on every spread."""

    _TOLERANCE = 1e-3  # The mixture jumps whenever an analogue ends.

    def futures(self, elapsed: Floats) -> Futures:
        """What the mixture is made of. Analogues that were not seen so long have no weight."""
        columns = self._columns
        weights = columns["analogue_weight"] * (columns["analogue_life"] >= elapsed)
        analogue, rows = np.nonzero(weights)
        moves = np.zeros(columns["correction"].shape)
        fix = columns["analogue"][analogue, rows].astype(np.intp)
        moves[:, analogue, rows] = self.tracks.move(fix, elapsed[rows])
        settled = -self.unit * np.expm1(-elapsed / self.lookahead)
        unlikeness = np.hypot(settled * columns["analogue_distance"], _TIMING * norm(moves))
        moves += settled * columns["correction"]
        return Futures(
            self._normals(elapsed), moves.swapaxes(0, 1), weights, unlikeness, self.noise
        )

    def _law(self, elapsed: Floats) -> Mixture:
        prior, width, scale = at_horizon(elapsed, self.horizons, self.blend)
        law = self.futures(elapsed).mixture(prior, width)
        return replace(law, size=scale * law.size)

    def _detour(self, start: Floats, end: Floats) -> Floats:
        return np.full(1, 1e50)

    def _turning_times(self, lower: Floats, upper: Floats, end: Floats) -> Floats:
        return np.linspace(0 * end, end, 7)
