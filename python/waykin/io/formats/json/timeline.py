"""Google's Timeline, as Android phones, iPhones and the older Takeout export it."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from typing import Any

from waykin.io.formats.records import Record

_SIGNALS = ("accuracyMeters", "altitudeMeters", "speedMetersPerSecond")


def timeline_fixes(document: Any) -> list[Record]:
    """The fixes of a Timeline, or none if the document is something else."""
    try:
        match document:
            case {"timelineObjects": list(items)}:
                fixes = _takeout(items)
            case {"semanticSegments": list(segments)}:
                fixes = _phone(segments, document.get("rawSignals", []))
            case [{"startTime": _}, *_] if any(map(_is_segment, document)):
                fixes = _phone(document, [])
            case _:
                return []
    except (AttributeError, KeyError, TypeError, OverflowError) as error:
        raise ValueError(
            f"it is not laid out as Google's Timeline is ({error!r}): export it again"
        ) from None
    return [fix | {"time": fix["time"].isoformat()} for fix in fixes]


def from_e7(cell: Any) -> Any:
    """Ten-millionths of a degree, of which Google has written negative ones as unsigned."""
    return (cell - 2**32 * (cell >= 2**31)) / 1e7 if isinstance(cell, int | float) else cell


def _is_segment(item: Any) -> bool:
    match item:
        case (
            {"timelinePath": _} | {"visit": {"topCandidate": _}} | {"activity": {"topCandidate": _}}
        ):
            return True
    return False


def _phone(segments: list[Record], signals: list[Record]) -> list[Record]:
    """Raw signals, paths and visits tell one story ever more coarsely, so mixing them would zigzag.

    Each is used only before and after the time that the finer ones span.
    """
    fixes = [
        _fix(position["timestamp"], position.get("LatLng"))
        | {name: position[name] for name in _SIGNALS if name in position}
        for signal in signals
        if (position := signal.get("position"))
    ]
    moves, visits = [], []
    for segment in segments:
        match segment:
            case {"visit": {"topCandidate": {"placeLocation": place}} as visit}:
                if not int(visit.get("hierarchyLevel", 0)):  # Others are within such a visit.
                    visits += [_fix(segment[end], place) for end in ("startTime", "endTime")]
            case {"activity": {"start": start, "end": end}}:
                moves += [_fix(segment["startTime"], start), _fix(segment["endTime"], end)]
    for coarser in (list(_paths(segments)), _one_at_a_time(moves + visits)):
        times = [fix["time"] for fix in fixes]
        span = (min(times), max(times)) if times else None
        fixes += [fix for fix in coarser if not (span and span[0] <= fix["time"] <= span[1])]
    return fixes


def _paths(segments: list[Record]) -> Iterator[Record]:
    for segment in segments:
        for step in segment.get("timelinePath", ()):
            fix = _fix(step.get("time") or segment["startTime"], step["point"])
            if "time" not in step:
                fix["time"] += timedelta(minutes=float(step["durationMinutesOffsetFromStartTime"]))
            yield fix


def _takeout(items: list[Record]) -> list[Record]:
    """Both ends of each visit and each move, and the timed points along the moves."""
    moves, visits = [], []
    for item in items:
        if visit := item.get("placeVisit"):
            visits += _ends(visit["duration"], visit.get("location"), visit.get("location"))
        elif move := item.get("activitySegment"):
            moves += _ends(move["duration"], move.get("startLocation"), move.get("endLocation"))
            points = move.get("simplifiedRawPath", {}).get("points", ())
            moves += [
                _fix(point.get("timestamp") or point["timestampMs"], point) for point in points
            ]
    return _one_at_a_time(moves + visits)


def _ends(span: Record, start: Any, end: Any) -> list[Record]:
    ends = {"startTimestamp": start, "endTimestamp": end}
    return [_fix(span.get(key) or span[f"{key}Ms"], place) for key, place in ends.items()]


def _one_at_a_time(fixes: list[Record]) -> list[Record]:
    """A move ends when a visit starts. The last that is listed counts."""
    return list({fix["time"]: fix for fix in fixes}.values())


def _fix(time: str | int, place: Any) -> Record:
    """A fix whose position is empty if the place has none, so that it is counted as left out."""
    lat = lon = None
    match place:
        case str(text) | {"latLng": str(text)}:
            lat, lon = map(float, text.removeprefix("geo:").replace("°", "").split(","))
        case {"latitudeE7": north, "longitudeE7": east} | {"latE7": north, "lngE7": east}:
            lat, lon = from_e7(north), from_e7(east)
    if isinstance(time, str) and not time.isdigit():
        return {"time": datetime.fromisoformat(time), "lon": lon, "lat": lat}
    return {"time": datetime.fromtimestamp(int(time) / 1000, UTC), "lon": lon, "lat": lat}
