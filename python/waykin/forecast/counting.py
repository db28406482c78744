"""How many objects of a fleet, known or not, will be in zones."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from waykin._checks import as_flag
from waykin._progress import Progress
from waykin.forecast import checks
from waykin.forecast.arrivals import Census
from waykin.forecast.counts import Count, independent_count, open_count, passes_filters
from waykin.forecast.fleet import OBJECTS_AT_ONCE, Durations, Fleet
from waykin.forecast.maths import boxes, ground
from waykin.forecast.maths.laws import Law
from waykin.forecast.maths.numerics import Floats, Rows, batches, ratio
from waykin.forecast.zones import Zone, ZoneLike, as_zone, as_zones, members

_MOST_EXACT_WORK, _LEAST_DRAWS, _DRAWS_AT_ONCE = 500, 64, 2**19
_FLEET_WEIGHT = 0.25  # In analogues: how far the fleet's rate of ending tempers theirs.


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
    unseen: CountedFleet | None = None
    """The objects older than `max_age` that may yet report again."""


class CountedFleet(Fleet):
    """The part of `Model` that knows that tracks end and begin."""

    _fitted: Fitted | None = None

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
        return self._in_batches(CountedFleet._survival, self._elapsed(at, "at"))

    def _survival(self, elapsed: Floats) -> Floats:
        columns = self._columns
        if not self._fitted or self._fitted.end_rate is None:
            return np.ones(len(self))
        order = np.argsort(columns["analogue_life"], axis=0)
        life, weight, goes_on = (
            np.take_along_axis(columns[f"analogue_{name}"], order, 0).astype(np.float64)
            for name in ("life", "weight", "goes_on")
        )
        rate, step = self._fitted.end_rate, self._fitted.step

        def fleet(until: Floats) -> Floats:
            return _FLEET_WEIGHT * np.exp(-np.minimum(rate * until, 300))

        # Kaplan and Meier's estimate, with the fleet's rate of ending as a prior: an analogue that
        # is still under way hands its weight on to those that were seen for longer.
        longer = np.cumsum(weight[::-1], axis=0)[::-1] - weight
        gain = 1 + goes_on * weight / (longer + fleet(life))

        def lasting(until: Floats) -> Floats:
            left: Floats = (weight * (life >= until)).sum(axis=0) + fleet(until)
            left *= np.where(life < until, gain, 1).prod(axis=0)
            return left

        # By Bayes's rule: an object is silent because its next fix is late, or because it ended.
        late, stepped = columns["silence_chance"], lasting(np.minimum(columns["age"], step))
        ended = np.maximum(lasting(0 * elapsed) - stepped, 0)
        going_on = ratio(late * stepped, late * stepped + ended)
        return (going_on * lasting(elapsed) / lasting(columns["age"])).clip(0, 1)

    def count(
        self,
        box: ZoneLike,
        at: Durations,
        arrivals: bool = True,
        *,
        threshold: float = 0,
        max_objects: int | None = None,
    ) -> Count:
        """The distribution of how many objects are in the zone at a time.

        A fitted model counts everything there: each known object with the chance ``survival *
        probability``, and a negative binomial number of arrivals, learnt from this zone's past.
        A model built by hand, or picked with ``model[rows]``, counts as if ``arrivals=False``.

        With arrivals, where objects times the zone's edges (1 for a box) exceed 500, the chances
        come from at least 64 seeded draws of each object. The mean is then off by at most about
        an eighth of the count's standard deviation.

        Parameters
        ----------
        box : box or polygon
        at : duration
        arrivals : bool
            False gives the paper's count: of the model's own objects, independent and all going on.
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
        zones = [as_zone(box, self._axes, self.lonlat)]
        return self._counts(zones, at, arrivals, threshold, max_objects)[0]

    def counts(
        self, zones: Iterable[ZoneLike], at: Durations, arrivals: bool = True
    ) -> list[Count]:
        """`count` for each of many zones, which may overlap.

        Parameters
        ----------
        zones : list of boxes or polygons, or GeoDataFrame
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
            return [independent_count(len(self), kept(p)) for _, p in self._chances(zones, elapsed)]
        ahead, unseen = checks.durations(at, "at"), fitted.unseen
        if len(ahead) != 1:
            raise ValueError("a count with arrivals is at one time: give one, or arrivals=False")
        assert unseen is not None
        lasting, unseen_lasting = self.survival(at), unseen.survival(at)
        found = self._chances(zones, elapsed, may_sample=True)
        others = unseen._chances(zones, unseen._elapsed(at, "at"), may_sample=True)
        known = (
            np.append(kept(chances * lasting[rows]), more * unseen_lasting[more_rows])
            for (rows, chances), (more_rows, more) in zip(found, others, strict=True)
        )
        new = fitted.census.arrivals(zones, float(ahead[0]))
        return [open_count(len(self), *parts) for parts in zip(known, *new, strict=True)]

    def _chances(
        self, zones: list[Zone], elapsed: Floats, *, may_sample: bool = False
    ) -> list[tuple[Rows, Floats]]:
        """For each zone, the objects that may be in it, and their chances.

        Nothing depends on the other zones, so that `count` and `counts` agree.
        """
        is_sampled = [may_sample and zone.edges * len(self) > _MOST_EXACT_WORK for zone in zones]
        draws = max(_LEAST_DRAWS, _DRAWS_AT_ONCE // max(len(self), 1))
        found = [[(np.empty(0, np.intp), np.empty(0))] for _ in zones]
        with Progress(len(self), "objects", None) as progress:
            for batch in batches(
                len(self), OBJECTS_AT_ONCE // 2 if may_sample else OBJECTS_AT_ONCE
            ):
                progress(batch.start)
                part = self._take(batch)
                part._refuse_poles(zones, elapsed[batch])
                law = part._law(elapsed[batch])
                center, extent = part._place(law), law.extent()
                drawn = _sampled([*compress(zones, is_sampled)], law, center, draws, batch.start)
                for zone, sample, parts in zip(zones, is_sampled, found, strict=True):
                    rows, chances = next(drawn) if sample else _exact(zone, law, center, extent)
                    parts.append((rows + batch.start, chances))
        return [
            (np.hstack([p[0] for p in parts]), np.hstack([p[1] for p in parts])) for parts in found
        ]


def _exact(zone: Zone, law: Law, center: Floats, extent: Floats) -> tuple[Rows, Floats]:
    chances = np.zeros(len(law.cloak))
    for image in zone.images():
        near = np.flatnonzero(~boxes.misses(*image.seen_from(center), extent))
        chances[near] += image.chance(law.take(near), center.take(near, axis=1))
    rows = np.flatnonzero(chances > 0)
    return rows, np.minimum(chances[rows], 1)


def _sampled(
    zones: list[Zone], law: Law, center: Floats, draws: int, seed: int
) -> Iterator[tuple[Rows, Floats]]:
    lonlat, center = zones[0].lonlat, center[:, None]
    offsets = law.sample(draws, np.random.default_rng(seed))
    points = ground.wrapped(center + offsets / ground.scale_at(center, lonlat), lonlat)
    for inside in members(zones, points.reshape(len(points), -1)):
        rows, hits = np.unique(inside % len(law.cloak), return_counts=True)
        yield rows, hits / draws
