"""Positions that come as points and lines instead of columns."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin._extras import require
from waykin.io.table import Geometries

UNKNOWN_PLANE = "Undefined Cartesian SRS"
"""GeoPackage's name for the CRS that planar data is written in, where a height is an axis."""


def from_geoseries(series: Any) -> Geometries:
    """The vertices of a GeoPandas column: in degrees if its CRS is tied to the Earth."""
    import shapely

    geometries = np.asarray(series.array)
    counts = shapely.get_num_coordinates(geometries).astype(np.int64)
    check_kinds(set(series.geom_type[counts > 0]))
    coordinates = shapely.get_coordinates(geometries, include_z=True)
    vertices, lonlat = to_lonlat(coordinates[:, :2], series.crs)
    along = {"altitude": coordinates[:, 2]} if series.has_z.any() else {}
    if along and series.crs is not None and series.crs.name == UNKNOWN_PLANE:
        vertices, along = coordinates, {}
    return Geometries(str(series.name), vertices, counts, lonlat, along=along)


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
