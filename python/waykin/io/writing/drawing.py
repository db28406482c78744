"""Shapes as map programs need them, which join positions by straight lines on a flat map."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin.io.writing.sheet import Shapes


class Paths(NamedTuple):
    """Lines or rings. A shape that crosses the antimeridian has a part for each side."""

    vertices: NDArray[np.float64]
    part_offsets: NDArray[np.int64]
    """Part p has the vertices ``part_offsets[p]:part_offsets[p + 1]``."""
    shape_offsets: NDArray[np.int64]
    """Shape k has the parts ``shape_offsets[k]:shape_offsets[k + 1]``."""


class Origins(NamedTuple):
    """Where each vertex of drawn lines lies along the original ones."""

    rows: NDArray[np.int64]
    """The vertex itself or, for one that was added, the one before it."""
    shares: NDArray[np.float64]
    """How far it is from there to the next."""
    added: NDArray[np.bool_]


def wrapped(shapes: Shapes) -> NDArray[np.float64]:
    """A copy of the coordinates, with the first longitude of each row from -180 to 180."""
    coordinates = np.array(shapes.coordinates, np.float64)
    if shapes.lonlat:
        lon = coordinates[:, 0]
        lon -= 360 * np.round(lon / 360)
    return coordinates


def draw_lines(shapes: Shapes) -> tuple[Paths, Origins]:
    """The lines, cut at the antimeridian. A lone vertex is doubled, since a line needs two."""
    assert shapes.offsets is not None
    vertices, offsets = wrapped(shapes), shapes.offsets
    lon, lat = vertices[:, 0], vertices[:, 1]
    crossing = np.flatnonzero(shapes.lonlat & (np.abs(np.diff(lon)) > 180))
    crossing = crossing[~np.isin(crossing + 1, offsets)]
    copies = np.ones(len(vertices), np.int64)
    copies[offsets[:-1][np.diff(offsets) == 1]] = 2
    copies[crossing] = 3
    rows = np.repeat(np.arange(len(vertices)), copies)
    moved_to = np.r_[0, np.cumsum(copies)]

    edge = np.copysign(180, lon[crossing])
    width = lon[crossing + 1] + 2 * edge - lon[crossing]
    share = np.divide(edge - lon[crossing], width, out=np.zeros(len(edge)), where=width != 0)
    at_edge = lat[crossing] + share * (lat[crossing + 1] - lat[crossing])
    drawn, shares = vertices[rows], np.zeros(len(rows))
    for after, side in ((1, edge), (2, -edge)):
        drawn[moved_to[crossing] + after, :2] = np.column_stack([side, at_edge])
        shares[moved_to[crossing] + after] = share

    part_offsets = np.sort(np.r_[moved_to[offsets], moved_to[crossing] + 2])
    paths = Paths(drawn, part_offsets, np.searchsorted(part_offsets, moved_to[offsets]))
    return paths, Origins(rows, shares, np.diff(rows, prepend=-1) == 0)


def draw_boxes(shapes: Shapes) -> Paths:
    """An anticlockwise ring for each box, or two for one across the antimeridian."""
    boxes = wrapped(shapes)
    parts = np.ones(len(boxes), np.int64)
    if shapes.lonlat:
        west, east = shapes.coordinates[:, 0], shapes.coordinates[:, 2]
        boxes[boxes[:, 0] == 180, 0] = -180
        boxes[:, 2] += 360 * (np.round((boxes[:, 0] - west) / 360) + (east < west))
        parts += boxes[:, 2] > 180
    offsets = np.r_[0, np.cumsum(parts)]
    boxes, halved = np.repeat(boxes, parts, axis=0), offsets[:-1][parts == 2]
    boxes[halved, 2] = 180
    boxes[halved + 1, 0] = -180
    boxes[halved + 1, 2] -= 360
    corners = boxes[:, [0, 1, 2, 1, 2, 3, 0, 3, 0, 1]].reshape(-1, 2)
    return Paths(corners, 5 * np.arange(len(boxes) + 1), offsets)
