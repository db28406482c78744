"""The two ways in: files, and data frames."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import database
from waykin._warnings import warn
from waykin.io.cells.positions import read_axes
from waykin.io.choosing.positions import choose_position
from waykin.io.formats.delimited.scan import open_delimited
from waykin.io.formats.frames import frame_table, is_frame
from waykin.io.formats.gis import read_gis
from waykin.io.formats.json.geojson import read_geojson
from waykin.io.formats.json.nested import read_json
from waykin.io.formats.libraries import unwrap
from waykin.io.formats.opening import ending_of
from waykin.io.formats.parquet import open_parquet
from waykin.io.formats.paths import PathLike, format_of, root_of, short_names
from waykin.io.formats.tracks.files import read_tracks
from waykin.io.names import listed
from waykin.io.options import Options
from waykin.io.rows import Rows, read_rows
from waykin.io.table import Shortcuts

_READ_WHOLE = {"geojson": read_geojson, "gis": read_gis, "json": read_json, "tracks": read_tracks}
"""Text and Parquet are scanned instead, once their columns are chosen."""


def rows_of_files(files: list[Path], given: Iterable[PathLike], options: Options) -> list[Rows]:
    """The rows of the files of each format. `given` are the paths that led to those."""
    formats: dict[str, dict[Path, str]] = {}
    for file, short in zip(files, short_names(files), strict=True):
        formats.setdefault(format_of(file), {})[file] = short
    if formats.keys().isdisjoint(("text", "plt")):
        if options.columns is not None:
            raise ValueError(f"columns= is for text with no header, but {files[0]} names its own")
        if options.encoding is not None:
            raise ValueError(f"encoding= is for delimited text, but {files[0]} sets its own")
    with database():
        return [_read(kind, alike, given, options) for kind, alike in formats.items()]


def rows_of_frame(source: Any, options: Options) -> Rows:
    """The rows of a data frame, or of another library's object."""
    frame, options, shapes = unwrap(source, options)
    with database():
        return read_rows(frame_table(frame, shapes), options)


def frame_points(source: Any) -> tuple[NDArray[np.float64], bool] | None:
    """A frame's coordinates by its columns' names, and whether they are longitude and latitude.

    None for anything that has no named columns.
    """
    if not is_frame(source):
        return None
    names = list(source.column_names if hasattr(source, "column_names") else source.columns)
    if names == list(range(len(names))):
        return None
    table = frame_table(source)
    position = choose_position(
        {n: c for n, c in table.head.items() if isinstance(n, str)}, Options()
    )
    if not position.axes:
        raise ValueError(
            f"found no positions among the columns {listed(list(map(str, names)))}: call them lon "
            "and lat, or x and y, or pass an array with longitude or x first"
        )
    columns = table.load(dict.fromkeys(position.columns, Shortcuts()))
    return np.column_stack(read_axes(columns, position)), bool(position.lonlat)


def _read(
    kind: str, files: Mapping[Path, str], given: Iterable[PathLike], options: Options
) -> Rows:
    if kind in _READ_WHOLE:
        rows = read_rows(table := _READ_WHOLE[kind](files, options), options)
        are_points = not (table.shapes and table.shapes.are_lines)
        is_sorted = kind == "gis" and ".fgb" in map(ending_of, files)
        if is_sorted and are_points and rows.times is None and options.time is None:
            warn(
                "the points have no times, and FlatGeobuf's index sorts them by place: name a "
                "column that orders them with time=, or pass time=False to keep the file's order"
            )
        return rows
    if kind == "parquet":
        with open_parquet(files, options, root_of(given)) as table:
            return read_rows(table, options)
    with open_delimited(files, options) as table:
        return read_rows(table, options)
