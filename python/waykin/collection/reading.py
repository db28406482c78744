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
        time or id are left out, counted in ``.dropped`` and warned of. Repeated rows are kept.

    Notes
    -----
    **Ids.** Those from text stay text. A ``track`` of headings is no id, nor is an ``id`` that
    only numbers the rows. A trip id that recurs under another ``start_date`` is another trip. With
    no id each file is one trajectory, unless the fixes jump where some column changes. A track's
    id is its name or, among several files, its file's. ``NA`` and the like are no id or person,
    unless the file is laid out as `Trajectories.write` does it. ``split_from`` gives `sources`.
    Ids rounded to ``1.37264E+18``, a row of totals and a trip of two persons are refused.
    Lines in different files with the same ``id`` stay apart, as ``monday/0``, if it is a number
    or they have no times; ``id="id"`` joins them. GeoJSON points' own ids name the movers if they
    recur and no property does; numbers that may only count rows are the column ``feature``.

    **Times.** ``UTC`` or ``GMT-5`` in the column's name gives the zone, and a unit there needs
    `time_unit`. ``Ts`` may be a temperature and ``step`` or ``frame`` has no unit, so these need
    `time`. Untimed rows keep their order, with a warning if a column such as ``seq`` gives another.
    Dates are like ``2024-05-31``, ``31/05/2024``, ``5/31/24``, ``31-May-2024``, ``May 31, 2024``
    or ``20240531``; the whole column settles day against month, and a two-digit year comes last
    and is 1969 to 2068. Times of day are like ``17:05:00.25`` or ``5:05 PM``, then perhaps ``Z``,
    ``UTC`` or an offset. Zones such as ``EST``, a spreadsheet's day numbers, and numbers such as
    ``2023364`` that may be dates are refused. So are hours of 1 to 12 that need a column of AM and
    PM. A column such as ``ms`` or ``timezone`` is not applied, and is warned of.
    A pandas period is the instant at which it starts.

    **Positions.** Numbers are like ``1234,5``, ``1,234.5`` or ``1 234,5``, and degrees also like
    ``8.6°W`` or ``41°08'29"N``. The column settles its decimal mark, or else the coordinates do.
    Columns such as ``N/S`` give signs, and names that say radians, west or south are refused. So
    are an x and a y that move as degrees do, but under the names ``id``, ``time`` and ``x`` that
    is only a warning. WKT's ``SRID=`` is converted to degrees, with the ``geo`` extra. A place
    column with gaps is only a kept column if there are positions.

    **Rows left out** include those off the globe, those that Movebank hides, and a (0, 0) over a
    degree from the rest of its trajectory, unless sparse fixes lead through it. A cell is missing
    if it has no digit or is a spreadsheet's error. Any other that cannot be read is an error, whose
    row counts from 1 through all the files, without headers or empty rows.

    **Text** is separated by commas, semicolons, tabs, bars or spaces, and only quotes keep the
    spaces around a value. Titles within the first 200 lines, empty rows and footers are passed
    over, but a row with too many or too few values is refused. The encoding is judged from the
    first 128 MiB, and UTF-16 needs its byte-order mark. A file that is compressed, is not UTF-8,
    mixes line endings or pads its values is first copied to the temporary folder.

    **Other formats.** Parquet's folders such as ``id=7`` below the path given are columns. Nested
    JSON has names such as ``position.lat``. A GeoJSON line has its times in ``coordTimes``,
    ``times``, ``timestamps``, ``datetimes`` or a fourth number. GPX gives its tracks, or else
    routes, or else timed waypoints. KML gives tracks and lines, or folders of timed points; it
    follows no links, and keeps a line's time span as ``begin`` and ``end``. Google's Timeline gives
    raw signals, then paths outside their span, then the ends of visits and moves outside both.
    GeoLife is in UTC, with the user's folder as the person. Porto's taxis have a vertex each 15 s.

    **Folders** are read with their subfolders. A warning names each file that is skipped, except
    hidden files, manuals, pictures, programs and side files. A kept column is null for the files
    that lack it. Any number of threads may read at once.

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
