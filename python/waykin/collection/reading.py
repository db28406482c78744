"""Collections from files."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from datetime import tzinfo
from typing import Literal

from waykin.collection.assembly import assemble
from waykin.collection.restoring import restore_or
from waykin.collection.trajectories import Trajectories
from waykin.io.formats.paths import PathLike, find_files
from waykin.io.options import Columns, Options
from waykin.io.sources import rows_of_files

Paths = PathLike | Iterable[PathLike]
Name = str | None
NameOrFalse = Name | Literal[False]


def read(
    path_or_glob: Paths,
    *,
    id: Columns = None,
    time: Columns = None,
    lon: Name = None,
    lat: Name = None,
    x: Name = None,
    y: Name = None,
    place: NameOrFalse = None,
    person: NameOrFalse = None,
    keep: bool | str | Sequence[str] = True,
    columns: Sequence[str] | None = None,
    tz: str | tzinfo | None = None,
    time_unit: str | None = None,
    time_format: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> Trajectories:
    """Read the trajectories in files.

    Reads delimited text, Parquet, JSON, JSON Lines, GeoJSON, GPX, TCX, KML, KMZ, FIT and GeoLife's
    PLT, and with the ``geo`` extra, GeoParquet, GeoPackage, Shapefile and FlatGeobuf. Columns that
    are not named are found by their names and values, and doubt is an error. A Parquet file that
    `Trajectories.write` made is restored exactly.

    Parameters
    ----------
    path_or_glob : path or list of paths
        A file, a folder, or a pattern such as ``"2024/*.csv.gz"``. All the files are one table.
    id : str, list of str or False, optional
        The column that tells trajectories apart, or several, which give ids such as ``ann/3``.
        ``"<file>"`` stands for each row's file. False makes each file one trajectory.
    time : str, list of str or False, optional
        The column of times; or a date and a time of day; or a year, a month, a day and so on.
    lon, lat : str, optional
        The columns of degrees. For WKT, give its column as both.
    x, y : str, optional
        The columns of planar coordinates, likewise.
    place : str or False, optional
        The column of places, such as cells or venues. Naming it leaves out rows that have none.
    person : str or False, optional
        The column that says who made each trajectory, or ``"<file>"``. Naming it states that its
        values are people, which one guessed from a vehicle's or a device's name does not.
    keep : bool, str or list of str, default True
        The other columns to keep. Text becomes integers, numbers, booleans or ISO instants if
        every cell fits, with ``NA`` and the like as nulls. Codes such as ``007`` stay text.
    columns : list of str, optional
        The names of a text file's columns, if it has no header.
    tz : str or tzinfo, optional
        The zone of times written without one, such as ``"Europe/Lisbon"``.
    time_unit : str, optional
        ``"s"``, ``"ms"``, ``"us"``, ``"ns"`` or a longer unit: the times count from 1970.
    time_format : str, optional
        The layout of the times, in the codes of `strptime`, such as ``"%Y%j"``. Beside a column
        of dates it may describe the dates, the times of day, or both with a space between.
    day_first : bool, optional
        Whether 02/03/2024 is in March, where no row settles it.
    encoding : str, optional
        That of text which is not in UTF-8, UTF-16 or Windows-1252, such as ``"cp1251"``.

    Returns
    -------
    Trajectories
        In order of their first rows, each stably sorted by time. Rows with no usable position,
        time or id are left out, counted in ``.dropped`` and warned of.

    Examples
    --------
    >>> import pathlib
    >>> import waykin as wk
    >>> text = "MMSI;Time;Lat;Lon;SOG\\n007;31.05.2024 08:30;55,7;11,2;9,5\\n"
    >>> _ = pathlib.Path("ships.csv").write_text(text)
    >>> trips = wk.read("ships.csv", tz="Europe/Copenhagen")
    >>> trips.ids.tolist(), trips[0].points.tolist(), trips["SOG"].tolist()
    (['007'], [[11.2, 55.7]], [9.5])
    """
    roles = id, time, lon, lat, x, y, place, person
    options = Options(*roles, tz, time_unit, day_first, time_format, keep, columns, encoding)
    where = list(path_or_glob) if isinstance(path_or_glob, Iterator) else path_or_glob
    files = find_files(where)
    given = [where] if isinstance(where, str | os.PathLike) else where

    def read_table(options: Options) -> Trajectories:
        return Trajectories(**assemble(rows_of_files(files, given, options), options))

    return restore_or(read_table, files, options)
