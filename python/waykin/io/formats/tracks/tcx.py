"""Garmin's Training Center XML."""

from xml.etree.ElementTree import Element

from waykin.io.formats.tracks.markup import fields, text_of
from waykin.io.formats.tracks.track import Track

_NAMED_BY = {"Activity": "Id", "Course": "Name", "Transition": "Id"}
_ROLES = {"Time": "time", "LongitudeDegrees": "lon", "LatitudeDegrees": "lat"}


def tcx_tracks(root: Element) -> list[Track]:
    """A track for each activity, with all its laps, and for each course."""
    tracks = []
    for element in root:
        if element.tag not in _NAMED_BY:
            tracks += tcx_tracks(element)
            continue
        fixes = [
            {_ROLES.get(tag, tag): text for tag, text in fields(point).items()}
            for point in element.iter("Trackpoint")
        ]
        about = {"Sport": sport} if (sport := element.get("Sport")) else {}
        tracks.append(Track(text_of(element.find(_NAMED_BY[element.tag])), fixes, about))
    return tracks
