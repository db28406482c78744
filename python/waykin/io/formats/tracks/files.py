"""One table from files of tracks, in any mixture of the formats."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from waykin.io.formats.opening import blaming, ending_of, read_whole
from waykin.io.formats.paths import warn_of_skipped
from waykin.io.formats.rows import Record, Rows, repeated, to_columns
from waykin.io.formats.tracks.fit import fit_tracks
from waykin.io.formats.tracks.gpx import gpx_tracks
from waykin.io.formats.tracks.kml import kml_tracks
from waykin.io.formats.tracks.markup import parse_xml
from waykin.io.formats.tracks.tcx import tcx_tracks
from waykin.io.formats.tracks.track import Track
from waykin.io.options import Options
from waykin.io.table import FILE, PART, Table

_BY_ROOT = {"gpx": gpx_tracks, "TrainingCenterDatabase": tcx_tracks, "kml": kml_tracks}


def read_tracks(files: Mapping[Path, str], options: Options) -> Table:
    """A row for each fix. A track's id is its name or, among several files, its file's."""
    fixes, skipped, loose = Rows(), [], True
    abouts: list[Record] = []
    counts: list[int] = []
    ids: list[str] = []
    uses: Counter[str] = Counter()
    for file, short in files.items():
        with blaming(file):
            tracks = _tracks(file)
            for track in tracks:
                fixes.extend(track.fixes)
        if not tracks:
            skipped.append(file)
        for track in tracks:
            name, about = track.name, {FILE: short} | track.about
            if len(files) > 1:
                about |= {"name": name} if name else {}
                name = f"{short}/{name}" if name and len(tracks) > 1 else ""
            ids.append(_unused(name or short, uses))
            abouts.append(about)
            counts.append(len(track.fixes))
            loose &= track.loose
    if not ids:
        raise ValueError(f"{skipped[0]} has no track, route or line with any positions")
    warn_of_skipped(skipped, "no track, route or line with any positions")

    columns = fixes.columns()
    is_timed = any(columns.get("time", ()))
    for name, cells in to_columns(abouts).items():
        columns[f"track_{name}" if name in columns else name] = repeated(cells, counts)
    roles: dict[str, Any] = {"lon": "lon", "lat": "lat"} | ({"time": "time"} if is_timed else {})
    if loose:
        return Table.of(columns | {PART: repeated(ids, counts)}, roles=roles)
    if "track" in columns:  # Pilots call their course so.
        columns["track_kept"] = columns.pop("track")
    roles = {"id": "track", "time": False} | roles
    return Table.of({"track": repeated(ids, counts)} | columns, roles=roles)


def _tracks(file: Path) -> list[Track]:
    content = read_whole(file)
    if ending_of(file) == ".fit":
        tracks = fit_tracks(content)
    elif (root := parse_xml(content)).tag in _BY_ROOT:
        tracks = _BY_ROOT[root.tag](root)
    else:
        raise ValueError(f"it is not GPX, TCX or KML, but XML that begins with <{root.tag[:60]}>")
    return [track for track in tracks if any("lon" in fix for fix in track.fixes)]


def _unused(name: str, uses: Counter[str]) -> str:
    """Devices reuse names, but those tracks are not one."""
    numbered = name
    while numbered in uses:
        uses[name] += 1
        numbered = f"{name} ({uses[name]})"
    uses[numbered] += 1
    return numbered
