"""How far a fleet's errors go together, from counts forecast at past instants."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtr, ndtri

from waykin.forecast.calibration import Dependence
from waykin.forecast.fitting.history import History, Motion
from waykin.forecast.maths import boxes, ground, normal
from waykin.forecast.maths.numerics import Floats, Rows, norm, ratio
from waykin.forecast.model import Model

_OBJECTS = 8_000
_FEWEST_INSTANTS, _MOST_INSTANTS = 10, 32
_LARGEST_CROWD = 2_000
_SIDES = np.array([1 / 16, 1 / 4, 1, 3])  # Of the usual distance between two objects.
_BOXES_EACH_INSTANT = 10
_CORRELATIONS = np.append(0, expit(np.linspace(-9, 3, 73)))
_UNDETECTED = 0.01  # Less than this does not show in a crowd cut down to `_LARGEST_CROWD`.


@dataclass(frozen=True)
class Crowds:
    """The objects under way at some past instants, with an entry per object and instant."""

    history: History
    max_age: float
    trip: Rows
    fix: Rows
    instant: Rows
    when: Floats
    is_thinned: bool

    @staticmethod
    def sample(history: History, moments: Floats, max_age: float) -> "Crowds":
        """At times spread like `moments`, which fall mostly in the busy hours."""
        tracks, rng = history.tracks, np.random.default_rng(0)
        start, end = tracks.times[history.first], tracks.times[history.last]
        times = np.quantile(moments, _evenly(_MOST_INSTANTS))
        usual = sum(int(np.sum((start <= t) & (t < end))) for t in times) / len(times)
        count = int(np.clip(_OBJECTS / max(usual, 1), _FEWEST_INSTANTS, _MOST_INSTANTS))
        times = np.unique(np.quantile(moments, _evenly(count), method="lower"))
        crowds = [
            rng.permutation(np.flatnonzero((start <= time) & (time < end)))[:_LARGEST_CROWD]
            for time in times
        ]
        trip, instant = np.concatenate(crowds), np.repeat(range(len(times)), [*map(len, crowds)])
        fix = tracks.fix_before(history.first[trip], history.last[trip], times[instant])
        fresh = times[instant] - tracks.times[fix] <= max(max_age, history.step)
        trip, fix, instant = trip[fresh], fix[fresh], instant[fresh]
        is_thinned = usual > _LARGEST_CROWD
        return Crowds(history, max_age, trip, fix, instant, times[instant], is_thinned)

    def dependence(
        self, forecaster: Callable[[Floats, Motion], Model], horizons: Floats, level: float
    ) -> Dependence | None:
        """The least correlations with which the intervals of these counts would have held."""
        history, tracks, rng = self.history, self.history.tracks, np.random.default_rng(0)
        origin, last = tracks.points[:, self.fix], history.last[self.trip]
        partner = origin[:, _one_of_each(self.instant, rng)[self.instant]]
        apart = norm(ground.offset_to(partner, origin, tracks.lonlat))
        if not apart.any():
            return None
        sides = _SIDES * np.median(apart[apart > 0])
        model = forecaster(origin, history.motion(history.first[self.trip], self.fix))
        table, horizons = [], horizons[::-2][::-1]  # Correlations change slowly.
        for horizon in horizons:
            when = self.when + horizon
            offsets, gap = tracks.offset_at(origin, self.fix, last, when)
            rows = np.flatnonzero(history.bridges(gap, self.max_age))
            if len(rows) == 0:
                break
            truth = ground.moved(origin, offsets, tracks.lonlat)[:, rows]
            part, elapsed = model._take(rows), (when - tracks.times[self.fix])[rows]
            counts = _count_in_boxes(part, elapsed, truth, self.instant[rows], sides, rng)
            table.append([_least_correlation(*sums, level=level) for sums in counts])
        if not table:
            return None
        # Few objects last to the longest horizons, too few to show what the shorter ones did.
        correlations = np.maximum.accumulate(np.maximum(table, _UNDETECTED * self.is_thinned))
        return Dependence(horizons[: len(table)], sides, correlations)


def _count_in_boxes(
    model: Model,
    elapsed: Floats,
    truth: Floats,
    instant: Rows,
    sides: Floats,
    rng: np.random.Generator,
) -> Floats:
    """The sums that `_least_correlation` takes, for squares about objects: (sides, sums, boxes)."""
    law, origin = model._law(elapsed), model._columns["position"]
    places = np.stack([model._place(law), truth], axis=1)
    sums = np.empty((len(sides), 4, _BOXES_EACH_INSTANT, instant[-1] + 1))
    for box in range(_BOXES_EACH_INSTANT):
        anchor = origin[:, None, _one_of_each(instant, rng)[instant]]
        center, arrival = ground.offset_to(anchor, places, model.lonlat).swapaxes(0, 1)
        for row, side in zip(sums, sides, strict=True):
            lower = -side * rng.random((2, instant[-1] + 1)).take(instant, axis=1)
            chance = law.in_box(lower - center, lower + side - center).clip(0, 1)
            inside = boxes.holds(lower - arrival, lower + side - arrival)
            terms = inside, chance, chance * (1 - chance), normal.density(ndtri(chance))
            row[:, box] = [np.bincount(instant, term) for term in terms]
    return sums.reshape(len(sides), 4, -1)


def _least_correlation(
    actual: Floats, mean: Floats, variance: Floats, slope: Floats, *, level: float
) -> float:
    """With which `level` of these counts lie in their intervals. Fuller boxes weigh more.

    `variance` is that of independent objects, and `slope` how fast the mean grows with a shared
    shock. An interval is reckoned as if the objects in doubt all had one typical chance.
    """
    weights = np.sqrt(slope)
    if not weights.any():
        return 0.0
    typical = np.clip(1 - ratio(variance, mean), 1e-9, 1 - 1e-9)
    limit, tried, z = ndtri(typical), _CORRELATIONS[:, None], ndtri((1 + level) / 2)
    towards = np.sign(actual - mean)
    shocked = ndtr((limit + towards * z * np.sqrt(tried)) / np.sqrt(1 - tried))
    shared = slope * np.maximum(towards * (shocked - typical), 0) / normal.density(limit)
    held = np.abs(actual - mean) <= 0.5 + np.sqrt(shared**2 + z**2 * variance)
    coverage = held @ weights / weights.sum()
    effective = weights.sum() ** 2 / np.sum(weights**2)
    enough = min(level * (1 + 1 / effective), coverage.max())
    # Equal coverages may be rounded apart, and must not pick the larger correlation.
    return float(_CORRELATIONS[np.argmax(coverage >= enough - 1e-9)])


def _evenly(count: int) -> Floats:
    return (np.arange(count) + 0.5) / count


def _one_of_each(groups: Rows, rng: np.random.Generator) -> Rows:
    """For each number up to the last of the sorted `groups`, a random row that has it, if any."""
    sizes = np.bincount(groups)
    rows: Rows = np.cumsum(sizes) - sizes + (rng.random(len(sizes)) * sizes).astype(np.intp)
    return rows
