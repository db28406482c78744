"""The files that GeoPandas reads."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from waykin._extras import require
from waykin.io.formats.frames import frame_table
from waykin.io.formats.libraries import unwrap
from waykin.io.formats.opening import blaming
from waykin.io.formats.paths import warn_of_skipped
from waykin.io.options import Options
from waykin.io.table import FILE, Table


def read_gis(files: Mapping[Path, str], options: Options, *, parquet: bool = False) -> Table:
    """The features in files that GDAL opens, or in GeoParquet."""
    geopandas, pandas = require("geopandas", "geo"), require("pandas", "geo")
    read = geopandas.read_parquet if parquet else _read_layer
    frames: list[Any] = []
    for file, short in files.items():
        with blaming(file):
            frame = read(file).assign(**{FILE: short})
            same_crs = not frames or frame.crs == frames[0].crs
            frames.append(frame if same_crs else frame.to_crs(frames[0].crs))
    if not any(map(len, frames)):
        raise ValueError(f"{next(iter(files))} has no features")
    frame, settled, shapes = unwrap(pandas.concat(frames), options)
    return replace(frame_table(frame, shapes), roles=vars(settled))


def _read_layer(file: Path) -> Any:
    """GDAL hands over booleans and integers as floats if any is null, so they are cast back."""
    layer = _layer(file)
    frame = require("geopandas", "geo").read_file(file, layer=layer)
    info = require("pyogrio", "geo").read_info(file, layer=layer)
    for name, kind in zip(info["fields"], info["dtypes"], strict=True):
        cells = frame[name]
        is_whole = kind == "bool" or kind.startswith("int")
        # Longer integers have lost digits by now, and must not pass for exact.
        if is_whole and cells.dtype.kind == "f" and cells.abs().max() < 2**53:
            frame[name] = cells.astype("boolean" if kind == "bool" else "Int64")
    return frame


def _layer(file: Path) -> str:
    """The first layer of points or lines; of the two that waykin writes, the one with the times."""
    layers = dict(require("pyogrio", "geo").list_layers(file).tolist())
    if list(layers) == ["lines", "points"]:
        return "points"
    usable = [name for name, kind in layers.items() if kind and "Polygon" not in kind]
    first, *others = usable or list(layers)[:1]
    warn_of_skipped(
        others,
        f"only the layer {first!r} of {file} is read. For another, pass "
        "geopandas.read_file(path, layer=...) to Trajectories.from_frame",
    )
    return str(first)
