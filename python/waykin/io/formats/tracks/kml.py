"""KML, with the tracks of Google's extension and of version 2.3."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from waykin._warnings import warn
from waykin.io.formats.records import Record, points_are_the_fixes
from waykin.io.formats.tracks.markup import text_of
from waykin.io.formats.tracks.track import Track

_ARRAYS = "ExtendedData/SchemaData/SimpleArrayData"
_AXES = ("lon", "lat", "altitude")


def kml_tracks(root: Element) -> list[Track]:
    """A track for each placemark that is a track or a line, or for each folder of points."""
    tracks, lines, folders = [], [], {}
    for folder, mark in _placemarks(root):
        name, about = text_of(mark.find("name")), _extended_data(mark)
        if fixes := [fix for track in mark.iter("Track") for fix in _track(track, name)]:
            tracks.append(Track(name, fixes, about))
        elif fixes := _positions(mark, "LineString"):
            span = {"begin": _when(mark), "end": text_of(mark.find("TimeSpan/end"))}
            lines.append(Track(name, fixes, about | {k: when for k, when in span.items() if when}))
        elif (when := _when(mark)) or about:  # A bare pin is no fix.
            if folder not in folders:
                folders[folder] = Track(text_of(folder.find("name")), [], loose=True)
            about |= {key: text for key, text in (("name", name), ("time", when)) if text}
            folders[folder].fixes += [about | point for point in _positions(mark, "Point")]
    points = list(folders.values())
    timed = sum("time" in fix for folder in points for fix in folder.fixes)
    vertices = sum(len(line.fixes) for line in lines)
    if not tracks and (timed >= vertices or points_are_the_fixes(timed, vertices)):
        return points
    if timed and not tracks:
        warn(f"read the lines of a KML file, and left out its points that have times ({timed:,})")
    return tracks + lines


def _placemarks(folder: Element) -> Iterator[tuple[Element, Element]]:
    for child in folder:
        if child.tag == "Placemark":
            yield folder, child
        elif child.tag in ("Document", "Folder"):
            yield from _placemarks(child)


def _when(mark: Element) -> str:
    return text_of(mark.find("TimeStamp/when")) or text_of(mark.find("TimeSpan/begin"))


def _extended_data(mark: Element) -> Record:
    untyped = [(data, data.find("value")) for data in mark.iterfind("ExtendedData/Data")]
    typed = [(data, data) for data in mark.iterfind("ExtendedData/SchemaData/SimpleData")]
    return {_name_of(data): text_of(value) or None for data, value in untyped + typed}


def _name_of(data: Element) -> str:
    """Google's reference writes the attribute with a prefix."""
    return data.get("name") or data.get("kml:name") or "data"


def _track(track: Element, name: str) -> list[Record]:
    """A track's times, positions and other values are parallel lists, with empty items as gaps."""
    fixes = [_position(text_of(at).replace(",", " ").split()) for at in track.findall("coord")]
    lists = {_name_of(array): array.findall("value") for array in track.findall(_ARRAYS)}
    for key, items in (lists | {"time": track.findall("when")}).items():
        if len(items) == len(fixes):
            for fix, item in zip(fixes, items, strict=True):
                fix.setdefault(key, text_of(item) or None)
        elif items and key == "time":
            raise ValueError(
                f"the track {name!r} has {len(fixes):,} positions but {len(items):,} times: "
                "export it again"
            )
    return fixes


def _positions(mark: Element, geometry: str) -> list[Record]:
    positions: list[Record] = []
    for element in mark.iter(geometry):
        tuples = text_of(element.find("coordinates")).split()
        if not all("," in text.strip(",") for text in tuples):  # Against the standard, but common.
            tuples = " ".join(tuples).replace(", ", ",").replace(" ,", ",").split()
        positions += (_position(text.rstrip(",").split(",")) for text in tuples)
    return positions


def _position(numbers: list[str]) -> Record:
    if len(numbers) not in (0, 2, 3):
        raise ValueError(
            f"{','.join(numbers)[:60]!r} is not a longitude, a latitude and perhaps an altitude: "
            "write positions like 4.35,50.85,41 with spaces between them"
        )
    return dict(zip(_AXES, numbers, strict=False))
