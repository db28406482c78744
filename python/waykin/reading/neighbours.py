"""What pandas, GeoPandas, MovingPandas and trackintel keep outside their plain columns."""

import sys
from dataclasses import replace
from typing import Any

from waykin.reading.roles import is_header, names_position, plain
from waykin.reading.shapes import Shapes, from_geoseries
from waykin.reading.table import Options


def unwrap(source: Any, options: Options) -> tuple[Any, Options, Shapes | None]:
    """A plain frame, the options with whatever the source itself settles, and its geometry."""
    if _is(source, "movingpandas", "Trajectory"):
        source, options = _from_movingpandas([source], options)
    elif _is(source, "movingpandas", "TrajectoryCollection"):
        source, options = _from_movingpandas(source.trajectories, options)
    elif _is(source, "geopandas", "GeoSeries"):
        source = source.to_frame(source.name or "geometry")
    if not _is(source, "pandas", "DataFrame"):
        return source, options, None

    shapes = None
    if _is(source, "geopandas", "GeoDataFrame") and not names_position(options):
        shapes = _shapes(source)
    frame = sys.modules["pandas"].DataFrame(source)
    if shapes is not None:
        frame = frame.drop(columns=source.active_geometry_name)
    return _with_index(frame, options, shapes), options, shapes


def _is(source: object, package: str, name: str) -> bool:
    # An object's own package is always loaded already, so nothing need be imported to ask.
    return package in sys.modules and isinstance(source, getattr(sys.modules[package], name))


def _shapes(frame: Any) -> Shapes | None:
    """The active geometry, unless it is empty, or has no CRS while columns give degrees."""
    if frame.active_geometry_name not in frame.columns or frame.geometry.isna().all():
        return None
    columns = [str(name) for name in frame.columns if plain(str(name)) not in ("x", "y")]
    if frame.crs is None and is_header(columns, Options()):
        return None
    return from_geoseries(frame.geometry)


def _with_index(frame: Any, options: Options, shapes: Shapes | None) -> Any:
    """The frame with its index among its columns, whose names are all text."""
    index = frame.index
    columns = [str(name) for name in frame.columns]
    if repeated := [name for name in columns if columns.count(name) > 1]:
        raise ValueError(f"several columns are called {repeated[0]!r}: rename all but one")
    frame = frame.set_axis(columns, axis="columns").reset_index(drop=True)
    for level, name in enumerate(index.names):
        values = index.get_level_values(level)
        if name is None and values.dtype.kind == "M" and options.time is None:
            name = "time"
        elif name is None and shapes is not None and shapes.rows is not None and index.is_unique:
            name = "id"
        if name is not None and plain(str(name)) not in map(plain, columns):
            frame[str(name)] = values
    return frame


def _from_movingpandas(trajectories: Any, options: Options) -> tuple[Any, Options]:
    """One frame of points, with the ids, zones and people that MovingPandas holds beside it."""
    if not trajectories:
        raise ValueError("the TrajectoryCollection is empty")
    parts = [t.to_point_gdf(return_orig_tz=True).assign(trajectory_id=t.id) for t in trajectories]
    frame = sys.modules["pandas"].concat(parts)
    return frame, replace(options, id="trajectory_id" if options.id is None else options.id)
