"""The files that GeoPandas reads."""

from pathlib import Path
from typing import Any

from waykin._extras import require
from waykin.collection.trajectories import Trajectories
from waykin.io.formats.paths import blaming, short_names
from waykin.io.frames import read_frame
from waykin.io.options import Options
from waykin.io.tables.table import FILE


def read_gis(files: list[Path], options: Options, reader: str = "read_file") -> Trajectories:
    """The trajectories in the files that the GeoPandas function `reader` opens."""
    geopandas, pandas = require("geopandas", "geo"), require("pandas", "geo")
    frames: list[Any] = []
    for file, short in zip(files, short_names(files), strict=True):
        with blaming(file):
            frame = getattr(geopandas, reader)(file).assign(**{FILE: short})
            same_crs = not frames or frame.crs == frames[0].crs
            frames.append(frame if same_crs else frame.to_crs(frames[0].crs))
    return read_frame(pandas.concat(frames), options)
