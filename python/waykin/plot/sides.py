"""Two trajectories and their match, as geometry."""

import numpy as np
from numpy.typing import NDArray

from waykin import geometry
from waykin.collection.arguments import need_points
from waykin.collection.fixes import Fixes
from waykin.geometry import Floats
from waykin.measures import Measure
from waykin.verbs.inputs import One, as_one


class Side:
    """One of the two trajectories, named by its id or else by its argument."""

    def __init__(self, value: One, name: str, measure: Measure, lonlat: bool) -> None:
        batch = as_one(value, name, measure, lonlat)
        self.fixes: Fixes = batch.fixes
        self.points = need_points(self.fixes, "a plot")
        self.label = name if str(batch.ids[0]) == name else f"{name}: {batch.ids[0]}"

    def __len__(self) -> int:
        return len(self.points)

    def segments(self, at: Floats) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The fixes before and after each fractional index."""
        before = at.astype(np.int64)
        return before, np.minimum(before + 1, len(self) - 1)

    def points_at(self, at: Floats) -> Floats:
        """The positions at fractional indices: 2.5 is half-way from fix 2 to fix 3."""
        before, after = self.segments(at)
        ends = self.points[before], self.points[after]
        return geometry.interpolate(*ends, at - before, self.fixes.lonlat)


def links(a: Side, b: Side, path: Floats) -> tuple[Floats, Floats]:
    """The two ends of each row of a match's path, and how far apart they are."""
    ends = a.points_at(path[:, 0]), b.points_at(path[:, 1])
    return np.stack(ends, axis=1), geometry.distance(*ends, a.fixes.lonlat)
