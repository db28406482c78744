"""The columns of `compare`: one model's forecasts against what happened."""

from dataclasses import dataclass

import numpy as np

from waykin.forecast.counts import passes_filters
from waykin.forecast.gaussian import Linear
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Mask, batches, norm
from waykin.forecast.model import Model

_ENERGY_DRAWS = 64


@dataclass(frozen=True)
class Rules:
    """The level of regions and intervals, and the filters whose losses are reported."""

    level: float
    threshold: float
    max_objects: int


class Scores:
    """Everything measured for one model at one horizon."""

    def __init__(self, horizon: float, rules: Rules) -> None:
        self.horizon, self.rules = horizon, rules
        self.objects: list[Floats] = []
        self.queries: list[tuple[float, ...]] = []

    def add(self, model: Model, truth: Floats, boxes: list[Floats]) -> None:
        """Score the forecasts made at one time, given where each object then was."""
        at = self.horizon
        region, deviation = model.region(at, self.rules.level), model.expected_distance(truth, at)
        error = norm(ground.offset_to(region.center.T, truth.T, model.lonlat))
        energy = deviation - _self_distance(model, at) / 2
        self.objects.append(np.stack([error, deviation, region.covers(truth), energy]))
        arrived = Linear(truth, [0, 0], lonlat=model.lonlat)
        self.queries += [self._query(model, box, arrived.probability(box, 0) > 0) for box in boxes]

    def _query(self, model: Model, box: Floats, inside: Mask) -> tuple[float, ...]:
        chances = model._chances(box, self.horizon)
        count, actual = model._count_of(chances, box, self.horizon), int(inside.sum())
        low, high = count.interval(self.rules.level)
        likely = inside & passes_filters(chances, self.rules.threshold, None)
        likeliest = inside & passes_filters(chances, 0, self.rules.max_objects) & (chances > 0)
        kept = likely.sum(), likeliest.sum(), (likely & likeliest).sum()
        return actual, count.mean, count.expected_error(actual), low <= actual <= high, *kept

    def summary(self) -> dict[str, float]:
        """A row of the table."""
        error, deviation, covered, energy = np.hstack(self.objects)
        actual, mean, expected_error, held, *kept = np.array(self.queries).T
        accuracy = np.minimum(mean, actual)[actual > 0] / np.maximum(mean, actual)[actual > 0]
        # With nobody in any box, a filter loses nobody.
        likely, likeliest, both = (k.sum() / actual.sum() if actual.any() else 1.0 for k in kept)
        return {
            "forecasts": len(error),
            "mean_error": error.mean(),
            "mean_deviation": deviation.mean(),
            "max_deviation": deviation.max(),
            "coverage": covered.mean(),
            "energy_score": energy.mean(),
            "queries": len(actual),
            "true_count": actual.mean(),
            "count_error_of_mean": np.abs(mean - actual).mean(),
            "count_expected_error": expected_error.mean(),
            "count_coverage": held.mean(),
            "accuracy_ratio": accuracy.mean() if actual.any() else 0.0,
            "kept_by_threshold": likely,
            "kept_by_max_objects": likeliest,
            "kept_by_both": both,
        }


def _self_distance(model: Model, at: float) -> Floats:
    """The mean distance between two independent draws of each forecast, by seeded sampling."""
    rng, elapsed, mean = np.random.default_rng(0), model.age + at, np.empty(len(model))
    draws = max(_ENERGY_DRAWS, 2**14 // len(model))
    for rows in batches(len(model), 4096):
        law = model._take(rows)._law(elapsed[rows])
        mean[rows] = norm(law.sample(draws, rng) - law.sample(draws, rng)).mean(axis=0)
    return mean
