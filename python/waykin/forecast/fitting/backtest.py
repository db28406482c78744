"""Forecasts made in the past, against what then happened: the source of every fitted constant."""

from dataclasses import dataclass, replace

import numpy as np

from waykin.forecast.calibration import SHAPE_LEVELS, Calibration, Homing, mixture_scales
from waykin.forecast.fitting.history import History, Motion, longest_gap
from waykin.forecast.gaussian import NormalModel, fading_travel
from waykin.forecast.maths import ground
from waykin.forecast.maths.laws import Law
from waykin.forecast.maths.numerics import Floats, Rows, norm

_MOMENTS = 6000
_LEAST_NOISE = 1e-9
_WORTH_HOMING = 0.97  # Of the error without it. A smaller gain is as likely luck.
_MOST_FORGETTING = 12.0
_FORECASTS_REMEMBERED = 60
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


@dataclass(frozen=True)
class Tempering:
    """How far each object's own recent spread is believed.

    One that has stood still may yet leave, and one that has jumped was probably misplaced. So an
    intensity of x times the `usual` becomes ``(x + floor) ** power`` times it.
    """

    usual: float = 1.0
    floor: float = 0.0
    power: float = 1.0
    noise: float = _LEAST_NOISE

    def apply(self, model: NormalModel) -> NormalModel:
        tempered = model[:]
        relative = model._columns["intensity"] / self.usual
        tempered._columns["intensity"] = self.usual * (relative + self.floor) ** self.power
        tempered.noise = self.noise
        return tempered


class Backtest:
    """A sample of past moments, with the motion known then and the moves that followed."""

    def __init__(self, history: History, since: float, max_age: float) -> None:
        tracks, self.step = history.tracks, history.step
        trip, fix = history.past_moments(_MOMENTS, since, max(max_age, self.step))
        self.motion: Motion = history.motion(history.first[trip], fix)
        self.times = tracks.times[fix]
        self.outcomes: list[Outcomes] = []
        self.origin, self.lonlat, last = tracks.points[:, fix], tracks.lonlat, history.last[trip]
        fewest = min(_FEWEST_TRAJECTORIES, len(np.unique(trip)) // 2)
        for horizon in self.step * _HORIZONS_IN_STEPS:
            offsets, gap = tracks.offset_at(self.origin, fix, last, tracks.times[fix] + horizon)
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

    def best_homing(self, model: NormalModel) -> Homing | None:
        """The drift to the fleet's middle with the least mean error, for `model` of `motion`."""
        if not self.outcomes:
            return None
        anchor = self.origin[:, :1]
        middle = np.median(ground.offset_to(anchor, self.origin, self.lonlat), axis=1)
        home = ground.moved(anchor, middle[:, None], self.lonlat)
        homeward = ground.offset_to(self.origin, home, self.lonlat)
        tried = np.append(0, 2 ** np.arange(-7, 0.1, 0.25))
        means = np.empty((len(self.outcomes), len(tried)))
        for row, outcomes in zip(means, self.outcomes, strict=True):
            errors, way = _errors(model, outcomes), homeward.take(outcomes.rows, axis=1)
            row[:] = [norm(errors - share * way).mean() for share in tried]
        if not (means.min(axis=1) < _WORTH_HOMING * means[:, 0]).any():
            return None
        shares = np.maximum.accumulate(tried[means.argmin(axis=1)])  # The way home is one way.
        return Homing(home[:, 0], np.array([o.horizon for o in self.outcomes]), shares)

    def best_tempering(self, model: NormalModel, level: float, *, only_noise: bool) -> Tempering:
        """The one whose calibrated radii have the least quantile loss, for `model` of `motion`."""
        trials = [
            (o.rows, _errors(model, o), model._covariance(*[np.array(o.horizon)] * 2))
            for o in self._near_term()
        ]
        moves = float(norm(self.outcomes[0].offsets).mean()) if trials else 0.0
        if moves == 0:
            return Tempering()

        def loss(tempering: Tempering) -> float:
            total, intensity = 0.0, tempering.apply(model)._columns["intensity"]
            for rows, errors, growth in trials:
                sd = np.sqrt(intensity.take(rows, axis=1) * growth + tempering.noise**2)
                scores = norm(errors / sd)
                miss = (scores - np.quantile(scores, level)) * np.sqrt(sd.prod(axis=0))
                total += np.log(np.maximum(level * miss, (level - 1) * miss).mean() + _LEAST_NOISE)
            return total

        choices = {"noise": moves * 2.0 ** np.arange(-9, -1)}
        if not only_noise:
            choices |= {"floor": 4.0 ** np.arange(-6, 1), "power": np.linspace(0.1, 1, 7)}
        best = Tempering(usual=float(model._columns["intensity"].mean()) or 1.0)
        for name, values in [*choices.items()][::-1] * 2:
            best = min((replace(best, **{name: float(value)}) for value in values), key=loss)
        return best

    def calibrate(self, model: NormalModel, level: float) -> Calibration:
        """Scale `model` of `motion`, at each horizon, by the conformal quantile of its errors."""
        needed = max(_FEWEST_FORECASTS, int(np.ceil(level / (1 - level))))
        usable = [o for o in self.outcomes if o.independent >= needed]
        if not usable:
            raise ValueError(
                f"too little history to calibrate: it takes {needed} fixes whose trajectories "
                f"go on for another {self.step:g} s before now, and there are "
                f"{self.outcomes[0].independent if self.outcomes else 0}. Choose a later now, "
                "give more trips, or pass calibrate=False"
            )
        horizons = np.array([o.horizon for o in usable])
        quantiles = np.array([self._recent_quantiles(model, o, level) for o in usable])
        # A region that shrank with time would be an accident of the few long trajectories.
        growth = np.sqrt(model._covariance(horizons, horizons))
        radii = np.maximum.accumulate(np.maximum(quantiles[:, -1], 1e-9) * growth) / growth
        shapes = zip(quantiles[:, :-1], radii, strict=True)
        scales = np.transpose([mixture_scales(shape, radius, level) for shape, radius in shapes])
        return Calibration(level, horizons, scales, tuple(o.independent for o in usable))

    def _recent_quantiles(self, model: NormalModel, outcomes: Outcomes, level: float) -> Floats:
        """Of the errors, in standard deviations: at `SHAPE_LEVELS`, then the conformal one.

        Traffic changes by the hour, so older forecasts weigh less, as far as their number allows.
        """
        scores = norm(_errors(model, outcomes) / _law(model, outcomes).size)
        times = self.times[outcomes.rows]
        recency = np.searchsorted(np.sort(times), times) / len(times)
        forgetting = min(_MOST_FORGETTING, outcomes.independent / _FORECASTS_REMEMBERED)
        weights = np.exp(forgetting * recency)
        effective = outcomes.independent * weights.mean() ** 2 / np.mean(weights**2)
        ranks = np.append(SHAPE_LEVELS, min(level * (1 + 1 / effective), 1))
        quantiles: Floats = np.quantile(scores, ranks, weights=weights, method="inverted_cdf")
        return quantiles


def _law(model: NormalModel, outcomes: Outcomes) -> Law:
    return model._take(outcomes.rows)._law(np.full(len(outcomes.rows), outcomes.horizon))


def _errors(model: NormalModel, outcomes: Outcomes) -> Floats:
    return np.ascontiguousarray(outcomes.offsets - _law(model, outcomes).center)
