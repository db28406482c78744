"""The questions that every model answers, for a whole fleet at once."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from waykin._checks import as_flag
from waykin.forecast import checks
from waykin.forecast.arrivals import Census
from waykin.forecast.chances import chances_in
from waykin.forecast.counts import Count, independent_count, open_count, passes_filters
from waykin.forecast.fleet import Durations, Fleet
from waykin.forecast.maths import ground
from waykin.forecast.maths.numerics import Floats, Mask, Rows
from waykin.forecast.regions import Region
from waykin.forecast.survival import survival
from waykin.forecast.zones import Zone, ZoneLike, as_zone, as_zones


@dataclass(frozen=True)
class Fitted:
    """How `fit` made a model. Those of 0.2.0 have the first three fields alone."""

    now: Any
    left_out: int
    rows: Rows
    """Each object's row in the collection."""
    end_rate: float | None = None
    step: float = 1
    census: Census | None = None
    """None for a selection, whose counts are of its own objects."""
    unseen: Model | None = None
    """The objects older than `max_age` that may yet report again."""


class Model(Fleet):
    """Forecasts for a fleet. Answers have a value per object, and ``model[rows]`` picks objects.

    A zone is a closed box ``(xmin, ymin, xmax, ymax)`` or a Shapely polygon, in the data's own
    coordinates, where its edges are straight. A lon/lat box with ``xmin > xmax`` crosses the
    antimeridian; a polygon does so with longitudes past 180. With three axes, a box may be
    ``(xmin, ymin, zmin, xmax, ymax, zmax)``.

    A time is a duration, one for all or one per object, since the report or, if fitted, since
    `now`. All but `survival` and the counts suppose that each track goes on.

    Notes
    -----
    Answers are good to 1e-9 unless a query says otherwise. Regions and distances with a ball for a
    cloak are good to 0.3%. All sampling is seeded. Numbers above 1e30 are refused, and lengths
    below 1e-150 underflow. Queries take objects in batches, and threads may share a model.

    On the globe the spread lies on a flat map at the centre, so chances have a relative error of
    about the spread over the distance to the pole. A zone is refused for an object beyond 80°
    whose spread reaches the pole.

    Examples
    --------
    >>> from waykin import forecast as fc
    >>> fleet = fc.Linear([[0, 0], [500, 0]], velocity=[5, 0], ids=["near", "far"])
    >>> fleet[fleet.probability((0, -9, 400, 9), at="1min") > 0.5].ids.tolist()
    ['near']
    """

    _fitted: Fitted | None = None

    def __getitem__(self, rows: Any) -> Self:
        is_one = isinstance(rows, int | np.integer)  # As in a loop, which must not be quadratic.
        picked = np.atleast_1d(range(len(self))[rows] if is_one else np.arange(len(self))[rows])
        if picked.ndim != 1:
            raise TypeError("select objects by an index, a slice, a mask or a list of indices")
        part = self._take(picked)
        if fitted := self._fitted:
            part._fitted = replace(fitted, rows=fitted.rows[picked], census=None, unseen=None)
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
        """The same motion, from starts known only to lie in discs, or with three axes in balls.

        Parameters
        ----------
        center, radius : array
            One for all or one per object, such as `wk.cloak` gives.

        Returns
        -------
        Model

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Linear([3, 4], [1, 0]).cloaked([0, 0], 50).probability((10, 0, 99, 99), at=10)
        array([0.25])
        """
        radii = checks.for_each(checks.amounts(radius, "radius", self.ids), "radius", len(self))
        hidden = self._take(slice(None))
        hidden._columns |= {"position": self._points(center, "center"), "cloak_radius": radii}
        return hidden

    def probability(self, zone: ZoneLike, at: Durations) -> Floats:
        """The chance that each object is in the zone at a time.

        Parameters
        ----------
        zone : box or polygon
        at : duration

        Returns
        -------
        ndarray
            For a box, good to 1e-9, and a normal model keeps the digits of chances down to 1e-200.
            For a polygon, good to 1e-6 if the model is normal and uncloaked, and else to 1e-3.

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([0, 0], max_speed=10).probability((0, 0, 1000, 1000), at="1min")
        array([0.25])
        """
        return self._over_zone(zone, Model._in_zone, self._elapsed(at, "at"))

    def survival(self, at: Durations) -> Floats:
        """The chance that each object's track goes on to a time, without a gap.

        It is learnt from how long the object has been silent, and from how long similar past
        movements lasted. It is 1 for a model built by hand.

        Parameters
        ----------
        at : duration

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Linear([0, 0], [1, 0]).survival("1h")
        array([1.])
        """
        elapsed, fitted = self._elapsed(at, "at"), self._fitted
        if not fitted or (rate := fitted.end_rate) is None:
            return np.ones(len(self))
        return self._in_batches(
            lambda part, elapsed: survival(part._columns, elapsed, rate, fitted.step), elapsed
        )

    def count(
        self,
        zone: ZoneLike,
        at: Durations,
        arrivals: bool = True,
        *,
        threshold: float = 0,
        max_objects: int | None = None,
    ) -> Count:
        """The distribution of how many objects are in the zone at a time.

        A fitted model counts everything there: each known object with the chance ``survival *
        probability``, and a negative binomial number of arrivals, learnt from this zone's last week
        or so, by the recent past and the same hour of other days. Where many objects are in doubt
        the count is wider than independence would make it, because objects on one road err
        together. It does not allow for a fleet that moves as one body.

        A model built by hand, picked with ``model[rows]`` or pickled by version 0.2.0 counts as if
        ``arrivals=False``.

        With arrivals, where objects times the zone's edges (1 for a box) exceed 500, the chances
        come from at least 64 seeded draws of each object. The mean is then off by at most about
        an eighth of the count's standard deviation.

        Parameters
        ----------
        zone : box or polygon
        at : duration
        arrivals : bool
            False gives the paper's count, exactly Poisson-binomial: of the model's own objects,
            independent and all going on.
        threshold : float
        max_objects : int, optional
            The paper's filters, which leave out known objects less likely than `threshold`, and
            all but the `max_objects` likeliest. Both make the count too low.

        Returns
        -------
        Count

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([[0, 0]] * 40, max_speed=10).count((0, 0, 1000, 1000), at="1min")
        <Count of 40 objects: mean 10.00, 90% in 6 to 15>
        """
        zones = [as_zone(zone, self._axes, self.lonlat)]
        return self._counts(zones, at, arrivals, threshold, max_objects)[0]

    def counts(
        self, zones: Iterable[ZoneLike], at: Durations, arrivals: bool = True
    ) -> list[Count]:
        """`count` for each of many zones, which may overlap.

        With arrivals, a thousand zones cost a few times one. Without, each is worked out exactly,
        for the objects within reach of it.

        Parameters
        ----------
        zones : list of boxes or polygons, or GeoDataFrame
            On the globe, a frame's corners are converted from its CRS. On the plane they are taken
            as they are, and a CRS in degrees is refused.
        at : duration
        arrivals : bool

        Returns
        -------
        list of Count

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fleet = fc.Heading([[0, 0]] * 8, [1, 0], max_speed=10)
        >>> [count.mean for count in fleet.counts([(0, -1, 25, 1), (25, -1, 99, 1)], at=5)]
        [4.0, 4.0]
        """
        return self._counts(as_zones(zones, self._axes, self.lonlat), at, arrivals, 0, None)

    def _counts(
        self, zones: list[Zone], at: Durations, arrivals: bool, threshold: float, most: int | None
    ) -> list[Count]:
        fitted = self._fitted

        def kept(chances: Floats) -> Floats:
            return chances[passes_filters(chances, threshold, most)]

        elapsed = self._elapsed(at, "at")
        if not (as_flag(arrivals, "arrivals") and fitted and fitted.census):
            found = chances_in(zones, self, elapsed)
            return [independent_count(len(self), kept(chances)) for _, chances in found]
        ahead, unseen = checks.durations(at, "at"), fitted.unseen
        if len(ahead) != 1:
            raise ValueError("a count with arrivals is at one time: give one, or arrivals=False")
        assert unseen is not None
        lasting, unseen_lasting = self.survival(at), unseen.survival(at)
        found = chances_in(zones, self, elapsed, may_sample=True)
        others = chances_in(zones, unseen, unseen._elapsed(at, "at"), may_sample=True)
        known = (
            np.append(kept(chances * lasting[rows]), more * unseen_lasting[more_rows])
            for (rows, chances), (more_rows, more) in zip(found, others, strict=True)
        )
        new = fitted.census.arrivals(zones, float(ahead[0]))
        return [open_count(len(self), *parts) for parts in zip(known, *new, strict=True)]

    def mean_during(self, zone: ZoneLike, start: Durations, end: Durations) -> Floats:
        """The expected share of a span of time that each object is in the zone.

        Parameters
        ----------
        zone : box or polygon
        start, end : duration

        Returns
        -------
        ndarray
            As good as `probability`; for "routes", good to about 1e-3.

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Linear([0, 0], [10, 0]).mean_during((100, -5, 250, 5), 0, 60).round(9)
        array([0.25])
        """
        return self._over_zone(zone, Model._mean_in_zone, *self._interval(start, end))

    def always_during(self, zone: ZoneLike, start: Durations, end: Durations) -> Floats:
        """The chance that each object is in the zone at every instant of a span of time.

        Parameters
        ----------
        zone : box or polygon
        start, end : duration

        Returns
        -------
        ndarray
            Polygons, balls, momentum and calibrated models take 4,000 seeded paths at 97 times,
            with a standard error of at most 0.008. `Disc` has no paths, and refuses.

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Heading([0, 0], [1, 0], max_speed=10).always_during((-5, -5, 150, 5), 0, 60)
        array([0.25])
        """
        return self._over_zone(zone, type(self)._stays_in, *self._interval(start, end))

    def expected_distance(self, points: ArrayLike, at: Durations) -> Floats:
        """The mean distance from each object to its point.

        Parameters
        ----------
        points : array
            One for all, or a row per object.
        at : duration

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([0, 0], max_speed=10).expected_distance([0, 0], at=60)
        array([400.])
        """
        return self._about(points, at, lambda law, point: law.mean_distance(point))

    def expected_squared_distance(self, points: ArrayLike, at: Durations) -> Floats:
        """The mean squared distance from each object to its point.

        Parameters
        ----------
        points : array
        at : duration

        Returns
        -------
        ndarray

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([0, 0], max_speed=1).expected_squared_distance([3, 4], at=10)
        array([75.])
        """
        return self._about(points, at, lambda law, point: law.mean_squared_distance(point))

    def covers(self, points: ArrayLike, at: Durations, level: float = 0.9) -> Mask:
        """Whether each point is inside its object's `region`.

        Parameters
        ----------
        points : array
        at : duration
        level : float

        Returns
        -------
        ndarray of bool

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([[0, 0], [50, 0]], max_speed=10).covers([600, 0], at=60)
        array([False,  True])
        """
        return self.region(at, level).covers(self._points(points).T)

    def center(self, at: Durations) -> Floats:
        """Each object's mean position; for "routes", which fork, nearer to its median.

        Parameters
        ----------
        at : duration

        Returns
        -------
        ndarray
            A row per object, in the data's own coordinates.

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Linear([100, 0], velocity=[3, 4]).center(at=10)
        array([[130.,  40.]])
        """
        centers = self._in_batches(
            lambda part, elapsed: part._place(part._law(elapsed)), self._elapsed(at, "at")
        )
        return ground.wrapped(centers, self.lonlat).T

    def region(self, at: Durations, level: float = 0.9) -> Region:
        """The region about each object's `center` that holds it with chance `level`.

        Parameters
        ----------
        at : duration
        level : float

        Returns
        -------
        Region
            An ellipse for an uncloaked normal model, and otherwise a disc or ball.

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Disc([5, 0], max_speed=10).region(at=60, level=0.25).semi_axes.round(6)
        array([[300., 300.]])
        """
        level, elapsed = checks.share(level, "level"), self._elapsed(at, "at")
        semi_axes = self._in_batches(lambda part, at: part._law(at).semi_axes(level), elapsed)
        return Region(self.center(at), semi_axes.T, level, self.lonlat)

    def hiding_radius(self, at: Durations, level: float = 0.9) -> Floats:
        """The radius of the disc about each last report that holds its object with chance `level`.

        Parameters
        ----------
        at : duration
        level : float

        Returns
        -------
        ndarray

        Examples
        --------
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

        Parameters
        ----------
        radius : float or array
        level : float

        Returns
        -------
        ndarray
            0 for an object that is already hidden so well, and infinity if it never will be.

        Examples
        --------
        >>> from waykin import forecast as fc
        >>> fc.Heading([0, 0], [1, 0], max_speed=10).hiding_time(540).round(6)
        array([60.])
        """
        level = checks.share(level, "level")
        radii = checks.for_each(checks.amounts(radius, "radius", self.ids), "radius", len(self))
        return self._in_batches(lambda part, radii: part._time_to_hide(radii, level), radii)
