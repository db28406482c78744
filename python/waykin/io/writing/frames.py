"""Sheets as pandas and GeoPandas frames."""

from datetime import UTC, tzinfo
from typing import Any

import numpy as np

from waykin._extras import require
from waykin.columns import Column
from waykin.io.writing.drawing import draw_boxes, draw_lines, wrapped
from waykin.io.writing.sheet import Cells, Shapes, Sheet, unused_name


def to_frame(sheet: Sheet) -> Any:
    """A pandas frame, which shares no memory with the sheet."""
    pandas = require("pandas", "pandas")
    columns = {
        name: _for_pandas(pandas, cells, sheet.zone) for name, cells in sheet.columns.items()
    }
    return pandas.DataFrame(columns, copy=True)


def to_geopandas(sheet: Sheet) -> Any:
    """A GeoDataFrame in WGS 84, or with no CRS if the shapes are planar."""
    if sheet.shapes is None:
        raise ValueError("this table has no positions: use to_frame()")
    geopandas, frame = require("geopandas", "geo"), to_frame(sheet)
    frame = frame.rename(columns={"geometry": unused_name("geometry", set(frame.columns))})
    crs = "EPSG:4326" if sheet.shapes.lonlat else None
    return geopandas.GeoDataFrame(frame, geometry=_geometries(sheet.shapes), crs=crs)


def _for_pandas(pandas: Any, cells: Cells, zone: tzinfo | None) -> Any:
    if not isinstance(cells, Column):
        if cells.dtype.kind != "M" and not np.ma.isMaskedArray(cells):
            return cells
        cells = Column.from_numpy(cells, utc=zone is not None and cells.dtype.kind == "M")
    if cells.missing is not None and cells.missing.any():  # Floats would round long integers.
        arrays = pandas.arrays
        nullable = arrays.BooleanArray if cells.kind == "boolean" else arrays.IntegerArray
        return nullable(cells.values, cells.missing)
    if cells.utc:
        return pandas.DatetimeIndex(cells.values, tz="UTC").tz_convert(zone or UTC)
    return cells.to_numpy()


def _geometries(shapes: Shapes) -> Any:
    import shapely

    if shapes.kind == "points":
        points = wrapped(shapes)
        known = np.isfinite(points).all(axis=1)
        return np.where(known, np.asarray(shapely.points(points)), np.array(None))
    if shapes.kind == "lines":
        vertices, *offsets = draw_lines(shapes)[0]
        kind = shapely.GeometryType.MULTILINESTRING
    else:
        vertices, rings, boxes = draw_boxes(shapes)
        offsets, kind = [rings, np.arange(len(rings)), boxes], shapely.GeometryType.MULTIPOLYGON
    several = shapely.from_ragged_array(kind, vertices, offsets)
    return np.where(np.diff(offsets[-1]) == 1, shapely.get_geometry(several, 0), several)
