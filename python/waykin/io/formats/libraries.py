"""What pandas, GeoPandas, MovingPandas and trackintel keep outside their plain columns."""

import sys
from typing import Any

from waykin.io.formats.geometries import from_geoseries
from waykin.io.names import has_degrees, plain
from waykin.io.options import Options
from waykin.io.table import Geometries
from waykin.times import parse_times, to_stored


def unwrap(source: Any, options: Options) -> tuple[Any, Options, Geometries | None]:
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
    if _is(source, "geopandas", "GeoDataFrame") and not options.names_position:
        shapes = _shapes(source)
    frame = sys.modules["pandas"].DataFrame(source)
    if shapes is not None:
        frame = frame.drop(columns=source.active_geometry_name)
        if not shapes.are_lines and {"user_id", "started_at", "finished_at"} <= set(frame.columns):
            options = _for_staypoints(frame, options)
    return _with_index(frame, options, shapes), options, shapes


def _is(source: object, package: str, name: str) -> bool:
    # An object's own package is always loaded already, so nothing need be imported to ask.
    return package in sys.modules and isinstance(source, getattr(sys.modules[package], name))


def _shapes(frame: Any) -> Geometries | None:
    """The active geometry, unless it is empty, or has no CRS while columns give degrees."""
    if frame.active_geometry_name not in frame.columns or frame.geometry.isna().all():
        return None
    if frame.crs is None and has_degrees([str(name) for name in frame.columns]):
        return None
    return from_geoseries(frame.geometry)


def _with_index(frame: Any, options: Options, shapes: Geometries | None) -> Any:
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
        elif name is None and shapes is not None and shapes.are_lines and index.is_unique:
            name = "id"
        if name is not None and plain(str(name)) not in map(plain, columns):
            frame[str(name)] = values
    return frame


def _for_staypoints(frame: Any, options: Options) -> Options:
    """trackintel's staypoints make one string of places for each user, whatever trips they link."""
    place = "location_id" if "location_id" in frame.columns else None
    return options.with_defaults({"id": "user_id", "place": place})


def _from_movingpandas(trajectories: Any, options: Options) -> tuple[Any, Options]:
    """One frame of points, with the ids, zones and movers that MovingPandas holds beside them."""
    if not trajectories:
        raise ValueError("the TrajectoryCollection is empty")
    if options.id is None and len({t.id for t in trajectories}) < len(trajectories):
        raise ValueError("some of the trajectories share an id: give each its own")
    if len({t.df_orig_tz is None for t in trajectories}) > 1:
        raise ValueError("some of the trajectories have a time zone and others have none")
    frame = sys.modules["pandas"].concat([_points_of(t) for t in trajectories], ignore_index=True)
    person = "obj_id" if any(t.obj_id is not None for t in trajectories) else None
    return frame, options.with_defaults({"id": "trajectory_id", "time": "time", "person": person})


def _points_of(trajectory: Any) -> Any:
    frame, times = trajectory.df, trajectory.df.index
    if trajectory.df_orig_tz is not None:  # MovingPandas keeps the local time and drops its zone.
        in_utc, _ = to_stored(parse_times(times.to_numpy()), trajectory.df_orig_tz)
        times = sys.modules["pandas"].DatetimeIndex(in_utc, tz="UTC")
    if trajectory.x in frame.columns and frame.geometry.isna().all():
        points = sys.modules["geopandas"].points_from_xy(frame[trajectory.x], frame[trajectory.y])
        frame = frame.set_geometry(points, crs=trajectory.crs)
    mover = {} if trajectory.obj_id is None else {"obj_id": trajectory.obj_id}
    return frame.assign(trajectory_id=trajectory.id, time=times, **mover)
