"""GeoJSON files of points, each a fix, or of lines, each a trajectory."""

import json
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from waykin.collection.trajectories import Trajectories
from waykin.io.assembly.build import build
from waykin.io.formats.paths import blaming, open_bytes, short_names
from waykin.io.options import Options
from waykin.io.tables.array_table import ArrayTable, objects
from waykin.io.tables.shapes import Shapes, check_kinds, padded, to_lonlat
from waykin.io.tables.table import FILE, Times, Wanted

_VERTEX_TIMES = ("coordTimes", "times", "timestamps", "time")
_DEGREES = ("CRS84", ":4326")


@dataclass(slots=True)
class _Feature:
    kind: str | None
    vertices: list[list[float]]
    times: list[Any] | None
    properties: dict[str, Any]


def read_geojson(files: list[Path], options: Options) -> Trajectories:
    """The trajectories in the features of the files."""
    table, shapes = _table(files, options)
    return build(table, options, None if options.names_position else shapes)


def _table(files: list[Path], options: Options) -> tuple[ArrayTable, Shapes]:
    """A row per feature, and the features' vertices in longitude and latitude."""
    features, parts = [], []
    for file, short in zip(files, short_names(files), strict=True):
        with blaming(file), open_bytes(file) as stream:
            document = json.load(stream)
            found = [_feature(item, short) for item in _items(document)]
            parts.append(_in_degrees(found, document))
        features += found
    kinds = {feature.kind for feature in features if feature.kind and feature.vertices}
    check_kinds(kinds)
    counts = np.array([len(feature.vertices) for feature in features], np.int64)
    vertices, rows = padded(np.concatenate(parts), counts)
    names = dict.fromkeys(chain.from_iterable(feature.properties for feature in features))
    table = ArrayTable({n: objects([f.properties.get(n) for f in features]) for n in names})
    if kinds <= {"Point"}:
        return table, Shapes("geometry", vertices, True)
    return table, Shapes("geometry", vertices, True, rows, _vertex_times(features, options))


def _items(document: Any) -> list[dict[str, Any]]:
    match document:
        case {"type": "FeatureCollection", "features": list(features)}:
            return features
        case {"type": "Feature"}:
            return [document]
        case {"type": _, "coordinates": _}:
            return [{"geometry": document}]
    raise ValueError("it is not GeoJSON: load it as a data frame and use Trajectories.from_frame")


def _feature(item: dict[str, Any], file: str) -> _Feature:
    geometry = item.get("geometry") or {}
    properties = {**(item.get("properties") or {}), FILE: file}
    kind, vertices = geometry.get("type"), geometry.get("coordinates") or []
    if kind not in ("LineString", "MultiLineString"):
        check_kinds({kind or "Point"})
        return _Feature(kind, [vertices] if vertices else [], None, properties)
    if "id" in item:
        properties.setdefault("id", item["id"])
    beside = {**properties, **(properties.get("coordinateProperties") or {})}
    times = next((beside[n] for n in _VERTEX_TIMES if isinstance(beside.get(n), list)), None)
    if kind == "MultiLineString":
        vertices = list(chain.from_iterable(vertices))
        if times and isinstance(times[0], list):
            times = list(chain.from_iterable(times))
    if times is not None and len(times) != len(vertices):
        raise ValueError(f"a line has {len(vertices)} vertices but {len(times)} times")
    return _Feature(kind, vertices, times, properties)


def _in_degrees(features: list[_Feature], document: dict[str, Any]) -> NDArray[np.float64]:
    pairs = [(x, y) for feature in features for x, y, *_ in feature.vertices]
    vertices = np.array(pairs, np.float64).reshape(-1, 2)
    crs = document["crs"]["properties"]["name"] if document.get("crs") else _DEGREES[0]
    return vertices if crs.endswith(_DEGREES) else to_lonlat(vertices, crs)[0]


def _vertex_times(features: list[_Feature], options: Options) -> Times | None:
    if options.time is False or not any(feature.times for feature in features):
        return None
    times = [t for f in features for t in f.times or [None] * max(len(f.vertices), 1)]
    table = ArrayTable({"times": objects(times)})
    with table.load(Wanted(times=table.names)):
        return table.times("times", None, options)
