"""Writing a sheet in the format that a file's name asks for."""

import os
from collections.abc import Callable
from pathlib import Path

from waykin._files import replacing
from waykin.io.writing.flat import write_csv, write_parquet
from waykin.io.writing.geojson import write_geojson
from waykin.io.writing.geopackage import write_geopackage
from waykin.io.writing.gpx import write_gpx
from waykin.io.writing.sheet import Sheet

_WRITERS: dict[str, Callable[[Sheet, Path], None]] = {
    ".csv": write_csv,
    ".csv.gz": write_csv,
    ".parquet": write_parquet,
    ".gpkg": write_geopackage,
    ".geojson": write_geojson,
    ".gpx": write_gpx,
}


def ending_of(path: str | os.PathLike[str]) -> str:
    """The ending of the name, in lower case, or an error if no such format is written."""
    name = Path(path).name.lower()
    if ending := next(filter(name.endswith, _WRITERS), None):
        return ending
    raise ValueError(f"cannot tell the format of {path}: end its name in {' or '.join(_WRITERS)}")


def write_sheet(sheet: Sheet, path: str | os.PathLike[str]) -> None:
    """Write the file whole or not at all."""
    write = _WRITERS[ending_of(path)]
    with replacing(path) as draft:
        write(sheet, draft)
