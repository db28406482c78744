"""A model for every object of a collection, from what was known at one time."""

from collections.abc import Callable
from dataclasses import replace
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from waykin._checks import as_flag, one_of
from waykin.collection.trajectories import Trajectories
from waykin.durations import Duration, to_seconds
from waykin.forecast import checks
from waykin.forecast.bounded import Disc, Heading
from waykin.forecast.fitting.backtest import Backtest
from waykin.forecast.fitting.crowds import Crowds
from waykin.forecast.fitting.history import History, Motion, Tracks
from waykin.forecast.gaussian import Gaussian, Linear, Momentum, NormalModel
from waykin.forecast.maths.numerics import Floats
from waykin.forecast.model import Fitted, Model

MODELS = ("momentum", "clt", "disc", "heading", "linear", "still")
_STEPS_TO_TRUST = 3


def fit(
    trips: Trajectories,
    *,
    now: Any,
    model: str = "momentum",
    calibrate: bool = True,
    max_age: Duration = "10min",
    cloak_radius: ArrayLike = 0,
    level: float = 0.9,
    history: "Duration | None" = None,
    tz: str | tzinfo | None = None,
) -> Model:
    """Forecast each person's latest trajectory, if it was seen within `max_age` of `now`.

    No fix later than `now` is read. `model` is "momentum", "clt" (the paper's), "disc",
    "heading", "linear" or "still" (nobody moves). The first two are scaled, unless
    ``calibrate=False``, so that their regions at `level` held that share of past positions;
    `history` limits how far back that looks. `cloak_radius`, one for all or one per trajectory,
    says that a last fix is only the centre of a disc that holds the object. `tz` is the zone
    of a `now` written without one.

    >>> import waykin as wk
    >>> from waykin import forecast as fc
    >>> trips = wk.Trajectories.from_arrays([[[0, 0], [100, 0], [900, 0]]], [[0, 10, 20]])
    >>> fc.fit(trips, now=15, model="linear").center(at=5)
    array([[200.,   0.]])
    """
    tracks = Tracks(trips)
    return fit_history(
        History(tracks, tracks.seconds(now, tz)),
        model=model,
        calibrate=calibrate,
        max_age=max_age,
        cloak_radius=cloak_radius,
        level=level,
        history=history,
    )


def fit_history(
    past: History,
    *,
    max_age: Duration,
    model: str = "momentum",
    calibrate: bool = True,
    cloak_radius: ArrayLike = 0,
    level: float = 0.9,
    history: "Duration | None" = None,
) -> Model:
    """`fit`, for a collection already cut at `now`."""
    one_of(model, "model", *MODELS)
    calibrate = as_flag(calibrate, "calibrate")
    tracks, trips = past.tracks, past.tracks.trips
    oldest, level = to_seconds(max_age, "max_age"), checks.share(level, "level")
    since = -np.inf if history is None else past.now - to_seconds(history, "history")
    cloaks = checks.amounts(cloak_radius, "cloak_radius", trips.ids)
    cloaks = checks.for_each(cloaks, "cloak_radius", len(trips))

    latest = past.latest_of_each_mover()
    seen = latest[past.now - tracks.times[past.last[latest]] <= oldest]
    rows, fix = past.begun[seen], past.last[seen]
    motion, position = past.motion(past.first[seen], fix), tracks.points[:, fix].T
    options = {"cloak_radius": cloaks[rows], "lonlat": tracks.lonlat, "ids": trips.ids[rows]}
    fitted: Model
    if model == "momentum" or (model == "clt" and calibrate):
        backtest = Backtest(past, since, oldest)
        forecaster = _learn(model, backtest, level, calibrate)
        fitted = normal = forecaster(position, motion, options)
        if normal.calibration:
            fitted.dependence = Crowds.sample(past, backtest.times, oldest).dependence(
                lambda origin, motion: forecaster(origin.T, motion, {"lonlat": tracks.lonlat}),
                normal.calibration.horizons,
                level,
            )
    else:
        fitted = _plain(model, past.step, position, motion, options)
    fitted._columns["age"] = past.now - tracks.times[fix]
    fitted._fitted = Fitted(tracks.written(past.now), len(latest) - len(seen), rows)
    return fitted


def _plain(model: str, step: float, position: Floats, motion: Motion, options: Any) -> Model:
    """A model that each object's own recent motion settles."""
    match model:
        case "clt":
            return Gaussian(position, motion.mean.T, motion.variance.T, step=step, **options)
        case "disc":
            return Disc(position, motion.top_speed, **options)
        case "heading":
            speed = motion.top_speed * motion.mean.any(axis=0)
            return Heading(position, motion.mean.T, speed, **options)
        case "linear":
            return Linear(position, motion.latest.T, **options)
    return Linear(position, [0, 0], **options)


def _learn(
    model: str, backtest: Backtest, level: float, calibrate: bool
) -> Callable[[Floats, Motion, Any], NormalModel]:
    """A maker of normal models, whose constants for the fleet come from the backtest."""
    tau = backtest.best_tau() if model == "momentum" else None

    def build(position: Floats, motion: Motion, options: Any) -> NormalModel:
        motion = _lean_on_fleet(motion, backtest.motion)
        if tau is None:
            return Gaussian(
                position, motion.mean.T, motion.variance.T, step=backtest.step, **options
            )
        return Momentum(position, motion.latest.T, motion.mean_square[:, None], tau=tau, **options)

    rehearsal = build(backtest.origin.T, backtest.motion, {"lonlat": backtest.lonlat})
    if calibrate and model == "momentum":
        rehearsal.homing = backtest.best_homing(rehearsal)
    tempering = backtest.best_tempering(rehearsal, level, only_noise=not calibrate)
    calibration = backtest.calibrate(tempering.apply(rehearsal), level) if calibrate else None

    def forecaster(position: Floats, motion: Motion, options: Any) -> NormalModel:
        fitted = tempering.apply(build(position, motion, options))
        fitted.homing, fitted.calibration = rehearsal.homing, calibration
        return fitted

    return forecaster


def _lean_on_fleet(motion: Motion, fleet: Motion) -> Motion:
    """Give objects that have only just appeared the spread that is usual in the fleet."""
    if not fleet.steps.any():
        return motion
    usual = np.average(fleet.mean_square, weights=fleet.steps)
    own = np.minimum(motion.steps / _STEPS_TO_TRUST, 1)
    return replace(
        motion,
        variance=own * motion.variance + (1 - own) * usual,
        mean_square=own * motion.mean_square + (1 - own) * usual,
    )
