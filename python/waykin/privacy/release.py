"""What `anonymize` returns, and its file."""

from __future__ import annotations

import os
from dataclasses import dataclass
from datetime import UTC
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._tables import Tabular
from waykin._warnings import warn
from waykin.collection.display import axis_names, counted
from waykin.collection.fixes import Clock
from waykin.collection.trajectories import Trajectories, fixes_of, zone_of
from waykin.io.writing.sheet import Shapes, Sheet

EDGES = "xmin", "ymin", "xmax", "ymax"


@dataclass(frozen=True, eq=False, repr=False)
class Release(Tabular):
    """A sequence of boxes for each group. It holds no id, person, place or membership.

    The figures on distortion come from the boxes alone, so they tell nothing more. A release that
    version 0.2.0 pickled holds averages and no boxes, and should not be published.

    Attributes
    ----------
    trajectories : Trajectories
        For each group, a line through the middles of its boxes, which need not be on a road. Each
        time is the middle of what the ranges before and after leave of the box's range, so times
        never go back. Groups are numbered from 0, in order of their first boxes' times and places.
    sizes : ndarray of int
        The number of different people in each group. Someone in several groups counts in each.
    distortion : float
        The mean over trips of the distance from middle to corner of their group's largest box, in
        metres or coordinate units.
    max_distortion : float
        The largest of those distances.
    time_shift : float or None
        The mean over trips of half the first or the last time range, whichever is longer, in
        seconds. None without times.
    left_out : int
        The number of trips that were left out as outliers.
    people_left_out : int
        The number of people who have no trip in any group.

    Examples
    --------
    >>> import waykin as wk
    >>> roads = [[(0, y), (900, y)] for y in (0, 10, 500, 530, 9000)]
    >>> trips = wk.Trajectories.from_arrays(roads, persons=["ann", "bo", "cy", "di", "ed"])
    >>> wk.anonymize(trips, wk.Frechet(), k=2, cell=100, outliers=1)
    <Release: 2 groups of 2 people, distortion 70.71 (at most 70.71), 1 trip left out>
    """

    trajectories: Trajectories
    sizes: NDArray[np.int64]
    distortion: float
    max_distortion: float
    time_shift: float | None
    left_out: int
    people_left_out: int
    # A pickle of 0.2.0 lacks these, and so finds their defaults on the class.
    _bounds: NDArray[np.float64] | None = None
    _periods: NDArray[Any] | None = None
    _trips: NDArray[np.int64] | None = None

    @property
    def boxes(self) -> Any:
        """The boxes as a pandas frame, with a row for each.

        Returns
        -------
        pandas.DataFrame
            ``group``, ``step``, ``xmin``, ``ymin``, ``xmax``, ``ymax``, ``start``, ``end``,
            ``people`` and ``trips``. A box holds its lower edges and its start, but not the upper
            ones or its end. Across the antimeridian, ``xmax`` is over 180. Without times,
            ``start`` and ``end`` are NaN. A release of version 0.2.0 has no rows.

        Examples
        --------
        >>> import waykin as wk
        >>> walks = [[(10, 10), (420, 30)], [(60, 40), (470, 80)]]
        >>> trips = wk.Trajectories.from_arrays(walks, [[0, 600], [200, 950]], persons=[1, 2])
        >>> wk.anonymize(trips, wk.Frechet(), k=2, cell=100).boxes
           group  step   xmin  ymin   xmax   ymax  start     end  people  trips
        0      0     0    0.0   0.0  100.0  100.0    0.0   900.0       2      2
        1      0     1  400.0   0.0  500.0  100.0    0.0  1800.0       2      2
        """
        frame = self.to_frame().rename(columns={"id": "group"})
        frame = frame.reindex(columns=["group", "step", *EDGES, "start", "end", "people", "trips"])
        return frame[:0] if self._bounds is None else frame

    def to_columns(self) -> dict[str, NDArray[Any]]:
        """The columns that `write` publishes, with a row for each box.

        Returns
        -------
        dict of str to ndarray
            ``id`` (the group), ``time`` and the position of the middle, which `waykin.read` reads
            as `trajectories`; then ``people`` and the other columns of `boxes`.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(10, 10)], [(60, 40)]], persons=[1, 2])
        >>> list(wk.anonymize(trips, wk.Frechet(), k=2, cell=100).to_columns())
        ['id', 'x', 'y', 'people', 'trips', 'step', 'xmin', 'ymin', 'xmax', 'ymax']
        """
        fixes = fixes_of(self.trajectories)
        assert fixes.points is not None
        columns: dict[str, NDArray[Any]] = {"id": fixes.owners()}
        if fixes.times is not None:
            columns["time"] = fixes.times
        columns.update(zip(axis_names(fixes), fixes.points.T.copy(), strict=True))
        columns["people"] = fixes.per_fix(self.sizes)
        if self._bounds is not None and self._trips is not None:
            columns["trips"] = fixes.per_fix(self._trips)
            columns["step"] = np.arange(fixes.offsets[-1]) - fixes.per_fix(fixes.offsets[:-1])
            columns.update(zip(EDGES, self._bounds.T.copy(), strict=True))
        if self._periods is not None:
            columns.update(zip(("start", "end"), self._periods.T.copy(), strict=True))
        return columns

    def write(self, path: str | os.PathLike[str]) -> None:
        """Write the file to publish, whole or not at all. A release of version 0.2.0 warns.

        Parameters
        ----------
        path : str or path
            Its ending gives the format: ``.csv``, ``.csv.gz``, ``.parquet``, or with the boxes as
            polygons ``.gpkg`` or ``.geojson``. A file that is already there is replaced.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(10, 10)], [(60, 40)]], persons=[1, 2])
        >>> wk.anonymize(trips, wk.Frechet(), k=2, cell=100).write("groups.csv")
        >>> wk.read("groups.csv")[0].points[0].tolist()
        [50.0, 50.0]
        """
        if self._bounds is None:
            warn(
                "this release is from version 0.2.0, whose averages can give away a home: do not "
                "publish it, but call anonymize on the trips again"
            )
        super().write(path)

    def _sheet(self) -> Sheet:
        fixes = fixes_of(self.trajectories)
        zone = (zone_of(self.trajectories) or UTC) if fixes.clock is Clock.ZONED else None
        shapes = None if self._bounds is None else Shapes.boxes(self._bounds, fixes.lonlat)
        return Sheet(self.to_columns(), zone, shapes)

    def __repr__(self) -> str:
        def length(value: float) -> str:
            return f"{float(f'{value:.4g}'):,.10g}{' m' if self.trajectories.lonlat else ''}"

        fewest, most = self.sizes.min(), self.sizes.max()
        return (
            f"<Release{' of averages, unsafe to publish' if self._bounds is None else ''}: "
            f"{counted(len(self.sizes), 'group', 'groups')} of "
            f"{fewest if fewest == most else f'{fewest} to {most}'} people, "
            f"distortion {length(self.distortion)} (at most {length(self.max_distortion)}), "
            f"{counted(self.left_out, 'trip', 'trips')} left out>"
        )
