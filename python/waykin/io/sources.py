"""The two ways in: files, and data frames."""

import glob
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._sql import database
from waykin.io.cells.positions import read_axes
from waykin.io.choosing.positions import choose_position
from waykin.io.formats.delimited.scan import open_delimited
from waykin.io.formats.frames import frame_table, is_frame
from waykin.io.formats.geojson import read_geojson
from waykin.io.formats.gis import read_gis
from waykin.io.formats.libraries import unwrap
from waykin.io.formats.parquet import open_parquet
from waykin.io.formats.paths import PathLike, format_of, short_names
from waykin.io.formats.records import read_json
from waykin.io.formats.tracks.files import read_tracks
from waykin.io.names import listed
from waykin.io.options import Options
from waykin.io.rows import Rows, read_rows
from waykin.io.table import Shortcuts, Table

READERS: Mapping[str, Callable[[Mapping[Path, str], Options], Table]] = {
    "geojson": read_geojson,
    "gis": read_gis,
    "json": read_json,
    "tracks": read_tracks,
}
"""The formats that are read whole. Text and Parquet are scanned once their columns are chosen."""

_DELIMITED = "text", "plt"


def rows_of_files(files: list[Path], given: Iterable[PathLike], options: Options) -> list[Rows]:
    """The rows of the files of each format. `given` are the paths that led to those."""
    formats: dict[str, dict[Path, str]] = {}
    for file, short in zip(files, short_names(files), strict=True):
        formats.setdefault(format_of(file), {})[file] = short
    if formats.keys().isdisjoint(_DELIMITED):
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
    wanted = [*position.axes, *position.hemispheres]
    columns = table.load(dict.fromkeys(wanted, Shortcuts()))
    return np.column_stack(read_axes(columns, position)), bool(position.lonlat)


def _read(
    kind: str, files: Mapping[Path, str], given: Iterable[PathLike], options: Options
) -> Rows:
    with _opened(kind, files, given, options) as table:
        return read_rows(table, options)


def _opened(
    kind: str, files: Mapping[Path, str], given: Iterable[PathLike], options: Options
) -> AbstractContextManager[Table]:
    if kind in READERS:
        return nullcontext(READERS[kind](files, options))
    if kind != "parquet":
        return open_delimited(files, options)
    paths = [Path(path).expanduser().absolute() for path in given]
    fixed = [
        p if p.exists() else Path(*takewhile(lambda x: not glob.has_magic(x), p.parts))
        for p in paths
    ]
    root = os.path.commonpath([path if path.is_dir() else path.parent for path in fixed])
    return open_parquet(files, options, Path(root))
