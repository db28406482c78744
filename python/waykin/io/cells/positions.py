"""Reading positions: in columns of numbers, or in one column of geometries."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin._sql import HAS_DIGIT, over_texts
from waykin.columns import Column
from waykin.io.cells.numbers import decimal_mark, parse_numbers
from waykin.io.formats.geometries import to_lonlat
from waykin.io.table import Geometries, as_text, says, texts_of
from waykin.times.text import first_cell

NEGATIVE_SIDES = ("w", "west"), ("s", "south")
_RADIANS = re.compile(r"([ _(\[]|(?-i:(?=R)))rad(ians?)?[)\]]?$", re.IGNORECASE)
_BACKWARDS = re.compile(r"[(\[_](°|deg[a-z]*)?[ _]?(w|west|s|south)[)\]]?$", re.IGNORECASE)
_WKT = re.compile(r"(SRID=\d+;)?(POINT|(MULTI)?LINESTRING) ?[ZM]* ?\(", re.IGNORECASE)


class Position(NamedTuple):
    """The columns that say where each row is."""

    axes: tuple[str, ...] = ()
    lonlat: bool | None = None
    """None if only the values of a geometry can tell."""
    hemispheres: tuple[str, ...] = ()
    geometry: str | None = None

    @property
    def columns(self) -> list[str]:
        return [*self.axes, *self.hemispheres, *filter(None, [self.geometry])]


def read_axes(columns: Mapping[str, Column], position: Position) -> list[NDArray[np.float64]]:
    """The coordinates, signed by the hemispheres that GPS loggers write beside them."""
    if not position.lonlat:
        mark = decimal_mark(columns[name] for name in position.axes)
        return [parse_numbers(columns[name], name, mark) for name in position.axes]
    axes = []
    for name in position.axes:
        if _BACKWARDS.search(name):
            raise ValueError(
                f"the column {name!r} seems to count west or south: "
                "make those negative, and take the direction out of its name"
            )
        if _RADIANS.search(name):
            raise ValueError(
                f"the column {name!r} seems to hold radians: convert it to degrees, and rename it"
            )
        degrees = parse_numbers(columns[name], name, degrees=True)
        scale = re.search(r"[eE]([5-7])$", name)  # As in latitudeE7.
        axes.append(degrees / 10 ** int(scale[1]) if scale else degrees)
    for name in position.hemispheres:
        for axis, sides in enumerate(NEGATIVE_SIDES):
            axes[axis] = np.where(says(columns[name], *sides), -np.abs(axes[axis]), axes[axis])
    return axes


def read_geometry(column: Column, name: str, lonlat: bool | None) -> Geometries:
    """The vertices in a column of WKT, or of lists of [longitude, latitude] pairs."""
    column = as_text(column.to_text())
    texts, line = texts_of(column), "cell"
    if is_wkt(column):
        pairs = r"regexp_extract_all(cell, '[(,]\s*([^\s(),]+\s+[^\s(),]+)', 1)"
        line = rf"[regexp_split_to_array(pair, '\s+') FOR pair IN {pairs}]"
        line = rf"CASE WHEN regexp_matches(cell, '(?i)^{_WKT.pattern}') THEN {line} END"
    else:
        lonlat = True
    lines = f"(SELECT cell, TRY_CAST({line} AS DOUBLE[2][]) AS line FROM texts)"
    unread = f"line IS NULL AND {HAS_DIGIT.format(cell='cell')}"
    counts, faulty = over_texts(texts, f"SELECT coalesce(len(line), 0), {unread} FROM {lines}")
    if faulty.any():
        raise ValueError(
            f"{first_cell(column, np.append(faulty, False)[column.values], name)} is not a point "
            "or a line of [longitude, latitude] pairs like the others: correct or empty that cell"
        )
    axes = over_texts(texts, f"SELECT v[1], v[2] FROM (SELECT unnest(line) AS v FROM {lines})")
    vertices = np.column_stack([np.ma.filled(axis, np.nan) for axis in axes])
    if lonlat is None:  # WKT seldom says, and projections are far beyond the range of degrees.
        srid = re.match(r"SRID=(\d+)", texts[0])
        lonlat = srid[1] == "4326" if srid else not (np.abs(vertices) > (360, 90)).any()
        if srid and srid[1] not in ("0", "4326"):
            vertices, lonlat = to_lonlat(vertices, f"EPSG:{srid[1]}")
    ends = np.append(np.cumsum(counts), 0)[column.values]
    counts = np.append(counts, 0)[column.values]
    rows = np.arange(counts.sum()) + np.repeat(ends - np.cumsum(counts), counts)
    return Geometries(name, vertices[rows], counts, lonlat)


def is_wkt(column: Column) -> bool:
    return column.labels is not None and any(_WKT.match(str(text)) for text in column.labels[:20])
