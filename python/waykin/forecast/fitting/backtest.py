"""Forecasts made in the past, against what then happened: the source of every fitted constant."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import chdtr, chdtri

from waykin.forecast.calibration import WEIGHTS, Calibration, Homing
from waykin.forecast.fitting.history import History
from waykin.forecast.gaussian import NormalModel, fading_travel
from waykin.forecast.maths import ground
from waykin.forecast.maths.mixtures import Mixture
from waykin.forecast.maths.numerics import Floats, Rows, norm, ratio
from waykin.forecast.routes import ANALOGUES, RouteMixture, blended
from waykin.forecast.tracks import Tracks

_MOMENTS = 2000
_FEWEST_FORECASTS, _FEWEST_TRACKS = 30, 10
_HORIZONS_IN_STEPS = 3.0 ** np.arange(9)
_WORTH_HOMING = 0.98  # Of the error without it. A smaller gain is as likely luck.
_PRIORS = np.array([0.25, 1, 4])


@dataclass(frozen=True)
class Outcomes:
    """Where the objects of some past moments were, `horizon` seconds after their last fix."""

    horizon: float
    rows: Rows
    moves: Floats

    @property
    def elapsed(self) -> Floats:
        return np.full(len(self.rows), self.horizon)


class Backtest:
    """A sample of past moments, with the motion known then and the moves that followed.

    Its methods take a model whose objects are these moments.
    """

    def __init__(self, history: History, since: float) -> None:
        tracks, self.step, self.history = history.tracks, history.step, history
        self.fix, earlier = _moments(tracks, since)
        self.motion, self.origin = history.motion(self.fix), tracks.points[:, self.fix]
        self._earlier, track = tracks.points[:2, earlier], tracks.of_fix[self.fix]
        self.outcomes: list[Outcomes] = []
        fewest = min(_FEWEST_TRACKS, len(np.unique(track)) // 2)
        for horizon in self.step * _HORIZONS_IN_STEPS:
            rows = np.flatnonzero(tracks.life(self.fix) >= horizon)
            is_thin = self._distinct(rows) < _FEWEST_FORECASTS or len(set(track[rows])) < fewest
            if len(rows) == 0 or (is_thin and self.outcomes):
                break
            self.outcomes.append(Outcomes(horizon, rows, tracks.move(self.fix[rows], horizon)))
        self.horizons = np.array([o.horizon for o in self.outcomes])
        self._near_term = [o for o in self.outcomes if o.horizon <= max(16 * self.step, 1000)]
        moved = norm(self.outcomes[0].moves).mean() if self.outcomes else 0
        self.noise = float(moved) / 64 or 1e-30
        """A floor under every spread."""

    def _distinct(self, rows: Rows) -> int:
        return len(np.unique(self.fix[rows]))

    @cached_property
    def tau(self) -> float:
        """The fading time with the least mean error, relative to how far objects moved."""
        moving = [o for o in self._near_term if o.moves.any()]
        if not moving:
            return 8 * self.step

        def error(tau: float) -> float:
            total = 0.0
            for o in moving:
                guess = self.motion.latest[:, o.rows] * fading_travel(np.array(o.horizon), tau)
                total += norm(o.moves - guess).sum() / norm(o.moves).sum()
            return total

        rough = min(self.step * 4.0 ** np.arange(-2, 11), key=error)
        return float(min(rough * 2.0 ** np.arange(-2, 2.1, 0.25), key=error))

    def best_homing(self, model: NormalModel) -> Homing | None:
        """The drift to the fleet's middle with the least mean error.

        In hindsight even a random walk seems drawn to its own middle, so the middle is that of
        times before most of the moments.
        """
        anchor = self._earlier[:, :1]
        middle = np.median(ground.offset_to(anchor, self._earlier, model.lonlat), axis=1)
        home = ground.moved(anchor, middle[:, None], model.lonlat)
        homeward = ground.offset_to(self.origin, home, model.lonlat)
        tried, shares = np.append(0, 2 ** np.arange(-6, 0.1, 0.25)), []
        for o in self.outcomes:
            errors = _errors(model, o)[:, None] - tried[:, None] * homeward[:, None, o.rows]
            means = norm(errors).mean(axis=1)
            shares.append(tried[means.argmin()] * (means.min() < _WORTH_HOMING * means[0]))
        return (
            Homing(home[:, 0], self.horizons, np.maximum.accumulate(shares))
            if any(shares)
            else None
        )

    def spread_exponent(self, model: NormalModel) -> float:
        """The power of an object's own recent spread to which its errors are proportional."""
        o = self._near_term[-1]
        own = np.log(norm(model._normals(np.full(len(model), o.horizon)).size[0, :, o.rows].T))
        errors = np.log(norm(_errors(model, o)) + self.noise)
        slope = ratio(np.cov(own, errors)[0, 1], np.asarray(own.var()), 1.0)
        return float(np.clip(slope, 0, 1))

    def refuse_too_few(self, level: float) -> None:
        """Calibration takes enough forecasts to have a quantile at `level`."""
        needed = max(_FEWEST_FORECASTS, int(np.ceil(level / (1 - level))))
        found = self._distinct(self.outcomes[0].rows) if self.outcomes else 0
        if found < needed:
            raise ValueError(
                f"too little history to calibrate: it takes {needed} fixes whose trajectories "
                f"go on for another {self.step:g} s before now, and there are {found}. Choose a "
                "later now, give more trips or history, or pass calibrate=False"
            )

    def _rank(self, o: Outcomes, level: float) -> float:
        """The conformal quantile. Forecasts of one track within a horizon count as one."""
        tracks, fix = self.history.tracks, self.fix[o.rows]
        independent = len(set(zip(tracks.of_fix[fix], tracks.age(fix) // o.horizon, strict=True)))
        return min(level * (1 + 1 / independent), 1)

    def calibrate(self, model: NormalModel, level: float) -> Calibration:
        """Three normals that follow the errors' quantiles, scaled to hold the conformal one."""
        axes, scales = len(self.origin), []
        middles = np.cumsum(WEIGHTS) - WEIGHTS / 2
        for o in self.outcomes:
            sd = model._take(o.rows)._normals(o.elapsed).size[0]
            scores = np.maximum(norm(_errors(model, o) / sd), 1e-9)
            shape = np.quantile(scores, middles) / np.sqrt(chdtri(axes, 1 - middles))
            shape = np.maximum(shape / shape.max(), 1e-3)
            holding = brentq(
                lambda r, s: WEIGHTS @ chdtr(axes, (r / s) ** 2) - level, 0, 40, (shape,)
            )
            scales.append(shape / holding * np.quantile(scores, self._rank(o, level)))
        samples = tuple(self._distinct(o.rows) for o in self.outcomes)
        return Calibration(level, self.horizons, np.transpose(scales), samples)

    def best_blend(self, model: RouteMixture, level: float) -> Floats:
        """At each horizon, momentum's likeliest weight, and the scale that then holds `level`."""
        blend = []
        for o in self.outcomes:
            futures = model._take(o.rows)._futures(o.elapsed)
            prior = _likeliest_prior(futures, o.moves)
            law = blended(futures, prior, 1)
            scale = _covering_scale(law, o.moves - law.center, level, self._rank(o, level))
            blend.append([prior, scale])
        return np.transpose(blend)


def _moments(tracks: Tracks, since: float) -> tuple[Rows, Rows]:
    """The fixes to forecast from, and a sample of those that came before most of them.

    A fix is as likely as the time for which it was the latest. Traffic changes by the hour, so
    later ones are likelier too.
    """
    start = np.maximum(tracks.times[tracks.first], since)
    lengths = np.maximum(tracks.times[tracks.last] - start, 0)
    rng = np.random.default_rng(0)
    track = rng.choice(len(start), 8 * _MOMENTS, p=(lengths + 1e-9) / (lengths + 1e-9).sum())
    when, first = start[track] + lengths[track] * rng.random(len(track)), tracks.first[track]
    fix = tracks.fix_at(first, when - tracks.times[first])[np.argsort(when)]
    ranks = np.linspace(0, 1, _MOMENTS + 1)[1:] ** (1 / 3) * (len(fix) - 1)
    return np.sort(fix[ranks.astype(int)]), fix[: len(fix) * 3 // 4 : 4]


def _errors(model: NormalModel, o: Outcomes) -> Floats:
    return o.moves - model._take(o.rows)._normals(o.elapsed).center


def _likeliest_prior(futures: Mixture, moves: Floats) -> float:
    """Momentum's weight under which these moves were likeliest."""
    squares, variance = np.square(moves - futures.shift).sum(axis=1), futures.size[:, 0] ** 2
    heights = futures.weights / variance * np.exp(-np.minimum(squares / variance, 99) / 2)
    density, total = (
        part[:ANALOGUES].sum(axis=0) + np.outer(_PRIORS, part[ANALOGUES:].sum(axis=0))
        for part in (heights, futures.weights)
    )
    return float(_PRIORS[np.log(density / total).sum(axis=1).argmax()])


def _covering_scale(law: Mixture, errors: Floats, level: float, rank: float) -> float:
    """The factor on the normals' widths with which a share `rank` of errors are in the region."""
    # A distance from the centre is near enough normal, with its mean and variance matched.
    offset, variance, error = np.square(law.shift).sum(axis=1), law.size[:, 0] ** 2, norm(errors)

    def surplus(log_scale: float) -> float:
        scaled = np.exp(2 * log_scale) * variance
        spread = scaled * (offset + 0.43 * scaled) / (offset + scaled)
        z = (error - np.sqrt(offset + 2 * scaled - spread)) / np.sqrt(spread)
        nearer = (law.weights * (1 + np.tanh(0.85 * z)) / 2).sum(axis=0)
        return level - float(np.quantile(nearer, rank))

    low, high = np.log([1 / 8, 8])
    if surplus(low) > 0 or surplus(high) < 0:
        return float(np.exp(low if surplus(low) > 0 else high))
    return float(np.exp(brentq(surplus, low, high, xtol=0.01)))
