"""Positions that come as points and lines instead of columns."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin._extras import require
from waykin.io.tables.table import Times


class Shapes(NamedTuple):
    """The vertices of a table's geometries. A row with none has one vertex of NaN."""

    name: str
    vertices: NDArray[np.float64]
    lonlat: bool
    rows: NDArray[np.int64] | None = None
    """For lines, the table's row for each vertex. Points have one vertex a row."""
    times: Times | None = None
    """A time for each vertex of the lines, if they carry any."""


def padded(
    vertices: NDArray[np.float64], counts: NDArray[np.int64]
) -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """The vertices with NaN put in for each row that has none, and the row of each."""
    gaps = np.cumsum(counts)[counts == 0]
    rows = np.repeat(np.arange(len(counts)), np.maximum(counts, 1))
    return np.insert(vertices, gaps, np.nan, axis=0), rows


def from_geoseries(series: Any) -> Shapes:
    """The vertices of a GeoPandas column: in degrees if its CRS is tied to the Earth."""
    shapely = require("shapely", "geo")
    geometries = np.asarray(series.array)
    counts = shapely.get_num_coordinates(geometries).astype(np.int64)
    check_kinds(set(series.geom_type[counts > 0]))
    vertices, rows = padded(shapely.get_coordinates(geometries), counts)
    vertices, lonlat = to_lonlat(vertices, series.crs)
    return Shapes(str(series.name), vertices, lonlat, rows if (counts > 1).any() else None)


def check_kinds(kinds: set[str]) -> None:
    """Refuse geometries that are not all points or all lines."""
    if not (kinds <= {"Point"} or kinds <= {"LineString", "MultiLineString"}):
        raise ValueError(
            f"the geometries are {' and '.join(sorted(kinds))}, but must be all points or all "
            "lines: select those, or take the centroids of areas"
        )


def to_lonlat(vertices: NDArray[np.float64], crs: Any) -> tuple[NDArray[np.float64], bool]:
    """Longitude and latitude if `crs` gives them, since a projection's units are not metres."""
    if crs is None:
        return vertices, False
    pyproj = require("pyproj", "geo")
    crs = pyproj.CRS(crs)
    if not (crs.is_geographic or crs.is_projected):
        return vertices, False
    transformer = pyproj.Transformer.from_crs(crs, "OGC:CRS84", always_xy=True)
    return np.column_stack(transformer.transform(vertices[:, 0], vertices[:, 1])), True
