"""A model for every object of a collection, from what was known at one time."""

from __future__ import annotations

from dataclasses import replace
from datetime import tzinfo
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from waykin._checks import as_flag, as_threads, one_of
from waykin.collection.trajectories import Trajectories
from waykin.durations import Duration, to_seconds
from waykin.forecast import checks
from waykin.forecast.arrivals import Census
from waykin.forecast.bounded import Disc, Heading
from waykin.forecast.fitting.analogues import Analogues
from waykin.forecast.fitting.backtest import Backtest
from waykin.forecast.fitting.history import History, Log, Motion
from waykin.forecast.gaussian import Gaussian, Linear, Momentum, NormalModel
from waykin.forecast.maths.numerics import Floats, Rows
from waykin.forecast.model import Fitted, Model
from waykin.forecast.routes import RouteMixture

MODELS = ("routes", "momentum", "clt", "disc", "heading", "linear", "still")
_STEPS_TO_TRUST = 3
_LEAST_INTENSITY = 1e-4  # Of the fleet's mean: an object that has stood still may yet leave.


def fit(
    trips: Trajectories,
    *,
    now: Any,
    model: str = "routes",
    calibrate: bool = True,
    max_age: Duration = "10min",
    cloak_radius: ArrayLike = 0,
    level: float = 0.9,
    history: Duration | None = None,
    tz: str | tzinfo | None = None,
    threads: int | None = None,
) -> Model:
    """Forecast each person's latest trajectory, and learn how many others come and go.

    An object's last 20 steps since any gap, resampled at the fleet's median interval, give its
    mean velocity, variance and top speed; the last 30 seconds give its latest velocity. The
    fleet's constants come from forecasts made at 2,000 past moments, mostly recent ones.

    Parameters
    ----------
    trips : Trajectories
        With positions and times. Only "clt" uses a third axis. Speeds above 1e14 are refused.
    now : str, datetime, datetime64 or float
        No later fix is read. If the trips have a zone, text needs one; a datetime64 is UTC.
    model : {"routes", "momentum", "clt", "disc", "heading", "linear", "still"}
        "routes" mixes where up to 16 similar past movements went next with momentum, and holds
        those pieces of track, uncloaked. "momentum" drifts to the fleet's middle if the past shows
        that, as a city's taxis do. "clt" is `Gaussian`; in "still", nobody moves. Every fitted
        model holds past positions, without ids, to learn arrivals from.
    calibrate : bool
        Scale the first three so that their regions held `level` of past positions. It takes 30
        past fixes. ``model="clt", calibrate=False`` is the paper's model.
    max_age : duration
        Objects last seen earlier are not among the model's. `count` still allows for them.
    cloak_radius : float or array
        One for all or one per trajectory. It declares a last fix to be the centre of a disc (or
        ball) that holds the object; it hides nothing.
    level : float
    history : duration, optional
        How far back to learn from. At most 100,000 fixes, drawn evenly from that span, are searched
        for similar movements. One search per object dominates the time beyond some 10,000 objects.
    tz : str or tzinfo, optional
        The zone of a `now` written without one.
    threads : int, optional
        The most threads to search with. By default, one per core.

    Returns
    -------
    Model

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[[0, 0], [100, 0], [900, 0]]], [[0, 10, 20]])
    >>> wk.forecast.fit(trips, now=15, model="linear").center(at=5)
    array([[200.,   0.]])
    """
    threads, log = as_threads(threads), Log(trips)
    past = History(log, log.seconds(now, tz), axes=3 if model == "clt" else 2)
    return fit_history(past, max_age, model, calibrate, cloak_radius, level, history, threads)


