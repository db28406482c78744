"""Collections from files."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import tzinfo
from typing import Literal

from waykin.collection.trajectories import Trajectories
from waykin.io.formats.delimited import read_text
from waykin.io.formats.geojson import read_geojson
from waykin.io.formats.gis import read_gis
from waykin.io.formats.gpx import read_gpx
from waykin.io.formats.parquet import read_parquet
from waykin.io.formats.paths import PathLike, common_format, find_files
from waykin.io.options import Columns, Options

_READERS = {"geojson": read_geojson, "gis": read_gis, "gpx": read_gpx, "parquet": read_parquet}


def read(
    path_or_glob: PathLike | Iterable[PathLike],
    *,
    id: Columns = None,
    time: Columns = None,
    lon: str | None = None,
    lat: str | None = None,
    x: str | None = None,
    y: str | None = None,
    place: str | Literal[False] | None = None,
    person: str | Literal[False] | None = None,
    columns: Sequence[str] | None = None,
    tz: str | tzinfo | None = None,
    time_unit: str | None = None,
    day_first: bool | None = None,
    encoding: str | None = None,
) -> Trajectories:
    """The trajectories in a file, a folder, a pattern such as ``"2024/*.csv.gz"``, or a list.

    Reads delimited text, Parquet, GPX, GeoJSON and GeoLife's PLT, and with the ``geo`` extra,
    GeoParquet, GeoPackage, Shapefile and FlatGeobuf. Text may be compressed.

    `id`, `time`, `lon`, `lat`, `x`, `y`, `place` and `person` name columns. Left out, they are
    found by their usual names; ``False`` means that there is none. `id` may list several columns,
    and `time` a date and a time of day. `columns` names the columns of a file with no header.
    `tz` is the zone of times written without one, `time_unit` the unit of numbers that count from
    1970, and `day_first` settles dates such as 02/03/2024. `encoding` is that of text which is
    not in UTF-8, UTF-16 or Windows-1252, such as ``"cp1251"``.

    Rows with no usable position or time are left out, counted in ``.dropped`` and warned of.

    >>> import pathlib, tempfile
    >>> import waykin as wk
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "ships.csv")
    ...     _ = file.write_text("MMSI;Time;Lat;Lon\\n007;31.05.2024 08:30;55,7;11,2\\n")
    ...     trips = wk.read(file, tz="Europe/Copenhagen")
    >>> trips.ids.tolist(), trips[0].points.tolist()
    (['007'], [[11.2, 55.7]])
    """
    options = Options(id, time, lon, lat, x, y, place, person, tz, time_unit, day_first)
    files = find_files(path_or_glob)
    kind = common_format(files)
    if columns is not None and (
        isinstance(columns, str) or not all(isinstance(name, str) for name in columns)
    ):
        raise TypeError('columns= takes a list of names, such as ["id", "time", "lon", "lat"]')
    if kind == "plt" and tz is None:
        options = replace(options, tz="UTC")  # The format's times are in UTC without saying so.
    if kind in ("text", "plt"):
        return read_text(files, options, columns, encoding)
    if columns is not None:
        raise ValueError(f"columns= is for text with no header, but {files[0]} names its own")
    if encoding is not None:
        raise ValueError(
            f"encoding= is for delimited text, but the format of {files[0]} sets its own"
        )
    return _READERS[kind](files, options)
