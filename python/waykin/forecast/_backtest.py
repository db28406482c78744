"""Forecasts made in the past, against what then happened: the source of every fitted constant."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri

from waykin.forecast._history import History, Motion
from waykin.forecast._numerics import Floats, Rows, norm
from waykin.forecast.gaussian import Calibration, NormalModel, fading_travel

_MOMENTS = 6000
_FEWEST_FORECASTS = 30
_FEWEST_TRAJECTORIES = 10
_HORIZONS_IN_STEPS = 2.0 ** np.arange(13)


@dataclass(frozen=True)
class Outcomes:
    """Where the objects of some past moments were, `horizon` seconds after their last fix."""

    horizon: float
    rows: Rows
    offsets: Floats
    independent: int
    """How many different fixes they start from."""


class Backtest:
    """A sample of past moments, with the motion known then and the moves that followed."""

    def __init__(self, history: History, since: float, max_age: float) -> None:
        tracks, self.step = history.tracks, history.step
        trip, fix = history.past_moments(_MOMENTS, since, max(max_age, self.step))
        self.motion: Motion = history.motion(history.first[trip], fix)
        self.outcomes: list[Outcomes] = []
        origin, last = tracks.points[:, fix], history.last[trip]
        fewest = min(_FEWEST_TRAJECTORIES, len(np.unique(trip)) // 2)
        for horizon in self.step * _HORIZONS_IN_STEPS:
            offsets, gap = tracks.offset_at(origin, fix, last, tracks.times[fix] + horizon)
            rows = np.flatnonzero(np.isfinite(gap) & (gap <= longest_gap(max_age, self.step)))
            independent = len(np.unique(fix[rows]))
            is_thin = independent < _FEWEST_FORECASTS or len(np.unique(trip[rows])) < fewest
            if len(rows) == 0 or (is_thin and self.outcomes):
                break
            self.outcomes.append(Outcomes(horizon, rows, offsets[:, rows], independent))

    def _near_term(self) -> list[Outcomes]:
        return [o for o in self.outcomes if o.horizon <= max(16 * self.step, 1000)]

    def best_tau(self) -> float:
        """The fading time with the least mean error, relative to how far objects moved."""
        moving = [o for o in self._near_term() if o.offsets.any()]
        if not moving:
            return 8 * self.step

        def error(tau: float) -> float:
            total = 0.0
            for o in moving:
                guess = self.motion.latest[:, o.rows] * fading_travel(np.array(o.horizon), tau)
                total += norm(o.offsets - guess).sum() / norm(o.offsets).sum()
            return total

        rough = min(self.step * 4.0 ** np.arange(-2, 11), key=error)
        return float(min(rough * 2.0 ** np.arange(-2, 2.1, 0.25), key=error))

    def best_noise(self, model: NormalModel, level: float) -> float:
        """The noise whose calibrated radii have the least quantile loss, for `model` of `motion`.

        Without any, an object that has stood still would be given no room at all.
        """
        trials = [_errors_and_sd(model, outcomes) for outcomes in self._near_term()]
        moves = float(norm(self.outcomes[0].offsets).mean()) if trials else 0.0
        if moves == 0:
            return _LEAST_NOISE

        def loss(noise: float) -> float:
            total = 0.0
            for errors, sd in trials:
                spread = np.hypot(sd, noise)
                scores = norm(errors / spread)
                miss = (scores - np.quantile(scores, level)) * np.sqrt(spread.prod(axis=0))
                total += np.log(np.maximum(level * miss, (level - 1) * miss).mean() + _LEAST_NOISE)
            return total

        return float(min(moves * 2.0 ** np.arange(-9, 3), key=loss))

    def calibrate(self, model: NormalModel, level: float) -> Calibration:
        """Scale `model` of `motion`, at each horizon, by the conformal quantile of its errors."""
        needed = max(_FEWEST_FORECASTS, int(np.ceil(level / (1 - level))))
        usable = [o for o in self.outcomes if o.independent >= needed]
        if not usable:
            raise ValueError(
                f"too little history to calibrate: it takes {needed} fixes that the same trajectory "
                f"follows for another {self.step:g} s before now, and there are "
                f"{self.outcomes[0].independent if self.outcomes else 0}. Choose a later now, "
                "give more trips, or pass calibrate=False"
            )
        quantiles = []
        for outcomes in usable:
            errors, sd = _errors_and_sd(model, outcomes)
            rank = min(level * (1 + 1 / outcomes.independent), 1)
            quantiles.append(np.quantile(norm(errors / sd), rank, method="higher"))
        scales = np.maximum(np.array(quantiles) / np.sqrt(chdtri(2, 1 - level)), 1e-9)
        horizons = np.array([o.horizon for o in usable])
        return Calibration(level, horizons, scales, tuple(o.independent for o in usable))


_LEAST_NOISE = 1e-9


def longest_gap(max_age: float, step: float) -> float:
    """The longest silence across which interpolation still counts as knowing where an object was."""
    return max(max_age, 4 * step)


def _errors_and_sd(model: NormalModel, outcomes: Outcomes) -> tuple[Floats, Floats]:
    law = model._take(outcomes.rows)._law(np.full(len(outcomes.rows), outcomes.horizon))
    return outcomes.offsets - law.center, law.size