def fit_history(
    past: History,
    max_age: Duration,
    model: str = "routes",
    calibrate: bool = True,
    cloak_radius: ArrayLike = 0,
    level: float = 0.9,
    history: Duration | None = None,
    threads: int | None = None,
) -> Model:
    """`fit`, for a collection already cut at `now`."""
    one_of(model, "model", *MODELS)
    calibrate = as_flag(calibrate, "calibrate")
    tracks, trips = past.tracks, past.log.trips
    oldest, level = to_seconds(max_age, "max_age"), checks.share(level, "level")
    since = -np.inf if history is None else past.now - to_seconds(history, "history")
    cloaks = checks.amounts(cloak_radius, "cloak_radius", trips.ids)
    cloaks = checks.for_each(cloaks, "cloak_radius", len(trips))

    latest = past.latest_of_each_mover()
    age = past.now - tracks.times[latest]
    matters = (age <= oldest) | (past.share_of_steps_over(age) > 0)
    fix, age, rows = latest[matters], age[matters], past.row_of(latest[matters])
    options = {"cloak_radius": cloaks[rows], "ids": trips.ids[rows]}
    analogues = Analogues(past, since, threads)
    everyone: Model
    if model in ("routes", "momentum") or (model == "clt" and calibrate):
        backtest = Backtest(past, since)
        everyone = _normal(model, backtest, fix, past.motion(fix), **options)
        if calibrate:
            rehearsal = _normal(model, backtest, backtest.fix, backtest.motion)
            _calibrate(everyone, rehearsal, backtest, analogues, level)
    else:
        everyone = _plain(model, past, fix, lonlat=tracks.lonlat, **options)
    _add_analogues(everyone, analogues, fix, np.full(len(fix), past.now))
    everyone._columns |= {"age": age, "silence_chance": past.share_of_steps_over(age)}
    is_seen = age <= oldest
    left_out = len(latest) - int(is_seen.sum())
    everyone._fitted = Fitted(past.log.written(past.now), left_out, rows, past.end_rate, past.step)
    fitted = everyone if is_seen.all() else everyone[is_seen]
    assert fitted._fitted is not None
    census, unseen = (
        Census.of(tracks, past.now, since, past.step, past.end_rate),
        everyone[~is_seen],
    )
    unseen.ids = np.full(len(unseen), "older than max_age")  # A model names only its own objects.
    fitted._fitted = replace(fitted._fitted, census=census, unseen=unseen)
    return fitted


def _plain(model: str, past: History, fix: Rows, **options: Any) -> Model:
    """A model that each object's own recent motion settles."""
    position, motion = past.tracks.points[:, fix].T, past.motion(fix)
    match model:
        case "clt":
            return Gaussian(position, motion.mean.T, motion.variance.T, step=past.step, **options)
        case "disc":
            return Disc(position, motion.top_speed, **options)
        case "heading":
            speed = motion.top_speed * motion.mean.any(axis=0)
            return Heading(position, motion.mean.T, speed, **options)
        case "linear":
            return Linear(position, motion.latest.T, **options)
    return Linear(position, [0, 0], **options)


def _normal(
    model: str, backtest: Backtest, fix: Rows, motion: Motion, **options: Any
) -> NormalModel:
    """A model that takes its fading time, and the spread of new objects, from the fleet."""
    tracks = backtest.history.tracks
    own, fleet = (
        m.variance if model == "clt" else m.mean_square[None] for m in (motion, backtest.motion)
    )
    usual = np.average(fleet, axis=1, weights=backtest.motion.steps + 1e-9)[:, None]
    known = np.minimum(motion.steps / _STEPS_TO_TRUST, 1)
    spread = known * own + (1 - known + _LEAST_INTENSITY) * usual
    position, options["lonlat"] = tracks.points[:, fix].T, tracks.lonlat
    made: NormalModel
    if model == "clt":
        made = Gaussian(position, motion.mean.T, spread.T, step=backtest.step, **options)
    else:
        kind = RouteMixture if model == "routes" else Momentum
        made = kind(position, motion.latest.T, spread.T, tau=backtest.tau, **options)
    made.noise = backtest.noise
    return made


def _calibrate(
    model: NormalModel, rehearsal: NormalModel, backtest: Backtest, others: Analogues, level: float
) -> None:
    """Give `model` the constants that suit `rehearsal`, its like for the backtest's moments."""
    backtest.refuse_too_few(level)
    if isinstance(model, Momentum):
        model.homing = rehearsal.homing = backtest.best_homing(rehearsal)
    exponent = backtest.spread_exponent(rehearsal)
    usual = rehearsal._columns["intensity"].mean(axis=1, keepdims=True)
    for columns in (model._columns, rehearsal._columns):
        columns["intensity"] = columns["intensity"] ** exponent * usual ** (1 - exponent)
    model.calibration = rehearsal.calibration = backtest.calibrate(rehearsal, level)
    if isinstance(model, RouteMixture) and isinstance(rehearsal, RouteMixture):
        _add_analogues(rehearsal, others, backtest.fix, backtest.history.tracks.times[backtest.fix])
        model.horizons, model.blend = backtest.horizons, backtest.best_blend(rehearsal, level)


def _add_analogues(model: Model, analogues: Analogues, fix: Rows, now: Floats) -> None:
    columns = analogues.of(fix, now)
    if isinstance(model, RouteMixture):
        model.tracks, columns["analogue"] = analogues.history.tracks.onward(columns["analogue"])
        model.lookahead = analogues.lookahead
    else:  # Survival needs only how long they lasted.
        del columns["analogue"], columns["analogue_distance"]
    model._columns |= columns
