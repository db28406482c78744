"""What every model holds, and how its law at each time becomes an answer."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._progress import Progress
from waykin.durations import Duration
from waykin.forecast import checks
from waykin.forecast.maths import boxes, ground, simulation
from waykin.forecast.maths.laws import Law
from waykin.forecast.maths.numerics import (
    Floats,
    Mask,
    Rows,
    batches,
    integrate,
    norm,
    ratio,
    solve,
)
from waykin.forecast.zones import Polygon, Zone, ZoneLike, as_zone

Durations: TypeAlias = "Duration | ArrayLike"

OBJECTS_AT_ONCE = 32_768  # Keeps temporary arrays in the cache, and memory flat.
_NEVER = 1e15  # Seconds.


def batches_with_progress(count: int, size: int) -> Iterator[slice]:
    """`batches` of objects, and at least one, so that an empty answer has its shape."""
    with Progress(count, "objects", None) as progress:
        for rows in batches(max(count, 1), size):
            progress(rows.start)
            yield rows


class Fleet(ABC):
    """Columns with a value per object, and the work behind the questions that `Model` takes.

    A kind of model gives `_law` and `_turning_times`, and `_paths` if it defines any.
    """

    ids: NDArray[Any]
    lonlat: bool
    _columns: dict[str, Floats]
    _TOLERANCE = 1e-10
    """To which its chances are worth integrating over time."""

    def _hold(self, lonlat: bool, ids: NDArray[Any] | None, **columns: Floats) -> None:
        """Keep the per-object `columns`, which include `position` and `cloak_radius`."""
        sizes = [column.shape[-1] for column in columns.values() if column.shape[-1] != 1]
        count = sizes[0] if sizes else 1 if ids is None else len(ids)
        if ids is not None and ids.shape != (count,):
            raise ValueError(f"ids has shape {ids.shape} for {count} objects: give one each")
        self.ids = np.arange(count) if ids is None else ids
        self.lonlat = lonlat
        columns["age"] = np.zeros(1)
        self._columns = {name: checks.for_each(a, name, count) for name, a in columns.items()}

    @abstractmethod
    def _law(self, elapsed: Floats) -> Law:
        """Where the objects are at `elapsed` seconds since each one's report."""

    @abstractmethod
    def _turning_times(self, lower: Floats, upper: Floats, end: Floats) -> Floats:
        """When the chance of being in a box, relative to the report, starts or stops changing."""

    def _paths(self, times: Floats) -> Iterator[tuple[Floats, Floats]]:
        """For one object, repeated per time: paths about its centre, and their margins."""
        raise NotImplementedError

    def _stays_by_formula(self, box: Zone, start: Floats, end: Floats) -> Floats | None:
        """`_stays_in` for objects in doubt, if the model knows better than to simulate."""
        return None

    @property
    def _axes(self) -> int:
        return len(self._columns["position"])

    def __len__(self) -> int:
        return len(self.ids)

    def _take(self, rows: Rows | slice) -> Self:
        part = copy.copy(self)
        part.ids = self.ids[rows]
        part._columns = {name: column[..., rows] for name, column in self._columns.items()}
        return part

    def _in_batches(self, answer: Callable[..., Floats], *columns: Floats) -> Floats:
        """``answer(model, *columns)``, asked of a few objects at a time."""
        answers = [
            answer(self._take(rows), *(column[..., rows] for column in columns))
            for rows in batches_with_progress(len(self), OBJECTS_AT_ONCE)
        ]
        return np.concatenate(answers, axis=-1)

    def _elapsed(self, at: Durations, name: str) -> Floats:
        seconds = checks.durations(at, name, self.ids)
        return self._columns["age"] + checks.for_each(seconds, name, len(self))

    def _interval(self, start: Durations, end: Durations) -> tuple[Floats, Floats]:
        first, last = self._elapsed(start, "start"), self._elapsed(end, "end")
        checks.refuse(
            last < first, last - self._columns["age"], "end", "no earlier than start", self.ids
        )
        return first, last

    def _points(self, points: ArrayLike, name: str = "points") -> Floats:
        checked = checks.positions(points, name, (self._axes,), self.lonlat, self.ids)
        return checks.for_each(checked, name, len(self))

    def _place(self, law: Law) -> Floats:
        return ground.moved(self._columns["position"], law.center, self.lonlat)

    def _about(
        self, points: ArrayLike, at: Durations, answer: Callable[[Law, Floats], Floats]
    ) -> Floats:
        """``answer(law, point)``, with the points as offsets from the forecasts' centres."""

        def relative(part: Fleet, points: Floats, elapsed: Floats) -> Floats:
            law = part._law(elapsed)
            return answer(law, ground.offset_to(part._place(law), points, self.lonlat))

        return self._in_batches(relative, self._points(points), self._elapsed(at, "at"))

    def _over_zone(self, zone: ZoneLike, chance: Callable[..., Floats], *times: Floats) -> Floats:
        """``chance(model, zone, *times)`` for the user's zone."""
        images = as_zone(zone, self._axes, self.lonlat).images()

        def total(part: Fleet, *times: Floats) -> Floats:
            part._refuse_poles(images[:1], times[-1])
            return np.clip(sum(chance(part, image, *times) for image in images), 0, 1)

        return self._in_batches(total, *times)

    def _refuse_poles(self, zones: list[Zone], elapsed: Floats) -> None:
        """About a pole a box is no rectangle, so only an answer of 0 or 1 can be trusted."""
        # Elsewhere only a glitch spreads a forecast so far, and it must not stop the whole fleet.
        polar = np.flatnonzero(self.lonlat & (np.abs(self._columns["position"][1]) > 80))
        if len(polar) == 0:
            return
        part = self._take(polar)
        law = part._law(elapsed[polar])
        center, extent = part._place(law), law.extent()
        spans_pole = ground.distance_to_pole(center) < 2 * np.sqrt(law.variance())
        rule = "well clear of the pole: ask about an earlier time, or use planar polar coordinates"
        for zone in zones:
            lower, upper = zone.seen_from(center)
            is_clear = boxes.misses(lower[1:], upper[1:], extent[1:])
            is_clear |= zone.holds_way(center, center, extent)
            checks.refuse(spans_pole & ~is_clear, center, "the forecast", rule, part.ids)

    def _facing(self, zone: Zone, elapsed: Floats) -> tuple[Law, Floats, Floats]:
        """The law at a time, and the zone's corners as offsets from its centre."""
        law = self._law(elapsed)
        return law, *zone.seen_from(self._place(law))

    def _in_zone(self, zone: Zone, elapsed: Floats, tails: bool = True) -> Floats:
        law = self._law(elapsed)
        return zone.chance(law, self._place(law), tails=tails)

    def _detour(self, start: Floats, end: Floats) -> Floats:
        """How far, on each axis, a centre may stray outside its places at the two times."""
        return np.zeros(1)

    def _sweep(self, zone: Zone, start: Floats, end: Floats) -> tuple[Mask, Mask]:
        """Which objects are surely inside from `start` to `end`, and which surely outside."""
        first, last = self._law(start), self._law(end)
        here, there = self._place(first), self._place(last)
        extent = np.maximum(first.extent(), last.extent()) + self._detour(start, end)
        if self.lonlat:  # A great circle bows towards the pole.
            bow = norm(last.center - first.center) ** 2
            extent = extent + ratio(bow, ground.distance_to_pole(here), np.inf)
        lower, upper = zip(zone.seen_from(here), zone.seen_from(there), strict=True)
        is_outside = boxes.misses(np.minimum(*lower), np.maximum(*upper), extent)
        return zone.holds_way(here, there, extent), is_outside

    def _mean_in_zone(self, zone: Zone, start: Floats, end: Floats) -> Floats:
        inside, outside = self._sweep(zone, start, end)
        mean = inside.astype(np.float64)
        instant = np.flatnonzero(start == end)
        mean[instant] = self._take(instant)._in_zone(zone, start[instant])
        unsure = np.flatnonzero(~inside & ~outside & (start < end))
        part, start, end = self._take(unsure), start[unsure], end[unsure]
        law, lower, upper = part._facing(zone, (start + end) / 2)
        turns = part._turning_times(lower + law.center, upper + law.center, end)
        tolerance = self._TOLERANCE
        if isinstance(zone, Polygon):  # Its edges may be crossed at any time.
            turns, tolerance = np.vstack([turns, np.linspace(start, end, 9)]), max(tolerance, 1e-4)
        seconds = integrate(
            lambda rows, t: part._take(rows)._in_zone(zone, t, tails=False),
            start,
            end,
            turns,
            negligible=tolerance,
        )
        mean[unsure] = seconds / (end - start)
        return mean

    def _stays_in(self, zone: Zone, start: Floats, end: Floats) -> Floats:
        """`always_during`, for times since each report."""
        inside, _ = self._sweep(zone, start, end)
        at_most = np.minimum(*(self._in_zone(zone, elapsed) for elapsed in (start, end)))
        chance = np.where(start == end, at_most, inside)
        unsure = np.flatnonzero(~inside & (at_most > 1e-18) & (start < end))
        part, start, end = self._take(unsure), start[unsure], end[unsure]
        found = None if isinstance(zone, Polygon) else part._stays_by_formula(zone, start, end)
        if found is None:
            found = np.zeros(len(unsure))
            for row in np.flatnonzero(at_most[unsure] > 1e-5):
                times = np.linspace(start[row], end[row], simulation.TIMES)
                one = part._take(np.full(len(times), row))
                center = one._place(one._law(times))
                kept = sum(zone.keeps(center, *bundle).sum() for bundle in one._paths(times))
                found[row] = kept / simulation.PATHS
        chance[unsure] = np.minimum(found, at_most[unsure])
        return chance

    def _time_to_hide(self, radius: Floats, level: float) -> Floats:
        def shortfall(rows: Rows, at: Floats) -> Floats:
            law = self._take(rows)._law(self._columns["age"][rows] + at)
            return level - law.within(-law.center, radius[rows])

        low, high = np.zeros((2, len(self)))
        waiting, probe = np.flatnonzero(radius > 0), 1.0
        while len(waiting) and probe < _NEVER:
            waiting = waiting[shortfall(waiting, high[waiting]) < 0]
            low[waiting], high[waiting] = high[waiting], probe
            probe *= 4
        low[waiting] = high[waiting] = np.inf
        return solve(shortfall, low, high)
