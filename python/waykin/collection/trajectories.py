"""The collection. Its methods are thin: each step has a module of its own."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, time, tzinfo
from functools import partial
from typing import Any, Literal, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin.collection import (
    arrays,
    cells,
    display,
    labels,
    migration,
    resample,
    retime,
    split,
    tables,
    thinning,
)
from waykin.collection.fixes import Clock, Fixes, read_only
from waykin.collection.selection import as_index, as_indices
from waykin.collection.trajectory import Trajectory
from waykin.durations import Duration
from waykin.times import zones

__all__ = ["Trajectories", "Trajectory", "fixes_of", "guessed_persons_of", "zone_of"]


class Trajectories:
    """An unchanging collection of trajectories, stored as columns.

    Make one with `waykin.read`, `from_frame`, `from_arrays` or `from_places`. An integer index
    gives a `Trajectory`; a slice, a mask or a list of indices gives a collection.

    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0), (1, 0)], [(5, 5)]], ids=["a", "b"])
    >>> trips[trips.lengths > 1]
    <Trajectories: 1 trajectory, 2 fixes, x/y, no times>
    >>> trips.ids.tolist(), trips.sources.tolist(), trips.persons, trips.dropped, trips.lonlat
    (['a', 'b'], ['a', 'b'], None, {}, False)
    """

    def __init__(
        self,
        fixes: Fixes,
        ids: NDArray[Any],
        *,
        persons: NDArray[Any] | None = None,
        sources: NDArray[Any] | None = None,
        dropped: Mapping[str, int] | None = None,
        roles: Mapping[str, str] | None = None,
        zone: str | tzinfo | None = None,
        guessed_persons: str | None = None,
        columns: Mapping[str, str] | None = None,
    ) -> None:
        """Internal: trusts its arguments.

        `roles` names the column that was read for each role, and `zone` the zone that the times
        were given in. See `guessed_persons_of`. `columns` is `roles` in the pickles of 0.2.0.
        """
        if columns is not None:
            roles, guessed_persons = columns, migration.guessed_persons(columns)
        if not isinstance(fixes, Fixes):
            raise TypeError("make a collection with Trajectories.from_arrays or from_frame")
        self._fixes = fixes.read_only()
        self._ids = read_only(ids)
        self._persons = None if persons is None else read_only(persons)
        self._sources = self._ids if sources is None else read_only(sources)
        self._dropped = dict(dropped or {})
        self._roles = dict(roles or {})
        self._guessed_persons = guessed_persons
        # UTC is how times are exchanged, so it says nothing of where midnight is.
        local = None if zone is None or fixes.clock is not Clock.ZONED else zones.as_zone(zone)
        self._zone = None if local is UTC or str(local) in ("UTC", "Etc/UTC") else local

    @classmethod
    def from_arrays(
        cls,
        points: Iterable[ArrayLike],
        times: Iterable[Any] | None = None,
        *,
        ids: Iterable[Hashable] | None = None,
        persons: Iterable[Hashable] | None = None,
        lonlat: bool = False,
        tz: str | tzinfo | None = None,
        time_unit: str | None = None,
    ) -> "Trajectories":
        """Copy a list of (n, 2) or planar (n, 3) arrays, or one 3-D array.

        `times` has an array of instants or seconds for each trajectory. `tz` is the zone of
        instants that have none. With `tz` or `time_unit`, numbers count from 1970 in UTC.

        >>> import waykin as wk
        >>> wk.Trajectories.from_arrays([[(-8.61, 41.14), (-8.62, 41.15)]], [[0, 15]], lonlat=True)
        <Trajectories: 1 trajectory, 2 fixes, lon/lat, plain seconds>
        """
        listed = arrays.list_trajectories(points)
        names, people = labels.ids_and_persons(len(listed), ids, persons)
        fixes = arrays.from_points(listed, names, bool(lonlat))
        fixes, zone = arrays.with_times(fixes, times, names, tz, time_unit)
        return cls(fixes, names, persons=people, zone=zone)

    @classmethod
    def from_places(
        cls,
        sequences: Iterable[Iterable[Hashable]],
        coords: Mapping[Any, ArrayLike] | None = None,
        *,
        times: Iterable[Any] | None = None,
        ids: Iterable[Hashable] | None = None,
        persons: Iterable[Hashable] | None = None,
        lonlat: bool = False,
        tz: str | tzinfo | None = None,
        time_unit: str | None = None,
    ) -> "Trajectories":
        """Copy lists of places, which are any hashable labels. `coords` maps each to a position.

        The other options are those of `from_arrays`.

        >>> import waykin as wk
        >>> wk.Trajectories.from_places([["home", "work", "home"]])
        <Trajectories: 1 trajectory, 3 fixes, 2 places, no times>
        """
        listed = arrays.list_sequences(sequences)
        names, people = labels.ids_and_persons(len(listed), ids, persons)
        fixes = arrays.from_labels(listed, coords, names, bool(lonlat))
        fixes, zone = arrays.with_times(fixes, times, names, tz, time_unit)
        return cls(fixes, names, persons=people, zone=zone)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        *,
        id: str | Sequence[str] | Literal[False] | None = None,
        time: str | Sequence[str] | Literal[False] | None = None,
        lon: str | None = None,
        lat: str | None = None,
        x: str | None = None,
        y: str | None = None,
        place: str | Literal[False] | None = None,
        person: str | Literal[False] | None = None,
        tz: str | tzinfo | None = None,
        time_unit: str | None = None,
        day_first: bool | None = None,
        time_format: str | None = None,
        keep: bool | str | Sequence[str] = True,
    ) -> "Trajectories":
        """Read a data frame with a row per fix. The options are those of `waykin.read`.

        >>> import pandas as pd
        >>> import waykin as wk
        >>> frame = pd.DataFrame({"id": ["a", "b", "a"], "x": [0, 5, 1], "y": [0, 5, 1]})
        >>> wk.Trajectories.from_frame(frame).lengths.tolist()
        [2, 1]
        """
        from waykin.io.frames import read_frame
        from waykin.io.options import Options

        given: dict[str, Any] = {} if keep is True else {"keep": keep}
        given |= {} if time_format is None else {"time_format": time_format}
        options = Options(
            id, time, lon, lat, x, y, place, person, tz, time_unit, day_first, **given
        )
        return read_frame(frame, options)

    @property
    def ids(self) -> NDArray[Any]:
        """The name of each trajectory."""
        return self._ids

    @property
    def persons(self) -> NDArray[Any] | None:
        """Who made each trajectory, or None if that is not known."""
        return self._persons

    @property
    def sources(self) -> NDArray[Any]:
        """The id that each trajectory had before any `split`."""
        return self._sources

    @property
    def lengths(self) -> NDArray[np.int64]:
        """The number of fixes in each trajectory."""
        return self._fixes.lengths()

    @property
    def dropped(self) -> dict[str, int]:
        """How many rows were left out on reading or by `drop_jumps`, by reason."""
        return dict(self._dropped)

    @property
    def lonlat(self) -> bool:
        """Whether positions are longitude and latitude, and so distances are metres."""
        return self._fixes.lonlat

    def __len__(self) -> int:
        return len(self._ids)

    def __iter__(self) -> Iterator[Trajectory]:
        return map(self._one, range(len(self)))

    @overload
    def __getitem__(self, key: int | np.integer[Any]) -> Trajectory: ...
    @overload
    def __getitem__(self, key: slice | Sequence[int] | NDArray[Any]) -> "Trajectories": ...
    def __getitem__(self, key: Any) -> "Trajectory | Trajectories":
        if isinstance(key, int | np.integer) and not isinstance(key, bool):
            return self._one(as_index(int(key), len(self._ids)))
        rows = as_indices(key, len(self))
        return self._with(self._fixes.select(rows), ids=self._ids[rows], **self._origins(rows))

    def to_frame(self) -> Any:
        """A pandas frame with a row per fix, which `from_frame` reads back.

        >>> import waykin as wk
        >>> wk.Trajectories.from_arrays([[(3, 4)]], [[60]]).to_frame()
           id  time    x    y
        0   0  60.0  3.0  4.0
        """
        return tables.to_frame(self._fixes, self._ids, self._persons, self._sources, self._zone)

    def split(
        self,
        gap: Duration | None = None,
        every: Duration | None = None,
        *,
        tz: str | tzinfo | None = None,
        day_starts: Duration | time = 0,
    ) -> "Trajectories":
        """Cut where fixes are more than `gap` apart, and at each multiple of `every`.

        Periods follow the clock in `tz`, by default the zone that the times were given in:
        days begin at `day_starts` and weeks on Monday.

        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_places(["abc"], times=[[0, 60, 4000]], ids=["bus"])
        >>> trips.split(gap="30min").ids.tolist()
        ['bus_0', 'bus_1']
        """
        pieces, parents = split.split(self._fixes, gap, every, tz or self._zone, day_starts)
        ids = split.number_pieces(self._ids[parents])
        return self._with(pieces, ids=ids, **self._origins(parents))

    def retime(
        self,
        to: Literal["start", "day", "unit"],
        *,
        tz: str | tzinfo | None = None,
        day_starts: Duration | time = 0,
        wrap: bool = True,
    ) -> "Trajectories":
        """Count time from each trip's start, from its local midnight, or as a fraction of it.

        ``"day"`` needs `tz` when times are in UTC, and takes `day_starts` in place of midnight.

        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_places(["abc"], times=[[100, 110, 140]])
        >>> trips.retime("unit")[0].times.tolist()
        [0.0, 0.25, 1.0]
        """
        return self._with(retime.retime(self._fixes, to, tz, day_starts, wrap, self._zone))

    def resample(self, step: Duration) -> "Trajectories":
        """A fix every `step` from each start: interpolated, or at the last place seen.

        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (50, 0)]], [[0, 25]])
        >>> trips.resample("10s")[0].points.tolist()
        [[0.0, 0.0], [20.0, 0.0], [40.0, 0.0]]
        """
        return self._with(resample.resample(self._fixes, step))

    def simplify(self, tolerance: float) -> "Trajectories":
        """Drop fixes that are within `tolerance` of where the rest put the object at that time.

        Without times, the Fréchet distance to the original is within `tolerance`.

        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(0, 0), (5, 1), (10, 0)]], [[0, 5, 10]])
        >>> trips.simplify(2)[0].times.tolist()
        [0.0, 10.0]
        """
        return self._with(thinning.simplify(self._fixes, tolerance))

    def drop_jumps(self, max_speed: float) -> "Trajectories":
        """Drop the fewest fixes that leave no step faster than `max_speed`, per second.

        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(900, 0), (0, 0), (1, 0)]], [[0, 1, 2]])
        >>> trips.drop_jumps(10)[0].points.tolist()
        [[0.0, 0.0], [1.0, 0.0]]
        """
        kept = thinning.drop_jumps(self._fixes, max_speed)
        dropped = self.dropped
        if count := int(self._fixes.offsets[-1] - kept.offsets[-1]):
            dropped["too fast"] = dropped.get("too fast", 0) + count
        return self._with(kept, dropped=dropped)

    def to_cells(self, size: float, *, repeats: bool = True) -> "Trajectories":
        """Move each fix to the centre of a grid cell `size` wide, which becomes its place.

        With ``repeats=False``, a stay in one cell keeps only its first fix.

        >>> import waykin as wk
        >>> trips = wk.Trajectories.from_arrays([[(10, 10), (20, 30), (150, 30)]])
        >>> trips.to_cells(100)[0].places.tolist()
        ['100:0:0', '100:0:0', '100:1:0']
        """
        return self._with(cells.to_cells(self._fixes, size, repeats))

    def __repr__(self) -> str:
        return "<Trajectories: " + "\n  ".join(self._summary()) + ">"

    def _repr_html_(self) -> str:
        return display.html_table(self._summary(), self._fixes, self._ids, self._persons)

    def __reduce__(self) -> tuple[Any, ...]:
        # Through the constructor, because arrays come out of a pickle writable.
        return partial(type(self), **self._attributes()), (self._fixes.without_unused_labels(),)

    def _summary(self) -> list[str]:
        return display.summary(self._fixes, self._roles, self._dropped)

    def _one(self, row: int) -> Trajectory:
        person = None if self._persons is None else self._persons.item(row)
        return Trajectory(self._fixes.between(row, row + 1), self._ids.item(row), person)

    def _origins(self, rows: NDArray[np.int64]) -> dict[str, Any]:
        persons = None if self._persons is None else self._persons[rows]
        return {"persons": persons, "sources": self._sources[rows]}

    def _attributes(self) -> dict[str, Any]:
        names = "ids", "persons", "sources", "dropped", "roles", "zone", "guessed_persons"
        return {name: getattr(self, f"_{name}") for name in names}

    def _with(self, fixes: Fixes, **changes: Any) -> "Trajectories":
        return type(self)(fixes, **(self._attributes() | changes))


def fixes_of(trips: Trajectories | Trajectory) -> Fixes:
    """The storage behind a collection or one of its trajectories."""
    return trips._fixes


def zone_of(trips: Trajectories) -> tzinfo | None:
    """The time zone that the times were given in; None for UTC, and for times with no zone."""
    return trips._zone


def guessed_persons_of(trips: Trajectories) -> str | None:
    """The column of vehicles or devices that was taken for the persons unasked, if any."""
    return trips._guessed_persons
