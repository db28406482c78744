"""Where each object is at one instant: a centre, a shape about it, and a cloak added to that."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import chdtri

from waykin.forecast.maths import boxes, discs, normal, polygons, radial
from waykin.forecast.maths.numerics import Floats, Rows, integrate, norm, ratio, solve, take


@dataclass(frozen=True)
class Law(ABC):
    """The distribution of each object's position. Boxes and points are relative to `center`."""

    center: Floats
    """Relative to the last report."""
    size: Floats
    """Each shape says what this is. It is zero for a point."""
    cloak: Floats

    def take(self, rows: Rows) -> Self:
        return type(self)(*take(rows, *vars(self).values()))

    @abstractmethod
    def extent(self) -> Floats:
        """How far from the centre the object can be on each axis, but for a chance of 1e-10."""

    @abstractmethod
    def in_box(self, lower: Floats, upper: Floats, *, tails: bool = False) -> Floats:
        """The chance of being in the box. `tails` asks for the digits of tiny chances too."""

    @abstractmethod
    def mean_distance(self, point: Floats) -> Floats:
        """The mean distance to the point."""

    @abstractmethod
    def _shape_sample(self, draws: int, rng: np.random.Generator) -> Floats:
        """Offsets from the centre without the cloak, of shape (axes, draws, n)."""

    @abstractmethod
    def mean_squared_distance(self, point: Floats) -> Floats:
        """The mean squared distance to the point."""

    @abstractmethod
    def within(self, point: Floats, radius: Floats) -> Floats:
        """The chance of being within `radius` of the point on the map."""

    def variance(self) -> Floats:
        """The mean squared distance from the centre."""
        return self.mean_squared_distance(np.zeros_like(self.center))

    def sample(self, draws: int, rng: np.random.Generator) -> Floats:
        """Offsets from the centre, of shape (axes, draws, n)."""
        offsets = self._shape_sample(draws, rng)
        if self.cloak.any():
            offsets += discs.sample(self.cloak, draws, rng, len(offsets))
        return offsets

    def in_polygon(self, start: Floats, end: Floats) -> Floats:
        """The chance of being in the polygon with these edges, for laws that are not points."""
        extent = self.extent()

        def in_box(rows: Rows, lower: Floats, upper: Floats) -> Floats:
            heights = 2 * extent[2:, rows]
            return self.take(rows).in_box(np.vstack([lower, -heights]), np.vstack([upper, heights]))

        flat = np.maximum(extent[:2], 1e-9 * extent[:2].max(axis=0))
        return polygons.staircase_share(in_box, flat, start, end)

    def radius_holding(self, point: Floats, level: float) -> Floats:
        """The radius of the disc about the point that holds the object with chance `level`."""
        distance = norm(point[:2])
        # By Markov's inequality the object is this near its centre often enough, either way.
        slack = 1.01 * np.sqrt(self.variance() / min(level, 1 - level))
        return solve(
            lambda rows, radius: self.take(rows).within(point[:, rows], radius) - level,
            np.maximum(distance - slack, 0),
            distance + slack,
        )

    def semi_axes(self, level: float) -> Floats:
        """Those of the region about the centre that holds the object with chance `level`."""
        if len(self.center) == 3:
            lengths = (drawn_lengths(self, row, np.zeros(3)) for row in range(len(self.cloak)))
            return np.tile([np.quantile(length, level) for length in lengths], (3, 1))
        return np.tile(self.radius_holding(np.zeros_like(self.center), level), (2, 1))


def drawn_lengths(law: Law, row: int | np.intp, point: Floats) -> Floats:
    """Distances from one object to a point, seeded alike for all. They give answers to 1e-3."""
    offsets = law.take(np.array([row])).sample(2**18, np.random.default_rng(0))
    return norm(offsets[..., 0] - point[:, None])


