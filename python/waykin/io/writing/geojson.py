"""GeoJSON, as RFC 7946 has it."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise, repeat
from pathlib import Path
from typing import Any

import numpy as np

from waykin.columns import Column
from waykin.io.writing.drawing import Origins, Paths, draw_boxes, draw_lines, wrapped
from waykin.io.writing.plain import check_on_globe, plain_rows, to_plain
from waykin.io.writing.sheet import Shapes, Sheet

_Feature = dict[str, Any]


def write_geojson(sheet: Sheet, file: Path) -> None:
    """A feature for each row, one to a line.

    A line's times are in its property ``coordTimes``, and its other values for each vertex in
    ``coordinateProperties``. Members called ``waykin`` say what was added only for drawing.
    """
    check_on_globe(sheet, file, "GeoJSON")
    encode = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":")).encode
    own = f'"waykin":{encode({"derived": sheet.derived})},' if sheet.derived else ""
    with file.open("w", encoding="utf-8", newline="\n") as out:
        out.write(f'{{"type":"FeatureCollection",{own}"features":[')
        rows = zip(plain_rows(sheet.typed()), _drawn(sheet), strict=False)
        for row, (cells, drawn) in enumerate(rows):
            properties = cells | drawn.get("properties", {})
            feature = {"type": "Feature", **drawn, "properties": properties}
            out.write(("\n" if row == 0 else ",\n") + encode(feature))
        out.write("\n]}\n")


def _drawn(sheet: Sheet) -> Iterator[_Feature]:
    shapes = sheet.shapes
    if shapes is None:
        yield from repeat({"geometry": None})
    elif shapes.kind == "points":
        for point in map(np.ndarray.tolist, wrapped(shapes)):
            known = all(map(math.isfinite, point))
            yield {"geometry": {"type": "Point", "coordinates": point} if known else None}
    elif shapes.kind == "boxes":
        paths = draw_boxes(shapes)
        for parts in _parts(paths):
            yield {"geometry": _geometry("Polygon", [[paths.vertices[p].tolist()] for p in parts])}
    else:
        yield from _lines(shapes, sheet.typed(shapes.along))


def _lines(shapes: Shapes, along: dict[str, Column]) -> Iterator[_Feature]:
    paths, origins = draw_lines(shapes)
    times = along.pop("time", None)
    times = None if times is None else _times_at(origins, times)
    along = {name: column.take(origins.rows) for name, column in along.items()}
    for parts in _parts(paths):
        properties: _Feature = {} if times is None else {"coordTimes": _by_part(times, parts)}
        if along:
            lists = {name: _by_part(column, parts) for name, column in along.items()}
            properties["coordinateProperties"] = lists
        geometry = _geometry("LineString", [paths.vertices[part].tolist() for part in parts])
        added = np.flatnonzero(origins.added[parts[0].start : parts[-1].stop]).tolist()
        own = {"waykin": {"added": added}} if added else {}
        yield {"properties": properties, "geometry": geometry, **own}


def _times_at(origins: Origins, times: Column) -> Column:
    values, between = times.values[origins.rows], np.flatnonzero(origins.shares)
    steps = times.values[origins.rows[between] + 1] - values[between]
    values[between] += steps * origins.shares[between]
    return replace(times, values=values)


def _parts(paths: Paths) -> Iterator[list[slice]]:
    for first, last in pairwise(paths.shape_offsets.tolist()):
        yield [slice(*ends) for ends in pairwise(paths.part_offsets[first : last + 1].tolist())]


def _by_part(column: Column, parts: list[slice]) -> list[Any]:
    lists = [to_plain(column.take(part)) for part in parts]
    return lists[0] if len(lists) == 1 else lists


def _geometry(kind: str, parts: list[Any]) -> _Feature:
    if len(parts) == 1:
        return {"type": kind, "coordinates": parts[0]}
    return {"type": f"Multi{kind}", "coordinates": parts}
