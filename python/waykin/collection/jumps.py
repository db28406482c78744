"""Removing the fewest fixes that leave every speed within a limit.

If fix a can reach b in time and b can reach c, then a can reach c. So the answer is a longest
chain in a partial order, found as in patience sorting: level k holds the fixes that end a chain
of k + 1, and a new fix goes just above the highest level that reaches it, found by bisection.
Once a fix leads alone, the plausible steps after it each add a level, and are taken together.
The loop therefore runs only over the jumps and their neighbours.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from waykin.collection.arguments import as_amount, length_unit, need_points, need_times
from waykin.collection.fixes import Clock, Fixes
from waykin.collection.spaces import Plane, space_of
from waykin.collection.sphere import Floats

_RIVALS = 64
"""Fixes remembered per level beside its first. Pure noise would otherwise take quadratic time."""


def drop_jumps(fixes: Fixes, max_speed: object) -> Fixes:
    """The longest subsequence of each trajectory that never exceeds `max_speed`."""
    need_points(fixes, "drop_jumps")
    need_times(fixes, "drop_jumps")
    if fixes.clock is Clock.UNIT:
        raise ValueError('after retime("unit") there are no speeds: call drop_jumps before it')
    speed = as_amount(max_speed, "max_speed", f"{length_unit(fixes)} per second")
    per_tick = speed / 1e6 * (1 + 1e-12)  # Exactly the limit is allowed, despite rounding.
    return fixes.keep(np.concatenate([_plausible(batch, per_tick) for batch in fixes.batches()]))


def _plausible(fixes: Fixes, speed: float) -> NDArray[np.bool_]:
    assert fixes.points is not None
    space = space_of(fixes)
    vectors, ticks = space.embed(fixes.points), fixes.elapsed_ticks()
    steps = space.distance(np.roll(vectors, 1, axis=0), vectors)
    too_fast = steps > speed * (ticks - np.roll(ticks, 1)) + space.rounding
    too_fast[fixes.offsets[:-1]] = False

    keep = np.ones(len(ticks), bool)
    for trajectory in np.unique(fixes.owners()[too_fast]):
        rows = slice(*fixes.offsets[trajectory : trajectory + 2])
        chains = _Chains(space, speed, vectors[rows], ticks[rows], steps[rows])
        keep[rows] = chains.longest(np.flatnonzero(too_fast[rows]).tolist())
    return keep


class _Chains:
    """The longest plausible chain to each fix of a trajectory; of equals, the least travelled."""

    def __init__(
        self, space: Plane, speed: float, vectors: Floats, ticks: Floats, steps: Floats
    ) -> None:
        self._space, self._speed, self._steps = space, speed, steps
        self._vectors = list(zip(*vectors.T.tolist(), strict=True))  # math.dist copies a list.
        self._ticks: list[float] = ticks.tolist()
        self._travelled: list[float] = []
        self._leaders: list[int] = []  # The first fix to reach each level.
        self._rivals: dict[int, list[int]] = {}  # Later fixes at that level.
        self._skips: dict[int, int] = {}  # The fix before, or -1, where it is not the row before.

    def longest(self, jumps: list[int]) -> NDArray[np.bool_]:
        """Which fixes are on the best chain. `jumps` are the rows entered too fast."""
        size = len(self._ticks)
        stops = [*jumps, size]
        while (fix := len(self._travelled)) < size:
            if self._place(fix):
                self._follow(fix, stops[bisect_right(stops, fix)])

        keep = np.zeros(size, bool)
        fix = min(self._level(len(self._leaders) - 1), key=self._travelled.__getitem__)
        run_starts = [0, *self._skips]
        while fix >= 0:
            start = run_starts[bisect_right(run_starts, fix) - 1]
            keep[start : fix + 1] = True
            fix = self._skips.get(start, -1)
        return keep

    def _place(self, fix: int) -> bool:
        """Put `fix` on its level, and say whether that is a new top."""
        level = len(self._leaders)
        if level and not any(self._ways(level - 1, fix)):
            level = bisect_left(range(level - 1), True, key=lambda k: not any(self._ways(k, fix)))
        travelled, previous = min(self._ways(level - 1, fix)) if level else (0.0, -1)
        self._travelled.append(travelled)
        if previous != fix - 1:
            self._skips[fix] = previous
        if level == len(self._leaders):
            self._leaders.append(fix)
            return True
        self._rivals[level] = [*self._rivals.get(level, ()), fix][-_RIVALS:]
        return False

    def _follow(self, leader: int, stop: int) -> None:
        self._leaders.extend(range(leader + 1, stop))
        further = self._travelled[leader] + self._steps[leader + 1 : stop].cumsum()
        self._travelled.extend(further.tolist())

    def _level(self, level: int) -> list[int]:
        return [self._leaders[level], *self._rivals.get(level, ())]

    def _ways(self, level: int, fix: int) -> Iterator[tuple[float, int]]:
        """The fixes of `level` that reach `fix` in time, after the distance travelled that way."""
        vectors, ticks, speed = self._vectors, self._ticks, self._speed
        distance, rounding = self._space.one_distance, self._space.rounding
        here, now = vectors[fix], ticks[fix]
        for earlier in self._level(level):
            step = distance(vectors[earlier], here)
            if step <= speed * (now - ticks[earlier]) + rounding:
                yield self._travelled[earlier] + step, earlier
