"""GPX 1.1: a track for each line, or a waypoint for each point."""

import math
import re
from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from waykin.columns import Column
from waykin.io.formats.tracks.gpx import REPEATED
from waykin.io.writing.drawing import wrapped
from waykin.io.writing.plain import check_on_globe, plain_rows
from waykin.io.writing.sheet import Shapes, Sheet, unused_name

_START = (
    '<?xml version="1.0" encoding="UTF-8"?>\n<gpx version="1.1" creator="waykin" '
    'xmlns="http://www.topografix.com/GPX/1/1" xmlns:waykin="urn:waykin:gpx:1">\n'
)
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_NOT_IN_A_TAG = re.compile(
    r"[^-.\w\xc0-\xd6\xd8-\xf6\xf8-\xff\u0410-\u044f\u4e00-\u9fa5]", re.ASCII
)
_HEIGHTS = ("ele", "elevation", "altitude", "AltitudeMeters")


def write_gpx(sheet: Sheet, file: Path) -> None:
    """The id, the time and the height go where GPX has room, and other columns in extensions."""
    check_on_globe(sheet, file, "GPX")
    shapes = sheet.shapes
    if shapes is None or shapes.kind == "boxes":
        raise ValueError(
            f"cannot write {file.name}: GPX holds only points and lines, and this table has "
            "none. Write .gpkg, .geojson, .parquet or .csv"
        )
    columns = {name: c for name, c in sheet.typed().items() if name not in sheet.derived}
    with file.open("w", encoding="utf-8", newline="\n") as out:
        out.write(_START)
        if shapes.offsets is None:
            out.writelines(_points("wpt", shapes, columns))
        else:
            points = _points("trkpt", shapes, sheet.typed(shapes.along))
            abouts = _contents(columns, {"name": "id"} if "id" in columns else {})
            for count, about in zip(np.diff(shapes.offsets).tolist(), abouts, strict=False):
                out.write(f"<trk>{about}<trkseg>\n")
                out.writelines(islice(points, count) if count > 1 else _doubled(next(points)))
                out.write("</trkseg></trk>\n")
        out.write("</gpx>\n")


def _points(tag: str, shapes: Shapes, columns: Mapping[str, Column]) -> Iterator[str]:
    def first(names: tuple[str, ...], *kinds: str) -> str | None:
        return next((n for n in names if n in columns and columns[n].kind in kinds), None)

    found = {
        "ele": first(_HEIGHTS, "number", "integer"),
        "time": first(("time", "start") if tag == "wpt" else ("time",), "instant"),
    }
    others = {name: column for name, column in columns.items() if name not in ("lon", "lat")}
    if tag == "wpt" and "id" in columns:
        others = {"name": columns["id"]} | others
        found["name"] = "name"
    contents = _contents(others, {element: name for element, name in found.items() if name})
    for (lon, lat), content in zip(map(np.ndarray.tolist, wrapped(shapes)), contents, strict=False):
        if math.isfinite(lon + lat):
            lon = -180.0 if lon == 180 else lon  # The schema stops short of it.
            yield f'<{tag} lat="{_decimal(lat)}" lon="{_decimal(lon)}">{content}</{tag}>\n'


def _doubled(point: str) -> list[str]:
    """GEOS, and so GeoPandas, cannot open a file that has a line of one point."""
    start = point.removesuffix("</trkpt>\n").partition("<extensions>")[0]
    return [point, f"{start}<src>{REPEATED}</src></trkpt>\n"]


def _contents(columns: Mapping[str, Column], standard: Mapping[str, str]) -> Iterator[str]:
    """For each row: the `standard` elements, from the columns named, and then the extensions."""
    tags: dict[str, str] = {}
    for name in columns:
        if name not in standard.values():
            tag = re.sub(r"^(?=[-.\d])", "_", _NOT_IN_A_TAG.sub("_", name))
            tags[unused_name(tag, {other.lower() for other in tags})] = name
    extensions = {f"waykin:{tag}": name for tag, name in tags.items()}
    for row in plain_rows(columns):
        extended = _elements(extensions, row)
        yield _elements(standard, row) + (extended and f"<extensions>{extended}</extensions>")


def _elements(tags: Mapping[str, str], row: Mapping[str, Any]) -> str:
    return "".join(
        f"<{tag}>{_text(row[name])}</{tag}>" for tag, name in tags.items() if row[name] is not None
    )


def _text(cell: Any) -> str:
    if isinstance(cell, str):
        return escape(_NOT_IN_XML.sub("\ufffd", cell), quote=False).replace("\r", "&#13;")
    return _decimal(cell) if isinstance(cell, float) else str(cell).lower()


def _decimal(number: float) -> str:
    """XML's decimals have no exponent."""
    return np.format_float_positional(number, trim="0") if "e" in (text := repr(number)) else text
