"""Choosing and reading positions: in columns of numbers, or in one column of geometries."""

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin._sql import HAS_DIGIT, over_texts
from waykin.columns import Column
from waykin.io.frames import frame_table, is_frame
from waykin.io.names import LAT, LON, keys_of, listed, one, only, open_to_roles, plain, usual, words
from waykin.io.numbers import decimal_mark, parse_numbers
from waykin.io.options import Options
from waykin.io.table import Shapes, Shortcuts, as_text, texts_of
from waykin.times.text import first_cell

_NOT_A_POSITION = keys_of(
    "err error acc accuracy std sd sigma var variance delta diff min max dir ref hemisphere "
    "accel acceleration speed velocity g term"
)
_BESIDE_X = keys_of(
    "pos position coord coords coordinate loc location point center centre centroid utm local "
    "global world map m meter meters metre metres cm mm km px pixel pixels"
)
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


def choose_position(head: Mapping[str, Column], options: Options) -> Position:
    """The columns that the caller named, or else those whose names say so."""
    every, names = list(head), open_to_roles(head)
    geographic = options.lon is not None or options.lat is not None
    planar = options.x is not None or options.y is not None
    if geographic and planar:
        raise ValueError("give lon= and lat= for degrees, or x= and y= for a plane, but not both")
    plane = {"x": (options.x, ("x",)), "y": (options.y, ("y",))}
    globe = {"lon": (options.lon, LON), "lat": (options.lat, LAT)}
    pair = () if planar else _pair(every, globe) or _degrees_by_word(head, names)
    lonlat = bool(pair)
    pair = pair or _pair(every, plane) or _plane_by_word(names)
    if not pair:
        wkt = [name for name in names if _is_wkt(head[name])]
        return Position(geometry=usual(names, "position", ["polyline"]) or next(iter(wkt), None))
    if pair[0] == pair[1]:
        if _is_wkt(head[pair[0]]):
            return Position(lonlat=lonlat, geometry=pair[0])
        raise ValueError(f"both coordinates are the column {pair[0]!r}: name each")
    if lonlat:
        sides = tuple(name for key in ("ew", "ns") for name in names if plain(name) == key)
        return Position(pair, True, sides if len(sides) == 2 else ())
    height = None if planar else usual(names, "z", ("z",))
    return Position((*pair, height) if height else pair, False)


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
    for axis, name in enumerate(position.hemispheres):
        sides = columns[name].to_text()
        negative = np.array(
            [*(side.strip().upper() in ("W", "S") for side in texts_of(sides)), False]
        )
        axes[axis] = np.where(negative[sides.values], -np.abs(axes[axis]), axes[axis])
    return axes


def read_geometry(column: Column, name: str, lonlat: bool | None) -> Shapes:
    """The vertices in a column of WKT, or of lists of [longitude, latitude] pairs."""
    column = as_text(column.to_text())
    texts, line = texts_of(column), "cell"
    if _is_wkt(column):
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
    ends, counts = (
        np.append(np.cumsum(counts), 0)[column.values],
        np.append(counts, 0)[column.values],
    )
    rows = np.arange(counts.sum()) + np.repeat(ends - np.cumsum(counts), counts)
    return Shapes(name, vertices[rows], counts, lonlat)


def frame_points(source: Any) -> tuple[NDArray[np.float64], bool] | None:
    """A frame's coordinates by its columns' names, and whether they are longitude and latitude.

    None for anything that has no named columns.
    """
    if not is_frame(source):
        return None
    names = list(source.column_names if hasattr(source, "column_names") else source.columns)
    if names == list(range(len(names))):
        return None
    unread = {name: Column.nulls(0) for name in names if isinstance(name, str)}
    position = choose_position(unread, Options())
    if not position.axes:
        raise ValueError(
            f"found no positions among the columns {listed(list(map(str, names)))}: call them lon "
            "and lat, or x and y, or pass an array with longitude or x first"
        )
    wanted = [*position.axes, *position.hemispheres]
    columns = frame_table(source).load(dict.fromkeys(wanted, Shortcuts()))
    return np.column_stack(read_axes(columns, position)), bool(position.lonlat)


def _pair(
    names: Sequence[str], axes: Mapping[str, tuple[object, Sequence[str]]]
) -> tuple[str, ...]:
    found = {role: one(names, role, *axis) for role, axis in axes.items()}
    pair = tuple(name for name in found.values() if name is not None)
    if len(pair) == 1:
        missing = next(role for role, name in found.items() if name is None)
        raise ValueError(
            f"found {pair[0]!r} but no {missing} among the columns {listed(open_to_roles(names))}: "
            f"name it with {missing}="
        )
    return pair


def _pairs_by_word(names: Sequence[str], first: str, second: str) -> list[tuple[str, str]]:
    """The columns whose names differ only in one of these words, such as gps_lon and gps_lat."""
    firsts, seconds = (
        {
            words(name) - keys_of(f"{axis} n e s w north east"): name
            for name in names
            if words(name) & keys_of(axis)
        }
        for axis in (first, second)
    )
    return [(firsts[rest], seconds[rest]) for rest in firsts if rest in seconds]


def _degrees_by_word(head: Mapping[str, Column], names: Sequence[str]) -> tuple[str, ...]:
    pairs = _pairs_by_word([n for n in names if not words(n) & _NOT_A_POSITION], *LON, *LAT)
    if len(pairs) > 1 or {"x", "y"} <= set(map(plain, names)):  # A pair that is fixed is an origin.
        pairs = [pair for pair in pairs if any(head[name].changes().any() for name in pair)]
    if any(words(n) & {"min", "minutes"} and words(n) & keys_of(*LAT) for n in names):
        pairs = [pair for pair in pairs if not words(pair[0]) & {"deg", "degrees"}]  # Only a part.
    only([lon for lon, _ in pairs], "lon")
    return pairs[0] if pairs else ()


def _plane_by_word(names: Sequence[str]) -> tuple[str, ...]:
    possible = [name for name in names if len(words(name) - _BESIDE_X) == 1]
    pairs = _pairs_by_word(possible, "x easting", "y northing")
    only([x for x, _ in pairs], "x")
    return pairs[0] if pairs else ()


def _is_wkt(column: Column) -> bool:
    return column.labels is not None and any(_WKT.match(str(text)) for text in column.labels[:20])
