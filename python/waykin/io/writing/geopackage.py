"""GeoPackage, through GDAL."""

from collections.abc import Mapping
from datetime import UTC
from pathlib import Path

import numpy as np

from waykin._extras import require
from waykin.io.formats.geometries import UNKNOWN_PLANE
from waykin.io.writing.frames import to_frame, to_geopandas
from waykin.io.writing.plain import in_seconds
from waykin.io.writing.sheet import Sheet, unused_name

_PLANE = f'LOCAL_CS["{UNKNOWN_PLANE}"]'


def write_geopackage(sheet: Sheet, file: Path) -> None:
    """One layer, named after its shapes."""
    write_layers({"table" if sheet.shapes is None else sheet.shapes.kind: sheet}, file)


def write_layers(layers: Mapping[str, Sheet], file: Path) -> None:
    """The standard keeps instants in UTC, to the millisecond."""
    pyogrio, _ = require("pyogrio", "geo"), require("pyarrow", "geo")
    for layer, sheet in layers.items():
        columns = {name: in_seconds(column) for name, column in sheet.typed().items()}
        sheet = Sheet(columns, UTC, sheet.shapes)
        if sheet.shapes is None:
            frame, has_parts = to_frame(sheet), False
        else:
            frame = to_geopandas(sheet)
            frame = frame if sheet.shapes.lonlat else frame.set_crs(_PLANE)
            has_parts = bool(np.any(frame.count_geometries() > 1))
        taken = {name.lower() for name in frame.columns}
        own = {"FID": unused_name("fid", taken), "GEOMETRY_NAME": unused_name("geom", taken)}
        try:
            pyogrio.write_dataframe(
                frame,
                file,
                layer,
                "GPKG",
                use_arrow=True,
                promote_to_multi=has_parts,
                layer_options=own,
            )
        except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
            raise OSError(f"cannot write {file.name}: {error}") from error