class SimpleLaw(Law):
    """A law of one shape, which is symmetric about its centre."""

    @abstractmethod
    def _shape_variance(self) -> Floats:
        """The mean squared distance from the centre, without the cloak."""

    @abstractmethod
    def _shape_within(self, point: Floats, radius: Floats) -> Floats:
        """The chance of being within `radius` of the point on the map, without the cloak."""

    @abstractmethod
    def _shape_kinks(self, point: Floats) -> Floats:
        """The radii at which `_shape_within` starts, stops or turns sharply."""

    def mean_squared_distance(self, point: Floats) -> Floats:
        axes = len(point)
        total: Floats = (point**2).sum(axis=0) + self.cloak**2 * axes / (axes + 2)
        return total + self._shape_variance()

    def within(self, point: Floats, radius: Floats) -> Floats:
        """Blurring the object by its cloak is the same as blurring the target disc.

        That makes it a mixture of discs, each weighted by the target's area over its own.
        """

        def unblurred(rows: Rows, disc: Floats) -> Floats:
            chance = self.take(rows)._shape_within(point[:, rows], disc)
            return chance * ratio(radius[rows], disc, 1.0) ** 2

        # A cloak that is lost in the target's rounding would only give noise to integrate.
        cloak = self.cloak * (self.cloak > 1e-9 * radius)
        return discs.over_sum_of_discs(unblurred, radius, cloak, self._shape_kinks(point))


class Normal(SimpleLaw):
    """Independent normal axes. `size` is the standard deviation on each."""

    def extent(self) -> Floats:
        return self.cloak + normal.CERTAIN * self.size

    def in_box(self, lower: Floats, upper: Floats, *, tails: bool = False) -> Floats:
        return normal.in_box(lower, upper, self.size, self.cloak, tails=tails)

    def in_polygon(self, start: Floats, end: Floats) -> Floats:
        is_bare, chance = self.cloak == 0, np.empty(len(self.cloak))
        bare, cloaked = np.flatnonzero(is_bare), np.flatnonzero(~is_bare)
        sd = self.size[:2, None, bare]
        sd = np.maximum(sd, np.maximum(1e-9 * sd.max(axis=0), 1e-50))
        chance[bare] = polygons.normal_share(start[..., bare] / sd, end[..., bare] / sd)
        chance[cloaked] = Law.in_polygon(self.take(cloaked), *take(cloaked, start, end))
        return chance

    def semi_axes(self, level: float) -> Floats:
        quantiles = np.sqrt(chdtri([1, 1, 2, 3], 1 - level))
        axes: Floats = self.size * quantiles[np.count_nonzero(self.size, axis=0)]
        cloaked = np.flatnonzero(self.cloak)
        axes[:, cloaked] = Law.semi_axes(self.take(cloaked), level)
        return axes

    def mean_distance(self, point: Floats) -> Floats:
        return radial.mean_distance(point, self.size, self.cloak)

    def _shape_variance(self) -> Floats:
        return norm(self.size) ** 2

    def _shape_within(self, point: Floats, radius: Floats) -> Floats:
        return radial.within(point[:2], self.size[:2], radius)

    def _shape_kinks(self, point: Floats) -> Floats:
        distance, blur = norm(point[:2]), 6 * self.size[:2].max(axis=0)
        return np.stack([np.maximum(distance - blur, 0), distance + blur])

    def _shape_sample(self, draws: int, rng: np.random.Generator) -> Floats:
        axes, count = self.size.shape
        return self.size[:, None] * rng.standard_normal((axes, draws, count))


