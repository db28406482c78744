"""GPX 1.0 and 1.1."""

from xml.etree.ElementTree import Element

from waykin.io.formats.records import Record
from waykin.io.formats.tracks.markup import fields, text_of
from waykin.io.formats.tracks.track import Track

REPEATED = "repeated by waykin"
"""The source of a point that is written only to make a line of a lone fix."""

_NOT_ABOUT = {"name", "link", "trkseg", "rtept"}


def gpx_tracks(root: Element) -> list[Track]:
    """The tracks; without any, the routes; and without those, the waypoints that have times."""
    for line, point in (("trk", "trkpt"), ("rte", "rtept")):
        tracks = [
            Track(text_of(element.find("name")), fixes, fields(element, _NOT_ABOUT))
            for element in root.findall(line)
            if (fixes := [_fix(p) for p in element.iter(point) if p.findtext("src") != REPEATED])
        ]
        if tracks:
            return tracks
    waypoints = list(map(_fix, root.findall("wpt")))
    is_timed = any("time" in fix for fix in waypoints)
    return [Track("", waypoints, loose=True, spare=True)] if is_timed else []


def _fix(point: Element) -> Record:
    return fields(point, ("link",)) | {"lon": point.get("lon"), "lat": point.get("lat")}
