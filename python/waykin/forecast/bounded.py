"""Models that know only a top speed, and perhaps a direction."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import cosdg, sindg

from waykin.forecast import checks
from waykin.forecast.maths import discs, simulation
from waykin.forecast.maths.laws import Law, Segment, UniformDisc
from waykin.forecast.maths.numerics import Floats, ratio
from waykin.forecast.model import Model
from waykin.forecast.zones import Zone


class Disc(Model):
    """Anywhere within reach: uniform on the disc of radius ``max_speed * t``. The paper's Basic1.

    Parameters
    ----------
    position, cloak_radius, lonlat, ids
        As for `Gaussian`.
    max_speed : float or array

    Examples
    --------
    >>> from waykin import forecast as fc
    >>> fc.Disc([[0, 0], [900, 0]], max_speed=10, cloak_radius=[0, 300])
    <Disc: 2 objects, planar, 1 cloaked>
    """

    def __init__(
        self,
        position: ArrayLike,
        max_speed: ArrayLike,
        *,
        cloak_radius: ArrayLike = 0,
        lonlat: bool = False,
        ids: ArrayLike | None = None,
    ) -> None:
        names, lonlat = checks.names(ids), checks.is_lonlat(position, lonlat)
        self._hold(
            lonlat,
            names,
            position=checks.positions(position, "position", (2,), lonlat, names),
            max_speed=checks.amounts(max_speed, "max_speed", names),
            cloak_radius=checks.amounts(cloak_radius, "cloak_radius", names),
        )

    def _law(self, elapsed: Floats) -> Law:
        reach = self._columns["max_speed"] * elapsed
        return UniformDisc(np.zeros((2, len(self))), reach, self._columns["cloak_radius"])

    def _turning_times(self, lower: Floats, upper: Floats, end: Floats) -> Floats:
        radii, cloak = discs.contact_radii(lower, upper), self._columns["cloak_radius"]
        return ratio(np.abs([radii - cloak, radii + cloak]), self._columns["max_speed"])

    def _stays_in(self, zone: Zone, start: Floats, end: Floats) -> Floats:
        raise ValueError(
            "Disc defines no paths, so it cannot say whether an object is always inside: use "
            "mean_during, or another model"
        )


class Heading(Model):
    """Straight on, at one speed that is uniform from 0 to `max_speed`. The paper's Basic2.

    Parameters
    ----------
    position, cloak_radius, lonlat, ids
        As for `Gaussian`.
    direction, bearing : array
        Either a vector of any length, or degrees clockwise from north.
    max_speed : float or array

    Examples
    --------
    >>> from waykin import forecast as fc
    >>> fc.Heading([0, 0], bearing=90, max_speed=10).center(at=60)
    array([[300.,   0.]])
    """

    def __init__(
        self,
        position: ArrayLike,
        direction: ArrayLike | None = None,
        max_speed: ArrayLike | None = None,
        *,
        bearing: ArrayLike | None = None,
        cloak_radius: ArrayLike = 0,
        lonlat: bool = False,
        ids: ArrayLike | None = None,
    ) -> None:
        names, lonlat = checks.names(ids), checks.is_lonlat(position, lonlat)
        if bearing is not None and direction is None:
            degrees = checks.amounts(bearing, "bearing", names, signed=True) % 360
            towards = np.stack([sindg(degrees), cosdg(degrees)]) + 0.0
        elif direction is not None and bearing is None:
            towards = checks.vectors(direction, "direction", (2,), names)
        else:
            raise TypeError("Heading needs either direction, a vector, or bearing=, in degrees")
        if max_speed is None:
            raise TypeError("Heading needs max_speed")
        self._hold(
            lonlat,
            names,
            position=checks.positions(position, "position", (2,), lonlat, names),
            direction=ratio(towards, np.hypot(*towards)),
            max_speed=checks.amounts(max_speed, "max_speed", names),
            cloak_radius=checks.amounts(cloak_radius, "cloak_radius", names),
        )
        unit = self._columns["direction"]
        aimless = ~unit.any(axis=0) & (self._columns["max_speed"] > 0)
        checks.refuse(aimless, unit, "direction", "non-zero unless max_speed is 0", names)

    def _top_velocity(self) -> Floats:
        return self._columns["direction"] * self._columns["max_speed"]

    def _law(self, elapsed: Floats) -> Law:
        half = self._top_velocity() * elapsed / 2
        return Segment(half, half, self._columns["cloak_radius"])

    def _turning_times(self, lower: Floats, upper: Floats, end: Floats) -> Floats:
        top = self._top_velocity()
        return discs.contact_travels(lower, upper, top, top, self._columns["cloak_radius"])[0]

    def _paths(self, times: Floats) -> Iterator[tuple[Floats, Floats]]:
        law, speeds = self._law(times), (np.arange(simulation.PATHS) + 0.5) / simulation.PATHS
        start = law.cloak[0] * simulation.draws(2)[1]
        yield start + law.size[..., None] * (2 * speeds - 1), np.zeros(2)

    def _stays_by_formula(self, box: Zone, start: Floats, end: Floats) -> Floats:
        law, lower, upper = self._facing(box, (start + end) / 2)
        top = self._top_velocity()
        walls = lower + law.center, upper + law.center
        return discs.swept_share(*walls, top * start, top * end, law.cloak)
