"""The questions that every model answers, for a whole fleet at once."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin._checks import as_flag
from waykin._progress import Progress
from waykin.durations import Duration
from waykin.forecast import _checks, _discs, _ground
from waykin.forecast._ground import Box
from waykin.forecast._laws import Law
from waykin.forecast._numerics import Floats, Mask, Rows, batches, integrate, norm, ratio, solve
from waykin.forecast.calibration import Dependence
from waykin.forecast.counts import Count, correlated_count, passes_filters, poisson_binomial
from waykin.forecast.regions import Region

Durations: TypeAlias = "Duration | ArrayLike"

_OBJECTS_AT_ONCE = 32_768  # Keeps temporary arrays in the cache, and memory flat.
_NEVER = 1e15  # Seconds.


@dataclass(frozen=True)
class Fitted:
    """How `fit` made a model."""

    now: Any
    left_out: int
    """How many persons, or trajectories without one, were last seen more than `max_age` ago."""
    rows: Rows
    """Each object's row in the collection."""


class Model(ABC):
    """Forecasts for a fleet. Answers have a value per object, and ``model[rows]`` picks objects.

    A box is ``(xmin, ymin, xmax, ymax)``, closed, in the data's own coordinates. Times are
    durations, one for all or one per object, since the report or, if fitted, since `now`.
    """

    ids: NDArray[Any]
    lonlat: bool
    dependence: Dependence | None = None
    _columns: dict[str, Floats]
    _fitted: Fitted | None = None

    def _hold(self, lonlat: bool, ids: NDArray[Any] | None, **columns: Floats) -> None:
        """Keep the per-object `columns`, which include `position` and `cloak_radius`."""
        sizes = [column.shape[-1] for column in columns.values() if column.shape[-1] != 1]
        count = sizes[0] if sizes else 1 if ids is None else len(ids)
        if ids is not None and ids.shape != (count,):
            raise ValueError(f"ids has shape {ids.shape} for {count} objects: give one each")
        self.ids = np.arange(count) if ids is None else ids
        self.lonlat = as_flag(lonlat, "lonlat")
        columns["age"] = np.zeros(1)
        self._columns = {name: _checks.for_each(a, name, count) for name, a in columns.items()}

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

    def __getitem__(self, rows: Any) -> Self:
        picked = np.atleast_1d(np.arange(len(self))[rows])
        part = self._take(picked)
        if self._fitted:
            part._fitted = Fitted(self._fitted.now, self.left_out, self._fitted.rows[picked])
        return part

    def __repr__(self) -> str:
        facts = [f"{len(self):,} objects", "lon/lat" if self.lonlat else "planar"]
        if cloaked := np.count_nonzero(self._columns["cloak_radius"]):
            facts.append(f"{cloaked:,} cloaked")
        if self._fitted:
            facts += [f"at {self._fitted.now}", f"{self.left_out:,} left out as too old"]
        return f"<{type(self).__name__}: {', '.join(facts + self._details())}>"

    def _details(self) -> list[str]:
        return []

    @property
    def position(self) -> Floats:
        """Each object's last report, a row each."""
        return self._columns["position"].T.copy()

    @property
    def age(self) -> Floats:
        """Seconds from each object's last report to `now`. Zero unless the model was fitted."""
        return self._columns["age"].copy()

    @property
    def left_out(self) -> int:
        """How many objects `fit` left out because they were not seen within `max_age`."""
        return self._fitted.left_out if self._fitted else 0

    def cloaked(self, center: ArrayLike, radius: ArrayLike) -> Self:
        """The same motion, from starts known only to lie in discs, such as `wk.cloak` gives.

        >>> from waykin import forecast as fc
        >>> fc.Linear([3, 4], [1, 0]).cloaked([0, 0], 50).probability((10, 0, 99, 99), at=10)
        array([0.25])
        """
        centers = self._points(center, "center")
        radii = _checks.for_each(
            _checks.cloaks(radius, "radius", len(centers), self.ids), "radius", len(self)
        )
        hidden = self[:]
        hidden._columns |= {"position": centers, "cloak_radius": radii}
        return hidden

    def probability(self, box: ArrayLike, at: Durations) -> Floats:
        """The chance that each object is in the box at a time.

        >>> from waykin import forecast as fc
        >>> fc.Disc([0, 0], max_speed=10).probability((0, 0, 1000, 1000), at="1min")
        array([0.25])
        """
        return self._over_box(box, Model._in_box_with_tails, self._elapsed(at, "at"))

    def count(
        self, box: ArrayLike, at: Durations, *, threshold: float = 0, max_objects: int | None = None
    ) -> Count:
        """The distribution of how many of these objects are in the box at a time.

        It is Poisson-binomial, unless `fit` found that this fleet's errors go together: then it
        is wider, with the same mean. The paper's filters leave out objects less likely than
        `threshold`, and all but the `max_objects` likeliest. Both make the count too low.

        >>> from waykin import forecast as fc
        >>> fc.Disc([[0, 0]] * 40, max_speed=10).count((0, 0, 1000, 1000), at="1min")
        <Count of 40 objects: mean 10.00, 90% in 6 to 15>
        """
        chances = self._chances(box, at)
        return self._count_of(chances * passes_filters(chances, threshold, max_objects), box, at)

    def mean_during(self, box: ArrayLike, start: Durations, end: Durations) -> Floats:
        """The expected share of the time from `start` to `end` that each object is in the box.

        >>> from waykin import forecast as fc
        >>> fc.Linear([0, 0], [10, 0]).mean_during((100, -5, 250, 5), 0, 60).round(9)
        array([0.25])
        """
        return self._over_box(box, Model._mean_in_box, *self._interval(start, end))

    def always_during(self, box: ArrayLike, start: Durations, end: Durations) -> Floats:
        """The chance that each object is in the box at every instant from `start` to `end`.

        >>> from waykin import forecast as fc
        >>> fc.Heading([0, 0], [1, 0], max_speed=10).always_during((-5, -5, 150, 5), 0, 60)
        array([0.25])
        """
        return self._over_box(box, type(self)._stays_in, *self._interval(start, end))

    def expected_distance(self, points: ArrayLike, at: Durations) -> Floats:
        """The mean distance from each object to its point, or to one point for all.

        >>> from waykin import forecast as fc
        >>> fc.Disc([0, 0], max_speed=10).expected_distance([0, 0], at=60)
        array([400.])
        """
        return self._about(points, at, lambda law, point: law.mean_distance(point))

    def expected_squared_distance(self, points: ArrayLike, at: Durations) -> Floats:
        """The squared distance from the forecast's centre to the point, plus its variance."""
        return self._about(points, at, lambda law, point: (point**2).sum(axis=0) + law.variance())

    def covers(self, points: ArrayLike, at: Durations, level: float = 0.9) -> Mask:
        """Whether each point is inside its object's `region`.

        >>> from waykin import forecast as fc
        >>> fc.Disc([[0, 0], [50, 0]], max_speed=10).covers([600, 0], at=60)
        array([False,  True])
        """
        return self.region(at, level).covers(self._points(points).T)

    def center(self, at: Durations) -> Floats:
        """Each object's mean position at a time, a row each, in the data's own coordinates."""
        return _ground.wrapped(self._place(self._law(self._elapsed(at, "at"))), self.lonlat).T

    def region(self, at: Durations, level: float = 0.9) -> Region:
        """The region about each object's `center` that holds it with chance `level`.

        It is an ellipse for an uncloaked Gaussian, and otherwise a disc.

        >>> from waykin import forecast as fc
        >>> fc.Disc([5, 0], max_speed=10).region(at=60, level=0.25).semi_axes.round(6)
        array([[300., 300.]])
        """
        level, elapsed = _checks.share(level, "level"), self._elapsed(at, "at")
        semi_axes = np.empty(self._columns["position"].shape)
        for rows in batches(len(self), _OBJECTS_AT_ONCE):
            semi_axes[:, rows] = self._take(rows)._law(elapsed[rows]).semi_axes(level)
        return Region(self.center(at), semi_axes.T, level, self.lonlat)

    def hiding_radius(self, at: Durations, level: float = 0.9) -> Floats:
        """The radius of the disc about each last report that holds its object with chance `level`.

        >>> from waykin import forecast as fc
        >>> fc.Heading([0, 0], [1, 0], max_speed=10).hiding_radius("1min").round(6)
        array([540.])
        """
        level = _checks.share(level, "level")

        def radius(part: Model, elapsed: Floats) -> Floats:
            law = part._law(elapsed)
            return law.radius_holding(-law.center, level)

        return self._in_batches(radius, self._elapsed(at, "at"))

    def hiding_time(self, radius: ArrayLike, level: float = 0.9) -> Floats:
        """The seconds of silence after which `hiding_radius` reaches `radius`.

        It is 0 for an object that is already hidden so well, and infinity if it never will be.

        >>> from waykin import forecast as fc
        >>> fc.Heading([0, 0], [1, 0], max_speed=10).hiding_time(540).round(6)
        array([60.])
        """
        level = _checks.share(level, "level")
        radii = _checks.for_each(_checks.amounts(radius, "radius", self.ids), "radius", len(self))
        return self._in_batches(lambda part, radii: part._time_to_hide(radii, level), radii)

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

    def _chances(self, box: ArrayLike, at: Durations) -> Floats:
        """`probability` to 1e-10, without the work of getting the far tails right."""
        return self._over_box(box, Model._in_box, self._elapsed(at, "at"))

    def _count_of(self, chances: Floats, box: ArrayLike, at: Durations) -> Count:
        """The count of objects that have these chances of being in the box."""
        if self.dependence is None or not chances.any():
            return poisson_binomial(chances)
        ahead = np.average(self._elapsed(at, "at") - self._columns["age"], weights=chances)
        side = _checks.box(box, 2, self.lonlat).shorter_side()
        return correlated_count(chances, self.dependence.correlation(float(ahead), side))

    def _take(self, rows: Rows | slice) -> Self:
        part = copy.copy(self)
        part.ids = self.ids[rows]
        part._columns = {name: column[..., rows] for name, column in self._columns.items()}
        return part

    def _in_batches(self, answer: Callable[..., Floats], *columns: Floats) -> Floats:
        """``answer(model, *columns)``, asked of a few objects at a time."""
        answers = np.empty(len(self))
        with Progress(len(self), "objects", None) as progress:
            for rows in batches(len(self), _OBJECTS_AT_ONCE):
                progress(rows.start)
                answers[rows] = answer(self._take(rows), *(column[..., rows] for column in columns))
        return answers

    def _elapsed(self, at: Durations, name: str) -> Floats:
        seconds = _checks.durations(at, name, self.ids)
        return self._columns["age"] + _checks.for_each(seconds, name, len(self))

    def _interval(self, start: Durations, end: Durations) -> tuple[Floats, Floats]:
        first, last = self._elapsed(start, "start"), self._elapsed(end, "end")
        _checks.refuse(last < first, last - self.age, "end", "no earlier than start", self.ids)
        return first, last

    def _points(self, points: ArrayLike, name: str = "points") -> Floats:
        axes = (len(self._columns["position"]),)
        checked = _checks.positions(points, name, axes, self.lonlat, self.ids)
        return _checks.for_each(checked, name, len(self))

    def _place(self, law: Law) -> Floats:
        return _ground.moved(self._columns["position"], law.center, self.lonlat)

    def _about(
        self, points: ArrayLike, at: Durations, answer: Callable[[Law, Floats], Floats]
    ) -> Floats:
        """``answer(law, point)``, with the points as offsets from the forecasts' centres."""

        def relative(part: Model, points: Floats, elapsed: Floats) -> Floats:
            law = part._law(elapsed)
            return answer(law, _ground.offset_to(part._place(law), points, self.lonlat))

        return self._in_batches(relative, self._points(points), self._elapsed(at, "at"))

    def _over_box(self, box: ArrayLike, chance: Callable[..., Floats], *times: Floats) -> Floats:
        """``chance(model, box, *times)`` for the user's box."""
        copies = _checks.box(box, len(self._columns["position"]), self.lonlat).copies()

        def total(part: Model, *times: Floats) -> Floats:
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
        is_clear = _discs.holds(lower, upper, extent) | _discs.misses(
            lower[1:], upper[1:], extent[1:]
        )
        spans_pole = _ground.distance_to_pole(center) < 2 * np.sqrt(law.variance())
        rule = "well clear of the pole: ask about an earlier time, or use planar polar coordinates"
        _checks.refuse(spans_pole & ~is_clear, center, "the forecast", rule, part.ids)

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
            extent = extent + ratio(bow, _ground.distance_to_pole(self._place(first)), np.inf)
        common = np.maximum(lower, later_lower), np.minimum(upper, later_upper)
        hull = np.minimum(lower, later_lower), np.maximum(upper, later_upper)
        return _discs.holds(*common, extent), _discs.misses(*hull, extent)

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
