"""What a collection knew at some time: where each object was, and how it had been moving."""

from dataclasses import dataclass, replace
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np

from waykin.collection.clock import as_times
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.gaps import find_gaps
from waykin.collection.trajectories import Trajectories, fixes_of
from waykin.durations import is_plain_number
from waykin.forecast import checks
from waykin.forecast.maths.numerics import Floats, Rows, batches, norm, ratio
from waykin.forecast.tracks import Tracks

RECENT_STEPS = 20
LATEST_SECONDS = 30.0
_STEPS_SAMPLED = 100_000
_FASTEST = 1e14  # Its square is a variance, which a model holds.


@dataclass(frozen=True)
class Motion:
    """How objects had been moving up to one fix each, from their last `RECENT_STEPS` steps."""

    latest: Floats
    """The velocity over the last half minute."""
    mean: Floats
    variance: Floats
    mean_square: Floats
    """Per axis of the map, and the same for both, since objects turn."""
    top_speed: Floats
    steps: Floats
    """How many steps these rest on."""


class Log:
    """A collection that can be forecast from, with its times in seconds."""

    def __init__(self, trips: Trajectories) -> None:
        if not isinstance(trips, Trajectories):
            raise TypeError(
                f"trips must be Trajectories, as wk.read gives, not {type(trips).__name__}"
            )
        fixes = fixes_of(trips)
        if fixes.points is None or fixes.clock is None or len(trips) == 0:
            raise ValueError("a forecast needs trajectories that have both positions and times")
        if fixes.clock.is_retimed:
            raise ValueError(
                f"these trips were retimed to {fixes.clock.value}, so they share no present: "
                "forecast from the collection as it was before retime"
            )
        self.trips, self.clock, self.times = trips, fixes.clock, _in_seconds(fixes.times)
        self.fixes = replace(fixes, columns={}, places=None, place_labels=None)

    @cached_property
    def movers(self) -> Rows:
        """A number for each trajectory's person or, failing that, for what it was cut from."""
        labels = self.trips.sources if self.trips.persons is None else self.trips.persons
        if labels.dtype.kind != "O":
            return np.unique(labels, return_inverse=True)[1]
        numbers: dict[Any, int] = {}  # Objects of several types cannot be sorted.
        pairs = zip(labels.tolist(), self.trips.sources.tolist(), strict=True)
        keys = ((label, source if label is None else None) for label, source in pairs)
        return np.array([numbers.setdefault(key, len(numbers)) for key in keys])

    def seconds(self, now: Any, tz: str | tzinfo | None) -> float:
        """The user's `now` on this collection's clock."""
        if isinstance(now, str) and is_plain_number(now):
            now = float(now)
        if np.ndim(now) != 0:
            raise TypeError(f"now must be one time, not {now!r}")
        times, clock = as_times([now], tz=tz if self.clock is Clock.ZONED else None)
        if np.isnan(times[0]):
            raise ValueError(f"now must be a time, not {now!r}")
        # A collection hands out its own zoned times as datetime64 in UTC.
        is_utc = isinstance(now, np.datetime64) or clock is Clock.SECONDS
        if clock is not self.clock and not (is_utc and self.clock is Clock.ZONED):
            hint = " or give tz=" if self.clock is Clock.ZONED else ""
            raise ValueError(
                f"the trips' times are {self.clock.value}, but now={now!r} is not: write it "
                f"like {self.written(self.times[-1])!r}{hint}"
            )
        return float(_in_seconds(times)[0])

    def written(self, seconds: float) -> str | float:
        """A time on this clock, as a user would give it."""
        if self.clock is Clock.SECONDS:
            return float(seconds)
        text = str(np.datetime64(round(seconds * 1e6), "us")).removesuffix(".000000")
        return text + "Z" * (self.clock is Clock.ZONED)


