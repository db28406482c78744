"""What a collection knew at some time: where each object was, and how it had been moving."""

from dataclasses import dataclass
from datetime import tzinfo
from functools import cached_property
from typing import Any

import numpy as np

from waykin.collection.clock import as_times
from waykin.collection.fixes import Clock
from waykin.collection.trajectories import Trajectories
from waykin.durations import is_plain_number
from waykin.forecast import checks
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Mask, Rows, batches, norm, ratio

RECENT_STEPS = 20
_LATEST_SECONDS = 30.0
_GAPS_SAMPLED = 100_000
_FASTEST = 1e14  # Its square is a variance, which a model holds.


@dataclass(frozen=True)
class Motion:
    """How objects had been moving up to one fix each, from their last `RECENT_STEPS` steps."""

    latest: Floats
    """The velocity over the last half minute."""
    mean: Floats
    variance: Floats
    mean_square: Floats
    """Per axis, and the same for both, since objects turn."""
    top_speed: Floats
    steps: Floats
    """How many steps these rest on."""


class Tracks:
    """A collection's fixes on the map, with times in seconds."""

    def __init__(self, trips: Trajectories) -> None:
        if not isinstance(trips, Trajectories):
            raise TypeError(
                f"trips must be Trajectories, as wk.read gives, not {type(trips).__name__}"
            )
        fixes = trips._fixes
        if fixes.points is None or fixes.times is None or len(trips) == 0:
            raise ValueError("a forecast needs trajectories that have both positions and times")
        if fixes.clock in (Clock.START, Clock.DAY, Clock.UNIT):
            raise ValueError(
                f"these trips were retimed to {fixes.clock.value}, so they share no present: "
                "forecast from the collection as it was before retime"
            )
        self.trips, self.clock, self.lonlat = trips, fixes.clock, fixes.lonlat
        self.points = fixes.points.T[:2]
        self.times = _in_seconds(fixes.times)
        self.first, self.last = fixes.offsets[:-1], fixes.offsets[1:] - 1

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
            assert self.clock is not None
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

    def fix_before(self, first: Rows, last: Rows, when: Floats | float) -> Rows:
        """The latest of the rows `first` to `last` that is no later than `when`, else `first`."""
        low, high = np.broadcast_arrays(first, last, when)[:2]
        while (low < high).any():
            middle = (low + high + 1) // 2
            early = self.times[middle] <= when
            low, high = np.where(early, middle, low), np.where(early, high, middle - 1)
        return low

    def offset_at(
        self, origin: Floats, first: Rows, last: Rows, when: Floats
    ) -> tuple[Floats, Floats]:
        """Where the path through rows `first` to `last` is at a time, as an offset from `origin`.

        With it comes the gap between the fixes on either side: 0 at a fix, infinite past the end.
        """
        before = self.fix_before(first, last, when)
        after = np.minimum(before + 1, last)
        since, gap = when - self.times[before], self.times[after] - self.times[before]
        a, b = (ground.offset_to(origin, self.points[:, r], self.lonlat) for r in (before, after))
        offset = a + (b - a) * np.clip(ratio(since, gap), 0, 1)
        return offset, np.where(since == 0, 0, np.where(before == last, np.inf, gap))


class History:
    """The fixes up to `now`. Nothing here reads a later one."""

    def __init__(self, tracks: Tracks, now: float) -> None:
        self.tracks, self.now = tracks, now
        self.begun = np.flatnonzero(tracks.times[tracks.first] <= now)
        """The collection's rows that `first` and `last` describe."""
        if len(self.begun) == 0:
            raise ValueError(
                f"now={tracks.written(now)!r} is before the first fix, at "
                f"{tracks.written(tracks.times.min())!r}: choose a later time"
            )
        self.first = tracks.first[self.begun]
        self.last = tracks.fix_before(self.first, tracks.last[self.begun], now)

    def latest_of_each_mover(self) -> Rows:
        """Indices into `begun`, in order."""
        movers = self.tracks.movers[self.begun]
        order = np.lexsort((self.tracks.times[self.last], movers))
        return np.sort(order[np.append(np.diff(movers[order]) != 0, True)])

    @cached_property
    def step(self) -> float:
        """The median time between fixes, or 1 if no object has been seen twice."""
        ends = np.cumsum(self.last - self.first)
        count = min(int(ends[-1]), _GAPS_SAMPLED)
        picks = np.arange(count) * ends[-1] // max(count, 1)
        trip = np.searchsorted(ends, picks, side="right")
        rows: Rows = self.last[trip] - (ends[trip] - picks)
        gaps = self.tracks.times[rows + 1] - self.tracks.times[rows]
        return float(np.median(gaps[gaps > 0])) if gaps.any() else 1.0

    def bridges(self, gap: Floats, max_age: float) -> Mask:
        """Whether interpolating across each gap counts as knowing the object's position."""
        return np.isfinite(gap) & (gap <= max(max_age, 4 * self.step))

    def motion(self, first: Rows, fix: Rows) -> Motion:
        """How the trajectories that begin at rows `first` had been moving up to rows `fix`."""
        parts = [self._motion(first[rows], fix[rows]) for rows in batches(max(len(fix), 1), 4096)]
        return Motion(*(np.concatenate(column, axis=-1) for column in zip(*parts, strict=True)))

    def _motion(self, first: Rows, fix: Rows) -> tuple[Floats, ...]:
        times = self.tracks.times
        lags = np.append(np.arange(RECENT_STEPS + 1) * self.step, _LATEST_SECONDS)[:, None]
        lags = np.minimum(lags, times[fix] - times[first])
        origin = self.tracks.points[:, None, fix]
        offsets = self.tracks.offset_at(origin, first, fix, times[fix] - lags)[0]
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
            ratio((velocities**2 * weights).sum(axis=(0, 1)), 2 * steps),
            (norm(velocities) * (weights >= weights[0] / 2)).max(axis=0),
            steps,
        )

    def _refuse_extremes(self, fix: Rows, speed: Floats) -> None:
        """A model would refuse them too, but not by a name that the user knows."""
        tracks = self.tracks
        ids = tracks.trips.ids[np.searchsorted(tracks.last, fix)]
        sizes = ("position", tracks.points[:, fix], checks.LARGEST), ("speed", speed, _FASTEST)
        for name, values, most in sizes:
            rule = f"below {most:g}: use a larger unit of length, or drop_jumps"
            checks.refuse(np.abs(values) > most, values, f"a {name}", rule, ids)

    def past_moments(self, count: int, since: float, max_age: float) -> tuple[Rows, Rows]:
        """Trajectories and their last fixes, as `fit` would have met them at even past times."""
        times = self.tracks.times
        start = np.maximum(times[self.first], since)
        ends = np.cumsum(np.maximum(times[self.last] - start, 0))
        # The golden ratio keeps the picks from falling in step with trips of equal length.
        picks = (np.arange(count) + np.arange(count) * 0.6180339887 % 1) / count * ends[-1]
        trip = np.minimum(np.searchsorted(ends, picks, side="right"), len(ends) - 1)
        when = times[self.last[trip]] - (ends[trip] - picks)
        fix = self.tracks.fix_before(self.first[trip], self.last[trip], when)
        fresh: Mask = when - times[fix] <= max_age
        return trip[fresh], fix[fresh]


def _in_seconds(times: Any) -> Floats:
    seconds: Floats = times.view(np.int64) / 1e6 if times.dtype.kind == "M" else times
    return seconds
