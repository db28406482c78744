"""The files that GeoPandas reads."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from waykin._extras import require
from waykin.io.formats.frames import frame_table
from waykin.io.formats.libraries import unwrap
from waykin.io.formats.opening import blaming
from waykin.io.formats.paths import warn_of_skipped
from waykin.io.names import MOVER, TRIP, keys_of, plain
from waykin.io.options import Options
from waykin.io.table import FILE, Table


def read_gis(
    files: Mapping[Path, str],
    options: Options,
    per_file: Mapping[str, Sequence[str | None]] = {},
    *,
    parquet: bool = False,
) -> Table:
    """The features in files that GDAL opens, or in GeoParquet, and a value `per_file` of others."""
    geopandas, pandas = require("geopandas", "geo"), require("pandas", "geo")
    read = geopandas.read_parquet if parquet else _read_layer
    frames: list[Any] = []
    for k, (file, short) in enumerate(files.items()):
        with blaming(file):
            frame = read(file).assign(**{n: v[k] for n, v in per_file.items()}, **{FILE: short})
            same_crs = not frames or frame.crs == frames[0].crs
            frames.append(frame if same_crs else frame.to_crs(frames[0].crs))
    if not any(map(len, frames)):
        raise ValueError(f"{next(iter(files))} has no features")
    frame, settled, shapes = unwrap(pandas.concat(frames), options)
    return replace(frame_table(frame, shapes), roles=vars(settled))


def _read_layer(file: Path) -> Any:
    """GDAL hands over booleans and integers as floats if any is null, so they are cast back."""
    pyogrio, layer = require("pyogrio", "geo"), _layer(file)
    frame = pyogrio.read_dataframe(file, layer, fid_as_index=True)
    info = pyogrio.read_info(file, layer)
    for name, kind in zip(info["fields"], info["dtypes"], strict=True):
        cells = frame[name]
        if (kind == "bool" or kind.startswith("int")) and cells.dtype.kind == "f":
            if cells.abs().max() >= 2**53:  # Arrow keeps their digits, but reads no Latin-1 text.
                _, exact = pyogrio.read_arrow(file, layer, columns=[name], read_geometry=False)
                cells = exact[name].to_pandas(integer_object_nulls=True).set_axis(frame.index)
            frame[name] = cells.astype("boolean" if kind == "bool" else "Int64")
    # A primary key is not among the fields, and only a name such as trip_id is more than a count.
    key = info["fid_column"]
    return frame.rename_axis(key).reset_index(drop=plain(key) not in keys_of(*TRIP, *MOVER))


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
