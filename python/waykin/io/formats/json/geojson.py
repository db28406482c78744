"""GeoJSON, and OGC's Moving Features: points that are fixes, or lines that are trajectories."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import chain, pairwise, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from waykin._warnings import warn
from waykin.io.formats.geometries import check_kinds, to_lonlat
from waykin.io.formats.json.loading import flattened, load_values
from waykin.io.formats.opening import blaming
from waykin.io.formats.records import Record, Records, points_are_the_fixes
from waykin.io.names import TIMELIKE
from waykin.io.options import Options
from waykin.io.table import FILE, PART, Geometries, Table

_VERTEX_TIMES = ("coordTimes", "times", "timestamps", "datetimes", "time")
_BEYOND_THE_PLANE = ("altitude", "time")
"""A position's third number and, by custom, its fourth."""
_DEGREES = ("CRS84", ":4326")


class _Feature(NamedTuple):
    kind: str
    vertices: list[list[Any]]
    properties: Record
    along: dict[str, list[Any]]
    """The lists with an item for each vertex."""
    id: str | None = None
    """A point's own, which may name its mover or only number it."""


def read_geojson(files: Mapping[Path, str], options: Options) -> Table:
    """A row for each feature, with the vertices in longitude and latitude."""
    rows, along, counts, vertices = Records(), Records(), [], []
    examples: dict[str, Path] = {}
    ids: list[str | None] = []
    for file, short in files.items():
        with blaming(file):
            documents = load_values(file)
            features = _of_one_kind(_features(documents), file)
            vertices.append(_in_degrees(features, documents[0] if documents else {}))
            rows.extend([feature.properties | {FILE: short} for feature in features])
            for feature in features:
                along.extend_columns(feature.along, len(feature.vertices))
        counts += [len(feature.vertices) for feature in features]
        ids += [feature.id for feature in features]
        examples |= {feature.kind: file for feature in features if feature.vertices}
    if not counts:
        raise ValueError(f"{next(iter(files))} has no features")
    if len(examples) > 1:
        raise ValueError(
            f"{examples['Point']} holds points and {examples['LineString']} holds lines: "
            "read each kind by itself, and join them with wk.concat"
        )
    columns = rows.columns()
    columns = _point_ids(ids, columns[FILE], options) | columns
    if options.names_position:
        return Table.of(columns)
    lists = along.columns()
    times = lists.pop("time", None)
    shapes = Geometries(
        "geometry", np.concatenate(vertices), np.array(counts, np.int64), True, times, lists
    )
    return Table.of(columns, shapes=shapes)


def _point_ids(ids: list[str | None], files: list[str], options: Options) -> dict[str, list[Any]]:
    """The points' own ids as movers, as a column if that is in doubt, or not at all."""
    if options.id == "feature":
        return {"feature": ids}
    if not _mostly_shared(ids):
        return {}
    tails = [id.rpartition(".")[2] for id in ids if id]  # Map servers write "layer.7".
    are_numbers = all(map(str.isdecimal, tails))
    count_up = are_numbers and 2 * sum(int(b) - int(a) == 1 for a, b in pairwise(tails)) >= len(ids)
    recur = _mostly_shared([id and (file, id) for file, id in zip(files, ids, strict=True)])
    if count_up and not recur:
        return {}
    are_movers = not are_numbers or (recur and not count_up)
    return {PART if are_movers and options.id is None else "feature": ids}


def _mostly_shared(ids: list[Any]) -> bool:
    """A few may be shared only because a row was written twice."""
    return 2 * sum(uses for uses in Counter(filter(None, ids)).values() if uses > 1) > len(ids)


def _features(documents: list[Any]) -> list[_Feature]:
    features: list[_Feature] = []
    for item, derived in _items(documents):
        try:
            features.append(_feature(item, derived))
        except (AttributeError, TypeError):
            raise ValueError(
                f"feature {len(features) + 1:,} is not laid out as GeoJSON's are: mend or remove it"
            ) from None
    return features


