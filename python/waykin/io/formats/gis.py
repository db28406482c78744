"""The files that GeoPandas reads."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from waykin._extras import require
from waykin.io.formats.libraries import unwrap
from waykin.io.formats.opening import blaming
from waykin.io.frames import frame_table
from waykin.io.options import Options
from waykin.io.table import FILE, Table


def read_gis(files: Mapping[Path, str], options: Options, reader: str = "read_file") -> Table:
    """The features in the files that the GeoPandas function `reader` opens."""
    geopandas, pandas = require("geopandas", "geo"), require("pandas", "geo")
    frames: list[Any] = []
    for file, short in files.items():
        with blaming(file):
            frame = getattr(geopandas, reader)(file).assign(**{FILE: short})
            same_crs = not frames or frame.crs == frames[0].crs
            frames.append(frame if same_crs else frame.to_crs(frames[0].crs))
    frame, settled, shapes = unwrap(pandas.concat(frames), options)
    return replace(frame_table(frame, shapes), roles=vars(settled))
