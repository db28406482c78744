"""How many objects will be in a zone that are not known yet, from how many there were before."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.optimize import nnls

from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Mask, Rows, ratio
from waykin.forecast.tracks import Tracks
from waykin.forecast.zones import Zone, members

_DAY = 86_400
_MOST_INSTANTS, _POSITIONS, _TRIALS = 2000, 100_000, 150
_SAME_HOUR = 600  # Seconds either side.
_CELLS = 5  # Along each axis.
_PRIOR_EVIDENCE = 50  # A zone's own dispersion counts for half after about so many arrivals.


@dataclass(frozen=True)
class Census:
    """Everyone's position at even instants of the past, and for how long each had been known."""

    instants: Floats
    """In seconds from now, so none is positive."""
    spacing: float
    start: float
    """When the record begins. Whoever was there then did not arrive."""
    end_rate: float
    points: Floats
    instant: Rows
    age: Floats

    @classmethod
    def of(cls, tracks: Tracks, now: float, since: float, step: float, end_rate: float) -> Self:
        """Over about the last week, or as many steps as there may be instants."""
        start = tracks.times[tracks.first].min()
        # In the last moments, objects that have yet to report again would be missing.
        end = max(now - 2 * step, start)
        span = min(end - max(start, min(since, end)), max(7.1 * _DAY, _MOST_INSTANTS * step))
        begins, ends = (
            np.clip(tracks.times[fix], end - span, end) for fix in (tracks.first, tracks.last)
        )
        positions = max(_POSITIONS, len(tracks.times) // 8)
        spacing = max(step, span / _MOST_INSTANTS, (ends - begins).sum() / positions)
        instants = end - spacing * np.arange(span // spacing, -1, -1)
        instant, first, age = tracks.present(instants)
        points = ground.wrapped(tracks.position(first, age), tracks.lonlat)
        return cls(instants - now, spacing, start - now, end_rate, points, instant, age)

    def arrivals(self, zones: list[Zone], ahead: float) -> tuple[Floats, Floats]:
        """For each zone, the mean and variance of the number that are there and were unknown."""
        # A short record shows only a shorter horizon, which the rate of ending then stretches.
        horizon = min(ahead, (self.instants[-1] - self.start) / 2)
        stretch = ratio(*np.expm1(-max(self.end_rate, 1e-12) * np.array([ahead, horizon])))
        is_usable = self.instants - horizon >= self.start
        is_new = (self.age < horizon) & is_usable[self.instant]
        points, instant, count = self.points[:, is_new], self.instant[is_new], len(self.instants)
        # Never having seen an arrival does not rule one out.
        least = 0.1 / is_usable.sum()
        if not is_new.any():
            return np.full(len(zones), least), np.full(len(zones), least)

        cuts = np.quantile(
            points[:2, :: len(instant) // 1000 + 1], np.arange(1, _CELLS) / _CELLS, 1
        )
        x, y = map(np.searchsorted, cuts.T, points)
        cell = (instant * _CELLS + x) * _CELLS + y
        cells = np.bincount(cell, minlength=count * _CELLS**2).reshape(count, -1).astype(np.float64)
        trials, weights = self._weights(cells, is_usable, horizon, ahead)
        usual = np.maximum(ratio(*(sums.sum() for sums in _excess(cells, trials, weights))), 0)

        mean, variance = np.empty((2, len(zones)))
        for row, inside in enumerate(members(zones, points)):
            series = np.bincount(instant[inside], minlength=count).astype(np.float64)
            excess, evidence = _excess(series, trials, weights)
            dispersion = (excess + _PRIOR_EVIDENCE * usual) / (evidence + _PRIOR_EVIDENCE)
            mean[row] = stretch * weights[-1] @ series + least
            variance[row] = mean[row] + np.clip(dispersion, 0, 2) * mean[row] ** 2
        return mean, variance

    def _weights(
        self, cells: Floats, is_usable: Mask, horizon: float, ahead: float
    ) -> tuple[Rows, Floats]:
        """Past instants, and a row of weights on the instants to forecast each, then the future.

        They blend means over several recent spans and over the same hour of other days, as would
        best have forecast the arrivals in a coarse grid of `cells`.
        """
        lead = max(round(horizon / self.spacing), 1)
        trials = np.flatnonzero(is_usable)[lead:]
        trials = trials[len(trials) // 4 :][:: -(len(trials) // _TRIALS + 1)]
        latest = np.append(trials - lead, len(cells) - 1)
        back = latest[:, None] - np.arange(len(cells))
        lag, is_known = self.spacing * np.arange(len(cells)), (back >= 0) & is_usable

        def mean_by(kernel: Floats) -> Floats:
            weights = kernel[back] * is_known
            return ratio(weights, weights.sum(axis=1, keepdims=True))

        def same_hour(shift: float) -> Floats:
            off = (lag + shift + _DAY / 2) % _DAY - _DAY / 2
            width = max(_SAME_HOUR, self.spacing)
            return mean_by(np.maximum(1 - np.abs(off) / (2 * width), 0) * (lag + shift > _DAY / 2))

        def fading(horizons: float) -> Floats:
            return mean_by(np.exp(-lag / (max(horizons * lead, 1) * self.spacing)))

        lately, recent, slow, ever = map(fading, (1 / 4, 1, 16, np.inf))
        daily, total = same_hour(lead * self.spacing), cells.sum(axis=1)
        daily[-1] = same_hour(ahead - self.instants[-1])[-1]
        # Today may be busier than other days were by this hour, or a holiday.
        by_now = same_hour(-horizon)
        today = ratio(recent @ total + 1, (by_now @ total + 1) * by_now.any(axis=1), 1).clip(0, 2)
        # Where they appear changes more slowly than how many do.
        rescaled = slow * ((lately @ total + 1) / (slow @ total + 1))[:, None]
        has_days = daily.any(axis=1, keepdims=True)
        means = [recent, ever, rescaled]
        means += [np.where(has_days, mean, recent) for mean in (daily, today[:, None] * daily)]
        forecasts = np.stack([(mean[:-1] @ cells).ravel() for mean in means], axis=1)
        # With few trials, the blend stays near an even one.
        pull = np.sqrt(10 * (1 + cells.mean())) * np.eye(len(means))
        blend = nnls(np.vstack([forecasts, pull]), np.append(cells[trials], pull.mean(axis=1)))[0]
        return trials, np.tensordot(blend / blend.sum(), means, 1)


def _excess(series: Floats, trials: Rows, weights: Floats) -> tuple[Floats, Floats]:
    """The past forecasts' squared errors beyond Poisson's, and their squares: both summed.

    Each is divided by its size, or the peak hour would speak for the whole day.
    """
    forecast = weights[:-1] @ series
    terms = np.stack([(series[trials] - forecast) ** 2 - forecast, forecast**2]) / (1 + forecast)
    excess, evidence = terms.sum(axis=1)
    return excess, evidence
