"""The collection, with its ways in and out. Its other methods are in its bases."""

from __future__ import annotations

import os
from collections.abc import Hashable, Iterable, Mapping, Sequence
from datetime import tzinfo
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from waykin.collection import arrays, labels, saving, tables
from waykin.collection.assembly import assemble
from waykin.collection.fixes import Fixes
from waykin.collection.measuring import Measuring
from waykin.collection.preparing import Preparing
from waykin.collection.trajectory import Trajectory
from waykin.io.options import Columns, Options
from waykin.io.sources import rows_of_frame
from waykin.io.writing import frames

__all__ = [
    "Trajectories",
    "Trajectory",
    "contents_of",
    "fixes_of",
    "guessed_persons_of",
    "pieces_of",
    "zone_of",
]


class Trajectories(Preparing, Measuring):
    """An unchanging collection of trajectories, stored as columns.

    Make one with `waykin.read`, `from_frame`, `from_arrays` or `from_places`. An integer index
    gives a `Trajectory`; a slice, a mask or a list of indices gives a collection; the name of a
    kept column gives its value at every fix.

    Examples
    --------
    >>> import waykin as wk
    >>> trips = wk.Trajectories.from_arrays([[(0, 0), (1, 0)], [(5, 5)]], ids=["a", "b"])
    >>> trips[trips.lengths > 1]
    <Trajectories: 1 trajectory, 2 fixes, x/y, no times>
    >>> trips.ids.tolist(), trips.sources.tolist(), trips.persons, trips.dropped, trips.lonlat
    (['a', 'b'], ['a', 'b'], None, {}, False)
    """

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
    ) -> Trajectories:
        """Copy arrays of positions.

        Parameters
        ----------
        points : list of array_like, or a 3-D array
            For each trajectory, rows of two coordinates, or on the plane three. One that is
            empty, or has a value that is NaN, masked, beyond 1e100 or off the globe, is an error.
            A data frame is read by the names of its columns. A (0, 0) is kept, even where
            `waykin.read` would take it for a missing position.
        times : list of array_like, optional
            For each trajectory, an instant or a number of seconds per fix. Text is spelled as
            for `waykin.read`, and whole numbers that are all dates, such as 20240531, are dates
            unless there is a `time_unit`.
        ids : list, optional
            Distinct names. By default 0, 1, 2 and so on.
        persons : list, optional
            Who made each trajectory.
        lonlat : bool, default False
            Whether positions are longitude in [-180, 360] and latitude. Lengths are then metres
            along great circles, on a sphere of radius 6,371,008.8 m.
        tz : str or tzinfo, optional
            The zone of instants that have none. A time that its clocks skipped is an error. So is
            one that they showed twice, unless the rows step back with the clocks and so settle it.
        time_unit : {"s", "ms", "us", "ns"}, optional
            The unit of times that are numbers, which is needed from 1e11 up. With it or with `tz`
            they count from 1970 in UTC; otherwise they are plain seconds.

        Returns
        -------
        Trajectories
            With the fixes stably sorted by time.

        Examples
        --------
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
    ) -> Trajectories:
        """Copy lists of places.

        Parameters
        ----------
        sequences : list of list
            For each trajectory, hashable labels. They are told apart by equality: 1 and 1.0 are
            one place, and "1" is another.
        coords : mapping, optional
            The position of each place.
        times, ids, persons, lonlat, tz, time_unit
            As for `from_arrays`.

        Returns
        -------
        Trajectories
            With positions if there are `coords`.

        Examples
        --------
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
        id: Columns = None,
        time: Columns = None,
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
    ) -> Trajectories:
        """Read a data frame with a row per fix.

        Parameters
        ----------
        frame : data frame
            From pandas, GeoPandas, Polars or Arrow, or another library's trajectories.
        id, time, lon, lat, x, y, place, person : str, optional
            The column for each role, as for `waykin.read`.
        tz, time_unit, day_first, time_format : optional
            How to read times, as for `waykin.read`.
        keep : bool or list of str, default True
            The other columns to keep: all, none or those named. Text stays text.

        Returns
        -------
        Trajectories
            Rows that could not be used are counted in `dropped`.

        Notes
        -----
        The rules are those of `waykin.read`. Of a lazy frame only the columns in use are collected.
        pandas' named index levels count as columns, and a ``DatetimeIndex`` gives the times. In
        GeoPandas, points are fixes and lines are untimed trajectories, which with no CRS are
        planar. MovingPandas gets back the zone that it strips, and its ``obj_id`` is the person.
        trackintel's positionfixes and staypoints give a trajectory per user, the latter with
        ``location_id`` as places; its triplegs are lines.

        Examples
        --------
        >>> import pandas as pd
        >>> import waykin as wk
        >>> frame = pd.DataFrame({"id": ["a", "b", "a"], "x": [0, 5, 1], "y": [0, 5, 1]})
        >>> wk.Trajectories.from_frame(frame).lengths.tolist()
        [2, 1]
        """
        roles = id, time, lon, lat, x, y, place, person
        options = Options(*roles, tz, time_unit, day_first, time_format, keep)
        return cls(**assemble([rows_of_frame(frame, options)], options))

    def to_frame(self) -> Any:
        """A pandas frame with a row per fix, which `from_frame` reads back.

        Returns
        -------
        pandas.DataFrame
            ``id``, ``time``, the position, ``place``, ``person`` and the kept columns. A kept name
            that reading would take for one of these ends in ``_kept``. Where they are needed,
            ``trajectory`` tells copies apart, ``split_from`` holds `sources` (also where
            ids would pass for the rows' numbers or a spreadsheet's total), and
            ``person_guessed_from`` says that the persons are only vehicles or devices.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.Trajectories.from_arrays([[(3, 4)]], [[60]]).to_frame()
           id  time    x    y
        0   0  60.0  3.0  4.0
        """
        return frames.to_frame(tables.fix_sheet(contents_of(self), as_given=True))

    def to_geopandas(self, geometry: Literal["lines", "points"] = "lines") -> Any:
        """A GeoDataFrame in WGS 84, or with no CRS for planar data.

        Parameters
        ----------
        geometry : {"lines", "points"}
            A line per trajectory with the columns of `summary`, or a point per fix with those of
            `to_frame`. A line that crosses the antimeridian is cut there into a MultiLineString,
            and that of a lone fix has it twice.

        Returns
        -------
        geopandas.GeoDataFrame

        Examples
        --------
        >>> import waykin as wk
        >>> wk.Trajectories.from_arrays([[(0, 0), (3, 4)]]).to_geopandas().geometry[0].wkt
        'LINESTRING (0 0, 3 4)'
        """
        return frames.to_geopandas(tables.map_sheet(contents_of(self), geometry))

    def write(
        self, path: str | os.PathLike[str], *, geometry: Literal["lines", "points"] | None = None
    ) -> None:
        """Write a file, whole or not at all. One that is already there is replaced.

        Parameters
        ----------
        path : str or path
            Its ending gives the format. `waykin.read` restores ``.parquet`` exactly. ``.csv`` and
            ``.csv.gz`` have the columns of `to_frame`. ``.gpkg`` has a layer of lines and one of
            points with their times, ``.geojson`` has lines with a time for each vertex, and
            ``.gpx`` has tracks. The last two take no planar positions.
        geometry : {"lines", "points"}, optional
            For ``.gpkg`` and ``.geojson``: write just these, as `to_geopandas` gives them.

        Notes
        -----
        **Parquet** is a plain table, with the rest in its metadata under the key ``waykin``. A
        later version of that record is refused. Ids, persons and places may be text, numbers,
        dates, UUIDs, decimals, bytes or tuples of these. Several files are read as one collection,
        with ``keep=`` and ``tz=``. An id's fixes then join up in order of time, which is refused
        for pieces of different splits, retimed trips and differing persons. They are read as any
        other table if a column is named, as by ``id=``, or if another program has changed the
        times, the positions or the set of columns.

        Durations are written as seconds, and lists as JSON text.

        **Maps** have longitudes from -180 to 180. Lines are cut at the antimeridian, except in GPX,
        and that of a lone fix has it twice; reading leaves out such vertices. GeoJSON has a line's
        times in ``coordTimes`` and its varying columns in ``coordinateProperties``. GPX has
        ``<time>`` and ``<ele>``. Plain seconds and other columns that have values go in
        extensions, with ``_`` for any character that a tag cannot have.

        Examples
        --------
        >>> import waykin as wk
        >>> wk.Trajectories.from_arrays([[(0, 0), (3, 4)]], ids=["a"]).write("trips.parquet")
        >>> wk.read("trips.parquet").ids.tolist()
        ['a']
        """
        saving.write(contents_of(self), path, geometry)


def contents_of(trips: Trajectories) -> tables.Contents:
    """All that the collection holds, for writing it or drawing it."""
    return tables.Contents(trips._fixes, **trips._attributes())


def fixes_of(trips: Trajectories | Trajectory) -> Fixes:
    """The storage behind a collection or one of its trajectories."""
    return trips._fixes


def zone_of(trips: Trajectories) -> tzinfo | None:
    """The time zone that the times were given in; None for UTC, and for times with no zone."""
    return trips._zone


def guessed_persons_of(trips: Trajectories) -> str | None:
    """The column of vehicles or devices that was taken for the persons unasked, if any."""
    return trips._guessed_persons


def pieces_of(trips: Trajectories, pieces: Fixes, parents: NDArray[np.int64]) -> Trajectories:
    """A collection of pieces, each cut from the trajectory at its row, named as by `split`."""
    return trips._of_pieces(pieces, parents)
