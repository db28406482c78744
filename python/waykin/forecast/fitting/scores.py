"""The columns of `compare`: one model's forecasts against what happened."""

from dataclasses import dataclass, field

import numpy as np

from waykin.forecast.chances import chances_in
from waykin.forecast.counts import Count, passes_filters
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, batches, norm
from waykin.forecast.model import Model
from waykin.forecast.zones import Zone, members

_ENERGY_DRAWS = 64


@dataclass
class Scores:
    """Everything measured for one model at one horizon."""

    horizon: float
    level: float
    threshold: float
    max_objects: int
    objects: list[Floats] = field(default_factory=list)
    queries: list[tuple[float, ...]] = field(default_factory=list)
    kept: Floats = field(default_factory=lambda: np.zeros(4))
    """The known objects that were really in a zone, and how many of them the filters keep."""

    def add_positions(self, model: Model, truth: Floats, zones: list[Zone]) -> None:
        """Score the forecasts of objects whose tracks went on, given where each then was."""
        at, elapsed = self.horizon, model.age + self.horizon
        region, deviation = model.region(at, self.level), model.expected_distance(truth.T, at)
        error = norm(ground.offset_to(region.center.T, truth, model.lonlat))
        energy = deviation - _self_distance(model, elapsed) / 2
        self.objects.append(np.stack([error, deviation, region.covers(truth.T), energy]))
        found = chances_in(zones, model, elapsed, may_sample=True)
        for inside, (rows, chances) in zip(members(zones, truth), found, strict=True):
            likely = np.isin(inside, rows[passes_filters(chances, self.threshold, None)])
            likeliest = np.isin(inside, rows[passes_filters(chances, 0, self.max_objects)])
            self.kept += len(inside), likely.sum(), likeliest.sum(), (likely & likeliest).sum()

    def add_counts(self, counts: list[Count], actuals: list[int]) -> None:
        """Score counts against how many were really there."""
        for count, actual in zip(counts, actuals, strict=True):
            interval = count.interval(self.level)
            self.queries.append((actual, count.mean, count.expected_error(actual), *interval))

    def summary(self) -> dict[str, float]:
        """A row of the table."""
        error, deviation, covered, energy = np.hstack(self.objects or [np.full((4, 1), np.nan)])
        actual, mean, expected_error, low, high = np.array(self.queries).T
        accuracy = np.minimum(mean, actual)[actual > 0] / np.maximum(mean, actual)[actual > 0]
        likely, likeliest, both = self.kept[1:] / (self.kept[0] or np.nan)
        return {
            "forecasts": len(error) * bool(self.objects),
            "mean_error": error.mean(),
            "mean_deviation": deviation.mean(),
            "max_deviation": deviation.max(),
            "coverage": covered.mean(),
            "energy_score": energy.mean(),
            "queries": len(actual),
            "true_count": actual.mean(),
            "count_rmse": np.sqrt(np.square(mean - actual).mean()),
            "count_error_of_mean": np.abs(mean - actual).mean(),
            "count_expected_error": expected_error.mean(),
            "count_coverage": ((low <= actual) & (actual <= high)).mean(),
            "count_width": (high - low).mean(),
            "accuracy_ratio": accuracy.mean() if actual.any() else 0.0,
            "kept_by_threshold": likely,
            "kept_by_max_objects": likeliest,
            "kept_by_both": both,
        }


def _self_distance(model: Model, elapsed: Floats) -> Floats:
    """The mean distance between two independent draws of each forecast, by seeded sampling."""
    rng, mean = np.random.default_rng(0), np.empty(len(model))
    draws = max(_ENERGY_DRAWS, 2**14 // len(model))
    for rows in batches(len(model), 4096):
        law = model._take(rows)._law(elapsed[rows])
        shuffled = law.sample(draws, rng)[:, rng.permutation(draws)]
        mean[rows] = norm(law.sample(draws, rng) - shuffled).mean(axis=0)
    return mean
