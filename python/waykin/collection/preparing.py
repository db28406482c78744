"""The steps that make one collection from another. Each has a module of its own."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from datetime import time, tzinfo
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import NDArray

from waykin.collection import clip, grid, resample, retime, split, thinning
from waykin.collection.container import Container
from waykin.collection.fixes import Fixes
from waykin.collection.stops import Stops
from waykin.durations import Duration


class Preparing(Container):
    """Every step keeps persons, sources and kept columns."""

    def drop_jumps(self, max_speed: float) -> Self:
        """Drop fixes that could only be reached faster than `max_speed`.

        Excursions that come back go, and so do brief bad runs at either end. A lasting move, such
        as a flight, stays with both its sides, so some steps may still be over the limit.

        Parameters
        ----------
        max_speed : float
            Metres, or coordinate units, per second.

        Returns
        -------
        Trajectories
            The same trajectories. `dropped` counts the fixes that went, as ``"same time"`` if
            one that stays has their time, and otherwise as ``"too fast"``.

        Notes
        -----
        A run of up to five fixes is brief, as is one of under a minute at an end of a much longer
        track. An excursion that holds half an hour of plausible fixes, or of steady travel over the
        limit, is a lasting move. Between lasting moves the fewest fixes go, and of equal choices
        the steadiest stays. Where more than 65 fixes compete, as in pure noise, a few more may go.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(900, 0), (0, 0), (1, 0)]], [[0, 1, 2]])
        >>> trips.drop_jumps(10)[0].points.tolist()
        [[0.0, 0.0], [1.0, 0.0]]
        """
        kept, dropped = thinning.drop_jumps(self._fixes, max_speed)
        return self._with(kept, dropped=dict(dropped + Counter(self._dropped)))

    def split(
        self,
        gap: Duration | None = None,
        every: Duration | None = None,
        *,
        by: str | Sequence[str] | None = None,
        stops: Stops | None = None,
        connect: bool = False,
        tz: str | tzinfo | None = None,
        day_starts: Duration | time = 0,
    ) -> Self:
        """Cut trajectories between their fixes, wherever any of the given rules says.

        Parameters
        ----------
        gap : duration, optional
            Cut each step that is longer. Steps that `simplify` made long are not cut.
        every : duration, optional
            Cut at each multiple of this on the clock. Weeks begin on Monday.
        by : str or list of str, optional
            Cut where one of these kept columns changes, or the ``"place"``. Null is a value too.
        stops : Stops, optional
            From this collection's `stops`. Gives the legs: each runs from the last fix of one
            stop to the first of the next, is also cut at gaps (see `at`) or at `gap` if given,
            and has at least two fixes.
        connect : bool, default False
            Keep the step across each cut that only `every` makes, unless it is a gap: the piece
            before also ends with the first fix of the next, so their distances add up.
        tz : str or tzinfo, optional
            The clock of `every`. By default the zone that the times were given in, or else UTC.
        day_starts : duration or time of day, default midnight
            Where the periods of `every` count from.

        Returns
        -------
        Trajectories
            The pieces. Those of ``"bus"`` are ``"bus_0"``, ``"bus_1"`` and so on.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_places(["abc"], times=[[0, 60, 4000]], ids=["bus"])
        >>> trips.split(gap="30min").ids.tolist()
        ['bus_0', 'bus_1']
        >>> trips.assign(full=[False, True, True]).split(by="full").lengths.tolist()
        [1, 2]
        """
        if stops is not None and not (
            isinstance(stops, Stops) and np.array_equal(stops.ids, self._ids)
        ):
            raise ValueError("stops must be those of this collection: give trips.stops(...)")
        periods = None if every is None else (every, tz or self._zone, day_starts)
        return self._of_pieces(*split.split(self._fixes, gap, periods, by, stops, connect))

    def clip(
        self,
        zone: Any = None,
        *,
        start: Any = None,
        end: Any = None,
        max_gap: Duration | None = None,
    ) -> Self:
        """Keep the parts that are inside a zone and a span of time, boundaries included.

        A step that crosses a boundary gets a fix there, with the kept values of the fix before,
        so the distances of neighbouring pieces add up. A piece also ends at a gap. Trajectories
        with places get no new fixes: each piece is a run of visits.

        Parameters
        ----------
        zone : tuple, shapely.Polygon or shapely.MultiPolygon, optional
            A box is ``(xmin, ymin, xmax, ymax)``. Edges are straight in the data's own
            coordinates, and heights are ignored. To cross the antimeridian, let longitudes run
            past 180, or give a box whose `xmin` is above its `xmax`.
        start, end : time or array_like, optional
            Written as for `at`. On a day that wraps, the two together give a span that recurs
            daily and may cross midnight, for trajectories of up to a week.
        max_gap : duration, optional
            As for `at`.

        Returns
        -------
        Trajectories
            A trajectory for each visit, named as by `split`.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (100, 0)]], [[0, 50]])
        >>> piece = trips.clip((20, -5, 60, 5), end=25)[0]
        >>> piece.points.tolist(), piece.times.tolist()
        ([[20.0, 0.0], [50.0, 0.0]], [10.0, 25.0])
        """
        return self._of_pieces(*clip.clip(self._fixes, zone, start, end, max_gap, self._zone))

    def resample(
        self, step: Duration, *, align: bool = False, max_gap: Duration | None = None
    ) -> Self:
        """Give each trajectory a fix every `step`, except in its gaps.

        Positions are those of `at`, and kept columns hold the last value seen. A result that is
        too large for the free memory is refused at once.

        Parameters
        ----------
        step : duration
            The time from one fix to the next.
        align : bool, default False
            Put all trajectories on one clock: the multiples of `step` since 1970 in UTC, or since
            zero. One that spans none of them is left out. Otherwise each counts from its start.
        max_gap : duration, optional
            As for `at`. ``"inf"`` fills every pause.

        Returns
        -------
        Trajectories
            The samples, under the same ids.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (50, 0)]], [[3, 28]])
        >>> trips.resample("10s")[0].points.tolist()
        [[0.0, 0.0], [20.0, 0.0], [40.0, 0.0]]
        >>> trips.resample("10s", align=True)[0].times.tolist()
        [10.0, 20.0]
        """
        return self._of_rows(*resample.resample(self._fixes, step, align, max_gap))

    def simplify(self, tolerance: float, *, max_gap: Duration | None = None) -> Self:
        """Drop fixes that are within `tolerance` of where the rest put the object at that time.

        So stops survive. Without times, the Fréchet distance to the original is within
        `tolerance`, so U-turns survive. The method is Douglas and Peucker's; spans that are still
        open after 20 levels are also halved, which bounds the work by O(n log n).

        The ends of every gap are kept, and the longer steps between them do not become gaps.

        Parameters
        ----------
        tolerance : float
            Metres, or coordinate units.
        max_gap : duration, optional
            As for `at`. Give it if later steps will use a shorter one than the default, for they
            take a whole step for a gap if any of the steps that it replaced was one.

        Returns
        -------
        Trajectories
            The same trajectories, with fewer fixes.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (5, 1), (10, 0)]], [[0, 5, 10]])
        >>> trips.simplify(2)[0].times.tolist()
        [0.0, 10.0]
        """
        return self._with(thinning.simplify(self._fixes, tolerance, max_gap))

    def to_cells(self, size: float, *, repeats: bool = True) -> Self:
        """Move each fix to the centre of its grid cell, which becomes its place.

        The grid depends only on `size`, so collections can be compared. On the globe it is bands
        of latitude, cut into cells that are nearly square.

        Parameters
        ----------
        size : float
            The side of a cell, in metres or coordinate units.
        repeats : bool, default True
            If False, a stay in one cell keeps only its first fix.

        Returns
        -------
        Trajectories
            The same trajectories, with places labelled ``"size:column:row"``.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(10, 10), (20, 30), (150, 30)]])
        >>> trips.to_cells(100)[0].places.tolist()
        ['100:0:0', '100:0:0', '100:1:0']
        """
        return self._with(grid.to_cells(self._fixes, size, repeats))

    def retime(
        self,
        to: Literal["start", "day", "unit"],
        *,
        tz: str | tzinfo | None = None,
        day_starts: Duration | time = 0,
        wrap: bool = True,
    ) -> Self:
        """Change what times count from, and so what a time window compares.

        Parameters
        ----------
        to : {"start", "day", "unit"}
            ``"start"``: seconds since the trip's first fix. ``"day"``: the time of day on the
            wall at its first fix, in seconds, plus the seconds since, which may pass 86,400.
            ``"unit"``: the fraction of its duration, or 0 if it has none.
        tz : str or tzinfo, optional
            Whose clock ``"day"`` reads. It defaults to the zone that the times were given in,
            and is needed if they are in UTC, have bare offsets or are seconds since 1970. Times
            without a zone count as local already, and take none.
        day_starts : duration or time of day, default midnight
            Where ``"day"`` counts from.
        wrap : bool, default True
            Whether measures compare two trips at the shift in whole days that brings the middles
            of their times nearest, so that 23:58 is four minutes from 00:02. For ``"day"`` only.

        Returns
        -------
        Trajectories
            The same fixes, with floats for times.

        Examples
        --------
        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_places(["abc"], times=[[100, 110, 140]])
        >>> trips.retime("unit")[0].times.tolist()
        [0.0, 0.25, 1.0]
        """
        return self._with(retime.retime(self._fixes, to, tz, day_starts, wrap, self._zone))

    def _of_pieces(self, pieces: Fixes, parents: NDArray[np.int64]) -> Self:
        return self._of_rows(pieces, parents, split.number_pieces(self._ids, parents))
