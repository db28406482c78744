"""One table from files of tracks, in any mixture of the formats."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from waykin.io.formats.opening import blaming, ending_of, read_whole
from waykin.io.formats.paths import warn_of_skipped
from waykin.io.formats.records import Records, repeated, to_columns
from waykin.io.formats.tracks.fit import fit_tracks
from waykin.io.formats.tracks.gpx import gpx_tracks
from waykin.io.formats.tracks.kml import kml_tracks
from waykin.io.formats.tracks.markup import parse_xml
from waykin.io.formats.tracks.tcx import tcx_tracks
from waykin.io.formats.tracks.track import Track
from waykin.io.options import Options
from waykin.io.table import FILE, PART, Table

_NO_TRACK = "no track, route or line with any positions"
_BY_ROOT = {"gpx": gpx_tracks, "TrainingCenterDatabase": tcx_tracks, "kml": kml_tracks}
_BY_ROOT |= dict.fromkeys(("Document", "Folder"), kml_tracks)


def read_tracks(files: Mapping[Path, str], options: Options) -> Table:
    """A row for each fix. A track's id is its name or, among several files, its file's."""
    fixes, abouts, counts, ids, loose = Records(), [], [], [], True
    uses: Counter[str] = Counter()
    for file, tracks in _with_tracks(files):
        for track in tracks:
            name, about = track.name, track.about | {FILE: files[file]}
            if len(files) > 1:
                about |= {"name": name} if name else {}
                name = f"{files[file]}/{name}" if name and len(tracks) > 1 else ""
            with blaming(file):
                fixes.extend(track.fixes)
            ids.append(_unused(name or files[file], uses))
            abouts.append(about)
            counts.append(len(track.fixes))
            loose &= track.loose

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


def _with_tracks(files: Collection[Path]) -> Iterator[tuple[Path, list[Track]]]:
    """Each file that has tracks. The others are warned of, as a watch's folder has many."""
    left: dict[Path, list[Track]] = {}
    for file in files:
        with blaming(file):
            tracks = _tracks(file)
        if all(track.spare for track in tracks):
            left[file] = tracks
        else:
            yield file, tracks
    if len(left) == len(files):
        if not any(left.values()):
            raise ValueError(f"{next(iter(left))} has {_NO_TRACK}")
        yield from ((file, left.pop(file)) for file in files if left[file])
    warn_of_skipped(left, _NO_TRACK)


def _tracks(file: Path) -> list[Track]:
    content = read_whole(file, growth=10)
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
