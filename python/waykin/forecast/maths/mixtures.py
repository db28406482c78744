"""Laws that are made of normals: a weighted mixture, and a normal that starts in a ball."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtr

from waykin.forecast.maths import normal, radial
from waykin.forecast.maths.laws import Law, Normal, drawn_lengths
from waykin.forecast.maths.numerics import Floats, Rows, integrate, ratio, solve, take


def normal_law(center: Floats, sd: Floats, cloak: Floats) -> Normal:
    """A normal whose cloak is a disc or, with three axes, a ball."""
    return (NormalInBall if len(sd) == 3 and cloak.any() else Normal)(center, sd, cloak)


class NormalInBall(Normal):
    """Three normal axes. Each level slice of the ball is a disc, for which the answer is known."""

    def _over_slices(
        self, on_map: Callable[[Rows, Normal, Floats], Floats], heights: Floats
    ) -> Floats:
        """The mean of ``on_map(rows, slice, height)``, which turns sharply at `heights`."""

        def weighted(rows: Rows, share: Floats) -> Floats:
            center, sd, cloak = take(rows, self.center[:2], self.size[:2], self.cloak)
            area: Floats = 1 - share * share
            return area * on_map(rows, Normal(center, sd, cloak * np.sqrt(area)), cloak * share)

        return 0.75 * integrate(weighted, -1, 1, ratio(heights, self.cloak), negligible=1e-9)

    def in_box(self, lower: Floats, upper: Floats, *, tails: bool = False) -> Floats:
        def in_slice(rows: Rows, disc: Normal, height: Floats) -> Floats:
            low, high, sd = take(rows, lower, upper, self.size)
            level = normal.between(low[2] - height, high[2] - height, sd[2])
            return level * disc.in_box(low[:2], high[:2])

        blur = normal.CERTAIN * self.size[2] * np.array([[[-1]], [[1]]])
        return self._over_slices(in_slice, np.stack([lower[2], upper[2]]) + blur)

    def within(self, point: Floats, radius: Floats) -> Floats:
        return self._over_slices(
            lambda rows, disc, _: disc.within(point[:2, rows], radius[rows]), self.cloak[None]
        )

    def mean_distance(self, point: Floats) -> Floats:
        """That without the ball, exactly, plus what the ball adds, by sampling."""
        bare = Normal(self.center, self.size, 0 * self.cloak)
        mean = radial.mean_distance(point, self.size, bare.cloak)
        for row in np.flatnonzero(self.cloak):
            d = drawn_lengths(bare, row, point[:, row]) / self.cloak[row]
            inner = np.minimum(d, 1)
            added = (15 - 20 * inner + 10 * inner**2 - inner**4) / (20 * np.maximum(d, 1))
            mean[row] += self.cloak[row] * added.mean()
        return mean


@dataclass(frozen=True)
class Mixture(Law):
    """One of several normals. `size` has shape (normals, axes, n)."""

    shift: Floats
    """Each normal's mean, relative to `center`, in the same shape."""
    weights: Floats

    def _mean_of(self, answer: Callable[..., Floats], *places: Floats) -> Floats:
        """The mean of ``answer(normal, *places)``, with the places relative to each normal."""
        part, rows = np.nonzero(self.weights)
        shift, sd = self.shift[part, :, rows].T, self.size[part, :, rows].T
        normals = normal_law(shift, np.ascontiguousarray(sd), self.cloak[rows])
        relative = (
            place
            if place.ndim == 1
            else (place.swapaxes(0, -2) - shift[: len(place)]).swapaxes(0, -2)
            for place in take(rows, *places)
        )
        weighted = self.weights[part, rows] * answer(normals, *relative)
        return np.bincount(rows, weighted, len(self.cloak)).astype(np.float64)

    def extent(self) -> Floats:
        reach = (np.abs(self.shift) + normal.CERTAIN * self.size) * (self.weights > 0)[:, None]
        furthest: Floats = self.cloak + reach.max(axis=0)
        return furthest

    def in_box(self, lower: Floats, upper: Floats, *, tails: bool = False) -> Floats:
        return self._mean_of(lambda part, *box: part.in_box(*box, tails=tails), lower, upper)

    def in_polygon(self, start: Floats, end: Floats) -> Floats:
        return self._mean_of(Normal.in_polygon, start, end)

    def mean_distance(self, point: Floats) -> Floats:
        return self._mean_of(lambda part, point: part.mean_distance(point), point)

    def mean_squared_distance(self, point: Floats) -> Floats:
        return self._mean_of(Normal.mean_squared_distance, point)

    def within(self, point: Floats, radius: Floats) -> Floats:
        return self._mean_of(lambda part, *disc: part.within(*disc), point, radius)

    def semi_axes(self, level: float) -> Floats:
        """An ellipse where uncloaked normals share their middle, and so their shape."""
        is_nested = (self.cloak == 0) & ~self.shift.any(axis=(0, 1))
        nested, others = np.flatnonzero(is_nested), np.flatnonzero(~is_nested)
        part, axes = self.take(nested), np.empty_like(self.center)
        widest = part.size.max(axis=0)
        narrowing = np.maximum(ratio(part.size[:, 0], widest[0], 1.0), 1e-100)

        def surplus(rows: Rows, radius: Floats) -> Floats:
            held = chdtr(len(widest), (radius / narrowing[:, rows]) ** 2)
            total: Floats = (part.weights[:, rows] * held).sum(axis=0)
            return total - level

        axes[:, nested] = widest * solve(surplus, *np.outer([0.0, 40], np.ones(len(nested))))
        axes[:, others] = Law.semi_axes(self.take(others), level)
        return axes

    def _shape_sample(self, draws: int, rng: np.random.Generator) -> Floats:
        # Systematic sampling gives each normal its share of the draws, to within one.
        ends = np.cumsum(self.weights, axis=0).T
        cuts = np.floor(ends / ends[:, -1:] * draws + rng.random((len(ends), 1))).astype(np.intp)
        repeats = np.diff(cuts, prepend=0).ravel()
        shift, sd = (
            a.transpose(1, 2, 0).reshape(len(self.center), -1).repeat(repeats, axis=1)
            for a in (self.shift, self.size)
        )
        points: Floats = shift + sd * rng.standard_normal(sd.shape)
        return points.reshape(len(sd), -1, draws).swapaxes(1, 2)
