"""The one path from any table to a collection."""

import inspect
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np

from waykin.collection.clock import as_times
from waykin.collection.trajectories import Trajectories
from waykin.io.assembly.rows import Rows, assemble, describe
from waykin.io.options import Options
from waykin.io.roles.choosing import Roles, choose
from waykin.io.roles.names import plain
from waykin.io.roles.units import read_axes, read_times
from waykin.io.tables.shapes import Shapes, padded
from waykin.io.tables.table import Labels, Table, Times, Wanted, as_labels, relabel

PORTO_STEP = 15
"""Seconds between the vertices of a line in the Porto taxi files."""


def build(table: Table, options: Options, shapes: Shapes | None = None) -> Trajectories:
    """The trajectories in a table, whose positions are `shapes` or else among its columns."""
    roles = choose(table, options, shapes)
    with table.load(_wanted(roles)):
        rows, roles = _convert(table, roles, options, shapes)
    trips = assemble(rows, options, _chosen(roles, shapes))
    if trips.dropped:
        total = sum(trips.dropped.values())
        _warn(f"left out {total:,} of the rows ({describe(trips.dropped)}); see .dropped")
    return trips


def _labelled(roles: Roles) -> list[str]:
    return list(dict.fromkeys(filter(None, [*roles.id, roles.person, roles.place, roles.source])))


def _wanted(roles: Roles) -> Wanted:
    return Wanted(
        labels=[*_labelled(roles), *roles.hemispheres],
        numbers=roles.position,
        times=list(filter(None, [roles.time, roles.date])),
        polylines=list(filter(None, [roles.polyline])),
        degrees=roles.lonlat,
        optional={roles.source} - {*roles.id, roles.person, roles.place},
    )


def _convert(
    table: Table, roles: Roles, options: Options, shapes: Shapes | None
) -> tuple[Rows, Roles]:
    """The columns, and the roles as the values in them settle it."""
    labels = {name: _as_written(table.labels(name), name) for name in _labelled(roles)}
    axes, when = read_axes(table, roles), read_times(table, roles, options)
    if roles.polyline:
        shapes = _polylines(table, roles.polyline, when, options)
    if shapes is not None:
        axes = list(shapes.vertices.T)
    count = len(axes[0]) if axes else len(next(iter(labels.values())).codes)

    if shapes is not None and shapes.rows is not None:
        labels = {name: column.take(shapes.rows) for name, column in labels.items()}
        when = None if options.time is False else shapes.times
        unnamed = shapes.rows.astype(np.int32)
    else:
        unnamed = np.zeros(count if not roles.id else 0, np.int32)
        if options.id is None and _numbers_the_rows(roles, labels):
            assert roles.person is not None
            roles = replace(roles, id=(roles.person,))
    if options.place is None and roles.place and axes:
        placeless = (labels[roles.place].codes < 0) & ~np.isnan(axes[0])
        if when is not None:
            placeless &= ~np.isnan(when.values)
        if placeless.any():  # A column that nobody asked for must not cost any fix.
            roles = replace(roles, place=None)

    if roles.id:
        ids = _joined([labels[name] for name in roles.id])
    else:
        ids = Labels(unnamed, np.arange(unnamed.max(initial=0) + 1))
    lonlat = roles.lonlat if shapes is None else shapes.lonlat
    place, person, source = (
        labels[name] if name else None for name in (roles.place, roles.person, roles.source)
    )
    return Rows(ids, axes, lonlat, when, place, person, source), roles


def _polylines(table: Table, name: str, starts: Times | None, options: Options) -> Shapes:
    vertices, rows = padded(*table.polylines(name))
    if starts is None:
        return Shapes(name, vertices, True, rows)
    first = starts.values
    if first.dtype.kind != "M":
        starts = Times(as_times(first, time_unit=options.time_unit or "s")[0], True)
    steps = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(first)))[rows]
    times = starts.values[rows] + steps * np.timedelta64(PORTO_STEP, "s")
    in_utc = np.broadcast_to(starts.in_utc, len(first))[rows]
    return Shapes(name, vertices, True, rows, Times(times, in_utc))


def _numbers_the_rows(roles: Roles, labels: dict[str, Labels]) -> bool:
    """Whether a column called "id" is only a database's key, beside a column of movers."""
    if [plain(name) for name in roles.id] != ["id"] or roles.person in (None, "person"):
        return False
    ids = labels[roles.id[0]]
    return len(ids.values) == len(ids.codes)


def _as_written(labels: Labels, name: str) -> Labels:
    """Undo the floats that a gap makes of whole numbers, and refuse any that lost digits."""
    values = labels.values
    if values.dtype.kind != "f" or (values != np.floor(values)).any():
        return labels
    if (np.abs(values) >= 2.0 ** (np.finfo(values.dtype).nmant + 1)).any():
        raise ValueError(
            f"the column {name!r} holds floats such as {values[np.abs(values).argmax()]}, whose "
            "last digits are lost: load it as text or integers"
        )
    return Labels(labels.codes, values.astype(np.int64))


def _joined(parts: list[Labels]) -> Labels:
    """One label for each combination, such as "ann/3"."""
    joined, *others = parts
    for other in others:
        width = max(len(other.values), 1)
        missing = (joined.codes < 0) | (other.codes < 0)
        pairs = as_labels(np.ma.array(joined.codes * np.int64(width) + other.codes, mask=missing))
        left, right = joined.values[pairs.values // width], other.values[pairs.values % width]
        names = np.array([f"{a}/{b}" for a, b in zip(left, right, strict=True)], object)
        joined = relabel(pairs.codes, names)
        if len(joined.values) < len(names):
            raise ValueError('different ids read the same when joined by "/": make one id column')
    return joined


def _chosen(roles: Roles, shapes: Shapes | None) -> dict[str, str]:
    axes = ("lon", "lat") if roles.lonlat else ("x", "y", "z")
    chosen = {
        "id": "/".join(roles.id),
        "time": roles.time,
        **dict(zip(axes, roles.position, strict=False)),
        "position": shapes.name if shapes else roles.polyline,
        "place": roles.place,
        "person": roles.person,
        "source": roles.source,
    }
    return {role: name for role, name in chosen.items() if name}


def _warn(message: str) -> None:
    """Warn at the caller's own line, however deep in the package this is."""
    package = Path(__file__).parents[2]
    frame, level = inspect.currentframe(), 1
    while frame is not None and Path(frame.f_code.co_filename).is_relative_to(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)
