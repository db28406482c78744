"""The questions that every model answers, for a whole fleet at once."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from waykin.forecast import checks
from waykin.forecast.calibration import Dependence
from waykin.forecast.counts import Count, correlated_count, passes_filters, poisson_binomial
from waykin.forecast.fleet import OBJECTS_AT_ONCE, Durations, Fleet
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import (
    Floats,
    Mask,
    Rows,
    batches,
)
from waykin.forecast.regions import Region


@dataclass(frozen=True)
class Fitted:
    """How `fit` made a model."""

    now: Any
    left_out: int
    """How many persons, or trajectories without one, were last seen more than `max_age` ago."""
    rows: Rows
    """Each object's row in the collection."""


class Model(Fleet):
    """Forecasts for a fleet. Answers have a value per object, and ``model[rows]`` picks objects.

    A box is ``(xmin, ymin, xmax, ymax)``, closed, in the data's own coordinates. Times are
    durations, one for all or one per object, since the report or, if fitted, since `now`.

    >>> from waykin import forecast as fc
    >>> fleet = fc.Linear([[0, 0], [500, 0]], velocity=[5, 0], ids=["near", "far"])
    >>> fleet[fleet.probability((0, -9, 400, 9), at="1min") > 0.5].ids.tolist()
    ['near']
    """

    dependence: Dependence | None = None
    _fitted: Fitted | None = None

    def __getitem__(self, rows: Any) -> Self:
        is_one = isinstance(rows, int | np.integer)  # As in a loop, which must not be quadratic.
        picked = np.atleast_1d(range(len(self))[rows] if is_one else np.arange(len(self))[rows])
        if picked.ndim != 1:
            raise TypeError("select objects by an index, a slice, a mask or a list of indices")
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
        radii = checks.for_each(
            checks.cloaks(radius, "radius", len(centers), self.ids), "radius", len(self)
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
        """The squared distance from the forecast's centre to the point, plus its variance.

        >>> from waykin import forecast as fc
        >>> fc.Disc([0, 0], max_speed=1).expected_squared_distance([3, 4], at=10)
        array([75.])
        """
        return self._about(points, at, lambda law, point: (point**2).sum(axis=0) + law.variance())

    def covers(self, points: ArrayLike, at: Durations, level: float = 0.9) -> Mask:
        """Whether each point is inside its object's `region`.

        >>> from waykin import forecast as fc
        >>> fc.Disc([[0, 0], [50, 0]], max_speed=10).covers([600, 0], at=60)
        array([False,  True])
        """
        return self.region(at, level).covers(self._points(points).T)

    def center(self, at: Durations) -> Floats:
        """Each object's mean position at a time, a row each, in the data's own coordinates.

        >>> from waykin import forecast as fc
        >>> fc.Linear([100, 0], velocity=[3, 4]).center(at=10)
        array([[130.,  40.]])
        """
        return ground.wrapped(self._place(self._law(self._elapsed(at, "at"))), self.lonlat).T

    def region(self, at: Durations, level: float = 0.9) -> Region:
        """The region about each object's `center` that holds it with chance `level`.

        It is an ellipse for an uncloaked Gaussian, and otherwise a disc.

        >>> from waykin import forecast as fc
        >>> fc.Disc([5, 0], max_speed=10).region(at=60, level=0.25).semi_axes.round(6)
        array([[300., 300.]])
        """
        level, elapsed = checks.share(level, "level"), self._elapsed(at, "at")
        semi_axes = np.empty(self._columns["position"].shape)
        for rows in batches(len(self), OBJECTS_AT_ONCE):
            semi_axes[:, rows] = self._take(rows)._law(elapsed[rows]).semi_axes(level)
        return Region(self.center(at), semi_axes.T, level, self.lonlat)

    def hiding_radius(self, at: Durations, level: float = 0.9) -> Floats:
        """The radius of the disc about each last report that holds its object with chance `level`.

        >>> from waykin import forecast as fc
        >>> fc.Heading([0, 0], [1, 0], max_speed=10).hiding_radius("1min").round(6)
        array([540.])
        """
        level = checks.share(level, "level")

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
        level = checks.share(level, "level")
        radii = checks.for_each(checks.amounts(radius, "radius", self.ids), "radius", len(self))
        return self._in_batches(lambda part, radii: part._time_to_hide(radii, level), radii)

    def _chances(self, box: ArrayLike, at: Durations) -> Floats:
        """`probability` to 1e-10, without the work of getting the far tails right."""
        return self._over_box(box, Model._in_box, self._elapsed(at, "at"))

    def _count_of(self, chances: Floats, box: ArrayLike, at: Durations) -> Count:
        """The count of objects that have these chances of being in the box."""
        if self.dependence is None or not chances.any():
            return poisson_binomial(chances)
        ahead = np.average(self._elapsed(at, "at") - self._columns["age"], weights=chances)
        side = checks.box(box, 2, self.lonlat).shorter_side()
        return correlated_count(chances, self.dependence.correlation(float(ahead), side))
