"""What `anonymize` returns, and its file."""

import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._tables import write_table
from waykin.collection.display import axis_names, counted
from waykin.collection.fixes import Clock
from waykin.collection.trajectories import Trajectories


@dataclass(frozen=True, eq=False, repr=False)
class Release:
    """One averaged trajectory for each group. It holds no id, person, place or membership.

    Attributes:
        trajectories: The averages, numbered in the order of their own times and positions.
        sizes: The number of different people in each.
        distortion: The mean Fréchet distance from a trip to its group's average, in metres or
            coordinate units, whatever measure formed the groups.
        max_distortion: The largest of those distances.
        time_shift: The mean, over trips, of how far the start or the end moved in time,
            whichever moved more. In seconds, and None without times.
        left_out: The number of trips that were left out as outliers.
        people_left_out: The number of people who have no trip in any group.

    >>> import waykin as wk
    >>> roads = [[(0, y), (90, y)] for y in (0, 10, 500, 530, 9000)]
    >>> trips = wk.Trajectories.from_arrays(roads, persons=["ann", "bo", "cy", "di", "ed"])
    >>> wk.anonymize(trips, wk.Frechet(), k=2, outliers=1)
    <Release: 2 groups of 2 people, distortion 10 (at most 15), 1 trip left out>
    """

    trajectories: Trajectories
    sizes: NDArray[np.int64]
    distortion: float
    max_distortion: float
    time_shift: float | None
    left_out: int
    people_left_out: int

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write a ``.csv``, ``.csv.gz`` or ``.parquet`` file, whole or not at all.

        Its columns are ``id`` (the group's number), ``time``, the position and ``people``.
        `waykin.read` reads it.
        """
        fixes = self.trajectories._fixes
        assert fixes.points is not None
        columns: dict[str, NDArray[Any]] = {"id": fixes.owners()}
        if fixes.times is not None:
            columns["time"] = fixes.times
        columns.update(zip(axis_names(fixes), fixes.points.T.copy(), strict=True))
        columns["people"] = fixes.per_fix(self.sizes)
        write_table(columns, path, utc=fixes.clock is Clock.ZONED)

    def __repr__(self) -> str:
        unit = " m" if self.trajectories.lonlat else ""
        fewest, most = self.sizes.min(), self.sizes.max()
        return (
            f"<Release: {counted(len(self.sizes), 'group', 'groups')} of "
            f"{fewest if fewest == most else f'{fewest} to {most}'} people, "
            f"distortion {self.distortion:,.7g}{unit} (at most {self.max_distortion:,.7g}{unit}), "
            f"{counted(self.left_out, 'trip', 'trips')} left out>"
        )
