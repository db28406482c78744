"""Collections from files."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from datetime import tzinfo
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal

from waykin._extras import require
from waykin.collection.trajectories import Trajectories
from waykin.reading.build import build
from waykin.reading.delimited import TextFiles
from waykin.reading.frames import read_frame
from waykin.reading.geojson import geojson_table
from waykin.reading.gpx import gpx_table
from waykin.reading.paths import PathLike, blaming, common_format, find_files, short_names
from waykin.reading.query_table import QueryTable
from waykin.reading.roles import names_position
from waykin.reading.sql import Database, database, file_list, identifier, text_list
from waykin.reading.table import FILE, Columns, Options

_SUMMARY = re.compile(r"((.* |sub)?total[es]?|sum|summe|gesamt|average|mean) ?:?", re.IGNORECASE)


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
) -> Trajectories:
    """The trajectories in a file, a folder, a pattern such as ``"2024/*.csv.gz"``, or a list.

    Reads delimited text, Parquet, GPX, GeoJSON and GeoLife's PLT, and with the ``geo`` extra,
    GeoParquet, GeoPackage, Shapefile and FlatGeobuf. Text may be compressed.

    `id`, `time`, `lon`, `lat`, `x`, `y`, `place` and `person` name columns. Left out, they are
    found by their usual names; ``False`` means that there is none. `id` may list several columns,
    and `time` a date and a time of day. `columns` names the columns of a file with no header.
    `tz` is the zone of times written without one, `time_unit` the unit of numbers that count from
    1970, and `day_first` settles dates such as 02/03/2024.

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
    if columns is not None:
        if isinstance(columns, str) or not all(isinstance(name, str) for name in columns):
            raise TypeError('columns= takes a list of names, such as ["id", "time", "lon", "lat"]')
        if kind not in ("text", "plt"):
            raise ValueError(f"columns= is for text with no header, but {files[0]} names its own")
    if kind == "gpx":
        return build(gpx_table(files), options)
    if kind == "geojson":
        table, shapes = geojson_table(files, options)
        return build(table, options, None if names_position(options) else shapes)
    if kind == "gis":
        return read_frame(_geo_frame(files, "read_file"), options)
    if kind == "parquet":
        return _read_parquet(files, options)
    if kind == "plt" and tz is None:
        options = replace(options, tz="UTC")  # The format's times are in UTC without saying so.
    with TemporaryDirectory() as scratch, database() as db:
        trips = build(TextFiles(db, files, options, columns, Path(scratch)), options)
    _refuse_summaries(trips, files)
    return trips


def _refuse_summaries(trips: Trajectories, files: list[Path]) -> None:
    """A spreadsheet's row of totals would pass for a trajectory with a fix from each file."""
    for name in trips.ids[trips.lengths <= len(files)].tolist():
        if _SUMMARY.fullmatch(str(name)):
            raise ValueError(
                f"the row with the id {name!r} seems to sum up the others: "
                "delete it, or give it another id if it is a fix"
            )


def _read_parquet(files: list[Path], options: Options) -> Trajectories:
    with database() as db:
        if _is_geoparquet(db, files[0]) and not names_position(options):
            return read_frame(_geo_frame(files, "read_parquet"), options)
        # Folders such as id=7 are a column when a data set is read, but not above one lone file.
        query = (
            f"SELECT *, {text_list(short_names(files))}[1 + file_index::INT] AS {identifier(FILE)} "
            f"FROM read_parquet({file_list(files)}, union_by_name = true, "
            f"{'hive_types_autocast' if len(files) > 1 else 'hive_partitioning'} = false)"
        )
        return build(QueryTable(db, query), options)


def _is_geoparquet(db: Database, file: Path) -> bool:
    with blaming(file):
        return bool(db.row(f"FROM parquet_kv_metadata({file_list([file])}) WHERE key = 'geo'"))


def _geo_frame(files: list[Path], reader: str) -> Any:
    """The files as one GeoPandas frame, in the CRS of the first."""
    geopandas, pandas = require("geopandas", "geo"), require("pandas", "geo")
    frames: list[Any] = []
    for file, short in zip(files, short_names(files), strict=True):
        with blaming(file):
            frame = getattr(geopandas, reader)(file).assign(**{FILE: short})
            same_crs = not frames or frame.crs == frames[0].crs
            frames.append(frame if same_crs else frame.to_crs(frames[0].crs))
    return pandas.concat(frames)
