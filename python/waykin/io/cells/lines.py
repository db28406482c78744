"""From a row per geometry to a row per vertex."""

import numpy as np
from numpy.typing import NDArray

from waykin.columns import Column
from waykin.io.cells.labels import as_labels, joined, labels_of
from waykin.io.cells.times import read_times
from waykin.io.options import Options
from waykin.io.table import Cells, Geometries, relabel, to_column
from waykin.times import Times, to_stored

_PORTO_STEP = np.timedelta64(15, "s")
"""The time between the vertices of a line in the Porto taxi files."""


def rows_of(shapes: Geometries) -> NDArray[np.int64]:
    """The row of each vertex. A row with no geometry has one empty vertex, here and below."""
    return np.repeat(np.arange(len(shapes.counts)), np.maximum(shapes.counts, 1))


def axes_of(shapes: Geometries) -> list[NDArray[np.float64]]:
    """The coordinates of the vertices."""
    return list(np.insert(shapes.vertices, _gaps(shapes), np.nan, axis=0).T)


def along(cells: Cells, shapes: Geometries) -> Column:
    """A column that has a cell for each vertex."""
    column = to_column(cells)
    if not len(gaps := _gaps(shapes)):
        return column
    return to_column(np.insert(column.to_numpy().astype(object), gaps, np.array(None)))


def ids_of(ids: Column | None, count: int) -> Column:
    """The id of each line. One with none of its own is known by its row."""
    if ids is None:
        return as_labels(Column(np.arange(count)), "row")
    if not len(unnamed := np.flatnonzero(ids.is_null())):
        return ids
    codes, labels = ids.values.copy(), labels_of(ids).tolist()
    codes[unnamed] = len(labels) + np.arange(len(unnamed))
    return relabel(codes, [*labels, *(f"unnamed line {row + 1}" for row in unnamed)])


def apart_by_file(ids: Column, files: Column, is_timed: bool) -> Column:
    """Ids such as "monday/0" if files share some. Only a name, with times, joins their lines."""
    if is_timed and not all(str(label).isdecimal() for label in labels_of(ids)):
        return ids
    apart = joined([files, ids])
    return apart if len(labels_of(apart)) > len(labels_of(ids)) else ids


def times_of(shapes: Geometries, starts: Times | None, options: Options) -> Times | None:
    """The time of each vertex: its own, or counted from its line's start."""
    if starts is not None:
        if starts.values.dtype.kind != "M":
            starts = Times(*to_stored(starts, time_unit=options.time_unit or "s"))
        rows, in_utc = rows_of(shapes), np.broadcast_to(starts.in_utc, len(starts.values))
        steps = np.arange(len(rows)) - np.searchsorted(rows, np.arange(len(in_utc)))[rows]
        return Times(starts.values[rows] + steps * _PORTO_STEP, in_utc[rows])
    if shapes.times is None or options.time is False:
        return None
    columns = {"times": along(shapes.times, shapes)}
    return read_times(columns, {"time": "times"}, options, None, in_file=False)


def _gaps(shapes: Geometries) -> NDArray[np.int64]:
    return np.extract(shapes.counts == 0, np.cumsum(shapes.counts))
