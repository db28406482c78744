"""One trajectory for a group, in which no one person's trip can be made out.

Trips are matched by the share of their route covered, not by the clock. By the clock, someone
who travels while the others rest would be the only thing that moves, and the average would be
their trip at a smaller scale. For the same reason, whatever one person has far more of than the
others (distance, bends, duration, a stop) is capped before it is averaged.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin.collection import sphere
from waykin.collection.fixes import Fixes, offsets_of
from waykin.collection.spaces import share, space_of
from waykin.collection.sphere import Floats

MOST_INFLUENCE = 2
"""Nobody counts for more than this many times the group's median person."""

_LEAST_STEP = 1e-12
"""A share of the duration, so that time passes evenly if the cap removes every stop."""


class Runs(NamedTuple):
    """Consecutive runs of rows, none of them empty."""

    lengths: NDArray[np.int64]

    def mean(self, values: Floats) -> Floats:
        """The mean of each run's rows."""
        sums: Floats = np.add.reduceat(values, offsets_of(self.lengths)[:-1])
        return sums / self.lengths.reshape(-1, *[1] * (values.ndim - 1))

    def capped(self, values: Floats) -> Floats:
        """Each column of `values`, held to `MOST_INFLUENCE` times its run's lower median."""
        limits = np.empty_like(values)
        starts = offsets_of(self.lengths)[:-1]
        for length in np.unique(self.lengths).tolist():
            rows = starts[self.lengths == length, None] + np.arange(length)
            limits[rows] = np.quantile(values[rows], 0.5, axis=1, method="lower", keepdims=True)
        return np.minimum(values, MOST_INFLUENCE * limits)


def average(fixes: Fixes, people: Runs, groups: Runs, count: int) -> tuple[Floats, Floats | None]:
    """The points and ticks of `count` fixes for each group.

    `people` cuts the trajectories into one person's in one group, and `groups` cuts those.
    """
    assert fixes.points is not None
    space = space_of(fixes)
    vectors = space.embed(fixes.points)
    before, after, fraction = _evenly_along(fixes, vectors, count)
    routes = space.along(vectors[before.ravel()], vectors[after.ravel()], fraction.ravel())
    route = _average_route(people.mean(routes.reshape(*before.shape, -1)), groups)
    points = sphere.to_lonlat(route) if fixes.lonlat else route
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
    route = groups.mean(middles + _shrunk(lines, groups))
    if count > 2:
        waves = dst((routes - middles - lines)[:, 1:-1], type=1, axis=1)
        octaves = np.split(waves, 2 ** np.arange(1, (count - 2).bit_length()) - 1, axis=1)
        bends = np.hstack([groups.mean(_shrunk(octave, groups)) for octave in octaves])
        route[:, 1:-1] += idst(bends, type=1, axis=1)
    return route


def _shrunk(parts: Floats, groups: Runs) -> Floats:
    """Each person's part of a route, scaled down to the cap on its size."""
    sizes = sphere.norm(parts.reshape(len(parts), -1))
    return parts * share(groups.capped(sizes), sizes)[:, None, None]


def _average_pace(elapsed: Floats, groups: Runs) -> Floats:
    """The mean duration, divided among the steps as most of the group divide theirs."""
    durations = elapsed[:, -1:]
    shares = groups.mean(groups.capped(share(np.diff(elapsed), durations))) + _LEAST_STEP
    passed = np.cumsum(np.pad(shares, [(0, 0), (1, 0)]), axis=1)
    paced: Floats = passed / passed[:, -1:] * groups.mean(groups.capped(durations))
    return paced
