"""Backtests that set models side by side."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import tzinfo
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from waykin._checks import as_count
from waykin._extras import require
from waykin._progress import Progress
from waykin.collection.trajectories import Trajectories
from waykin.durations import Duration, to_seconds
from waykin.forecast import checks
from waykin.forecast.fitting.fit import MODELS, fit_history
from waykin.forecast.fitting.history import History, Tracks
from waykin.forecast.fitting.scores import Rules, Scores
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Mask, norm
from waykin.forecast.model import Model

if TYPE_CHECKING:
    import pandas as pd

_BOXES = 8


def compare(
    trips: Trajectories,
    models: str | Iterable[str] | Mapping[str, Mapping[str, Any]] = MODELS,
    horizons: "Duration | Iterable[Duration]" = ("1min", "5min", "10min"),
    *,
    now: Any = None,
    times: int = 12,
    boxes: ArrayLike | None = None,
    level: float = 0.9,
    max_age: Duration = "10min",
    threshold: float = 0.1,
    max_objects: int = 20,
    tz: str | tzinfo | None = None,
    seed: int = 0,
) -> "pd.DataFrame":
    """Fit each model at several times, and score its forecasts against what followed.

    The table has a row per model and horizon (in seconds); docs/forecasts.md defines its columns.
    `models` holds names that `fit` knows, or maps labels to options of `fit`. The baseline
    "still", in which nobody moves, is always among them. `now` is one time or several; by default
    there are `times` of them, spread over the later half of the fixes. `boxes` are those to count
    in; by default eight at each time, drawn with `seed` about objects. An object is scored at a
    horizon only if its trajectory shows where it then was.

    >>> import waykin as wk
    >>> from waykin import forecast as fc
    >>> trips = wk.Trajectories.from_arrays([[[0, 0], [100, 0], [200, 0]]], [[0, 10, 20]])
    >>> fc.compare(trips, ["linear"], [10], now=10)[["model", "horizon", "mean_error"]]
        model  horizon  mean_error
    0  linear     10.0         0.0
    1   still     10.0       100.0
    """
    pandas = require("pandas", "pandas")
    tracks, recipes = Tracks(trips), _recipes(models)
    ahead = list(dict.fromkeys(checks.durations(_listed(horizons), "horizons").tolist()))
    if not ahead:
        raise ValueError('horizons is empty: give durations such as ["1min", "5min"]')
    rules = Rules(
        checks.share(level, "level"),
        checks.share(threshold, "threshold", closed=True),
        as_count(max_objects, "max_objects", least=0),
    )
    oldest, rng = to_seconds(max_age, "max_age"), np.random.default_rng(seed)
    given = None if boxes is None else np.atleast_2d(checks.as_numbers(boxes, "boxes"))
    for box in () if given is None else given:
        checks.box(box, 2, tracks.lonlat)
    if now is None:
        nows = _default_times(tracks, max(ahead), as_count(times, "times", least=1))
    else:
        nows = [tracks.seconds(time, tz) for time in _listed(now)]

    scores = {(label, horizon): Scores(horizon, rules) for label in recipes for horizon in ahead}

    def score_from(past: History) -> None:
        fitted = {
            label: fit_history(past, **{"level": level, **options, "max_age": oldest})
            for label, options in recipes.items()
        }
        for horizon in ahead:
            known, truth = _truth(past, fitted["still"], horizon, oldest)
            if known.any():
                asked = list(_draw_boxes(fitted["still"][known], rng) if given is None else given)
                for label, model in fitted.items():
                    scores[label, horizon].add(model[known], truth, asked)

    with Progress(len(nows), "times", None) as progress:
        for done, time in enumerate(nows):
            progress(done)
            score_from(History(tracks, time))
    for horizon in ahead:
        if not scores["still", horizon].objects:
            raise ValueError(
                f"no trajectory goes on for {horizon:g} s after any of the times tried, so that "
                "horizon cannot be scored: give a shorter one, another now, or a larger max_age"
            )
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


def _default_times(tracks: Tracks, horizon: float, count: int) -> list[float]:
    """Times of fixes, so that the busy hours count most, that leave room for the horizon."""
    usable = tracks.times[tracks.times <= tracks.times.max() - horizon]
    if len(usable) == 0:
        return []
    count = min(count, len(usable))
    shares = 0.5 + (np.arange(count) + 0.5) / (2 * count)
    return list(np.unique(np.quantile(usable, shares, method="lower")))


def _truth(past: History, model: Model, horizon: float, max_age: float) -> tuple[Mask, Floats]:
    """Which of the model's objects have a known position at the horizon, and those positions."""
    assert model._fitted is not None
    tracks, rows = past.tracks, model._fitted.rows
    when = np.full(len(rows), past.now + horizon)
    first, last = tracks.first[rows], tracks.last[rows]
    origin = tracks.points[:, tracks.fix_before(first, last, when)]
    offset, gap = tracks.offset_at(origin, first, last, when)
    known = past.bridges(gap, max_age)
    truth = ground.wrapped(ground.moved(origin, offset, tracks.lonlat), tracks.lonlat)
    return known, truth.T[known]


def _draw_boxes(fleet: Model, rng: np.random.Generator) -> Iterator[Floats]:
    """Boxes about random objects, with sides of 0.5 to 2 median distances to the others."""
    position = fleet.position.T
    for row in rng.integers(len(fleet), size=_BOXES):
        origin = position[:, row : row + 1]
        side = np.median(norm(ground.offset_to(origin, position, fleet.lonlat)))
        sides = side * rng.uniform(0.5, 2, (2, 1))
        lower = -sides * rng.random((2, 1))
        yield ground.box_about(origin, lower, lower + sides, fleet.lonlat)
