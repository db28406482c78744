"""Snapping positions to a grid that depends on nothing but the size of its cells."""

from dataclasses import replace
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from waykin.collection.arguments import as_amount, length_unit, need_points
from waykin.collection.fixes import BATCH, EARTH_RADIUS, Fixes
from waykin.collection.sphere import Floats

_MOST_CELLS_PER_AXIS = 2.0**48
"""Beyond this, a float cannot place a centre well inside its cell."""


def to_cells(fixes: Fixes, size: object, repeats: bool) -> Fixes:
    """Each fix at the centre of its cell, with the cell as its place."""
    points = need_points(fixes, "to_cells")
    side = as_amount(size, "size", length_unit(fixes))
    extent = 2 * np.pi * EARTH_RADIUS if fixes.lonlat else float(np.abs(points).max(initial=0))
    if extent > side * _MOST_CELLS_PER_AXIS:
        raise ValueError(f"size={size!r} is finer than these coordinates: use larger cells")
    # A batch at a time, since sorting is several times as fast within the cache.
    snap, centres = _on_globe if fixes.lonlat else _on_plane, np.empty_like(points)
    places, found, known = np.empty(len(points), np.int32), [], 0
    for start in range(0, max(len(points), 1), BATCH):
        batch = slice(start, start + BATCH)
        cells, centres[batch] = snap(points[batch], side)
        distinct, numbers = _distinct_rows(cells.astype(np.int64))
        places[batch], known = numbers + known, known + len(distinct)
        found.append(distinct)
    distinct, numbers = _distinct_rows(np.concatenate(found))
    places = numbers[places]
    # The size is part of the label, so that cells of different grids never match.
    template = repr(side).removesuffix(".0") + ":{}" * points.shape[1]
    labels = np.array([template.format(*cell) for cell in distinct.tolist()], dtype=object)
    snapped = replace(fixes, points=centres, places=places, place_labels=labels)
    return snapped if repeats else snapped.keep(fixes.is_first() | (places != np.roll(places, 1)))


def _on_plane(points: Floats, side: float) -> tuple[Floats, Floats]:
    cells = np.floor(points / side)
    return cells, (cells + 0.5) * side


def _on_globe(points: Floats, side: float) -> tuple[Floats, Floats]:
    """Bands of latitude, each cut into as many cells as keeps them nearly square."""
    lon, lat = points.T
    rows = np.ceil(np.pi * EARTH_RADIUS / side)
    row = np.minimum(np.floor((lat + 90) / 180 * rows), rows - 1)
    centre_lat = (row + 0.5) / rows * 180 - 90
    columns = np.ceil(2 * np.pi * EARTH_RADIUS * np.cos(np.radians(centre_lat)) / side)
    east = np.where(np.abs(lat) == 90, 0, (lon + 180) % 360)  # A pole is one place.
    column = np.minimum(np.floor(east / 360 * columns), columns - 1)
    centre_lon = (column + 0.5) / columns * 360 - 180
    return np.column_stack([column, row]), np.column_stack([centre_lon, centre_lat])


def _distinct_rows(cells: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int32]]:
    """Like ``np.unique(axis=0, return_inverse=True)``, which compares rows far more slowly."""
    order = np.lexsort(cells.T)
    ordered = cells.take(order, axis=0)
    is_new = np.ones(len(cells), bool)
    is_new[1:] = reduce(np.logical_or, (ordered[1:] != ordered[:-1]).T)
    inverse = np.empty(len(cells), np.int32)
    inverse[order] = np.cumsum(is_new) - 1
    return ordered[is_new], inverse