def _items(document: Any) -> Iterator[tuple[Any, list[str]]]:
    """Each feature, and which of its properties waykin derived from the others."""
    match document:
        case list(items):
            yield from chain.from_iterable(map(_items, items))
        case {"features": list(items)}:
            yield from zip(items, repeat(document.get("waykin", {}).get("derived", [])))
        case {"type": "Feature"}:
            yield document, []
        case {"type": str(), "coordinates": list()}:
            yield {"geometry": document}, []
        case dict() if lists := list(filter(_are_features, document.values())):
            yield from _items(lists)  # As phone loggers and web services wrap them.
        case _:
            raise ValueError("it is not GeoJSON: end its name in .json if it holds plain records")


def _are_features(value: Any) -> bool:
    match value:
        case [{"type": "Feature"}, *_] | {"type": "FeatureCollection"}:
            return True
    return False


def _feature(item: Any, derived: list[str]) -> _Feature:
    geometry = item.get("temporalGeometry") or item.get("geometry") or {}
    properties = {k: v for k, v in (item.get("properties") or {}).items() if k not in derived}
    kind, vertices = geometry.get("type", "Point"), geometry.get("coordinates") or []
    if kind == "Point":
        more = dict(zip(_BEYOND_THE_PLANE, vertices[2:], strict=False))
        if any(TIMELIKE.search(name.lower()) for name in properties if "time" in more):
            del more["time"]
        id = None if item.get("id") is None else str(item["id"])
        return _Feature(kind, [vertices] if vertices else [], more | flattened(properties), {}, id)

    along = dict(properties.pop("coordinateProperties", None) or {})
    for holder in (properties, along, geometry):
        if name := next((n for n in _VERTEX_TIMES if isinstance(holder.get(n), list)), None):
            along["time"] = holder.pop(name)
            break
    if kind == "MultiLineString":
        vertices = _joined(vertices)
        along = {name: _joined(cells) for name, cells in along.items()}
    elif not (kind in ("MovingPoint", "MultiPoint") and "time" in along):
        check_kinds({kind})
    if len(along.get("time", vertices)) != len(vertices):
        raise ValueError(
            f"a line has {len(vertices):,} vertices but {len(along['time']):,} times: "
            "give it one for each"
        )
    along = _beyond_the_plane(vertices) | {
        name: cells
        for name, cells in along.items()
        if isinstance(cells, list) and len(cells) == len(vertices)
    }
    if added := set(item.get("waykin", {}).get("added", ())):
        vertices = _without(vertices, added)
        along = {name: _without(cells, added) for name, cells in along.items()}
    named = {"id": item["id"]} if "id" in item else {}
    return _Feature("LineString", vertices, flattened(named | properties), along)


def _joined(parts: Any) -> Any:
    is_nested = isinstance(parts, list) and all(isinstance(part, list) for part in parts)
    return list(chain.from_iterable(parts)) if is_nested else parts


def _without(cells: list[Any], places: set[int]) -> list[Any]:
    return [cell for place, cell in enumerate(cells) if place not in places]


def _beyond_the_plane(vertices: list[list[Any]]) -> dict[str, list[Any]]:
    """The third and fourth numbers, unless they are only zeros put in to fill the places."""
    lists = {
        name: [vertex[place] if len(vertex) > place else None for vertex in vertices]
        for place, name in enumerate(_BEYOND_THE_PLANE, 2)
    }
    return {name: cells for name, cells in lists.items() if any(cells)}


def _of_one_kind(features: list[_Feature], file: Path) -> list[_Feature]:
    """Without the points that only mark the lines, or the lines that only join the points."""
    points = sum(len(feature.vertices) for feature in features if feature.kind == "Point")
    vertices = sum(len(feature.vertices) for feature in features) - points
    if not (points and vertices):
        return features
    is_timed = any("time" in feature.along for feature in features if feature.kind != "Point")
    by_points = not is_timed and points_are_the_fixes(points, vertices)
    kept = [feature for feature in features if (feature.kind == "Point") == by_points]
    read, left = ("points", "lines") if by_points else ("lines", "points")
    warn(f"read the {read} in {file}, and left out its {left} ({len(features) - len(kept):,})")
    return kept


def _in_degrees(features: list[_Feature], document: Any) -> NDArray[np.float64]:
    pairs = [(x, y) for feature in features for x, y, *_ in feature.vertices]
    vertices = np.array(pairs, np.float64).reshape(len(pairs), 2)
    match document:
        case {"crs": {"properties": {"name": str(crs)}}} if not crs.endswith(_DEGREES):
            return to_lonlat(vertices, crs)[0]
    return vertices