class History:
    """The fixes up to `now`, with at most so many axes. Nothing here reads a later one."""

    def __init__(self, log: Log, now: float, axes: int = 2) -> None:
        self.log, self.now = log, now
        known = np.flatnonzero(log.times <= now)
        if len(known) == 0:
            raise ValueError(
                f"now={log.written(now)!r} is before the first fix, at "
                f"{log.written(log.times.min())!r}: choose a later time"
            )
        offsets = np.searchsorted(known, log.fixes.offsets)
        self.begun = np.flatnonzero(np.diff(offsets))
        """The collection's rows that have a fix by now."""
        self.latest = offsets[self.begun + 1] - 1
        """The last fix of each."""
        self.tracks = _tracks(log.fixes.take(known, np.append(0, self.latest + 1)), axes)

    def row_of(self, fix: Rows) -> Rows:
        """The collection's row for each fix."""
        return self.begun[np.searchsorted(self.latest, fix)]

    def latest_of_each_mover(self) -> Rows:
        """Their last fixes, in order."""
        movers = self.log.movers[self.begun]
        order = np.lexsort((self.tracks.times[self.latest], movers))
        rows: Rows = np.sort(order[np.append(np.diff(movers[order]) != 0, True)])
        return self.latest[rows]

    @cached_property
    def _steps(self) -> Floats:
        """A sorted sample of the times between fixes."""
        tracks, stride = self.tracks, len(self.tracks.times) // _STEPS_SAMPLED + 1
        fix = np.arange(1, len(tracks.times), stride)
        steps = (tracks.times[fix] - tracks.times[fix - 1])[tracks.age(fix) > 0]
        return np.sort(steps[steps > 0])

    @property
    def step(self) -> float:
        """The median time between fixes, or 1 if no object has been seen twice."""
        steps = self._steps
        return float(steps[(len(steps) - 1) // 2] + steps[len(steps) // 2]) / 2 if len(steps) else 1

    def share_of_steps_over(self, silence: Floats) -> Floats:
        """How likely each silence is of a track that goes on. Past the longest step, it is 0."""
        steps = self._steps
        longer = len(steps) - np.searchsorted(steps, silence, "right")
        is_possible = silence <= max(steps.max(initial=0), 2 * self.step)
        return np.asarray(is_possible * (longer + 0.5) / (len(steps) + 0.5), np.float64)

    @cached_property
    def going_on(self) -> Floats:
        """For each track, the share of silences as long as its own after which a fix came."""
        silence = self.now - self.tracks.times[self.tracks.last]
        longer = self.share_of_steps_over(silence) * (len(self.tracks.times) - len(silence) + 0.5)
        return np.where(silence == 0, 1, ratio(longer, longer + np.count_nonzero(longer == 0)))

    @cached_property
    def end_rate(self) -> float:
        """How many tracks have ended per second of tracking."""
        seconds = self.tracks.life(self.tracks.first).sum()
        return float((1 - self.going_on).sum() / max(seconds, self.step))

    def motion(self, fix: Rows) -> Motion:
        """How the tracks had been moving up to these fixes."""
        parts = [self._motion(fix[rows]) for rows in batches(max(len(fix), 1), 4096)]
        return Motion(*(np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)))

    def _motion(self, fix: Rows) -> tuple[Floats, ...]:
        lags = np.append(np.arange(RECENT_STEPS + 1) * self.step, LATEST_SECONDS)[:, None]
        lags = np.minimum(lags, self.tracks.age(fix))
        offsets = self.tracks.move(fix[None], -lags)
        # The oldest step of a young trajectory is short, and weighs less.
        durations = np.diff(lags[:-1], axis=0)
        velocities = ratio(-np.diff(offsets[:, :-1], axis=1), durations)
        weights = durations / self.step
        latest = ratio(-offsets[:, -1], lags[-1])
        self._refuse_extremes(fix, np.maximum(np.abs(velocities).max(axis=1), np.abs(latest)))
        steps = weights.sum(axis=0)
        mean = ratio((velocities * weights).sum(axis=1), steps)
        scatter = ((velocities - mean[:, None]) ** 2 * weights).sum(axis=1)
        return (
            latest,
            mean,
            scatter / np.maximum(steps - 1, 1),
            ratio((velocities[:2] ** 2 * weights).sum(axis=(0, 1)), 2 * steps),
            (norm(velocities) * (weights >= weights[0] / 2)).max(axis=0),
            steps,
        )

    def _refuse_extremes(self, fix: Rows, speed: Floats) -> None:
        """A model would refuse them too, but not by a name that the user knows."""
        ids = self.log.trips.ids[self.row_of(fix)]
        sizes = ("position", self.tracks.points[:, fix], checks.LARGEST), ("speed", speed, _FASTEST)
        for name, values, most in sizes:
            rule = f"below {most:g}: use a larger unit of length, or drop_jumps"
            checks.refuse(np.abs(values) > most, values, f"a {name}", rule, ids)


def _tracks(fixes: Fixes, axes: int) -> Tracks:
    assert fixes.points is not None
    starts = fixes.is_first() | find_gaps(fixes, quiet=True)
    return Tracks(fixes.points.T[:axes], _in_seconds(fixes.times), starts, fixes.lonlat)


def _in_seconds(times: Any) -> Floats:
    seconds: Floats = times.view(np.int64) / 1e6 if times.dtype.kind == "M" else times
    return seconds