class UniformDisc(SimpleLaw):
    """Uniform on a disc. `size` is its radius."""

    def extent(self) -> Floats:
        return np.tile(self.size + self.cloak, (2, 1))

    def in_box(self, lower: Floats, upper: Floats, *, tails: bool = False) -> Floats:
        reach = self.size + self.cloak
        # A disc that is lost in the other's rounding blurs nothing.
        is_blurred = np.minimum(self.size, self.cloak) > 1e-7 * reach
        if not is_blurred.any():
            return discs.share_in_box(lower, upper, np.maximum(self.size, self.cloak))
        chance = boxes.holds(lower, upper, reach).astype(np.float64)
        is_cut = (chance == 0) & (boxes.gap(lower, upper) < reach)
        rows = np.flatnonzero(is_cut & is_blurred)
        chance[rows] = discs.blurred_share(*take(rows, lower, upper, self.size, self.cloak))
        rows = np.flatnonzero(is_cut & ~is_blurred)
        chance[rows] = self.take(rows).in_box(*take(rows, lower, upper))
        return chance

    def mean_distance(self, point: Floats) -> Floats:
        distance = norm(point)
        return discs.over_sum_of_discs(
            lambda rows, radius: discs.mean_distance(distance[rows], radius),
            self.size,
            self.cloak,
            distance[None],
        )

    def _shape_variance(self) -> Floats:
        return self.size**2 / 2

    def _shape_within(self, point: Floats, radius: Floats) -> Floats:
        # Every question asked of a disc is about its centre, which is also the last report.
        assert not point.any()
        return np.minimum(ratio(radius, self.size, 1.0), 1) ** 2

    def _shape_kinks(self, point: Floats) -> Floats:
        return self.size[None]

    def _shape_sample(self, draws: int, rng: np.random.Generator) -> Floats:
        return discs.sample(self.size, draws, rng)


class Segment(SimpleLaw):
    """Uniform on a segment. `size` is the vector from its middle to its far end."""

    def extent(self) -> Floats:
        return np.abs(self.size) + self.cloak

    def in_box(self, lower: Floats, upper: Floats, *, tails: bool = False) -> Floats:
        whole = 2 * self.size
        return discs.swept_share(lower + self.size, upper + self.size, whole, whole, self.cloak)

    def in_polygon(self, start: Floats, end: Floats) -> Floats:
        # Turned to lie along x, a thin law fills its extent, and the stairs resolve it.
        half, turn = norm(self.size), np.exp(-1j * np.arctan2(self.size[1], self.size[0]))
        level = Segment(self.center, np.stack([half, 0 * half]), self.cloak)
        turned = ((x + 1j * y) * turn for x, y in (start, end))
        return Law.in_polygon(level, *(np.stack([z.real, z.imag]) for z in turned))

    def mean_distance(self, point: Floats) -> Floats:
        def from_cloak(rows: Rows, share: Floats) -> Floats:
            distance = norm(point[:, rows] - share * self.size[:, rows])
            return discs.mean_distance(distance, self.cloak[rows])

        along, half_chord = self._chord(point, self.cloak)
        kinks = ratio(np.stack([along - half_chord, along, along + half_chord]), norm(self.size))
        return integrate(from_cloak, -1, 1, kinks) / 2

    def _chord(self, point: Floats, radius: Floats) -> tuple[Floats, Floats]:
        """The middle and half length of the part of the segment's line within `radius`."""
        along, aside = self._along_and_aside(point)
        return along, np.sqrt(np.maximum(radius**2 - aside**2, 0))

    def _along_and_aside(self, point: Floats) -> tuple[Floats, Floats]:
        (x, y), (east, north) = point, ratio(self.size, norm(self.size))
        return x * east + y * north, np.abs(x * north - y * east)

    def _shape_variance(self) -> Floats:
        return norm(self.size) ** 2 / 3

    def _shape_within(self, point: Floats, radius: Floats) -> Floats:
        half, (along, half_chord) = norm(self.size), self._chord(point, radius)
        shared = np.minimum(along + half_chord, half) - np.maximum(along - half_chord, -half)
        return np.where(half > 0, ratio(np.maximum(shared, 0), 2 * half), norm(point) <= radius)

    def _shape_kinks(self, point: Floats) -> Floats:
        aside = self._along_and_aside(point)[1]
        return np.stack([aside, norm(point - self.size), norm(point + self.size)])

    def _shape_sample(self, draws: int, rng: np.random.Generator) -> Floats:
        return self.size[:, None] * rng.uniform(-1, 1, (draws, len(self.cloak)))
