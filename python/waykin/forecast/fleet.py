"""What every model holds, and how its law at each time becomes an answer."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_flag
from waykin._progress import Progress
from waykin.durations import Duration
from waykin.forecast import checks
from waykin.forecast.maths import boxes, ground
from waykin.forecast.maths.ground import Box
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

Durations: TypeAlias = "Duration | ArrayLike"

OBJECTS_AT_ONCE = 32_768  # Keeps temporary arrays in the cache, and memory flat.
_NEVER = 1e15  # Seconds.


class Fleet(ABC):
    """Columns with a value per object, and the work behind the questions that `Model` takes.

    A kind of model gives `_law` and `_turning_times`, and `_stays_in` if it defines paths.
    """

    ids: NDArray[Any]
    lonlat: bool
    _columns: dict[str, Floats]

    def _hold(self, lonlat: bool, ids: NDArray[Any] | None, **columns: Floats) -> None:
        """Keep the per-object `columns`, which include `position` and `cloak_radius`."""
        sizes = [column.shape[-1] for column in columns.values() if column.shape[-1] != 1]
        count = sizes[0] if sizes else 1 if ids is None else len(ids)
        if ids is not None and ids.shape != (count,):
            raise ValueError(f"ids has shape {ids.shape} for {count} objects: give one each")
        self.ids = np.arange(count) if ids is None else ids
        self.lonlat = as_flag(lonlat, "lonlat")
        columns["age"] = np.zeros(1)
        self._columns = {name: checks.for_each(a, name, count) for name, a in columns.items()}

    @abstractmethod
    def _law(self, elapsed: Floats) -> Law:
        """Where the objects are at `elapsed` seconds since each one's report."""

    @abstractmethod
    def _turning_times(self, lower: Floats, upper: Floats, end: Floats) -> Floats:
        """When the chance of being in a box, relative to the report, starts or stops changing."""

    def _stays_in(self, box: Box, start: Floats, end: Floats) -> Floats:
        """`always_during`, for times since each report."""
        raise ValueError(
            f"{type(self).__name__} defines no paths, so it cannot say whether an object is "
            "always inside: use mean_during, or another model"
        )

    def __len__(self) -> int:
        return len(self.ids)

    def _take(self, rows: Rows | slice) -> Self:
        part = copy.copy(self)
        part.ids = self.ids[rows]
        part._columns = {name: column[..., rows] for name, column in self._columns.items()}
        return part

    def _in_batches(self, answer: Callable[..., Floats], *columns: Floats) -> Floats:
        """``answer(model, *columns)``, asked of a few objects at a time."""
        answers = np.empty(len(self))
        with Progress(len(self), "objects", None) as progress:
            for rows in batches(len(self), OBJECTS_AT_ONCE):
                progress(rows.start)
                answers[rows] = answer(self._take(rows), *(column[..., rows] for column in columns))
        return answers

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
        axes = (len(self._columns["position"]),)
        checked = checks.positions(points, name, axes, self.lonlat, self.ids)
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

    def _over_box(self, box: ArrayLike, chance: Callable[..., Floats], *times: Floats) -> Floats:
        """``chance(model, box, *times)`` for the user's box."""
        copies = checks.box(box, len(self._columns["position"]), self.lonlat).copies()

        def total(part: Fleet, *times: Floats) -> Floats:
            if self.lonlat:
                part._refuse_poles(copies[0], times[-1])
            return np.clip(sum(chance(part, image, *times) for image in copies), 0, 1)

        return self._in_batches(total, *times)

    def _refuse_poles(self, box: Box, elapsed: Floats) -> None:
        """About a pole a box is no rectangle, so only an answer of 0 or 1 can be trusted."""
        # Elsewhere only a glitch spreads a forecast so far, and it must not stop the whole fleet.
        polar = np.flatnonzero(np.abs(self._columns["position"][1]) > 80)
        part = self._take(polar)
        law = part._law(elapsed[polar])
        center, extent = part._place(law), law.extent()
        lower, upper = box.seen_from(center)
        is_clear = boxes.holds(lower, upper, extent) | boxes.misses(
            lower[1:], upper[1:], extent[1:]
        )
        spans_pole = ground.distance_to_pole(center) < 2 * np.sqrt(law.variance())
        rule = "well clear of the pole: ask about an earlier time, or use planar polar coordinates"
        checks.refuse(spans_pole & ~is_clear, center, "the forecast", rule, part.ids)

    def _facing(self, box: Box, elapsed: Floats) -> tuple[Law, Floats, Floats]:
        """The law at a time, and the box's corners as offsets from its centre."""
        law = self._law(elapsed)
        return law, *box.seen_from(self._place(law))

    def _in_box(self, box: Box, elapsed: Floats, tails: bool = False) -> Floats:
        law, lower, upper = self._facing(box, elapsed)
        return law.in_box(lower, upper, tails=tails)

    def _in_box_with_tails(self, box: Box, elapsed: Floats) -> Floats:
        return self._in_box(box, elapsed, tails=True)

    def _detour(self, start: Floats, end: Floats) -> Floats:
        """How far, on each axis, a centre may stray outside its places at the two times."""
        return np.zeros(1)

    def _sweep(self, box: Box, start: Floats, end: Floats) -> tuple[Mask, Mask]:
        """Which objects are surely inside from `start` to `end`, and which surely outside."""
        (first, lower, upper), (last, later_lower, later_upper) = (
            self._facing(box, elapsed) for elapsed in (start, end)
        )
        extent = np.maximum(first.extent(), last.extent()) + self._detour(start, end)
        if self.lonlat:  # A great circle bows towards the pole.
            bow = norm(last.center - first.center) ** 2
            extent = extent + ratio(bow, ground.distance_to_pole(self._place(first)), np.inf)
        common = np.maximum(lower, later_lower), np.minimum(upper, later_upper)
        hull = np.minimum(lower, later_lower), np.maximum(upper, later_upper)
        return boxes.holds(*common, extent), boxes.misses(*hull, extent)

    def _mean_in_box(self, box: Box, start: Floats, end: Floats) -> Floats:
        inside, outside = self._sweep(box, start, end)
        mean = inside.astype(np.float64)
        instant = np.flatnonzero(start == end)
        mean[instant] = self._take(instant)._in_box_with_tails(box, start[instant])
        unsure = np.flatnonzero(~inside & ~outside & (start < end))
        part, start, end = self._take(unsure), start[unsure], end[unsure]
        law, lower, upper = part._facing(box, (start + end) / 2)
        turns = part._turning_times(lower + law.center, upper + law.center, end)
        seconds = integrate(
            lambda rows, t: part._take(rows)._in_box(box, t), start, end, turns, negligible=1e-10
        )
        mean[unsure] = seconds / (end - start)
        return mean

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
