"""GPX files, in which each track is a trajectory."""

from collections import Counter
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from waykin.collection.trajectories import Trajectories
from waykin.io.assembly.build import build
from waykin.io.formats.paths import blaming, open_bytes, short_names
from waykin.io.options import Options
from waykin.io.tables.array_table import ArrayTable, objects


def read_gpx(files: list[Path], options: Options) -> Trajectories:
    """A trajectory for each track, or for each route in a file that has no tracks."""
    columns: dict[str, list[Any]] = {"track": [], "time": [], "lon": [], "lat": []}
    uses: Counter[str] = Counter()
    for file, short in zip(files, short_names(files), strict=True):
        tracks = _tracks(file)
        for name, points in tracks:
            if len(files) > 1:
                name = f"{short}/{name}" if name and len(tracks) > 1 else ""
            track = base = name or short
            while track in uses:  # Devices reuse names, but those tracks are not one.
                uses[base] += 1
                track = f"{base} ({uses[base]})"
            uses[track] += 1
            columns["track"] += [track] * len(points)
            columns["time"] += map(_time, points)
            columns["lon"] += [point.get("lon") for point in points]
            columns["lat"] += [point.get("lat") for point in points]
    if not columns["track"]:
        raise ValueError(f"{files[0]} has no track or route with any points")
    if not any(columns["time"]):
        del columns["time"]
    return build(ArrayTable({name: objects(cells) for name, cells in columns.items()}), options)


def _tracks(file: Path) -> list[tuple[str, list[ElementTree.Element]]]:
    with blaming(file), open_bytes(file) as stream:
        root = ElementTree.parse(stream).getroot()
    for line, point in (("{*}trk", "{*}trkseg/{*}trkpt"), ("{*}rte", "{*}rtept")):
        tracks = [
            (element.findtext("{*}name", "").strip(), points)
            for element in root.iterfind(line)
            if (points := element.findall(point))
        ]
        if tracks:
            return tracks
    return []


def _time(point: ElementTree.Element) -> str | None:
    """``point.findtext("{*}time")``, without the cost of a path for each point."""
    for child in point:
        if child.tag == "time" or child.tag.endswith("}time"):
            return child.text
    return None
