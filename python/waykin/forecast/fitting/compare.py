"""Backtests that set models side by side."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from datetime import tzinfo
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np
import shapely

from waykin._checks import as_count
from waykin._extras import require
from waykin._progress import Progress
from waykin.collection.trajectories import Trajectories
from waykin.durations import Duration
from waykin.forecast import checks
from waykin.forecast.counts import Count
from waykin.forecast.fitting.fit import MODELS, fit_history
from waykin.forecast.fitting.history import History, Log
from waykin.forecast.fitting.scores import Scores
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Rows, norm
from waykin.forecast.zones import Zone, as_zones, members

if TYPE_CHECKING:
    import pandas as pd

YARDSTICK = "as many as now"
_BOXES, _MOST_TIMES = 8, 10_000


def compare(
    trips: Trajectories,
    models: str | Iterable[str] | Mapping[str, Any] = MODELS,
    horizons: Any = ("1min", "5min", "10min"),
    *,
    now: Any = None,
    times: int = 12,
    boxes: Any = None,
    level: float = 0.9,
    max_age: Duration = "10min",
    threshold: float = 0.1,
    max_objects: int = 20,
    tz: str | tzinfo | None = None,
    seed: int = 0,
) -> pd.DataFrame:
    """Fit each model at several times, and score its forecasts on the map against what followed.

    Positions are scored for objects whose tracks go on without a gap, and counts against
    everything that was in the zone. Two baselines always have rows: "still", in which nobody
    moves, and "as many as now", which has counts alone.

    Parameters
    ----------
    trips : Trajectories
    models : list of str, or dict
        Names that `fit` knows, or labels mapped to options of `fit`.
    horizons : list of durations
    now : time or list of times, optional
    times : int
        Without `now`, how many to spread over the later half of the fixes; at most 10,000.
    boxes : list of boxes or polygons, optional
        The zones to count in. By default, eight boxes about objects at each time.
    level, max_age, tz
        As for `fit`.
    threshold, max_objects
        The filters of `Model.count` whose losses are reported. The counts are unfiltered.
    seed : int
        For drawing boxes.

    Returns
    -------
    DataFrame
        A row per ``model`` and ``horizon`` (seconds), with these columns:

        - ``forecasts``, ``queries``: how many positions and counts were scored.
        - ``mean_error``: from the centre to the truth. ``coverage``: the share in the region.
        - ``mean_deviation``, ``max_deviation``: the paper's `expected_distance` to the truth, which
          rewards over-confidence. ``energy_score`` does not, and lower is better.
        - ``true_count``: its mean. ``count_rmse``: the root mean square error of the mean.
        - ``count_error_of_mean``, ``count_expected_error``: the paper's two errors.
        - ``count_coverage``, ``count_width``: how often the interval held, and its mean width.
        - ``accuracy_ratio``: the smaller of the mean and a true count above 0, over the larger.
        - ``kept_by_threshold``, ``kept_by_max_objects``, ``kept_by_both``: the share of the known
          objects really in a zone that the filters keep.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[[0, 0], [100, 0], [200, 0]]], [[0, 10, 20]])
    >>> wk.forecast.compare(trips, ["linear"], [10], now=10)[["model", "mean_error"]]
                model  mean_error
    0          linear         0.0
    1           still       100.0
    2  as many as now         NaN
    """
    pandas = require("pandas", "pandas")
    log, recipes, rng = Log(trips), _recipes(models), np.random.default_rng(seed)
    ahead = list(dict.fromkeys(checks.durations(_listed(horizons), "horizons").tolist()))
    if not ahead:
        raise ValueError('horizons is empty: give durations such as ["1min", "5min"]')
    filters = (
        checks.share(threshold, "threshold", closed=True),
        as_count(max_objects, "max_objects", least=0),
    )
    scores = {
        (label, horizon): Scores(horizon, checks.share(level, "level"), *filters)
        for label, horizon in product([*recipes, YARDSTICK], ahead)
    }
    boxes = list(boxes) if isinstance(boxes, Iterator) else getattr(boxes, "geometry", boxes)
    is_one = isinstance(boxes, shapely.Geometry) or np.isscalar(next(iter(_listed(boxes)), None))
    boxes = [boxes] if is_one else boxes
    given = None if boxes is None else as_zones(boxes, 2, log.fixes.lonlat, "boxes")
    end = log.times.max()
    if now is None:
        nows = _default_times(log.times[log.times <= end - max(ahead)], times)
    else:
        nows = [log.seconds(time, tz) for time in _listed(now)]
    if not nows or min(nows) + max(ahead) > end:
        raise ValueError(
            f"the trips end less than {max(ahead):g} s after every time tried, so that horizon "
            "cannot be scored: give a shorter one, or an earlier now"
        )

    whole = History(log, end)
    with Progress(len(nows), "times", None) as progress:
        for done, time in enumerate(nows):
            progress(done)
            past, (tracks, here) = History(log, time), _present(whole, time)
            fitted = {
                label: fit_history(past, max_age, **{"level": level, **options})
                for label, options in recipes.items()
            }
            zones = given or _draw_boxes(past, here, rng)
            as_now = [
                Count(len(tracks), len(inside), np.ones(1)) for inside in members(zones, here)
            ]
            for horizon in (horizon for horizon in ahead if time + horizon <= end):
                later, there = _present(whole, time + horizon)
                actuals = [len(inside) for inside in members(zones, there)]
                scores[YARDSTICK, horizon].add_counts(as_now, actuals)
                goes_on = np.isin(later, tracks)
                rows, truth = whole.row_of(later[goes_on]), there[:, goes_on]
                for label, model in fitted.items():
                    assert model._fitted is not None
                    score = scores[label, horizon]
                    score.add_counts(model._counts(zones, horizon, True, 0, None), actuals)
                    _, own, true = np.intersect1d(model._fitted.rows, rows, return_indices=True)
                    if len(own):
                        score.add_positions(model[own], truth[:, true], zones)
    table: pd.DataFrame = pandas.DataFrame(
        {"model": label, "horizon": horizon, **score.summary()}
        for (label, horizon), score in scores.items()
    )
    return table


def _listed(value: Any) -> list[Any]:
    return list(value) if np.iterable(value) and not isinstance(value, str) else [value]


def _recipes(models: Any) -> dict[str, Mapping[str, Any]]:
    """The options of `fit` for each label, with the baseline among them."""
    recipes = dict(models) if isinstance(models, Mapping) else {}
    for name in [] if recipes else _listed(models):
        if not isinstance(name, str):
            raise TypeError(f"models must be names such as 'clt', which get refitted, not {name!r}")
        recipes[name] = {"model": name}
    allowed = {"model", "calibrate", "cloak_radius", "level", "history"}
    for label, options in recipes.items():
        if not isinstance(options, Mapping) or not allowed.issuperset(options):
            raise TypeError(
                f"models[{label!r}] must be a dict of {sorted(allowed)}, not {options!r}"
            )
    recipes.setdefault("still", {"model": "still"})
    return recipes


def _default_times(usable: Floats, times: int) -> list[float]:
    """Times of fixes, so that the busy hours count most."""
    if as_count(times, "times", least=1) > _MOST_TIMES:
        raise ValueError(
            f"times is {times:,}, and each refits every model: give {_MOST_TIMES:,} at most"
        )
    shares = 0.5 + (np.arange(times) + 0.5) / (2 * times)
    return list(np.unique(np.quantile(usable, shares, method="lower"))) if len(usable) else []


def _present(whole: History, time: float) -> tuple[Rows, Floats]:
    """The first fix of each track that is under way at a time, and where that then is."""
    _, first, age = whole.tracks.present(np.array([time]))
    return first, whole.tracks.position(first, age)


def _draw_boxes(past: History, position: Floats, rng: np.random.Generator) -> list[Zone]:
    """Boxes about random objects, with sides of 0.5 to 2 median distances to the others."""
    lonlat, zones = past.tracks.lonlat, list[Zone]()
    position = position if position.size else past.tracks.points[:, past.latest]
    for row in rng.integers(position.shape[1], size=_BOXES):
        origin = position[:, row : row + 1]
        side = np.median(norm(ground.offset_to(origin, position, lonlat)))
        sides = side * rng.uniform(0.5, 2, (2, 1)) / ground.scale_at(origin, lonlat)
        sides = np.minimum(sides, 180) if lonlat else sides
        lower = origin - sides * rng.random((2, 1))
        zones.append(Zone(lower, lower + sides, lonlat))
    return zones
