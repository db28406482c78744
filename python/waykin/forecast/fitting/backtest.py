"""Forecasts made in the past, against what then happened: the source of every fitted constant."""

from dataclasses import dataclass, replace

import numpy as np

from waykin.forecast.calibration import Calibration, Homing
from waykin.forecast.fitting.history import History, Motion
from waykin.forecast.fitting.mixture import SHAPE_LEVELS, mixture_scales
from waykin.forecast.gaussian import NormalModel, fading_travel
from waykin.forecast.maths import ground
from waykin.forecast.maths.laws import Law
from waykin.forecast.maths.numerics import Floats, Rows, norm, ratio

_MOMENTS = 6000
_LEAST_NOISE = 1e-30  # Keeps errors finite in standard deviations, whatever the data's unit.
_WORTH_HOMING = 0.97  # Of the error without it. A smaller gain is as likely luck.
_ERAS = 16
_FLOCKING = 0.3  # A lower mean cosine may be chance, and matters little.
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
        self.trip, self.times = trip, tracks.times[fix]
        self.outcomes: list[Outcomes] = []
        self.origin, self.lonlat, last = tracks.points[:, fix], tracks.lonlat, history.last[trip]
        fewest = min(_FEWEST_TRAJECTORIES, len(np.unique(trip)) // 2)
        for horizon in self.step * _HORIZONS_IN_STEPS:
            offsets, gap = tracks.offset_at(self.origin, fix, last, tracks.times[fix] + horizon)
            rows = np.flatnonzero(history.bridges(gap, max_age))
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
        """The drift to the fleet's middle with the least mean error, for `model` of `motion`.

        In hindsight even a random walk seems drawn to its own middle. So the drift must also
        have helped with the middle as it was known at each moment.
        """
        if not self.outcomes:
            return None
        horizons = np.array([o.horizon for o in self.outcomes])
        errors = [_errors(model, outcomes) for outcomes in self.outcomes]

        def mean_errors(home: Floats, shares: Floats) -> Floats:
            """A row per horizon, for that row of `shares`."""
            homeward = ground.offset_to(self.origin, home, self.lonlat)
            ways = (homeward.take(o.rows, axis=1) for o in self.outcomes)
            return np.array(
                [
                    [norm(error - share * way).mean() for share in row]
                    for error, way, row in zip(errors, ways, shares, strict=True)
                ]
            )

        home, tried = self._middle(slice(None)), np.append(0, 2 ** np.arange(-7, 0.1, 0.25))
        best = mean_errors(home, np.tile(tried, (len(horizons), 1))).argmin(axis=1)
        shares = np.maximum.accumulate(tried[best])  # The way home is one way.
        without, helped = mean_errors(self._middles_so_far(), np.outer(shares, [0, 1])).T
        is_worth_it = (helped < _WORTH_HOMING * without).any()
        return Homing(home[:, 0], horizons, shares) if is_worth_it else None

    def _middle(self, moments: Rows | slice) -> Floats:
        anchor = self.origin[:, :1]
        offsets = ground.offset_to(anchor, self.origin[:, moments], self.lonlat)
        return ground.moved(anchor, np.median(offsets, axis=1, keepdims=True), self.lonlat)

    def _middles_so_far(self) -> Floats:
        """For each moment, the middle of those in earlier eras. The first era has only its own."""
        order, middles, done = np.argsort(self.times), np.empty_like(self.origin), 0
        for era in np.array_split(order, min(_ERAS, len(order))):
            middles[:, era] = self._middle(order[: done or len(era)])
            done += len(era)
        return middles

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
                total += np.log(np.maximum(level * miss, (level - 1) * miss).mean() + 1e-9 * moves)
            return total

        choices = {"noise": moves * 2.0 ** np.arange(-9, -1)}
        if not only_noise:
            choices |= {"floor": 4.0 ** np.arange(-6, 1), "power": np.linspace(0.1, 1, 7)}
        usual = float(model._columns["intensity"].mean()) or moves**2
        best = Tempering(usual, noise=1e-9 * moves)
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
        errors, times = _errors(model, outcomes), self.times[outcomes.rows]
        scores, worth = norm(errors / _law(model, outcomes).size), self._worth(outcomes, errors)
        recency = np.searchsorted(np.sort(times), times) / len(times)
        forgetting = min(_MOST_FORGETTING, worth / _FORECASTS_REMEMBERED)
        weights = np.exp(forgetting * recency)
        effective = worth * weights.mean() ** 2 / np.mean(weights**2)
        ranks = np.append(SHAPE_LEVELS, min(level * (1 + 1 / effective), 1))
        quantiles: Floats = np.quantile(scores, ranks, weights=weights, method="inverted_cdf")
        return quantiles

    def _worth(self, outcomes: Outcomes, errors: Floats) -> float:
        """How many independent forecasts these amount to.

        A flock errs all together, so each stretch of time tests it only once. That shows in the
        mean cosine between the errors of different objects at about the same time.
        """
        order = np.argsort(self.times[outcomes.rows], kind="stable")
        rows, way = outcomes.rows[order], ratio(errors, norm(errors))[:, order]
        times, trips = self.times[rows], self.trip[rows]
        is_pair = (np.diff(times) < outcomes.horizon) & (np.diff(trips) != 0)
        cosines = (way[:, 1:] * way[:, :-1]).sum(axis=0)[is_pair]
        if len(cosines) < _FEWEST_FORECASTS or cosines.mean() < _FLOCKING:
            return outcomes.independent
        stretches = len(np.unique(times // outcomes.horizon))
        return float(1 / (1 / outcomes.independent + cosines.mean() ** 2 / stretches))


def _law(model: NormalModel, outcomes: Outcomes) -> Law:
    return model._take(outcomes.rows)._law(np.full(len(outcomes.rows), outcomes.horizon))


def _errors(model: NormalModel, outcomes: Outcomes) -> Floats:
    return np.ascontiguousarray(outcomes.offsets - _law(model, outcomes).center)
