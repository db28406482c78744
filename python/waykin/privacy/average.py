"""One trajectory for a group, in which no one person's trip can be made out.

Trips are matched by the share of their route covered, not by the clock. By the clock, someone
who travels while the others rest would be the only thing that moves, and the average would be
their trip at a smaller scale. For the same reason, whatever one person has far more of than the
others (distance, bends, duration) is capped before it is averaged, and so is whatever they alone do
at some point of the route (a detour, a stop).
"""

from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin.collection import sphere
from waykin.collection.fixes import Fixes, offsets_of
from waykin.collection.spaces import share, space_of
from waykin.collection.sphere import Floats

MOST_INFLUENCE = 2
"""Nobody counts for more than this many times the group's median person."""

_LEAST_STEP = 1e-12
"""A share of a usual step, so that time passes evenly if the cap leaves no step any."""


class Runs(NamedTuple):
    """Consecutive runs of rows, none of them empty."""

    lengths: NDArray[np.int64]

    def mean(self, values: Floats) -> Floats:
        """The mean of each run's rows."""
        sums: Floats = np.add.reduceat(values, offsets_of(self.lengths)[:-1])
        return sums / self.lengths.reshape(-1, *[1] * (values.ndim - 1))

    def median(self, values: Floats, method: Literal["lower", "midpoint"]) -> Floats:
        """For each row, the median of its run's rows."""
        medians = np.empty_like(values)
        starts = offsets_of(self.lengths)[:-1]
        for length in np.unique(self.lengths).tolist():
            rows = starts[self.lengths == length, None] + np.arange(length)
            medians[rows] = np.quantile(values[rows], 0.5, axis=1, method=method, keepdims=True)
        return medians

    def capped(self, vectors: Floats) -> Floats:
        """Vectors along the last axis, none longer than `MOST_INFLUENCE` times its run's median."""
        sizes = sphere.norm(vectors)
        return vectors * share(MOST_INFLUENCE * self.median(sizes, "lower"), sizes)[..., None]

    def consensus(self, vectors: Floats, method: Literal["lower", "midpoint"]) -> Floats:
        """The mean of each run, once departures from its median are capped."""
        medians = self.median(vectors, method)
        return self.mean(medians + self.capped(vectors - medians))


def average(fixes: Fixes, people: Runs, groups: Runs, count: int) -> tuple[Floats, Floats | None]:
    """The points and ticks of `count` fixes for each group.

    `people` cuts the trajectories into one person's in one group, and `groups` cuts those.
    """
    assert fixes.points is not None
    space = space_of(fixes)
    vectors = space.embed(fixes.points)
    before, after, fraction = _evenly_along(fixes, vectors, count)
    routes = space.along(vectors[before.ravel()], vectors[after.ravel()], fraction.ravel())
    routes = people.mean(routes.reshape(*before.shape, -1))
    if fixes.lonlat:
        points = sphere.to_lonlat(_average_route(routes, groups))
    else:
        # Heights are capped apart, since beside the distances covered they would never be.
        parts = np.split(routes, range(2, routes.shape[2]), axis=2)
        points = np.dstack([_average_route(part, groups) for part in parts])
    if fixes.times is None:
        return points, None
    ticks = fixes.elapsed_ticks()
    elapsed = ticks[before] + (ticks[after] - ticks[before]) * fraction
    start = groups.mean(people.mean(fixes.ticks()[fixes.offsets[:-1]]))
    return points, start[:, None] + _average_pace(people.mean(elapsed), groups)


def _evenly_along(
    fixes: Fixes, vectors: Floats, count: int
) -> tuple[NDArray[np.int64], NDArray[np.int64], Floats]:
    """For `count` evenly spaced points of each route: the fixes around it, and how far between."""
    first, last = fixes.offsets[:-1], fixes.offsets[1:] - 1
    steps = space_of(fixes).distance(np.roll(vectors, 1, axis=0), vectors)
    steps[first] = 0
    lengths = fixes.per_fix(np.add.reduceat(steps, first))
    # As shares, a very long route costs the next no precision. One at rest has equal steps.
    progress = np.cumsum(np.where(lengths > 0, share(steps, lengths), 1))
    wanted = np.linspace(progress[first], progress[last], count, axis=1)
    before = (np.searchsorted(progress, wanted, side="right") - 1).clip(
        first[:, None], last[:, None]
    )
    before[:, 0], before[:, -1] = first, last
    after = np.minimum(before + 1, last[:, None])
    fraction = share(wanted - progress[before], progress[after] - progress[before])
    fraction[:, 0] = 0
    return before, after, fraction


def _average_route(routes: Floats, groups: Runs) -> Floats:
    """The mean of people's routes, each taken as a straight line plus bends of every size.

    The line and each octave of bends are capped apart. Otherwise, among trips that are straight
    or have few fixes, every bend of the average would be a bend of the one detailed trip.
    """
    from scipy.fft import dst, idst

    count = routes.shape[1]
    starts, ends = routes[:, :1], routes[:, -1:]
    middles, lines = (starts + ends) / 2, (ends - starts) * np.linspace(-0.5, 0.5, count)[:, None]
    shapes = _capped_whole(lines, groups)
    if count > 2:
        waves = dst((routes - middles - lines)[:, 1:-1], type=1, axis=1)
        octaves = np.split(waves, 2 ** np.arange(1, (count - 2).bit_length()) - 1, axis=1)
        bends = np.hstack([_capped_whole(octave, groups) for octave in octaves])
        shapes[:, 1:-1] += idst(bends, type=1, axis=1)
    return groups.mean(middles) + groups.consensus(shapes, "midpoint")


def _capped_whole(parts: Floats, groups: Runs) -> Floats:
    """Each person's part of a route, scaled down as one."""
    return groups.capped(parts.reshape(len(parts), -1)).reshape(parts.shape)


def _average_pace(elapsed: Floats, groups: Runs) -> Floats:
    """The mean duration, divided among the steps as most of the group divide theirs."""
    steps = np.diff(elapsed)
    # Against the person's usual step. As shares of the duration, a stop would shrink all others.
    usual = np.median(steps, axis=1, keepdims=True)
    slowness = np.divide(steps, usual, out=np.ones(steps.shape), where=usual > 0)
    # The lower median, so that of two people the one who stops is not half heard.
    shares = groups.consensus(slowness[..., None], "lower")[..., 0].clip(_LEAST_STEP)
    passed = np.cumsum(np.pad(shares, [(0, 0), (1, 0)]), axis=1)
    paced: Floats = passed / passed[:, -1:] * groups.mean(groups.capped(elapsed[:, -1:]))
    return paced
